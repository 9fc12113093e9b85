/* Definitions that the host and a device share for bucket counting, which is one pass of an exact
 * selection. Ascending keys, the *cuts*, divide all keys into buckets, here called *classes*. */
#ifndef SHEAF_COMMON_BUCKET_COUNTS_H
#define SHEAF_COMMON_BUCKET_COUNTS_H

#include "base/portable.h"

/* Indices into pass_header.words: the number of cuts, the most keys that the sample may have, and
 * the sample's seed. The job's table has the cuts, and then a byte for each class that says whether
 * it is wanted. */
enum { BUCKET_COUNTS_CUTS, BUCKET_COUNTS_ROOM, BUCKET_COUNTS_SEED };

/* The partial has these two 32-bit counts, then a count for each class, and then the sampled
 * keys. */
enum { COUNT_OF_WANTED, COUNT_OF_SAMPLED, COUNT_OF_CLASSES };

INLINE size_t sampled_keys_at(size_t cuts)
{
    return divide_up(COUNT_OF_CLASSES + cuts + 1, 2) * sizeof(uint64_t);
}

/* The least power of two such that one value in every `stride` fits in `room`. */
INLINE uint64_t stride_to_fit(uint64_t values, uint64_t room)
{
    uint64_t stride = 1;
    while (divide_up(values, stride) > room)
        stride *= 2;
    return stride;
}

#endif
