/* The product of floats. See common/scaled.h. */
#ifndef SHEAF_CPU_SCALED_PRODUCT_H
#define SHEAF_CPU_SCALED_PRODUCT_H

#include "common/operators.h"
#include "common/scaled.h"
#include "cpu/stream.h"

enum { MOST_UNSCALED = 64 }; /* a product of this many significands cannot overflow */

/* Gives the significands, and adds the exponents. Zeros, infinities and NaN stay as they are. */
INLINE vec_bits take_exponents(vec_bits v, vec_key *exponents)
{
    const elem_key bias = (elem_key)(ONE_BITS >> MANTISSA_BITS);
    const vec_bits signed_one = (v & SIGN_BIT) | ONE_BITS;
    const vec_key is_ordinary = (v << 1 != 0) & ((v & INFINITY_BITS) != INFINITY_BITS);
    const vec_key is_subnormal = (v & INFINITY_BITS) == 0;
    /* This scales a subnormal up with no arithmetic on it, which a device might flush. */
    const vec_real raised = AS(vec_real, v | ONE_BITS) - AS(vec_real, signed_one);
    const vec_bits normal = vec_select(is_subnormal, AS(vec_bits, raised), v);
    const vec_key field = AS(vec_key, (normal & INFINITY_BITS) >> MANTISSA_BITS);
    *exponents += is_ordinary & (field - bias + (is_subnormal & (1 - bias)));
    return vec_select(is_ordinary, (normal & MANTISSA_MASK) | signed_one, v);
}

INLINE int64_t lane_total(vec_key v)
{
    UNROLL
    for (size_t distance = 1; distance < LANES; distance *= 2) {
        vec_key other = v;
        vec_exchange(&v, &other, distance);
        v += other;
    }
    return (elem_key)vec_first(AS(vec_bits, v));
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

INLINE scaled scaled_product(GLOBAL const elem_bits *values, size_t count)
{
    const size_t step = CHAINS * LANES;
    int64_t exponent = 0;
    vec_bits chain[CHAINS];
    UNROLL
    for (size_t c = 0; c < CHAINS; c++)
        chain[c] = vec_splat(ONE_BITS);

    size_t i = 0;
    while (i + step <= count) {
        vec_key exponents = ZERO_VECTOR;
        for (const size_t end = lesser(count, i + MOST_UNSCALED * step); i + step <= end;
             i += step) {
            prefetch_stream(values + i, step);
            UNROLL
            for (size_t c = 0; c < CHAINS; c++)
                chain[c] = multiply(chain[c],
                                    take_exponents(vec_load(values + i + c * LANES), &exponents));
        }
        UNROLL
        for (size_t c = 0; c < CHAINS; c++)
            chain[c] = take_exponents(chain[c], &exponents);
        exponent += lane_total(exponents);
    }

    vec_key exponents = ZERO_VECTOR;
    for (; i < count; i += LANES)
        chain[0] = multiply(
            chain[0], take_exponents(vec_load_some(values + i, count - i, ONE_BITS), &exponents));
    UNROLL
    for (size_t c = 1; c < CHAINS; c++)
        chain[0] = multiply(chain[0], chain[c]);
    const elem_bits all = op_finish(OP_PRODUCT, take_exponents(chain[0], &exponents));
    return scaled_of(all, exponent + lane_total(exponents));
}

#endif
