/* Opens, lends and closes a device. */
#include "opencl/driver.h"
#include "simd/float_mode.h"

/* Sheaf has queues of its own even in a caller's context, since it needs them in order and timed.
 */
static sheaf_status connect_device(device *d, cl_command_queue callers, arguments *overrides)
{
    cl_int error = CL_SUCCESS;
    TRY(catalog_traits(d->id, &d->traits));
    TRY(tuning_for(&d->traits, overrides, &d->tuning));
    if (callers) {
        TRY_CL(clRetainCommandQueue, callers);
        d->callers = callers;
        TRY_CL(clGetCommandQueueInfo, callers, CL_QUEUE_CONTEXT, sizeof(cl_context), &d->context,
               NULL);
    } else {
        d->context = clCreateContext(NULL, 1, &d->id, NULL, NULL, &error);
        TRY(cl_status(error, "clCreateContext"));
    }
    d->compute = clCreateCommandQueue(d->context, d->id, CL_QUEUE_PROFILING_ENABLE, &error);
    TRY(cl_status(error, "clCreateCommandQueue"));
    d->transfers = clCreateCommandQueue(d->context, d->id, CL_QUEUE_PROFILING_ENABLE, &error);
    return cl_status(error, "clCreateCommandQueue");
}

static sheaf_status open_id(cl_device_id id, cl_command_queue callers, arguments *overrides,
                            device **opened)
{
    device *d = allocate(sizeof *d);
    if (!d)
        return SHEAF_ERR_MEMORY;
    d->id = id;
    pthread_mutex_init(&d->in_use, NULL);
    const float_mode mode = float_mode_enter();
    const sheaf_status status = connect_device(d, callers, overrides);
    float_mode_leave(mode);
    if (status == SHEAF_OK)
        *opened = d;
    else
        device_close(d);
    return status;
}

sheaf_status device_open(size_t index, arguments *tuning, device **opened)
{
    cl_device_id id = NULL;
    TRY(catalog_find(index, &id));
    return open_id(id, NULL, tuning, opened);
}

sheaf_status device_open_queue(void *queue, arguments *tuning, device **opened)
{
    cl_device_id id = NULL;
    TRY(opencl_check_process());
    TRY_CL(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &id, NULL);
    return open_id(id, queue, tuning, opened);
}

static void release_lane(device *d, lane *l)
{
    for (size_t which = 0; which < STREAMS; which++) {
        host_memory_release(d, &l->staged[which]);
        device_memory_release(&l->sent[which]);
    }
    device_memory_release(&l->partials);
    host_memory_release(d, &l->returned);
    buffer_release(&l->commands);
}

static void release_objects(device *d)
{
    for (size_t i = 0; i < LANES_A_DEVICE; i++)
        release_lane(d, &d->lanes[i]);
    for (size_t which = 0; which < STREAMS; which++)
        device_memory_release(&d->gathered[which]);
    device_memory_release(&d->scratch);
    device_memory_release(&d->widened[STREAM_VALUES]);
    device_memory_release(&d->widened[STREAM_SECOND]);
    device_memory_release(&d->own_values);
    device_memory_release(&d->by_key);
    device_memory_release(&d->key_work);
    device_memory_release(&d->kept_counts);
    programs_release(d);
    if (d->transfers)
        clReleaseCommandQueue(d->transfers);
    if (d->compute)
        clReleaseCommandQueue(d->compute);
    if (d->callers)
        clReleaseCommandQueue(d->callers);
    else if (d->context)
        clReleaseContext(d->context);
}

void device_close(device *d)
{
    if (opencl_check_process() == SHEAF_OK)
        release_objects(d);
    pthread_mutex_destroy(&d->in_use);
    release(d);
}

const char *device_name(const device *d) { return d->traits.info.name; }
uint64_t device_joins_at(const device *d) { return d->tuning.joins_at; }
bool device_is_cpu(const device *d) { return d->traits.is_cpu; }

/* The host waits, rather than the device, because the caller's work may be writing host views too.
 */
sheaf_status device_begin(device *d)
{
    pthread_mutex_lock(&d->in_use);
    d->traffic = (sheaf_member_report){0};
    if (d->callers)
        TRY_CL(clFinish, d->callers);
    return SHEAF_OK;
}

void device_end(device *d, sheaf_member_report *report)
{
    for (size_t i = 0; i < LANES_A_DEVICE; i++)
        lane_clear(&d->lanes[i]);
    report->bytes_to_device += d->traffic.bytes_to_device;
    report->bytes_from_device += d->traffic.bytes_from_device;
    report->kernel_seconds += d->traffic.kernel_seconds;
    report->transfer_seconds += d->traffic.transfer_seconds;
    pthread_mutex_unlock(&d->in_use);
}
