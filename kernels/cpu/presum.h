/* Turns up to eight terms in each lane into two or three doubles with the same sum, in fewer than
 * half the steps that limbs would take for them.
 *
 * Let M be the power of two just above a lane's greatest term. A sum that starts from 24 M stays
 * from 16 M to 32 M, so each addition rounds to a multiple of 2^-48 M, and leaves a remainder that
 * is known and at most half of that. Eight remainders fit 53 bits if no term is below 2^-47 M.
 *
 * A product also has an error, below 2^-54 M. Those and the remainders go to a second sum, which
 * starts from 1.5 * 2^-44 M and so rounds to multiples of 2^-96 M. If no product is below 2^-41 M,
 * that takes the first remainders whole, and its own remainders, multiples of 2^-147 M, fit 53
 * bits. */
#ifndef SHEAF_CPU_PRESUM_H
#define SHEAF_CPU_PRESUM_H

#include "cpu/error_free.h"

enum { MOST_PRESUMMED = 8 };

/* `errors` is null unless the terms are rounded products. False if some lane's terms lie too far
 * apart. An infinity or a NaN, or an overflow, leaves a NaN in the sums. */
INLINE bool presum(const wide_real *terms, const wide_real *errors, size_t count, bool are_signed,
                   wide_real *sums)
{
    wide_real greatest = ZERO_VECTOR;
    wide_real least = wide_of(__builtin_inf());
    UNROLL
    for (size_t k = 0; k < count; k++) {
        const wide_real size = are_signed ? wide_abs(terms[k]) : terms[k];
        greatest = wide_max(size, greatest);
        least = wide_min(AS(wide_real, AS(wide_bits, size) - 1), least); /* a zero becomes a NaN */
    }
    const wide_real half_m = AS(wide_real, AS(wide_bits, greatest) & 0x7FF0000000000000);
    if (wide_sign_bits(AS(wide_bits, least < half_m * (errors ? 0x1p-40 : 0x1p-46))) != 0)
        return false;

    const wide_real starts[] = {half_m * 48, half_m * 0x3p-44};
    sums[0] = starts[0];
    sums[1] = errors ? starts[1] : wide_of(0);
    sums[2] = wide_of(0);
    UNROLL
    for (size_t k = 0; k < count; k++) {
        sums[1] += fast_two_sum(&sums[0], terms[k]);
        if (errors)
            sums[2] += fast_two_sum(&sums[1], errors[k]);
    }
    sums[0] -= starts[0];
    if (errors)
        sums[1] -= starts[1];
    return true;
}

#endif
