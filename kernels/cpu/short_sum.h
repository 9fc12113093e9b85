/* The rounded exact sum of a short array, with no wide sum to clear, carry or round.
 *
 * A first pass finds the bits that the values occupy. Each lane then starts from a bias so large
 * that its exponent never changes, and so what each addition rounds off is exactly known. If the
 * values span few enough bits, those remainders add up exactly too. */
#ifndef SHEAF_CPU_SHORT_SUM_H
#define SHEAF_CPU_SHORT_SUM_H

#include "common/error_free.h"
#include "cpu/fast_sum.h"
#include "cpu/splitter.h"

INLINE void add_biased(wide_real *biased, wide_real *remainders, wide_real x)
{
    *remainders += fast_two_sum(biased, x);
}

/* False if the values span too many bits, or are not all finite. */
INLINE bool short_sum(const elem_bits *values, size_t count, double *sum)
{
    const size_t whole = count - count % WIDE_LANES;
    const wide_bits rest =
        whole < count ? wide_load_some(values + whole, count - whole) : wide_splat(0);
    magnitudes seen = no_magnitudes();
    magnitudes_note(&seen, rest);
    UNROLL
    for (size_t i = 0; i < whole; i += WIDE_LANES)
        magnitudes_note(&seen, wide_load(values + i));

    const bit_range range = bit_range_of(seen);
    const int32_t growth = (int32_t)bits_in(count);
    const int32_t top = range.high + growth + 1; /* the position of the bias's leading bit */
    if (top + 1 >= F64_SPAN || range.low < top + growth - 105)
        return false;

    const wide_real bias =
        AS(wide_real, wide_splat((uint64_t)(top - 51) << 52 | (uint64_t)1 << 51));
    wide_real biased[CHAINS];
    wide_real remainders[CHAINS] = {ZERO_VECTOR};
    UNROLL
    for (size_t c = 0; c < CHAINS; c++)
        biased[c] = bias;
    size_t i = 0;
    for (; i + SPLIT_STEP <= whole; i += SPLIT_STEP) {
        UNROLL
        for (size_t c = 0; c < CHAINS; c++)
            add_biased(&biased[c], &remainders[c],
                       AS(wide_real, wide_load(values + i + c * WIDE_LANES)));
    }
    for (; i < whole; i += WIDE_LANES)
        add_biased(&biased[0], &remainders[0], AS(wide_real, wide_load(values + i)));
    add_biased(&biased[1], &remainders[1], AS(wide_real, rest));

    _Static_assert(CHAINS == 4, "the chains are joined as a tree");
    *sum = real_total(((biased[0] - bias) + (biased[1] - bias)) +
                      ((biased[2] - bias) + (biased[3] - bias))) +
           real_total((remainders[0] + remainders[1]) + (remainders[2] + remainders[3]));
    return true;
}

#endif
