/* sum(mode=fast): the state is one double. */
#include "core/exact.h"
#include "core/fn.h"
#include "fns/parsers.h"
#include "fns/sources.h"
#include "sheaf/builtin.h"

static void reset(const combiner *self, void *state) { *(double *)state = 0; }

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    *(double *)state += kernels_for(t->isa, self->input)->fast_sum(t->values, t->count);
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

/* A total kept in f32 would stall, so a device without doubles sums exactly instead. */
static device_job plan(const combiner *self, const device_batch *batch)
{
    if (batch->has_f64)
        return single_pass_job(fast_sum_cl, "sum_fast", self->input, batch, sizeof(double));
    return single_pass_job(exact_sum_cl, "sum_exact", self->input, batch,
                           REAL_CELLS(1) * sizeof(int64_t));
}

static double rounded(const int64_t *cells)
{
    exact finite;
    exact_from_digits(&finite, cells + CELL_DIGITS, REAL_CELLS(1) - CELL_DIGITS, -F64_ORIGIN);
    return exact_round(&finite, SHEAF_F64) + wide_special(cells);
}

static void absorb(const combiner *self, void *state, const device_batch *batch,
                   const void *partials)
{
    for (size_t group = 0; group < batch->groups; group++)
        *(double *)state += batch->has_f64
                                ? ((const double *)partials)[group]
                                : rounded((const int64_t *)partials + group * REAL_CELLS(1));
}

static const combiner_steps steps = {.reset = reset,
                                     .add = add,
                                     .merge = merge,
                                     .extract = extract,
                                     .encode = encode_verbatim,
                                     .decode = decode_verbatim,
                                     .plan = plan,
                                     .absorb = absorb};

sheaf_status sheaf_fn_fast_sum(sheaf_type input, sheaf_fn **fn)
{
    if (!is_float(input))
        return sheaf_fn_sum(input, fn);
    const combiner sum = {.steps = &steps,
                          .name = "sum",
                          .parameters = "mode=fast",
                          .input = input,
                          .output = SHEAF_F64,
                          .most_results = 1,
                          .state_size = sizeof(double),
                          .ranged = true};
    return fn_create(&sum, sizeof sum, fn);
}

sheaf_status parse_sum(arguments *args, sheaf_type input, sheaf_fn **fn)
{
    size_t fast = 0;
    argument_choice(args, "mode", (const char *const[]){"exact", "fast", NULL}, &fast);
    TRY(arguments_finish(args));
    return fast ? sheaf_fn_fast_sum(input, fn) : sheaf_fn_sum(input, fn);
}
