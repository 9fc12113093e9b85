/* min, max, and, or, xor and the product of integers: the state is one element. */
#include "fns/basic/binary.h"

#include "fns/basic/float_product.h"
#include "sheaf/builtin.h"

static const char *const names[OP_COUNT] = {
    [OP_MIN] = "min", [OP_MAX] = "max", [OP_AND] = "and",
    [OP_OR] = "or",   [OP_XOR] = "xor", [OP_PRODUCT] = "product"};

static bool is_extreme(binary_op op) { return op == OP_MIN || op == OP_MAX; }

static void reset(const combiner *self, void *state)
{
    store_bits(state, self->state_size, self->gap);
}

static void add_one(const combiner *self, void *state, const void *value)
{
    const binary *b = (const binary *)self;
    b->scalar->fold[b->op](value, 1, state, lookahead_from(value));
}

static sheaf_status merge(const combiner *self, void *state, const void *other)
{
    add_one(self, state, other);
    return SHEAF_OK;
}

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    const binary *b = (const binary *)self;
    kernels_for(t->isa, self->tile_type)
        ->fold[b->op](t->values, t->count, state, tile_lookahead(t, self->tile_type));
    return SHEAF_OK;
}

static sheaf_status extract(const combiner *self, const void *state, uint64_t count, results *out)
{
    return put_value(out, self, state);
}

static bool equal(const combiner *self, const combiner *other)
{
    return ((const binary *)self)->op == ((const binary *)other)->op;
}

static const combiner_steps steps = {.reset = reset,
                                     .add = add,
                                     .merge = merge,
                                     .extract = extract,
                                     .encode = encode_verbatim,
                                     .decode = decode_verbatim,
                                     .equal = equal};

/* The identity of min or max is a limit of the input type, which differs from that of the widened
 * type. */
static uint64_t identity_of(binary_op op, sheaf_type input)
{
    uint64_t identity = 0;
    if (is_extreme(op) && is_integer(input))
        return widen_one(input, &(uint64_t){(uint64_t)(op == OP_MIN ? greatest_integer(input)
                                                                    : least_integer(input))});
    kernels_for(ISA_SCALAR, widened(input))->identity(op, &identity);
    return identity;
}

binary binary_of(binary_op op, sheaf_type input)
{
    const sheaf_type type = is_extreme(op) ? widened(input) : widened_in_value(input);
    return (binary){{.steps = &steps,
                     .name = names[op],
                     .input = input,
                     .output = input,
                     .tile_type = type,
                     .most_results = 1,
                     .state_size = width_of(type),
                     .reduction = ONLY(op),
                     .takes_gaps = true,
                     .gap = identity_of(op, input),
                     .cell = {is_extreme(op) ? CELL_EXTREME : NO_NARROW_CELL, .op = op},
                     .add_one = add_one},
                    op,
                    kernels_for(ISA_SCALAR, type)};
}

static sheaf_status make(binary_op op, sheaf_type input, sheaf_fn **fn)
{
    const char *name = names[op];
    TRY(require_number(input, name));
    if (is_float(input) && !is_extreme(op))
        return FAIL(SHEAF_ERR_ARGUMENT, "%s takes integers, not %s", name, label_of(input).text);
    const binary b = binary_of(op, input);
    return fn_create(&b.base, sizeof b, fn);
}

sheaf_status sheaf_fn_min(sheaf_type input, sheaf_fn **fn) { return make(OP_MIN, input, fn); }
sheaf_status sheaf_fn_max(sheaf_type input, sheaf_fn **fn) { return make(OP_MAX, input, fn); }
sheaf_status sheaf_fn_and(sheaf_type input, sheaf_fn **fn) { return make(OP_AND, input, fn); }
sheaf_status sheaf_fn_or(sheaf_type input, sheaf_fn **fn) { return make(OP_OR, input, fn); }
sheaf_status sheaf_fn_xor(sheaf_type input, sheaf_fn **fn) { return make(OP_XOR, input, fn); }
sheaf_status sheaf_fn_product(sheaf_type input, sheaf_fn **fn)
{
    return is_float(input) ? float_product_create(input, fn) : make(OP_PRODUCT, input, fn);
}
