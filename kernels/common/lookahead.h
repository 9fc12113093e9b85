/* The memory that a kernel prefetches while it works.
 *
 * Usually that is its own input, a little further on. But when several kernels read a tile that is
 * already in the cache, each prefetches a share of the next tile, so that memory is never idle. */
#ifndef SHEAF_COMMON_LOOKAHEAD_H
#define SHEAF_COMMON_LOOKAHEAD_H

#include "base/portable.h"

enum {
    CACHE_LINE = 64,
    PREFETCH_BYTES = 4096 /* hardware prefetchers stop at the end of a page, so this is one page */
};

/* The address moves on by `step` bytes for each cache line that the kernel reads. */
typedef struct lookahead {
    uint64_t address, step;
} lookahead;

INLINE lookahead lookahead_from(GLOBAL const void *values)
{
    const lookahead ahead = {(size_t)values + PREFETCH_BYTES, CACHE_LINE};
    return ahead;
}

INLINE lookahead lookahead_after(lookahead ahead, size_t bytes)
{
    ahead.address += ahead.step * bytes / CACHE_LINE;
    return ahead;
}

#endif
