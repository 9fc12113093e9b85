/* A user's function from a list to one value: the state is a short list. */
#include <stdio.h>
#include <string.h>

#include "core/fn.h"
#include "sheaf/custom.h"

enum { DEFAULT_BUFFER = 20, LARGEST_BUFFER_BYTES = 64 << 20 };

typedef struct list_fn {
    combiner base;
    sheaf_list_callback *reduce;
    void *user;
    size_t buffer_size;
} list_fn;

/* `values` has room for buffer_size + 2 elements: one extra value, which triggers a reduce, and its
 * result. */
typedef struct list {
    size_t length;
    _Alignas(STATE_ALIGNMENT) char values[];
} list;

static void reset(const combiner *self, void *state) { ((list *)state)->length = 0; }

static sheaf_status compact(const combiner *self, void *state)
{
    const list_fn *fn = (const list_fn *)self;
    list *l = state;
    if (l->length > 1) {
        char *result = l->values + l->length * width_of(self->input);
        fn->reduce(fn->user, l->values, l->length, result);
        memcpy(l->values, result, width_of(self->input));
        l->length = 1;
    }
    return SHEAF_OK;
}

static void append(const combiner *self, list *l, const char *values, size_t count)
{
    const size_t overfull = ((const list_fn *)self)->buffer_size + 1;
    const size_t width = width_of(self->input);
    while (count > 0) {
        const size_t taken = lesser(count, overfull - l->length);
        memcpy(l->values + l->length * width, values, taken * width);
        l->length += taken;
        values += taken * width;
        count -= taken;
        if (l->length == overfull)
            (void)compact(self, l);
    }
}

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    append(self, state, t->values, t->count);
    return SHEAF_OK;
}

static sheaf_status merge(const combiner *self, void *state, const void *other)
{
    const list *theirs = other;
    append(self, state, theirs->values, theirs->length);
    return compact(self, state);
}

static sheaf_status extract(const combiner *self, const void *state, uint64_t count, results *out)
{
    const list_fn *fn = (const list_fn *)self;
    const list *l = state;
    TRY(buffer_reserve(&out->work, width_of(self->input), 0));
    void *result = memset(out->work.bytes, 0, width_of(self->input));
    fn->reduce(fn->user, l->values, l->length, result);
    return put_element(out, self->input, result);
}

static sheaf_status encode(const combiner *self, const void *state, byte_writer *out)
{
    const list *l = state;
    put_varint(out, l->length);
    put_bytes(out, l->values, l->length * width_of(self->input));
    return SHEAF_OK;
}

static sheaf_status decode(const combiner *self, void *state, uint64_t count, byte_reader *in)
{
    list *l = state;
    uint64_t length = 0;
    TRY(get_varint(in, lesser(count, ((const list_fn *)self)->buffer_size), &length));
    l->length = length;
    return length == 0 ? CORRUPT("a list is empty")
                       : get_bytes(in, l->values, length * width_of(self->input));
}

static bool equal(const combiner *self, const combiner *other)
{
    const list_fn *a = (const list_fn *)self;
    const list_fn *b = (const list_fn *)other;
    return a->reduce == b->reduce && a->user == b->user;
}

static const combiner_steps steps = {.reset = reset,
                                     .add = add,
                                     .merge = merge,
                                     .compact = compact,
                                     .extract = extract,
                                     .encode = encode,
                                     .decode = decode,
                                     .equal = equal};

sheaf_status sheaf_fn_list(const char *name, sheaf_type type, sheaf_list_callback *reduce,
                           void *user, size_t buffer_size, sheaf_fn **fn)
{
    REQUIRE(name);
    REQUIRE(reduce);
    TRY(require_element(type, name));
    if (lesser(buffer_size, LARGEST_BUFFER_BYTES + 1) * width_of(type) > LARGEST_BUFFER_BYTES)
        return FAIL(SHEAF_ERR_ARGUMENT, "%s: a buffer of %zu values is over 64 MiB", name,
                    buffer_size);
    const size_t size = buffer_size > 0 ? buffer_size : DEFAULT_BUFFER;
    char parameters[32];
    (void)snprintf(parameters, sizeof parameters, "buffer=%zu", size);
    const list_fn made = {{.steps = &steps,
                           .name = name,
                           .parameters = parameters,
                           .input = type,
                           .output = type,
                           .most_results = 1,
                           .state_size = sizeof(list) + (size + 2) * width_of(type),
                           .custom = true},
                          reduce,
                          user,
                          size};
    return fn_create(&made.base, sizeof made, fn);
}
