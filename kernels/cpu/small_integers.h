/* 64-bit integers as doubles. AVX2 has no instruction for that, but small ones need none. */
#ifndef SHEAF_CPU_SMALL_INTEGERS_H
#define SHEAF_CPU_SMALL_INTEGERS_H

#include "simd/simd.h"

/* Zero in the lanes that are small: below 2^51 in size. */
INLINE wide_bits excess_bits(wide_bits v, bool is_signed)
{
    return is_signed ? (v + ((uint64_t)1 << 51)) >> 52 : v >> 51;
}

/* Adding a small integer to the bits of 1.5 * 2^52 adds it to the value. */
INLINE wide_bits small_integer_to_real(wide_bits v)
{
    const wide_bits bias = wide_splat(0x4338000000000000);
    return AS(wide_bits, AS(wide_real, v + bias) - AS(wide_real, bias));
}

#endif
