/* sum, weighted_sum, and the norms that are sums. */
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
    return FAIL(SHEAF_ERR_OVERFLOW, "%s gives about %.6g, which does not fit in %s",
                self->base.name, exact_round(&sums->value, SHEAF_F64), label_of(out->type).text);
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

sheaf_status sheaf_fn_norm1(sheaf_type input, sheaf_fn **fn)
{
    const combiner base = {.name = "norm1",
                           .input = input,
                           .output = is_float(input) ? SHEAF_F64 : SHEAF_U64,
                           .needs_format_2 = true};
    return moment_create(&(moment){base, {{.x = 1, .of_magnitudes = true}}, .finish = finish}, fn);
}

static sheaf_status finish_root(const moment *self, const total *sums, uint64_t count, results *out)
{
    return put_real(out,
                    sums->special != 0 ? sums->special : exact_round_sqrt(&sums->value, out->type));
}

sheaf_status sheaf_fn_norm2(sheaf_type input, sheaf_fn **fn)
{
    const combiner base = {
        .name = "norm2", .input = input, .output = SHEAF_F64, .needs_format_2 = true};
    return moment_create(&(moment){base, {{.x = 2}}, .finish = finish_root}, fn);
}
