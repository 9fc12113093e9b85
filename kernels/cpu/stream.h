/* How the kernels walk memory. */
#ifndef SHEAF_CPU_STREAM_H
#define SHEAF_CPU_STREAM_H

#include "simd/simd.h"

enum {
    CHAINS = 4, /* independent running results, which hide an operation's latency */
    CACHE_LINE = 64,
    PREFETCH_BYTES = 4096 /* hardware prefetchers stop at each page's end; this reaches over it */
};

/* Asks for what follows the `count` values that are about to be read. */
INLINE void prefetch_stream(GLOBAL const elem_bits *values, size_t count)
{
    UNROLL
    for (size_t byte = 0; byte < count * sizeof(elem_bits); byte += CACHE_LINE)
        prefetch_ahead(values, PREFETCH_BYTES + byte);
}

/* For loops that do little with each value. */
INLINE void prefetch_light_stream(GLOBAL const elem_bits *values, size_t count)
{
    if (!STREAMS_UNAIDED)
        prefetch_stream(values, count);
}

#endif
