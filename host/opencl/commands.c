/* Enqueues a lane's commands, waits for them, and counts their bytes and time. */
#include <string.h>

#include "opencl/driver.h"

static command *commands_of(const lane *l) { return (command *)l->commands.bytes; }

/* Gives the place for the next command's event. The command counts once it has been enqueued. */
static sheaf_status next_event(lane *l, command_kind kind, cl_event **event)
{
    const size_t used = l->command_count * sizeof(command);
    TRY(buffer_reserve(&l->commands, used + sizeof(command), used));
    commands_of(l)[l->command_count].kind = kind;
    *event = &commands_of(l)[l->command_count].event;
    return SHEAF_OK;
}

sheaf_status enqueue_kernel(device *d, lane *l, kernel k, size_t groups, const cl_mem *buffers,
                            size_t buffer_count, const void *header, size_t header_size)
{
    const size_t items = groups * k.group_size;
    cl_event *event = NULL;
    for (cl_uint i = 0; i < buffer_count; i++)
        TRY_CL(clSetKernelArg, k.handle, i, sizeof(cl_mem), buffers[i] ? &buffers[i] : NULL);
    TRY_CL(clSetKernelArg, k.handle, (cl_uint)buffer_count, header_size, header);
    TRY(next_event(l, COMMAND_KERNEL, &event));
    TRY_CL(clEnqueueNDRangeKernel, d->compute, k.handle, 1, NULL, &items, &k.group_size, 0, NULL,
           event);
    l->command_count++;
    return SHEAF_OK;
}

static sheaf_status share(device *d, lane *l, size_t which, const void *bytes, size_t size,
                          cl_mem *arrived)
{
    cl_int error = CL_SUCCESS;
    l->shared[which] = clCreateBuffer(d->context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, size,
                                      (void *)bytes, &error);
    *arrived = l->shared[which];
    return cl_status(error, "clCreateBuffer");
}

sheaf_status enqueue_upload(device *d, lane *l, size_t which, const void *bytes, size_t size,
                            cl_mem *arrived)
{
    /* OpenCL forbids two windows on the same host memory. */
    const bool in_place = !d->tuning.copies && (which == STREAM_VALUES || !l->operands_overlap);
    cl_event *event = NULL;
    if (!in_place && bytes != l->staged[which].bytes) {
        TRY(host_memory_reserve(d, &l->staged[which], size));
        bytes = memcpy(l->staged[which].bytes, bytes, size);
    }
    if (!d->tuning.copies)
        return share(d, l, which, bytes, size, arrived);

    TRY(device_memory_reserve(d, &l->sent[which], size));
    TRY(next_event(l, COMMAND_TRANSFER, &event));
    TRY_CL(clEnqueueWriteBuffer, d->transfers, l->sent[which].buffer, CL_FALSE, 0, size,
           l->staged[which].bytes, 0, NULL, event);
    l->command_count++;
    d->traffic.bytes_to_device += size;
    *arrived = l->sent[which].buffer;
    TRY_CL(clFlush, d->transfers);
    TRY_CL(clEnqueueBarrierWithWaitList, d->compute, 1, event, NULL);
    return SHEAF_OK;
}

sheaf_status enqueue_table(device *d, lane *l, const device_job *job)
{
    cl_event *event = NULL;
    TRY(next_event(l, COMMAND_TRANSFER, &event));
    TRY_CL(clEnqueueWriteBuffer, d->compute, d->scratch.buffer, CL_FALSE, 0, job->table_bytes,
           job->table, 0, NULL, event);
    l->command_count++;
    d->traffic.bytes_to_device += job->table_bytes;
    return SHEAF_OK;
}

sheaf_status enqueue_read(device *d, lane *l, cl_mem from, size_t size)
{
    cl_event *event = NULL;
    TRY(host_memory_reserve(d, &l->returned, size));
    TRY(next_event(l, COMMAND_TRANSFER, &event));
    TRY_CL(clEnqueueReadBuffer, d->compute, from, CL_FALSE, 0, size, l->returned.bytes, 0, NULL,
           event);
    l->command_count++;
    d->traffic.bytes_from_device += size;
    TRY_CL(clFlush, d->compute);
    return SHEAF_OK;
}

/* Waiting on each event, rather than the last, is what reports a kernel that died. */
sheaf_status lane_wait(device *d, lane *l)
{
    for (size_t i = l->command_count; i-- > 0; l->command_count--) {
        const command *c = &commands_of(l)[i];
        cl_ulong start = 0;
        cl_ulong end = 0;
        TRY_CL(clWaitForEvents, 1, &c->event);
        TRY_CL(clGetEventProfilingInfo, c->event, CL_PROFILING_COMMAND_START, sizeof start, &start,
               NULL);
        TRY_CL(clGetEventProfilingInfo, c->event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
        *(c->kind == COMMAND_KERNEL ? &d->traffic.kernel_seconds : &d->traffic.transfer_seconds) +=
            (double)(end - start) / 1e9;
        clReleaseEvent(c->event);
    }
    return SHEAF_OK;
}

/* Even after a failure, nothing may be left reading the caller's memory. */
void lane_clear(lane *l)
{
    for (; l->command_count > 0; l->command_count--) {
        cl_event event = commands_of(l)[l->command_count - 1].event;
        clWaitForEvents(1, &event);
        clReleaseEvent(event);
    }
    for (size_t which = 0; which < STREAMS; which++) {
        if (l->shared[which])
            clReleaseMemObject(l->shared[which]);
        l->shared[which] = NULL;
    }
}
