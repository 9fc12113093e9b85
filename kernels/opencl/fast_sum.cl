/* The sum of floats by plain adds. A partial is one double. */
#include "opencl/batch.h"

#if ELEM_FLOAT && HAS_WIDE_REAL
#include "cpu/fast_sum.h"

#if CPU_SHAPE

__kernel void sum_fast(PASS)
{
    const range own = OWN_RANGE;
    PARTIALS(double)[get_group_id(0)] = fast_sum(VALUES + own.begin, own.count, own_stream(VALUES));
}

#else

INLINE double2 widened(vec_bits v)
{
#if ELEM_BITS == 32
    const float4 f = as_float4(v);
    return (double2)(f.x, f.y) + (double2)(f.z, f.w);
#else
    return as_double2(v);
#endif
}

__kernel void sum_fast(PASS)
{
    __local double results[LARGEST_GROUP];
    const vectors v = OWN_VECTORS;
    double2 lanes = 0;
#pragma unroll 4
    IN_TURN (i, v, v.count)
        lanes += widened(v.aligned[i]);
    IN_TURN (edge, v, EDGES)
        lanes += widened(edge_of(v, edge, 0));

    double own = lanes.x + lanes.y;
    for (uint live = get_local_size(0); live > 1;) {
        if (get_local_id(0) < live)
            results[get_local_id(0)] = own;
        const uint partner = tree_step(&live);
        if (partner)
            own += results[partner];
    }
    if (get_local_id(0) == 0)
        PARTIALS(double)[get_group_id(0)] = own;
}

#endif
#endif
