/* A user's binary operation. The prelude defines BODY, in terms of a and b, and the first word
 * of the pass holds the bits of the identity. A partial is one element. */
#include "opencl/batch.h"

#if ELEM_FLOAT && ELEM_BITS == 32
#define number float
#elif ELEM_FLOAT
#define number double
#elif ELEM_BITS == 32
#define number int
#else
#define number long
#endif

#if ELEM_BITS == 32 || !ELEM_FLOAT || HAS_WIDE_REAL

#ifndef BODY
#define BODY return a + b; /* lets the file be checked alone */
#endif

/* C's names for what OpenCL C overloads. */
#define fabsf fabs
#define fminf fmin
#define fmaxf fmax
#define sqrtf sqrt

/* Its own abs gives an unsigned result. */
INLINE int int_abs(int x) { return abs(x); }
INLINE long long_abs(long x) { return abs(x); }
#undef abs
#define abs int_abs
#define labs long_abs
#define llabs long_abs

INLINE number apply(number a, number b) { BODY }

#if CPU_SHAPE

enum { SLOTS = 8 * LANES };

/* Separate slots need no reordering, so the compiler is free to make vectors of them. */
__kernel void fold_expression(PASS)
{
    const range own = OWN_RANGE;
    __global const number *values = (__global const number *)VALUES + own.begin;
    number slots[SLOTS];
    number result = AS(number, (elem_bits)header.words[0]);
    for (size_t s = 0; s < SLOTS; s++)
        slots[s] = result;
    size_t i = 0;
    for (; i + SLOTS <= own.count; i += SLOTS)
        for (size_t s = 0; s < SLOTS; s++)
            slots[s] = apply(slots[s], values[i + s]);
    for (; i < own.count; i++)
        result = apply(result, values[i]);
    for (size_t s = 0; s < SLOTS; s++)
        result = apply(result, slots[s]);
    PARTIALS(number)[get_group_id(0)] = result;
}

#else

INLINE number apply_lanes(number own, vec_bits v)
{
    own = apply(apply(own, AS(number, v.s0)), AS(number, v.s1));
#if LANES == 4
    own = apply(apply(own, AS(number, v.s2)), AS(number, v.s3));
#endif
    return own;
}

__kernel void fold_expression(PASS)
{
    __local number results[LARGEST_GROUP];
    const elem_bits identity = header.words[0];
    const vectors v = OWN_VECTORS;
    number own = AS(number, identity);
#pragma unroll 4
    IN_TURN (i, v, v.count)
        own = apply_lanes(own, v.aligned[i]);
    IN_TURN (edge, v, EDGES)
        own = apply_lanes(own, edge_of(v, edge, identity));

    for (uint live = get_local_size(0); live > 1;) {
        if (get_local_id(0) < live)
            results[get_local_id(0)] = own;
        const uint partner = tree_step(&live);
        if (partner)
            own = apply(own, results[partner]);
    }
    if (get_local_id(0) == 0)
        PARTIALS(number)[get_group_id(0)] = own;
}

#endif
#endif
