#include "fns/moments/power_sum.h"

#include "core/saved_sum.h"

static void reset(const combiner *self, void *state) { wide_sum_reset(&self->cell.sum, state); }

static void add_one(const combiner *self, void *state, const void *value)
{
    wide_sum_add_one(&self->cell.sum, state, value);
}

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    wide_sum_add_tile(&self->cell.sum, state, t);
    return SHEAF_OK;
}

static void copy_sum(const combiner *self, const void *state, wide_sum *to)
{
    wide_sum_add_digits(&self->cell.sum, to, wide_sum_digits(&self->cell.sum, state));
}

static void add_digits(const combiner *self, void *state, digit_span more)
{
    wide_sum_add_digits(&self->cell.sum, state, more);
}

static sheaf_status merge(const combiner *self, void *state, const void *other)
{
    copy_sum(self, other, state);
    return SHEAF_OK;
}

static sheaf_status encode(const combiner *self, const void *state, byte_writer *out)
{
    sum_encode(wide_sum_digits(&self->cell.sum, state), out);
    return SHEAF_OK;
}

static sheaf_status decode(const combiner *self, void *state, uint64_t count, byte_reader *in)
{
    const sum_form *f = &self->cell.sum;
    decoded_sum sum;
    TRY(sum_decode(f, is_float(self->input) || f->powers.y > 0, count, in, &sum));
    add_digits(self, state, sum.span);
    return SHEAF_OK;
}

static bool equal(const combiner *self, const combiner *other)
{
    const powers a = self->cell.sum.powers;
    const powers b = other->cell.sum.powers;
    return a.x == b.x && a.y == b.y && a.of_magnitudes == b.of_magnitudes;
}

static uint32_t reduction_for(powers p)
{
    uint32_t sum = FIRST_SUM;
    if (p.y == 2)
        return REDUCE_XX;
    while (x_power_of(sum) != p.x || y_power_of(sum) != p.y)
        sum++;
    return sum;
}

static const combiner_steps steps = {.reset = reset,
                                     .add = add,
                                     .merge = merge,
                                     .encode = encode,
                                     .decode = decode,
                                     .copy_sum = copy_sum,
                                     .add_digits = add_digits,
                                     .equal = equal};

combiner power_sum_of(powers p, sheaf_type input)
{
    p.of_magnitudes &= !is_unsigned(input);
    const sum_form f = sum_form_of(p, widened_in_value(input));
    return (combiner){.steps = &steps,
                      .name = "a sum or moment",
                      .input = input,
                      .tile_type = f.type,
                      .state_size = wide_sum_size(&f),
                      .wants_second = p.y > 0,
                      .is_compute_bound = true,
                      .reduction = ONLY(reduction_for(p)),
                      .reduced = p.of_magnitudes ? REDUCED_MAGNITUDE
                                 : p.y == 2      ? REDUCED_Y
                                                 : REDUCED_X,
                      .takes_gaps = true,
                      .cell = {CELL_SUM, f},
                      .add_one = is_plain_sum(&f) && !p.of_magnitudes ? add_one : NULL};
}
