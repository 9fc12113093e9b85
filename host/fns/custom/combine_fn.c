/* A user's full CombineFn. */
#include <string.h>

#include "core/fn.h"
#include "core/sized.h"
#include "sheaf/custom.h"

enum { LARGEST_STATE = 1 << 30 };

typedef struct custom {
    combiner base;
    sheaf_custom_definition calls; /* its name and parameters are null, since `base` has them */
} custom;

/* Resetting cannot fail and creating can, so the user's state is created when first needed. */
typedef struct lazy_state {
    bool created;
    _Alignas(STATE_ALIGNMENT) char own[];
} lazy_state;

static const sheaf_custom_definition *calls_of(const combiner *self)
{
    return &((const custom *)self)->calls;
}

static sheaf_status report_callback_status(const combiner *self, const char *callback,
                                           uint64_t errors_before, sheaf_status status)
{
    if (status == SHEAF_OK)
        return status;
    if (errors_so_far() != errors_before)
        return FAIL(status, "%s: its %s callback failed: %s", self->name, callback,
                    sheaf_last_error());
    return FAIL(status, "%s: its %s callback failed with status %d", self->name, callback,
                (int)status);
}

#define TRY_CALLBACK(self, callback, ...)                                                         \
    do {                                                                                          \
        const uint64_t errors = errors_so_far();                                                  \
        TRY(report_callback_status(self, #callback, errors,                                       \
                                   calls_of(self)->callback(calls_of(self)->user, __VA_ARGS__))); \
    } while (0)

static void reset(const combiner *self, void *state)
{
    lazy_state *s = state;
    if (s->created && calls_of(self)->destroy)
        calls_of(self)->destroy(calls_of(self)->user, s->own);
    s->created = false;
}

static sheaf_status reserve(const combiner *self, void *state, uint64_t total)
{
    lazy_state *s = state;
    if (!s->created) {
        memset(s->own, 0, calls_of(self)->state_size);
        TRY_CALLBACK(self, create, s->own);
        s->created = true;
    }
    return SHEAF_OK;
}

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    const sheaf_batch batch = {t->values,      t->count,   self->wants_second ? t->second : NULL,
                               t->second_type, t->indices, t->first_index};
    TRY_CALLBACK(self, add, ((lazy_state *)state)->own, &batch);
    return SHEAF_OK;
}

static sheaf_status merge(const combiner *self, void *state, const void *other)
{
    TRY_CALLBACK(self, merge, ((lazy_state *)state)->own, ((const lazy_state *)other)->own);
    return SHEAF_OK;
}

static sheaf_status compact(const combiner *self, void *state)
{
    lazy_state *s = state;
    if (s->created && calls_of(self)->compact)
        TRY_CALLBACK(self, compact, s->own);
    return SHEAF_OK;
}

static sheaf_status extract_new(const combiner *self, lazy_state *fresh, void *values,
                                size_t *count)
{
    TRY(reserve(self, fresh, 0));
    TRY_CALLBACK(self, extract, fresh->own, values, count);
    return SHEAF_OK;
}

static sheaf_status extract_default(const combiner *self, lazy_state *fresh, void *values,
                                    size_t *count)
{
    if (calls_of(self)->default_value) {
        TRY_CALLBACK(self, default_value, values, count);
        return SHEAF_OK;
    }
    const sheaf_status status = extract_new(self, fresh, values, count);
    reset(self, fresh);
    return status;
}

static sheaf_status extract(const combiner *self, const void *state, uint64_t count, results *out)
{
    const size_t fresh_bytes = count > 0 ? 0 : round_up(self->state_size, STATE_ALIGNMENT);
    const size_t bytes = fresh_bytes + self->most_results * width_of(self->output);
    size_t given = self->most_results;
    TRY(buffer_reserve(&out->work, bytes, 0));
    char *values = (char *)memset(out->work.bytes, 0, bytes) + fresh_bytes;
    if (count > 0)
        TRY_CALLBACK(self, extract, ((const lazy_state *)state)->own, values, &given);
    else
        TRY(extract_default(self, (lazy_state *)out->work.bytes, values, &given));
    if (given > self->most_results)
        return FAIL(SHEAF_ERR_CALLBACK, "%s gave %zu results, and most_results is %zu", self->name,
                    given, self->most_results);
    for (size_t i = 0; i < given; i++)
        TRY(put_element(out, self->output, values + i * width_of(self->output)));
    return SHEAF_OK;
}

