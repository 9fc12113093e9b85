/* `keep` is an array with a bit for each element, least first, which is set if it is kept. */
#ifndef SHEAF_COMMON_KEEP_H
#define SHEAF_COMMON_KEEP_H

#include "base/portable.h"

/* The elements that one word of `keep` covers. This is a whole number of vectors, and of bytes. */
#define KEEP_STEP ((size_t)16)

/* Bits are counted 64 at a time, so the array is padded to a multiple of 64 bits. */
INLINE size_t keep_bytes(size_t count) { return divide_up(count, 64) * 8; }

INLINE bool is_kept(GLOBAL const uint16_t *keep, size_t i)
{
    return keep[i / KEEP_STEP] >> i % KEEP_STEP & 1;
}

#endif
