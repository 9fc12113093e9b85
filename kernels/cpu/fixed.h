/* See common/fixed.h. */
#ifndef SHEAF_CPU_FIXED_H
#define SHEAF_CPU_FIXED_H

#include "common/fixed.h"
#include "cpu/stream.h"
#include "cpu/terms.h"

INLINE void fix_lanes(wide_bits bits, uint64_t unit, uint64_t *lowers, uint64_t *uppers)
{
    if (!ELEM_FLOAT) {
        wide_to_lanes(bits, lowers);
        wide_to_lanes(-(bits >> 63), uppers);
        return;
    }
    const wide_terms t = terms_of(bits);
    const wide_bits shift = (t.position - unit) & 63;
    const wide_bits fits = AS(wide_bits, (t.position - unit <= FIXED_REACH) | (t.magnitude == 0));
    const wide_bits lower = t.magnitude << shift;
    const wide_bits upper =
        (t.magnitude >> 1 >> (63 - shift) ^ t.flip) - (t.flip & AS(wide_bits, lower == 0));
    wide_to_lanes((lower ^ t.flip) - t.flip, lowers);
    wide_to_lanes((upper & fits) | (~fits & MISFIT), uppers);
}

/* The unit must be too low for an infinity to fit. The outputs have room for whole vectors. */
INLINE void to_fixed(const elem_bits *values, size_t count, uint64_t unit, uint64_t *lowers,
                     uint64_t *uppers)
{
    elem_bits rest[WIDE_LANES] = {0};
    size_t i = 0;
    for (; i + WIDE_LANES <= count; i += WIDE_LANES) {
        prefetch_stream(values + i, WIDE_LANES);
        fix_lanes(wide_load(values + i), unit, lowers + i, uppers + i);
    }
    if (i < count)
        fix_lanes(wide_load(memcpy(rest, values + i, (count - i) * sizeof *rest)), unit, lowers + i,
                  uppers + i);
}

#endif
