/* The arithmetic of common/scaled.h. */
#ifndef SHEAF_COMMON_SCALING_H
#define SHEAF_COMMON_SCALING_H

#include "common/operators.h"
#include "common/scaled.h"

/* Returns the significands of v, and adds its exponents to *exponents. Zeros, infinities and NaN
 * stay as they are. */
INLINE vec_bits take_exponents(vec_bits v, vec_key *exponents)
{
    const elem_key bias = (elem_key)(ONE_BITS >> MANTISSA_BITS);
    const vec_bits signed_one = (v & SIGN_BIT) | ONE_BITS;
    const vec_key is_ordinary =
        MASK(vec_key, v << 1 != 0) & MASK(vec_key, (v & INFINITY_BITS) != INFINITY_BITS);
    const vec_key is_subnormal = MASK(vec_key, (v & INFINITY_BITS) == 0);
    /* This scales a subnormal up with no arithmetic on it, which a device might flush. */
    const vec_real raised = AS(vec_real, v | ONE_BITS) - AS(vec_real, signed_one);
    const vec_bits normal = vec_select(is_subnormal, AS(vec_bits, raised), v);
    const vec_key field = AS(vec_key, (normal & INFINITY_BITS) >> MANTISSA_BITS);
    *exponents += is_ordinary & (field - bias + (is_subnormal & (1 - bias)));
    return vec_select(is_ordinary, (normal & MANTISSA_MASK) | signed_one, v);
}

INLINE scaled scaled_of(elem_bits value, int64_t exponent)
{
    vec_key own = ZERO_VECTOR;
    const vec_bits significand = quiet_nans(take_exponents(vec_splat(value), &own));
    const scaled s = {vec_first(significand), exponent + (elem_key)vec_first(AS(vec_bits, own))};
    return s;
}

INLINE scaled scaled_times(scaled a, scaled b)
{
    return scaled_of(op_pair(OP_PRODUCT, (elem_bits)a.significand, (elem_bits)b.significand),
                     a.exponent + b.exponent);
}

#endif
