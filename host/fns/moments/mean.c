/* mean and weighted_mean. */
#include <math.h>

#include "fns/moments/moment.h"
#include "sheaf/builtin.h"

static sheaf_status put_mean(const total *sum, const exact *weight, results *out)
{
    if (weight->length == 0)
        return put_real(out, (double)NAN);
    if (sum->special != 0)
        return put_real(out, weight->negative ? -sum->special : sum->special);
    return put_real(out, exact_round_ratio(&sum->value, weight, out->type));
}

static sheaf_status finish(const moment *self, const total *sums, uint64_t count, results *out)
{
    exact n;
    exact_from_count(&n, count);
    return put_mean(&sums[0], &n, out);
}

static sheaf_status finish_weighted(const moment *self, const total *sums, uint64_t count,
                                    results *out)
{
    return sums[1].special != 0 ? put_real(out, (double)NAN)
                                : put_mean(&sums[0], &sums[1].value, out);
}

sheaf_status sheaf_fn_mean(sheaf_type input, sheaf_fn **fn)
{
    const combiner base = {.name = "mean",
                           .input = input,
                           .output = SHEAF_F64,
                           .cell = {CELL_FORMULA, .formula = {FORMULA_MEAN}}};
    return moment_create(&(moment){base, {{.x = 1}}, .finish = finish}, fn);
}

sheaf_status sheaf_fn_weighted_mean(sheaf_type input, sheaf_fn **fn)
{
    const combiner base = {.name = "weighted_mean",
                           .input = input,
                           .output = SHEAF_F64,
                           .cell = {CELL_FORMULA, .formula = {FORMULA_WEIGHTED_MEAN}}};
    return moment_create(&(moment){base, {{.x = 1, .y = 1}, {.y = 1}}, .finish = finish_weighted},
                         fn);
}
