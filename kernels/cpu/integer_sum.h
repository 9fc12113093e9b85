/* The exact sum of fewer than 2^31 integers. */
#ifndef SHEAF_CPU_INTEGER_SUM_H
#define SHEAF_CPU_INTEGER_SUM_H

#include "common/wide.h"
#include "cpu/stream.h"

/* The sum is low + high * 2^32. */
typedef struct integer_total {
    int64_t low, high;
} integer_total;

/* The sums in `wrapped` overflow, but the sum of the values' upper halves recovers the lost bits.
 * Flipping the sign bit makes the upper halves unsigned, so that they need no arithmetic shift,
 * which AVX2 lacks. */
typedef struct integer_lanes {
    wide_bits wrapped, uppers;
} integer_lanes;

INLINE void integer_lanes_add(integer_lanes *lanes, wide_bits v)
{
    lanes->wrapped += v;
    if (ELEM_BITS == 64)
        lanes->uppers += (v ^ (uint64_t)1 << 63) >> 32;
}

INLINE integer_total integer_lanes_total(integer_lanes lanes, size_t count)
{
    const uint64_t high = ELEM_BITS == 64 ? wide_total(lanes.uppers) - ((uint64_t)count << 31) : 0;
    const integer_total total = {(int64_t)(wide_total(lanes.wrapped) - (high << 32)),
                                 (int64_t)high};
    return total;
}

/* Sums each value XOR `flip`. Flipping the top bit subtracts 2^63 from a u64, which makes it an
 * i64. */
INLINE void integer_sum(GLOBAL const elem_bits *values, size_t count, uint64_t flip,
                        GLOBAL int64_t *cells, int32_t origin, lookahead ahead)
{
    integer_lanes lanes = {wide_splat(0), wide_splat(0)};
    size_t i = 0;
    for (; i + CHAINS * WIDE_LANES <= count; i += CHAINS * WIDE_LANES) {
        prefetch_next_if_useful(&ahead, CHAINS * WIDE_LANES);
        UNROLL
        for (size_t c = 0; c < CHAINS; c++)
            integer_lanes_add(&lanes, wide_load(values + i + c * WIDE_LANES) ^ flip);
    }

    const integer_total total = integer_lanes_total(lanes, i);
    wide_add(cells, total.low, origin);
    wide_add(cells, total.high, origin + 32);
    for (; i < count; i++)
        wide_add(cells, (elem_key)(vec_load_one(values + i) ^ flip), origin);
}

#endif
