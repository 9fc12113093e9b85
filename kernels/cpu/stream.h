/* Prefetching, and the unrolling that the streaming kernels share. */
#ifndef SHEAF_CPU_STREAM_H
#define SHEAF_CPU_STREAM_H

#include "common/lookahead.h"
#include "simd/simd.h"

enum { CHAINS = 4 }; /* independent running results, which hide an operation's latency */

#define LINE_ELEMENTS (CACHE_LINE / sizeof(elem_bits))

/* Prefetches the share of the lookahead that is due for reading `count` values, and advances it. */
INLINE void prefetch_next(lookahead *ahead, size_t count)
{
    UNROLL
    for (size_t byte = 0; byte < count * sizeof(elem_bits); byte += CACHE_LINE)
        prefetch_address(lookahead_after(*ahead, byte).address);
    *ahead = lookahead_after(*ahead, count * sizeof(elem_bits));
}

/* For loops that do little with each value. On processors where hints would slow such a loop, it
 * does not prefetch the loop's own input. */
INLINE void prefetch_next_if_useful(lookahead *ahead, size_t count)
{
    if (!PREFETCH_SLOWS_READS || ahead->step != CACHE_LINE)
        prefetch_next(ahead, count);
}

/* Prefetches `count` values, PREFETCH_BYTES after those that are about to be read. */
INLINE void prefetch_stream(GLOBAL const elem_bits *values, size_t count)
{
    lookahead ahead = lookahead_from(values);
    prefetch_next(&ahead, count);
}

#endif
