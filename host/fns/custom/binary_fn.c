/* A user's binary function over any type: the state is a value, or absent. */
#include <string.h>

#include "core/fn.h"
#include "sheaf/custom.h"

typedef struct binary_fn {
    combiner base;
    sheaf_binary_callback *combine;
    void *user;
    size_t identity_size; /* 0 if there is none */
    char identity[];
} binary_fn;

typedef struct optional_value {
    bool present;
    _Alignas(STATE_ALIGNMENT) char value[];
} optional_value;

static void reset(const combiner *self, void *state) { ((optional_value *)state)->present = false; }

static void take(const combiner *self, optional_value *held, const char *values, size_t count)
{
    const binary_fn *fn = (const binary_fn *)self;
    const size_t width = width_of(self->input);
    if (!held->present)
        memcpy(held->value, values, width);
    for (size_t i = !held->present; i < count; i++)
        fn->combine(fn->user, held->value, values + i * width);
    held->present = true;
}

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    take(self, state, t->values, t->count);
    return SHEAF_OK;
}

static sheaf_status merge(const combiner *self, void *state, const void *other)
{
    take(self, state, ((const optional_value *)other)->value, 1);
    return SHEAF_OK;
}

static sheaf_status extract(const combiner *self, const void *state, uint64_t count, results *out)
{
    const binary_fn *fn = (const binary_fn *)self;
    if (count > 0)
        return put_element(out, self->input, ((const optional_value *)state)->value);
    return fn->identity_size > 0 ? put_element(out, self->input, fn->identity) : SHEAF_OK;
}

static sheaf_status encode(const combiner *self, const void *state, byte_writer *out)
{
    put_bytes(out, ((const optional_value *)state)->value, width_of(self->input));
    return SHEAF_OK;
}

static sheaf_status decode(const combiner *self, void *state, uint64_t count, byte_reader *in)
{
    optional_value *held = state;
    held->present = true;
    return get_bytes(in, held->value, width_of(self->input));
}

static bool equal(const combiner *self, const combiner *other)
{
    const binary_fn *a = (const binary_fn *)self;
    const binary_fn *b = (const binary_fn *)other;
    return a->combine == b->combine && a->user == b->user && a->identity_size == b->identity_size &&
           memcmp(a->identity, b->identity, a->identity_size) == 0;
}

static const combiner_steps steps = {.reset = reset,
                                     .add = add,
                                     .merge = merge,
                                     .extract = extract,
                                     .encode = encode,
                                     .decode = decode,
                                     .equal = equal};

sheaf_status sheaf_fn_binary(const char *name, sheaf_type type, sheaf_binary_callback *combine,
                             void *user, const void *identity, sheaf_fn **fn)
{
    REQUIRE(name);
    REQUIRE(combine);
    TRY(require_element(type, name));
    const size_t identity_size = identity ? width_of(type) : 0;
    binary_fn *made = allocate(sizeof *made + identity_size);
    if (!made)
        return SHEAF_ERR_MEMORY;
    *made = (binary_fn){{.steps = &steps,
                         .name = name,
                         .input = type,
                         .output = type,
                         .most_results = 1,
                         .state_size = sizeof(optional_value) + width_of(type),
                         .custom = true},
                        combine,
                        user,
                        identity_size};
    if (identity)
        memcpy(made->identity, identity, identity_size);
    const sheaf_status status = fn_create(&made->base, sizeof *made + identity_size, fn);
    release(made);
    return status;
}
