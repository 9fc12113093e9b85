/* One pass of a selection, written as a combine function so that it runs on any context. Some keys,
 * the *cuts*, divide the values into buckets. The pass counts the values in each bucket, and
 * samples those in the wanted buckets. The sample has all of them if they fit. */
#ifndef SHEAF_SELECTION_BUCKET_PASS_H
#define SHEAF_SELECTION_BUCKET_PASS_H

#include "core/fn.h"

typedef struct pass_plan {
    size_t pass; /* from 0 */
    size_t min_sample, max_sample;
    size_t cut_count;
    const void *cuts;      /* ascending keys; a bucket begins at each */
    const uint8_t *wanted; /* for each bucket, whether to sample it */
} pass_plan;

typedef struct pass_state {
    uint64_t stride; /* a power of two: the values that each key of the sample stands for */
    uint64_t random;
    uint64_t reserved;
    size_t kept;
    buffer sample, work;
    uint64_t counts[];
} pass_state;

sheaf_status bucket_pass_create(sheaf_type input, const pass_plan *plan, sheaf_fn **fn);
pass_plan pass_plan_of(const sheaf_fn *fn);

/* The most keys that the sample may hold, for an input of that many values. */
size_t sample_capacity(const pass_plan *plan, uint64_t values);

#endif
