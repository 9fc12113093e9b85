/* The exact sum of floats.
 *
 * Each block is summed in the exponent range that suited the block before, and the same pass finds
 * the bits that the block really occupies. If the guess was wrong, the block is summed again. */
#ifndef SHEAF_CPU_FLOAT_SUM_H
#define SHEAF_CPU_FLOAT_SUM_H

#include "common/term.h"
#include "cpu/splitter.h"
#include "cpu/spread_sum.h"

enum { FEWEST_TO_SPREAD = 256 };

INLINE bit_range split_block(int32_t splits, int32_t lowest, GLOBAL const elem_bits *values,
                             size_t count, int64_t *totals, lookahead ahead)
{
    const exponent_range range = {lowest, splits};
    magnitudes seen = no_magnitudes();
    splitter sp;
    splitter_begin(&sp, range, count);
    for (size_t i = 0; i < count; i += SPLIT_STEP) {
        prefetch_next(&ahead, SPLIT_STEP);
        UNROLL
        for (size_t c = 0; c < CHAINS; c++) {
            const wide_bits bits = wide_load(values + i + c * WIDE_LANES);
            magnitudes_note(&seen, bits);
            splitter_add(&sp, splits, AS(wide_real, bits));
        }
    }
    splitter_end(&sp, splits, totals);
    return bit_range_of(seen);
}

/* The usual numbers of splits get loops of their own, which stay in registers. */
static bit_range split_in_range(exponent_range range, GLOBAL const elem_bits *values, size_t count,
                                int64_t *totals, lookahead ahead)
{
    switch (range.splits) {
    case 0: return split_block(0, range.lowest, values, count, totals, ahead);
    case 1: return split_block(1, range.lowest, values, count, totals, ahead);
    case 2: return split_block(2, range.lowest, values, count, totals, ahead);
    case 3: return split_block(3, range.lowest, values, count, totals, ahead);
    default: return split_block(range.splits, range.lowest, values, count, totals, ahead);
    }
}

INLINE void sum_one_by_one(GLOBAL const elem_bits *values, size_t count, GLOBAL int64_t *cells,
                           int32_t origin)
{
    for (size_t i = 0; i < count; i++)
        wide_add_term(cells, origin, term_of_float(vec_load_one(values + i), ELEM_BITS));
}

INLINE void sum_without_splitting(bit_range occupied, GLOBAL const elem_bits *values, size_t count,
                                  GLOBAL int64_t *cells, int32_t origin)
{
    const bool is_finite = occupied.high <= F64_SPAN;
    const size_t spread = is_finite && count >= FEWEST_TO_SPREAD ? count - count % SPREAD_STEP : 0;
    if (spread > 0)
        spread_sum(values, spread, cells, origin);
    sum_one_by_one(values + spread, count - spread, cells, origin);
}

/* Returns the exponent range to try for the next block. */
static exponent_range sum_block(exponent_range range, GLOBAL const elem_bits *values, size_t count,
                                GLOBAL int64_t *cells, int32_t origin, lookahead ahead)
{
    int64_t totals[MOST_SPLITS];
    const bit_range occupied = split_in_range(range, values, count, totals, ahead);
    if (occupied.low > occupied.high)
        return range;

    const exponent_range fitted = exponent_range_for(occupied);
    if (!range_covers(range, occupied)) {
        range = fitted;
        if (range.splits == 0)
            sum_without_splitting(occupied, values, count, cells, origin);
        else
            split_in_range(range, values, count, totals, ahead);
    }
    add_totals(range, totals, cells, origin);
    return fitted.splits != 0 && fitted.splits < range.splits ? fitted : range;
}

/* The origin must be at least F64_ORIGIN. */
INLINE void float_sum(GLOBAL const elem_bits *values, size_t count, GLOBAL int64_t *cells,
                      int32_t origin, exponent_range *guess, lookahead ahead)
{
    const size_t whole = count - count % SPLIT_STEP;
    for (size_t i = 0; i < whole; i += SPLIT_BLOCK)
        *guess = sum_block(*guess, values + i, lesser(SPLIT_BLOCK, whole - i), cells, origin,
                           lookahead_after(ahead, i * sizeof *values));
    sum_one_by_one(values + whole, count - whole, cells, origin);
}

#endif
