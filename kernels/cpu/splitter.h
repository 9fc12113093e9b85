/* Adding doubles exactly, in integer lanes.
 *
 * Let u be a power of two and bias = 1.5 * 2^52 * u. For |x| <= 2^51 * u, the double x + bias is
 * bias + k * u for an integer k, and its bits are those of bias, plus k. So integer lanes can add
 * up the k. What the addition rounded off, x - k * u, is exact and at most u / 2, and is split in
 * turn with u / 2^52. A few such *splits* cover an exponent range that has all the bits of ordinary
 * data. */
#ifndef SHEAF_CPU_SPLITTER_H
#define SHEAF_CPU_SPLITTER_H

#include "common/exponent_range.h"
#include "common/wide.h"
#include "cpu/stream.h"

enum {
    SPLIT_BITS = 52,
    SPLIT_BLOCK = 2048, /* this many k of at most 2^51 cannot overflow */
    MOST_SPLITS = 10,   /* for a wider range, spread_sum is quicker */
    SPARE_BITS = 8,     /* the margin of a new range, so that it also suits later blocks */
    /* Within these positions no bias overflows and no remainder is subnormal. */
    LOWEST_UNIT = 52,
    HIGHEST_UNIT = 2044
};

#define SPLIT_STEP (CHAINS * WIDE_LANES)

/* Every value's set bits lie from position `low` to below position `high`. */
typedef struct bit_range {
    int32_t low, high;
} bit_range;

/* The least nonzero magnitude is found as the unsigned maximum of the negated magnitudes. Zero
 * negates to zero, so it never wins. */
typedef struct magnitudes {
    upper_max negated_least, greatest;
} magnitudes;

INLINE magnitudes no_magnitudes(void)
{
    const upper_max zero = ZERO_VECTOR;
    const magnitudes none = {zero, zero};
    return none;
}

INLINE void magnitudes_note(magnitudes *m, wide_bits bits)
{
    const wide_bits magnitude = bits & ~((uint64_t)1 << 63);
    m->greatest = upper_max_with(m->greatest, magnitude);
    m->negated_least = upper_max_with(m->negated_least, -magnitude);
}

/* Zeros alone give an empty range of bits, which any exponent range covers. */
INLINE bit_range bit_range_of(magnitudes m)
{
    const bit_range occupied = {(int32_t)(~upper_max_total(m.negated_least) >> 20) + 51 -
                                    MANTISSA_BITS,
                                (int32_t)(upper_max_total(m.greatest) >> 20) + 52};
    return occupied;
}

INLINE bool range_covers(exponent_range range, bit_range occupied)
{
    return occupied.low >= range.lowest && occupied.high < range.lowest + SPLIT_BITS * range.splits;
}

INLINE int32_t unit_of_split(exponent_range range, int32_t split)
{
    return range.lowest + SPLIT_BITS * (range.splits - 1 - split);
}

/* The result has no splits if no exponent range can cover the bits: for values too far apart,
 * subnormals, infinities and NaN. */
INLINE exponent_range exponent_range_for(bit_range occupied)
{
    const int32_t bits = occupied.high - occupied.low + 1;
    const int32_t splits = (bits + SPARE_BITS + SPLIT_BITS - 1) / SPLIT_BITS;
    /* The least value varies more from block to block than the greatest, so it gets more room. */
    const exponent_range range = {occupied.low - (splits * SPLIT_BITS - bits) * 3 / 4, splits};
    const exponent_range none = {0, 0};
    return splits <= MOST_SPLITS && range.lowest >= LOWEST_UNIT &&
                   unit_of_split(range, 0) <= HIGHEST_UNIT
               ? range
               : none;
}

typedef struct splitter {
    wide_bits bias[MOST_SPLITS];
    wide_bits sums[MOST_SPLITS];
} splitter;

/* `count` is the number of values that will be added. Their biases are subtracted here in
 * advance. */
INLINE void splitter_begin(splitter *sp, exponent_range range, size_t count)
{
    for (int32_t s = 0; s < range.splits; s++) {
        const uint64_t bits = (uint64_t)(unit_of_split(range, s) + 1) << 52 | (uint64_t)1 << 51;
        sp->bias[s] = wide_splat(bits);
        sp->sums[s] = wide_splat(0 - bits * (count / WIDE_LANES));
    }
}

INLINE void splitter_add(splitter *sp, int32_t splits, wide_real rest)
{
    for (int32_t s = 0; s < splits; s++) {
        const wide_real biased = rest + AS(wide_real, sp->bias[s]);
        sp->sums[s] += AS(wide_bits, biased);
        rest -= biased - AS(wide_real, sp->bias[s]);
    }
}

/* Writes each split's sum of k. The totals are valid only if the exponent range covered every
 * value. */
INLINE void splitter_end(const splitter *sp, int32_t splits, int64_t *totals)
{
    for (int32_t s = 0; s < splits; s++)
        totals[s] = (int64_t)wide_total(sp->sums[s]);
}

INLINE void add_totals(exponent_range range, const int64_t *totals, GLOBAL int64_t *cells,
                       int32_t origin)
{
    for (int32_t s = 0; s < range.splits; s++)
        wide_add(cells, totals[s], unit_of_split(range, s) + origin - F64_ORIGIN);
}

#endif
