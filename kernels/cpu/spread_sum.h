/* The exact sum of finite floats whose exponents lie too far apart for a window. Vector lanes cut each
 * at a boundary between digits, which leaves only two adds into a small table. */
#ifndef SHEAF_CPU_SPREAD_SUM_H
#define SHEAF_CPU_SPREAD_SUM_H

#include "common/wide.h"
#include "cpu/stream.h"

enum { SPREAD_DIGITS = 2048 / DIGIT_BITS, SPREAD_STEP = 64 };

/* The count is a multiple of SPREAD_STEP, and at most 2,048: that many upper parts cannot overflow. */
static void spread_sum(GLOBAL const elem_bits *values, size_t count, GLOBAL int64_t *cells, int32_t origin)
{
    uint64_t totals[SPREAD_DIGITS][2];
    for (size_t digit = 0; digit < SPREAD_DIGITS; digit++)
        totals[digit][0] = totals[digit][1] = 0;
    for (size_t done = 0; done < count; done += SPREAD_STEP) {
        uint64_t digits[SPREAD_STEP];
        uint64_t lowers[SPREAD_STEP];
        uint64_t uppers[SPREAD_STEP];
        for (size_t i = 0; i < SPREAD_STEP; i += WIDE_LANES) {
            const wide_bits bits = wide_load(values + done + i);
            const wide_bits field = bits << 1 >> 53;
            const wide_bits is_normal = (field + 0x7FF) >> 11;
            const wide_bits magnitude = bits << 12 >> 12 | is_normal << 52;
            const wide_bits position = field - is_normal;
            const wide_bits shift = position & (DIGIT_BITS - 1);
            const wide_bits flip = -(bits >> 63);
            wide_to_lanes(position >> 5, digits + i);
            wide_to_lanes((magnitude << shift << 32 >> 32 ^ flip) - flip, lowers + i);
            wide_to_lanes((magnitude >> (DIGIT_BITS - shift) ^ flip) - flip, uppers + i);
        }
        /* The next block, which is read at once for its range. */
        prefetch_stream(values + done + count - lesser(count, PREFETCH_BYTES / sizeof *values), SPREAD_STEP);
        UNROLL
        for (size_t i = 0; i < SPREAD_STEP; i++) {
            totals[digits[i]][0] += lowers[i];
            totals[digits[i]][1] += uppers[i];
        }
    }
    for (int32_t digit = 0; digit < SPREAD_DIGITS; digit++)
        for (int32_t part = 0; part < 2; part++)
            wide_add(cells, (int64_t)totals[digit][part], (digit + part) * DIGIT_BITS + origin - F64_ORIGIN);
}

#endif
