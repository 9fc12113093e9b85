/* Sums and products of doubles together with what they round off. An overflow leaves a NaN. */
#ifndef SHEAF_COMMON_ERROR_FREE_H
#define SHEAF_COMMON_ERROR_FREE_H

#include "simd/simd.h"

#define WIDE_SIGN ((uint64_t)1 << 63)

INLINE wide_real wide_of(double value)
{
    const wide_real zero = ZERO_VECTOR;
    return zero + value;
}

INLINE wide_real wide_abs(wide_real v) { return AS(wide_real, AS(wide_bits, v) & ~WIDE_SIGN); }

/* `mask` comes from a comparison. */
INLINE wide_real wide_select(wide_bits mask, wide_real yes, wide_real no)
{
    return AS(wide_real, (AS(wide_bits, yes) & mask) | (AS(wide_bits, no) & ~mask));
}

/* Knuth's TwoSum: adds b to *sum, and returns the rounding error. */
INLINE wide_real two_sum(wide_real *sum, wide_real b)
{
    const wide_real a = *sum;
    *sum = a + b;
    const wide_real from_b = *sum - a;
    const wide_real from_a = wide_subtract_by_fma(*sum, from_b);
    return wide_subtract_by_fma(a, from_a) + wide_subtract_by_fma(b, from_b);
}

/* Dekker's shorter form, for when the exponent of *sum is at least that of b. */
INLINE wide_real fast_two_sum(wide_real *sum, wide_real b)
{
    const wide_real a = *sum;
    *sum = a + b;
    return b - wide_subtract_by_fma(*sum, a);
}

/* Adds b to *sum, and returns a mask of the lanes where that was not exact. Subtracting the larger
 * operand from a sum is always exact, so it gives the other operand only if nothing was rounded
 * off. */
INLINE wide_bits checked_sum(wide_real *sum, wide_real b)
{
    const wide_real a = *sum;
    *sum = a + b;
    return MASK(wide_bits, *sum - a != b) | MASK(wide_bits, *sum - b != a);
}

#if HAS_FMA
INLINE wide_real product_error(wide_real a, wide_real b, wide_real product)
{
    return wide_product_error(a, b, product);
}
#else
INLINE wide_real upper_half(wide_real v)
{
    const wide_real scaled = v * (0x1p27 + 1);
    return scaled - (scaled - v);
}

/* Dekker's product, from halves whose own products are exact. */
INLINE wide_real product_error(wide_real a, wide_real b, wide_real product)
{
    const wide_real a_high = upper_half(a);
    const wide_real b_high = upper_half(b);
    const wide_real a_low = a - a_high;
    const wide_real b_low = b - b_high;
    return ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low;
}
#endif

#endif
