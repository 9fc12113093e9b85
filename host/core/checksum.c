#include "core/checksum.h"

#ifndef __clang_analyzer__ /* which finds false faults inside it */
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

uint64_t checksum_of(const void *bytes, size_t size) { return XXH64(bytes, size, 0); }

uint64_t seeded_hash(const void *bytes, size_t size, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes, size, seed);
}
