/* min, max, product, and, or, xor: the state is one element. */

#include "core/fn.h"
#include "fns/sources.h"
#include "sheaf/builtin.h"

typedef struct binary {
    combiner base;
    binary_op op;
    const cpu_kernels *scalar;
} binary;

static const struct {
    const char *name, *entry;
} operations[OP_COUNT] = {
    [OP_MIN] = {"min", "fold_min"}, [OP_MAX] = {"max", "fold_max"},
    [OP_AND] = {"and", "fold_and"}, [OP_OR] = {"or", "fold_or"},
    [OP_XOR] = {"xor", "fold_xor"}, [OP_PRODUCT] = {"product", "fold_product"},
};

static void reset(const combiner *self, void *state)
{
    const binary *b = (const binary *)self;
    b->scalar->identity(b->op, state);
}

static void add_one(const combiner *self, void *state, const void *value)
{
    const binary *b = (const binary *)self;
    b->scalar->fold[b->op](value, 1, state);
}

static sheaf_status merge(const combiner *self, void *state, const void *other)
{
    add_one(self, state, other);
    return SHEAF_OK;
}

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    const binary *b = (const binary *)self;
    kernels_for(t->isa, self->input)->fold[b->op](t->values, t->count, state);
    return SHEAF_OK;
}

static sheaf_status extract(const combiner *self, const void *state, uint64_t count, results *out)
{
    return put_element(out, self->input, state);
}

static device_job plan(const combiner *self, const device_batch *batch)
{
    const char *entry = operations[((const binary *)self)->op].entry;
    return single_pass_job(fold_cl, entry, self->input, batch, self->state_size);
}

static void absorb(const combiner *self, void *state, const device_batch *batch,
                   const void *partials)
{
    const binary *b = (const binary *)self;
    b->scalar->fold[b->op](partials, batch->groups, state);
}

static const combiner_steps steps = {.reset = reset,
                                     .add = add,
                                     .merge = merge,
                                     .extract = extract,
                                     .encode = encode_verbatim,
                                     .decode = decode_verbatim,
                                     .plan = plan,
                                     .absorb = absorb};

static sheaf_status make(binary_op op, sheaf_type input, sheaf_fn **fn)
{
    TRY(require_number(input, operations[op].name));
    const binary b = {{.steps = &steps,
                       .name = operations[op].name,
                       .input = input,
                       .output = input,
                       .most_results = 1,
                       .state_size = width_of(input),
                       .ranged = true,
                       .add_one = op == OP_PRODUCT ? NULL : add_one},
                      op,
                      kernels_for(ISA_SCALAR, input)};
    if (!b.scalar->fold[op])
        return FAIL(SHEAF_ERR_ARGUMENT, "%s takes integers, not %s", b.base.name,
                    label_of(input).text);
    return fn_create(&b.base, sizeof b, fn);
}

sheaf_status sheaf_fn_min(sheaf_type input, sheaf_fn **fn) { return make(OP_MIN, input, fn); }
sheaf_status sheaf_fn_max(sheaf_type input, sheaf_fn **fn) { return make(OP_MAX, input, fn); }
sheaf_status sheaf_fn_and(sheaf_type input, sheaf_fn **fn) { return make(OP_AND, input, fn); }
sheaf_status sheaf_fn_or(sheaf_type input, sheaf_fn **fn) { return make(OP_OR, input, fn); }
sheaf_status sheaf_fn_xor(sheaf_type input, sheaf_fn **fn) { return make(OP_XOR, input, fn); }
sheaf_status sheaf_fn_product(sheaf_type input, sheaf_fn **fn)
{
    return make(OP_PRODUCT, input, fn);
}
