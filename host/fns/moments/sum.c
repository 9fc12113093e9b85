/* sum and weighted_sum. */
#include "fns/moments/moment.h"
#include "sheaf/builtin.h"

static sheaf_status finish(const moment *self, const total *sums, uint64_t count, results *out)
{
    int128 integer = 0;
    if (is_float(out->type))
        return put_real(out,
                        sums->special != 0 ? sums->special : exact_round(&sums->value, out->type));
    if (exact_to_integer(&sums->value, &integer))
        return put_integer(out, integer);
    return FAIL(SHEAF_ERR_OVERFLOW, "sum gives about %.6g, which does not fit in %s",
                exact_round(&sums->value, SHEAF_F64), label_of(out->type).text);
}

sheaf_status sheaf_fn_sum(sheaf_type input, sheaf_fn **fn)
{
    const combiner base = {.name = "sum",
                           .input = input,
                           .output = is_float(input)      ? SHEAF_F64
                                     : is_unsigned(input) ? SHEAF_U64
                                                          : SHEAF_I64,
                           .cell = {CELL_FORMULA, .formula = {FORMULA_SUM}}};
    return moment_create(&(moment){base, {{.x = 1}}, .finish = finish}, fn);
}

sheaf_status sheaf_fn_weighted_sum(sheaf_type input, sheaf_fn **fn)
{
    const combiner base = {.name = "weighted_sum",
                           .input = input,
                           .output = SHEAF_F64,
                           .cell = {CELL_FORMULA, .formula = {FORMULA_SUM}}};
    return moment_create(&(moment){base, {{.x = 1, .y = 1}}, .finish = finish}, fn);
}
