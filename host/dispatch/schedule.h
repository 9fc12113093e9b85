/* The scheduler, for all work on a context that has devices. */
#ifndef SHEAF_DISPATCH_SCHEDULE_H
#define SHEAF_DISPATCH_SCHEDULE_H

#include "dispatch/cpu.h"

/* Whether the context's CPU can do the work: it can, unless there is none or the data is
 * elsewhere. */
static inline bool runs_on_cpu(const sheaf_ctx *ctx, const input *in)
{
    return ctx->has_cpu && !input_is_resident(in);
}

/* An add to an accumulator, which the members share; or else a task that one device does whole. */
typedef struct work {
    const sheaf_fn *fn;
    const input *in;
    sheaf_acc *acc;
    /* It must start afresh each time, since another device is tried if one fails. */
    sheaf_status (*task)(void *shared, device *d);
    void *shared;
    sheaf_status (*accepts)(const device *d); /* what else the task needs of a device; or null */
    device *only;                             /* the one device that may be used; or null */
} work;

sheaf_status schedule(sheaf_ctx *ctx, work w);

/* The device that can write a view of device memory. */
sheaf_status device_for_output(sheaf_ctx *ctx, const stream *output, device **found);

#endif
