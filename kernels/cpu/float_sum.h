/* The exact sum of floats.
 *
 * Let u be a power of two and bias = 1.5 * 2^52 * u. For |x| <= 2^51 * u, the double x + bias is
 * bias + k * u for an integer k, and its bits are those of bias, plus k. So integer lanes can add
 * up the k. What the addition rounded off, x - k * u, is exact and at most u / 2, and is split in
 * turn with u / 2^52. A few such splits form a window that takes all the bits of ordinary data.
 *
 * Each block is summed in the window that suited the one before, and the same pass finds the bits
 * that the block really occupies. If the guess was wrong, the block is summed again. */
#ifndef SHEAF_CPU_FLOAT_SUM_H
#define SHEAF_CPU_FLOAT_SUM_H

#include "common/split_window.h"
#include "common/term.h"
#include "cpu/spread_sum.h"

enum {
    SPLIT_BITS = 52,
    SPLIT_BLOCK = 2048, /* this many k of at most 2^51 cannot overflow */
    MOST_SPLITS = 10,   /* wider blocks are quicker spread */
    FEWEST_TO_SPREAD = 256,
    SPARE_BITS = 8, /* room in a new window, so that it also suits the blocks to come */
    /* Within these positions no bias overflows and no remainder is subnormal. */
    LOWEST_UNIT = 52,
    HIGHEST_UNIT = 2044
};

#define SPLIT_STEP (CHAINS * WIDE_LANES)

/* The values are multiples of position `low` and smaller than position `high`. */
typedef struct bit_range {
    int32_t low, high;
} bit_range;

/* The least magnitude is the greatest once negated, and a zero then stays out of the way. Zeros
 * alone give an empty range, which any window holds. */
INLINE bit_range bit_range_of(upper_max negated_least, upper_max greatest)
{
    const bit_range range = {(int32_t)(~upper_max_total(negated_least) >> 20) + 51 - MANTISSA_BITS,
                             (int32_t)(upper_max_total(greatest) >> 20) + 52};
    return range;
}

INLINE bool window_holds(split_window window, bit_range range)
{
    return range.low >= window.lowest && range.high < window.lowest + SPLIT_BITS * window.splits;
}

INLINE int32_t unit_of_split(split_window window, int32_t split)
{
    return window.lowest + SPLIT_BITS * (window.splits - 1 - split);
}

/* No splits, if no window will do: for wild ranges, subnormals, infinities and NaN. */
INLINE split_window window_around(bit_range range)
{
    const int32_t bits = range.high - range.low + 1;
    const int32_t splits = (bits + SPARE_BITS + SPLIT_BITS - 1) / SPLIT_BITS;
    /* The least value varies more from block to block than the greatest, so it gets more room. */
    const split_window window = {range.low - (splits * SPLIT_BITS - bits) * 3 / 4, splits};
    const split_window none = {0, 0};
    return splits <= MOST_SPLITS && window.lowest >= LOWEST_UNIT &&
                   unit_of_split(window, 0) <= HIGHEST_UNIT
               ? window
               : none;
}

/* Leaves each split's sum of k in `totals`; they mean something only if the window held. */
INLINE bit_range split_block(int32_t splits, int32_t lowest, GLOBAL const elem_bits *values,
                             size_t count, int64_t *totals)
{
    const split_window window = {lowest, splits};
    wide_bits bias[MOST_SPLITS];
    wide_bits sums[MOST_SPLITS];
    for (int32_t s = 0; s < splits; s++) {
        const uint64_t bits = (uint64_t)(unit_of_split(window, s) + 1) << 52 | (uint64_t)1 << 51;
        bias[s] = wide_splat(bits);
        sums[s] = wide_splat(0 - bits * (count / WIDE_LANES));
    }

    upper_max greatest = ZERO_VECTOR;
    upper_max negated_least = ZERO_VECTOR;
    for (size_t i = 0; i < count; i += SPLIT_STEP) {
        prefetch_stream(values + i, SPLIT_STEP);
        UNROLL
        for (size_t c = 0; c < CHAINS; c++) {
            const wide_bits bits = wide_load(values + i + c * WIDE_LANES);
            const wide_bits magnitude = bits & ~((uint64_t)1 << 63);
            greatest = upper_max_with(greatest, magnitude);
            negated_least = upper_max_with(negated_least, -magnitude);

            wide_real rest = AS(wide_real, bits);
            for (int32_t s = 0; s < splits; s++) {
                const wide_real biased = rest + AS(wide_real, bias[s]);
                sums[s] += AS(wide_bits, biased);
                rest -= biased - AS(wide_real, bias[s]);
            }
        }
    }

    for (int32_t s = 0; s < splits; s++)
        totals[s] = (int64_t)wide_total(sums[s]);
    return bit_range_of(negated_least, greatest);
}

/* The usual numbers of splits get loops of their own, which stay in registers. */
static bit_range split_in_window(split_window window, GLOBAL const elem_bits *values, size_t count,
                                 int64_t *totals)
{
    switch (window.splits) {
    case 0: return split_block(0, window.lowest, values, count, totals);
    case 1: return split_block(1, window.lowest, values, count, totals);
    case 2: return split_block(2, window.lowest, values, count, totals);
    case 3: return split_block(3, window.lowest, values, count, totals);
    default: return split_block(window.splits, window.lowest, values, count, totals);
    }
}

INLINE void sum_one_by_one(GLOBAL const elem_bits *values, size_t count, GLOBAL int64_t *cells,
                           int32_t origin)
{
    for (size_t i = 0; i < count; i++)
        wide_add_term(cells, origin, term_of_float(vec_load_one(values + i), ELEM_BITS));
}

INLINE void sum_without_window(bit_range range, GLOBAL const elem_bits *values, size_t count,
                               GLOBAL int64_t *cells, int32_t origin)
{
    const bool is_finite = range.high <= F64_SPAN;
    const size_t spread = is_finite && count >= FEWEST_TO_SPREAD ? count - count % SPREAD_STEP : 0;
    if (spread > 0)
        spread_sum(values, spread, cells, origin);
    sum_one_by_one(values + spread, count - spread, cells, origin);
}

/* Returns the window for the next block. */
static split_window sum_block(split_window window, GLOBAL const elem_bits *values, size_t count,
                              GLOBAL int64_t *cells, int32_t origin)
{
    int64_t totals[MOST_SPLITS];
    const bit_range range = split_in_window(window, values, count, totals);
    if (range.low > range.high)
        return window;

    const split_window fitted = window_around(range);
    if (!window_holds(window, range)) {
        window = fitted;
        if (window.splits == 0)
            sum_without_window(range, values, count, cells, origin);
        else
            split_in_window(window, values, count, totals);
    }
    for (int32_t s = 0; s < window.splits; s++)
        wide_add(cells, totals[s], unit_of_split(window, s) + origin - F64_ORIGIN);
    return fitted.splits != 0 && fitted.splits < window.splits ? fitted : window;
}

/* The origin must be at least F64_ORIGIN. */
INLINE void float_sum(GLOBAL const elem_bits *values, size_t count, GLOBAL int64_t *cells,
                      int32_t origin, split_window *guess)
{
    const size_t whole = count - count % SPLIT_STEP;
    for (size_t i = 0; i < whole; i += SPLIT_BLOCK)
        *guess = sum_block(*guess, values + i, lesser(SPLIT_BLOCK, whole - i), cells, origin);
    sum_one_by_one(values + whole, count - whole, cells, origin);
}

#endif
