/* A function's device side, as data: what to build and launch for one batch. */
#ifndef SHEAF_CORE_DEVICE_JOB_H
#define SHEAF_CORE_DEVICE_JOB_H

#include "common/pass.h"
#include "sheaf/view.h"

/* A batch, and the device that is to take it. */
typedef struct device_batch {
    size_t count;
    sheaf_type second_type;
    bool cpu_shape; /* work-groups of one item, each with a contiguous range */
    bool has_f64;
    size_t groups; /* enough to fill the device with this batch */
} device_batch;

typedef struct device_pass {
    const char *source; /* built once for each source, prelude and element type */
    const char *entry;
    sheaf_type element; /* sets ELEM_BITS and ELEM_FLOAT */
    size_t groups;
    size_t partials_at; /* where, within the job's partials, its own begin */
    uint64_t words[PASS_WORDS];
} device_pass;

enum { MOST_PASSES = 12 };

/* The passes run in order. They share the scratch, and only the partials return to the host. */
typedef struct device_job {
    const char *prelude; /* text to put before each source, or null */
    device_pass passes[MOST_PASSES];
    size_t pass_count;
    const void
        *table; /* the function's own, which is copied to the start of the scratch; or null */
    size_t table_bytes;
    size_t scratch_bytes;
    size_t partial_bytes;
} device_job;

/* The usual job: one pass, in which each work-group leaves one partial. */
static inline device_job single_pass_job(const char *source, const char *entry, sheaf_type element,
                                         const device_batch *batch, size_t partial_size)
{
    return (device_job){.passes = {{source, entry, element, batch->groups}},
                        .pass_count = 1,
                        .partial_bytes = batch->groups * partial_size};
}

#endif
