/* The sum of floats by plain vector adds. It is kept in doubles, because an f32 total stops growing
 * once the values fall below its last place. */
#ifndef SHEAF_CPU_FAST_SUM_H
#define SHEAF_CPU_FAST_SUM_H

#include "cpu/stream.h"

INLINE double real_at(GLOBAL const elem_bits *value)
{
    const union {
        elem_bits bits;
        float f32;
        double f64;
    } pun = {vec_load_one(value)};
    return ELEM_BITS == 32 ? (double)pun.f32 : pun.f64;
}

INLINE double real_total(wide_real v)
{
    union {
        uint64_t bits[WIDE_LANES];
        double reals[WIDE_LANES];
    } lanes;
    double total = 0;
    wide_to_lanes(AS(wide_bits, v), lanes.bits);
    for (size_t lane = 0; lane < WIDE_LANES; lane++)
        total += lanes.reals[lane];
    return total;
}

INLINE double fast_sum(GLOBAL const elem_bits *values, size_t count, lookahead ahead)
{
    wide_real chain[CHAINS];
    UNROLL
    for (size_t c = 0; c < CHAINS; c++)
        chain[c] = AS(wide_real, wide_splat(0));

    size_t i = 0;
    for (; i + CHAINS * WIDE_LANES <= count; i += CHAINS * WIDE_LANES) {
        prefetch_next_if_useful(&ahead, CHAINS * WIDE_LANES);
        UNROLL
        for (size_t c = 0; c < CHAINS; c++)
            chain[c] += AS(wide_real, wide_load(values + i + c * WIDE_LANES));
    }

    UNROLL
    for (size_t c = 1; c < CHAINS; c++)
        chain[0] += chain[c];
    double total = real_total(chain[0]);
    for (; i < count; i++)
        total += real_at(values + i);
    return total;
}

#endif
