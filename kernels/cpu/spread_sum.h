/* The exact sum of finite floats whose exponents lie too far apart for cpu/splitter.h. Vector lanes
 * cut each value in two at a boundary between digits, and the two parts are added to that digit's
 * row of a small table. */
#ifndef SHEAF_CPU_SPREAD_SUM_H
#define SHEAF_CPU_SPREAD_SUM_H

#include "common/wide.h"
#include "cpu/stream.h"
#include "cpu/terms.h"

enum { SPREAD_DIGITS = 2048 / DIGIT_BITS, SPREAD_STEP = 64 };

/* The count is a multiple of SPREAD_STEP, and at most 2,048: that many upper parts cannot
 * overflow. */
static void spread_sum(GLOBAL const elem_bits *values, size_t count, GLOBAL int64_t *cells,
                       int32_t origin)
{
    uint64_t totals[SPREAD_DIGITS][2];
    for (size_t digit = 0; digit < SPREAD_DIGITS; digit++)
        totals[digit][0] = totals[digit][1] = 0;
    for (size_t done = 0; done < count; done += SPREAD_STEP) {
        uint64_t digits[SPREAD_STEP];
        uint64_t lowers[SPREAD_STEP];
        uint64_t uppers[SPREAD_STEP];
        for (size_t i = 0; i < SPREAD_STEP; i += WIDE_LANES) {
            const wide_terms t = terms_of(wide_load(values + done + i));
            const wide_bits shift = t.position & (DIGIT_BITS - 1);
            wide_to_lanes(t.position >> 5, digits + i);
            wide_to_lanes((t.magnitude << shift << 32 >> 32 ^ t.flip) - t.flip, lowers + i);
            wide_to_lanes((t.magnitude >> (DIGIT_BITS - shift) ^ t.flip) - t.flip, uppers + i);
        }
        /* Prefetches the next block, which the caller is about to scan for its exponent range. */
        prefetch_stream(values + done + count - lesser(count, PREFETCH_BYTES / sizeof *values),
                        SPREAD_STEP);
        /* The two parts are interleaved, so that one vector add puts both in the table. */
        uint64_t parts[SPREAD_STEP][2];
        for (size_t i = 0; i < SPREAD_STEP; i++) {
            parts[i][0] = lowers[i];
            parts[i][1] = uppers[i];
        }
        UNROLL
        for (size_t i = 0; i < SPREAD_STEP; i++)
            for (size_t part = 0; part < 2; part++)
                totals[digits[i]][part] += parts[i][part];
    }
    for (int32_t digit = 0; digit < SPREAD_DIGITS; digit++)
        for (int32_t part = 0; part < 2; part++)
            wide_add(cells, (int64_t)totals[digit][part],
                     (digit + part) * DIGIT_BITS + origin - F64_ORIGIN);
}

#endif
