/* What cells and keys share on a device. */
#ifndef SHEAF_DISPATCH_ON_DEVICE_H
#define SHEAF_DISPATCH_ON_DEVICE_H

#include "dispatch/cpu.h"

/* Whether the context's CPU is to do the work: it does, unless there is none or the data is
 * elsewhere. */
static inline bool runs_on_cpu(const sheaf_ctx *ctx, const input *in)
{
    return ctx->has_cpu && !input_is_resident(in);
}

/* It must start afresh each time that it is called. */
typedef sheaf_status device_task(void *shared, device *d);

/* Runs the task on the first device that accepts the input and then does not fail. */
sheaf_status run_on_a_device(sheaf_ctx *ctx, const sheaf_fn *fn, const input *in, device_task *task,
                             void *shared);

/* Gathers ranges of the placed batch, and launches them when there are enough. Each has a tag, and
 * its partial goes into the state that `state_for` gives for it, in the order in which they came.
 */
typedef struct range_queue {
    device *device;
    const sheaf_fn *fn;
    sheaf_status (*state_for)(void *shared, int64_t tag, state **into);
    void *shared;
    size_t count;
    device_range ranges[MOST_RANGES];
    int64_t tags[MOST_RANGES];
} range_queue;

sheaf_status queue_range(range_queue *q, int64_t tag, device_range r);
sheaf_status flush_ranges(range_queue *q);

#endif
