#include "dispatch/on_device.h"

#include <stdio.h>

enum { LONGEST_RANGE = 32768 }; /* a longer one is cut up, so that many work-groups share it */

sheaf_status run_on_a_device(sheaf_ctx *ctx, const sheaf_fn *fn, const input *in, device_task *task,
                             void *shared)
{
    sheaf_status status = FAIL(
        SHEAF_ERR_ARGUMENT, "a view of an OpenCL buffer needs a context from sheaf_ctx_from_queue");
    for (member *m = ctx->members; m < ctx->members + ctx->device_count; m++) {
        sheaf_member_report report = {0};
        status = device_accepts(m->device, fn, in);
        if (status != SHEAF_OK)
            continue;
        status = device_begin(m->device);
        if (status == SHEAF_OK)
            status = task(shared, m->device);
        device_end(m->device, &report);
        report.values = status == SHEAF_OK ? in->count : 0;
        report.failures = status == SHEAF_ERR_DEVICE;
        report.values_handed_back = report.failures * in->count;
        (void)snprintf(report.last_failure, sizeof report.last_failure, "%s", sheaf_last_error());
        ctx_count_device(ctx, m, &report);
        if (status != SHEAF_ERR_DEVICE)
            break;
    }
    return status;
}

sheaf_status flush_ranges(range_queue *q)
{
    const size_t count = q->count;
    q->count = 0;
    if (count > 0)
        TRY(device_combine_ranges(q->device, q->fn, q->ranges, count));
    for (size_t i = 0; i < count; i++) {
        state *into = NULL;
        TRY(q->state_for(q->shared, q->tags[i], &into));
        TRY(device_absorb_range(q->device, i, q->ranges[i], into));
    }
    return SHEAF_OK;
}

sheaf_status queue_range(range_queue *q, int64_t tag, device_range r)
{
    for (int64_t done = 0; done < r.count; done += LONGEST_RANGE) {
        if (q->count == MOST_RANGES)
            TRY(flush_ranges(q));
        q->tags[q->count] = tag;
        q->ranges[q->count++] = (device_range){
            r.begin + done, (int64_t)lesser((size_t)(r.count - done), LONGEST_RANGE)};
    }
    return SHEAF_OK;
}
