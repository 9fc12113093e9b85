/* argmin and argmax. The state is a `located`. */
#include "core/fn.h"
#include "sheaf/builtin.h"

typedef struct extreme_index {
    combiner base;
    binary_op op;
    const cpu_kernels *scalar;
} extreme_index;

static void reset(const combiner *self, void *state)
{
    *(located *)state = (located){self->gap, INT64_MAX};
}

static sheaf_status merge(const combiner *self, void *state, const void *other)
{
    const extreme_index *e = (const extreme_index *)self;
    const located *candidate = other;
    located *best = state;
    uint64_t winner = best->value;
    e->scalar->fold[e->op](&candidate->value, 1, &winner, lookahead_from(candidate));
    if (winner != best->value ||
        (candidate->value == best->value && candidate->index < best->index))
        *best = (located){winner, candidate->index};
    return SHEAF_OK;
}

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    const extreme_index *e = (const extreme_index *)self;
    const cpu_kernels *kernels = kernels_for(t->isa, self->tile_type);
    const located *best = state;
    located own;
    reset(self, &own);
    kernels->fold[e->op](t->values, t->count, &own.value, tile_lookahead(t, self->tile_type));

    /* Most tiles cannot beat the best so far, even with their lowest index, and so need no search
     * for the index. */
    located best_possible = *best;
    own.index = t->indices ? INT64_MIN : t->first_index;
    (void)merge(self, &best_possible, &own);
    if (best_possible.value == best->value && best_possible.index == best->index)
        return SHEAF_OK;
    own.index =
        kernels->least_index(t->values, t->count, &own.value, t->indices, t->first_index, t->keep);
    return merge(self, state, &own);
}

static sheaf_status extract(const combiner *self, const void *state, uint64_t count, results *out)
{
    return count == 0 ? SHEAF_OK : put_integer(out, ((const located *)state)->index);
}

static sheaf_status encode(const combiner *self, const void *state, byte_writer *out)
{
    const located *best = state;
    put_bytes(out, &best->value, width_of(self->tile_type));
    put_bytes(out, &best->index, sizeof best->index);
    return SHEAF_OK;
}

static sheaf_status decode(const combiner *self, void *state, uint64_t count, byte_reader *in)
{
    located saved = {0, 0};
    TRY(get_bytes(in, &saved.value, width_of(self->tile_type)));
    TRY(get_bytes(in, &saved.index, sizeof saved.index));
    return merge(self, state, &saved);
}

static const combiner_steps steps = {.reset = reset,
                                     .add = add,
                                     .merge = merge,
                                     .extract = extract,
                                     .encode = encode,
                                     .decode = decode};

static sheaf_status make(const char *name, binary_op op, sheaf_type input, sheaf_fn **fn)
{
    TRY(require_number(input, name));
    const cpu_kernels *scalar = kernels_for(ISA_SCALAR, widened(input));
    extreme_index e = {{.steps = &steps,
                        .name = name,
                        .input = input,
                        .output = SHEAF_I64,
                        .tile_type = widened(input),
                        .most_results = 1,
                        .state_size = sizeof(located),
                        .wants_indices = true,
                        .reduction = ONLY(op == OP_MIN ? REDUCE_ARGMIN : REDUCE_ARGMAX),
                        .takes_gaps = true,
                        .cell = {CELL_EXTREME, .op = op}},
                       op,
                       scalar};
    scalar->identity(op, &e.base.gap);
    return fn_create(&e.base, sizeof e, fn);
}

sheaf_status sheaf_fn_argmin(sheaf_type input, sheaf_fn **fn)
{
    return make("argmin", OP_MIN, input, fn);
}
sheaf_status sheaf_fn_argmax(sheaf_type input, sheaf_fn **fn)
{
    return make("argmax", OP_MAX, input, fn);
}
