/* The product of floats. See common/scaled.h. */
#ifndef SHEAF_CPU_SCALED_PRODUCT_H
#define SHEAF_CPU_SCALED_PRODUCT_H

#include "common/scaling.h"
#include "cpu/stream.h"

enum { MOST_UNSCALED = 64 }; /* a product of this many significands cannot overflow */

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
