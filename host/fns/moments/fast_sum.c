/* sum(mode=fast): the state is one double. */
#include "core/fn.h"
#include "fns/parsers.h"
#include "sheaf/builtin.h"

static void reset(const combiner *self, void *state) { *(double *)state = 0; }

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    *(double *)state += kernels_for(t->isa, self->tile_type)
                            ->fast_sum(t->values, t->count, tile_lookahead(t, self->tile_type));
    return SHEAF_OK;
}

static sheaf_status merge(const combiner *self, void *state, const void *other)
{
    *(double *)state += *(const double *)other;
    return SHEAF_OK;
}

static sheaf_status extract(const combiner *self, const void *state, uint64_t count, results *out)
{
    return put_real(out, *(const double *)state);
}

/* In narrow cells it is summed exactly, which is quick enough to need no kernels of its own. */
static void copy_sum(const combiner *self, const void *state, wide_sum *to)
{
    wide_sum_add_real(&self->cell.sum, to, *(const double *)state);
}

static void add_digits(const combiner *self, void *state, digit_span more)
{
    exact finite;
    exact_from_span(&finite, &self->cell.sum, more);
    const double special = wide_infinity_or_nan(more.infinities);
    *(double *)state += special != 0 ? special : exact_round(&finite, SHEAF_F64);
}

static const combiner_steps steps = {.reset = reset,
                                     .add = add,
                                     .merge = merge,
                                     .extract = extract,
                                     .encode = encode_verbatim,
                                     .decode = decode_verbatim,
                                     .copy_sum = copy_sum,
                                     .add_digits = add_digits};

sheaf_status sheaf_fn_fast_sum(sheaf_type input, sheaf_fn **fn)
{
    if (!is_float(input))
        return sheaf_fn_sum(input, fn);
    const combiner sum = {.steps = &steps,
                          .name = "sum",
                          .parameters = "mode=fast",
                          .input = input,
                          .output = SHEAF_F64,
                          .tile_type = widened(input),
                          .most_results = 1,
                          .state_size = sizeof(double),
                          .reduction = ONLY(REDUCE_FAST_SUM),
                          .takes_gaps = true,
                          .cell = {CELL_SUM, sum_form_of((powers){.x = 1}, widened(input)),
                                   .formula = {FORMULA_SUM}}};
    return fn_create(&sum, sizeof sum, fn);
}

sheaf_status parse_sum(arguments *args, sheaf_type input, sheaf_fn **fn)
{
    size_t fast = 0;
    argument_choice(args, "mode", (const char *const[]){"exact", "fast", NULL}, &fast);
    TRY(arguments_finish(args));
    return fast ? sheaf_fn_fast_sum(input, fn) : sheaf_fn_sum(input, fn);
}
