/* Definitions that the host and the kernel share for a collapse by counting. See cpu/buckets.h. */
#ifndef SHEAF_COMMON_BUCKETS_H
#define SHEAF_COMMON_BUCKETS_H

#include "base/portable.h"

enum { MAP_BITS = 12, SAMPLES_PER_KEY = 4, VALUES_PER_OTHER_KEY = 16 };

typedef struct bucket {
    int64_t last_key; /* the key that was counted here most recently */
    uint32_t count;
    uint32_t other_keys; /* if the bucket is overfull, how many of its keys differ from last_key */
} bucket;

typedef struct counted_collapse {
    size_t length;  /* of the run */
    size_t fullest; /* a bucket with more keys than this is overfull */
    void *run;
    void *extremes; /* the least key and the greatest */
    void *work;
    void (*sort_keys)(void *keys, size_t count, size_t first, size_t end);
} counted_collapse;

/* A segment of the map has fewer than two buckets for each of its samples, and the empty segments
 * before it may add one more. */
INLINE size_t most_buckets(size_t length) { return 2 * length * SAMPLES_PER_KEY; }

/* The working memory holds the buckets, the segments, the sample and the other keys, in that
 * order. */
INLINE size_t counting_work_bytes(size_t length, size_t count)
{
    return most_buckets(length) * sizeof(bucket) +
           ((1 << MAP_BITS) + length * SAMPLES_PER_KEY + count / VALUES_PER_OTHER_KEY + 1) *
               sizeof(int64_t);
}

#endif
