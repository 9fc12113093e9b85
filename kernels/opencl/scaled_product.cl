/* The product of floats. A partial is a `scaled`. */
#include "opencl/batch.h"

#if ELEM_FLOAT && HAS_REAL
#include "cpu/scaled_product.h"

#if CPU_SHAPE

__kernel void multiply_scaled(PASS)
{
    const range own = OWN_RANGE;
    PARTIALS(scaled)[get_group_id(0)] = scaled_product(VALUES + own.begin, own.count);
}

#else

INLINE vec_bits times(vec_bits significands, vec_bits v, long *exponent)
{
    vec_key exponents = 0;
    const vec_bits product = multiply(significands, take_exponents(v, &exponents));
    significands = take_exponents(product, &exponents);
    *exponent += lane_total(exponents);
    return significands;
}

__kernel void multiply_scaled(PASS)
{
    __local scaled results[LARGEST_GROUP];
    const vectors v = OWN_VECTORS;
    vec_bits lanes = vec_splat(ONE_BITS);
    long exponent = 0;
    IN_TURN (i, v, v.count + EDGES)
        lanes =
            times(lanes, i < v.count ? v.aligned[i] : edge_of(v, i - v.count, ONE_BITS), &exponent);

    scaled own = scaled_of(op_finish(OP_PRODUCT, lanes), exponent);
    for (uint live = get_local_size(0); live > 1;) {
        if (get_local_id(0) < live)
            results[get_local_id(0)] = own;
        const uint partner = tree_step(&live);
        if (partner)
            own = scaled_times(own, results[partner]);
    }
    if (get_local_id(0) == 0)
        PARTIALS(scaled)[get_group_id(0)] = own;
}

#endif
#endif
