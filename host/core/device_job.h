/* The device side of a function that is not one of the reductions (common/reductions.h), as data:
 * what to build and launch for a batch of plain values. */
#ifndef SHEAF_CORE_DEVICE_JOB_H
#define SHEAF_CORE_DEVICE_JOB_H

#include "common/pass.h"
#include "common/programs.h"
#include "sheaf/view.h"

/* Describes a batch, and the device that will process it. */
typedef struct device_batch {
    size_t count;
    size_t groups; /* enough to fill the device with this batch */
    size_t most_scratch;
    /* The type of the second operand, if the combiner wants one. */
    sheaf_type second;
    bool cpu_shape;  /* work-groups of one item, each with a contiguous range */
    bool has_ranges; /* each group is given a range, and must leave a state for it */
    /* An earlier job failed, so this one must use a method that cannot fail. */
    bool must_not_fail;
} device_batch;

typedef struct device_pass {
    const char *entry;
    size_t groups;
    uint64_t words[PASS_WORDS];
    struct {
        size_t at, count;
    } in_scratch; /* values that an earlier pass left there, to take instead of the batch */
} device_pass;

enum { MOST_PASSES = 12 };

/* The passes run in order. They share the scratch, and only the partials return to the host. */
typedef struct device_job {
    const program_text *program;
    sheaf_type element;  /* sets ELEM_BITS and ELEM_FLOAT */
    const char *prelude; /* text to put before the source, or null */
    size_t count; /* if not 0, it takes only that many values, and another job is planned for the
                     rest */
    device_pass passes[MOST_PASSES];
    size_t pass_count;
    /* Constant data that is copied to the start of the scratch, or null. */
    const void *table;
    size_t table_bytes;
    size_t scratch_bytes;
    size_t partial_bytes;
    /* If not 0, the offset in the partials of a 32-bit word that is nonzero when the job has
     * failed. */
    size_t failure_at;
} device_job;

static inline void append_pass(device_job *job, device_pass pass)
{
    job->passes[job->pass_count++] = pass;
}

#endif
