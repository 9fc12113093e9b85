/* Keys: signed integers that order as the elements do. Comparing them needs no float hardware, so
 * flush-to-zero cannot matter, and one sort serves every type of a width. */
#ifndef SHEAF_COMMON_KEYS_H
#define SHEAF_COMMON_KEYS_H

#include "simd/simd.h"

/* Turns sign and magnitude into two's complement, and back: -NaN < -inf < -0 < +0 < +inf < +NaN. */
INLINE vec_bits flip_negatives(vec_bits v)
{
    return v ^ (AS(vec_bits, AS(vec_key, v) >> (ELEM_BITS - 1)) & ~SIGN_BIT);
}

INLINE vec_key is_nan(vec_bits v)
{
    return MASK(vec_key, AS(vec_key, v & ~SIGN_BIT) > (elem_key)INFINITY_BITS);
}

INLINE vec_bits quiet_nans(vec_bits v)
{
    return ELEM_FLOAT ? vec_select(is_nan(v), vec_splat(QUIET_NAN_BITS), v) : v;
}

/* As members of a set, and when they are hashed, both zeros are +0. */
INLINE vec_bits unify_zeros(vec_bits v)
{
    return ELEM_FLOAT ? v & ~MASK(vec_bits, v == SIGN_BIT) : v;
}

/* Every NaN becomes TOP_KEY. Read as a float, TOP_KEY is itself a NaN, so it can pad an array of
 * values as well as an array of keys. */
INLINE vec_bits to_keys(vec_bits v)
{
    return ELEM_FLOAT ? vec_select(is_nan(v), vec_splat(TOP_KEY), flip_negatives(v)) : v;
}

INLINE elem_bits to_key(elem_bits value) { return vec_first(to_keys(vec_splat(value))); }

INLINE vec_bits from_keys(vec_bits keys)
{
    return ELEM_FLOAT ? quiet_nans(flip_negatives(keys)) : keys;
}

#endif