static sheaf_status encode(const combiner *self, const void *state, byte_writer *out)
{
    const lazy_state *s = state;
    size_t size = 0;
    size_t written = 0;
    TRY_CALLBACK(self, encode, s->own, NULL, 0, &size);
    if (size > PTRDIFF_MAX / SHEAF_MAX_PARTS)
        return FAIL(SHEAF_ERR_CALLBACK, "%s: its encode callback asks for %zu bytes", self->name,
                    size);
    put_varint(out, size);
    void *space = put_space(out, size);
    if (!space)
        return SHEAF_OK;
    TRY_CALLBACK(self, encode, s->own, space, size, &written);
    if (written != size)
        return FAIL(SHEAF_ERR_CALLBACK,
                    "%s: its encode callback asked for %zu bytes, and then for %zu", self->name,
                    size, written);
    return SHEAF_OK;
}

static sheaf_status decode(const combiner *self, void *state, uint64_t count, byte_reader *in)
{
    uint64_t size = 0;
    const void *bytes = NULL;
    TRY(get_varint(in, UINT64_MAX, &size));
    TRY(get_span(in, size, &bytes));
    TRY(reserve(self, state, count));
    TRY_CALLBACK(self, decode, ((lazy_state *)state)->own, bytes, size);
    return SHEAF_OK;
}

static bool equal(const combiner *self, const combiner *other)
{
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): public structs have no padding
    return memcmp(calls_of(self), calls_of(other), sizeof(sheaf_custom_definition)) == 0;
}

#define STEPS_BUT_CODER                                                                 \
    .reset = reset, .reserve = reserve, .add = add, .merge = merge, .compact = compact, \
    .destroy = reset, .extract = extract, .equal = equal

static const combiner_steps steps_with_coder = {STEPS_BUT_CODER, .encode = encode,
                                                .decode = decode};
static const combiner_steps steps_without_coder = {STEPS_BUT_CODER};

static sheaf_status check_definition(const sheaf_custom_definition *definition)
{
    REQUIRE(definition->name);
    TRY(require_element(definition->input, "a CombineFn's input"));
    TRY(require_element(definition->output, "a CombineFn's output"));
    if (!definition->create || !definition->add || !definition->merge || !definition->extract)
        return FAIL(SHEAF_ERR_ARGUMENT, "%s needs create, add, merge and extract",
                    definition->name);
    if (!definition->encode != !definition->decode)
        return FAIL(SHEAF_ERR_ARGUMENT, "%s needs both encode and decode, or neither",
                    definition->name);
    if (definition->state_size == 0 || definition->state_size > LARGEST_STATE ||
        lesser(definition->most_results, LARGEST_STATE + 1) * width_of(definition->output) >
            LARGEST_STATE)
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "%s: its state (%zu bytes) and its results must each take from 1 byte to 1 GiB",
                    definition->name, definition->state_size);
    return SHEAF_OK;
}

sheaf_status sheaf_fn_custom(const sheaf_custom_definition *definition, sheaf_fn **fn)
{
    REQUIRE(definition);
    custom c;
    TRY(sized_read(&c.calls, sizeof c.calls, definition, "sheaf_custom_definition"));
    TRY(check_definition(&c.calls));
    c.base = (combiner){.steps = c.calls.encode ? &steps_with_coder : &steps_without_coder,
                        .name = c.calls.name,
                        .parameters = c.calls.parameters,
                        .input = c.calls.input,
                        .output = c.calls.output,
                        .most_results = greater(c.calls.most_results, 1),
                        .state_size = sizeof(lazy_state) + c.calls.state_size,
                        .wants_second = c.calls.wants_second != 0,
                        .wants_indices = c.calls.wants_indices != 0,
                        .fallible = true,
                        .custom = true};
    c.calls.size = sizeof c.calls;
    c.calls.name = c.calls.parameters = NULL;
    return fn_create(&c.base, sizeof c, fn);
}
