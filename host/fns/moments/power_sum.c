#include "fns/moments/power_sum.h"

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

/* Carried digits are unique, and the finite part of an infinite sum does not depend on the
 * split. */
static sheaf_status encode(const combiner *self, const void *state, byte_writer *out)
{
    const digit_span d = wide_sum_digits(&self->cell.sum, state);
    int64_t carried[REAL_CELLS(MOST_FACTORS)];
    size_t first = 0;
    size_t end = d.count;
    digits_carry(d.digits, d.count, carried);
    while (end > 0 && carried[end - 1] == 0)
        end--;
    while (first < end && carried[first] == 0)
        first++;

    put_varint(out, (d.infinities[CELL_PLUS_INFINITY] != 0) +
                        2U * (d.infinities[CELL_MINUS_INFINITY] != 0));
    put_varint(out, end > 0 ? d.first + first : 0);
    put_varint(out, end - first);
    for (size_t i = first; i < end; i++)
        put_bytes(out, &(int32_t){(int32_t)carried[i]}, sizeof(int32_t));
    return SHEAF_OK;
}

/* Whether `count` terms could add up to this. Merges keep that true, and so cannot overflow. */
static bool is_within_reach(const sum_form *f, digit_span d, uint64_t count)
{
    const int32_t term_bits = f->origin == 0 ? 64 : degree_in(f) * F64_SPAN;
    if ((d.first + d.count) * DIGIT_BITS <= (size_t)term_bits)
        return true;
    exact sum;
    exact reach;
    exact spare;
    exact_from_digits(&sum, d.digits, d.count, (int32_t)d.first * DIGIT_BITS - term_bits);
    sum.negative = false;
    exact_from_count(&reach, count);
    exact_subtract(&spare, &reach, &sum);
    return !spare.negative;
}

static sheaf_status decode(const combiner *self, void *state, uint64_t count, byte_reader *in)
{
    const sum_form *f = &self->cell.sum;
    const bool may_be_infinite = is_float(self->input) || f->powers.y > 0;
    const size_t usable = f->cell_count - CELL_DIGITS - 1;
    int64_t saved[REAL_CELLS(MOST_FACTORS)];
    uint64_t infinities = 0;
    uint64_t first = 0;
    uint64_t length = 0;
    TRY(get_varint(in, may_be_infinite ? 3 : 0, &infinities));
    TRY(get_varint(in, usable, &first));
    TRY(get_varint(in, usable - first, &length));
    saved[CELL_PLUS_INFINITY] = (int64_t)(infinities & 1);
    saved[CELL_MINUS_INFINITY] = (int64_t)(infinities >> 1);
    for (size_t i = 0; i < length; i++) {
        int32_t digit = 0;
        TRY(get_bytes(in, &digit, sizeof digit));
        saved[CELL_DIGITS + i] = digit;
    }
    const digit_span d = {saved, saved + CELL_DIGITS, first, length, 1};
    if (!is_within_reach(f, d, count))
        return CORRUPT("a sum is too large for its count of values");
    add_digits(self, state, d);
    return SHEAF_OK;
}

static bool equal(const combiner *self, const combiner *other)
{
    const powers a = self->cell.sum.powers;
    const powers b = other->cell.sum.powers;
    return a.x == b.x && a.y == b.y;
}

static uint32_t reduction_for(powers p)
{
    uint32_t sum = FIRST_SUM;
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
    const sum_form f = sum_form_of(p, widened_in_value(input));
    return (combiner){.steps = &steps,
                      .name = "a sum or moment",
                      .input = input,
                      .tile_type = f.type,
                      .state_size = wide_sum_size(&f),
                      .wants_second = p.y > 0,
                      .heavy = true,
                      .reduction = ONLY(reduction_for(p)),
                      .takes_gaps = true,
                      .cell = {CELL_SUM, f},
                      .add_one = is_plain_sum(&f) ? add_one : NULL};
}
