/* Opens and closes a device, locks it for one thread's use, and keeps its report. */
#include "core/last_error.h"
#include "device/open_device.h"
#include "simd/float_mode.h"

static sheaf_status connect(device *d, const size_t *index, void *queue, arguments *overrides)
{
    const driver *drv = d->driver;
    TRY(check_process(drv));
    if (!drv->open)
        return drv->describe(0, &d->traits);
    TRY(index ? drv->open(*index, &d->connection, &d->traits)
              : drv->adopt(queue, &d->connection, &d->traits));
    return tuning_for(drv, &d->traits, overrides, &d->tuning);
}

/* A driver's threads inherit the floating-point mode of the one that starts them. */
static sheaf_status open_or_adopt(const driver *drv, const size_t *index, void *queue,
                                  arguments *overrides, device **opened)
{
    device *d = allocate(sizeof *d);
    if (!d)
        return SHEAF_ERR_MEMORY;
    d->driver = drv;
    atomic_init(&d->references, 1);
    pthread_mutex_init(&d->in_use, NULL);
    pthread_mutex_init(&d->reporting, NULL);
    const float_mode mode = float_mode_enter();
    const sheaf_status status = connect(d, index, queue, overrides);
    float_mode_leave(mode);
    if (status == SHEAF_OK)
        *opened = d;
    else
        device_release(d);
    return status;
}

sheaf_status device_open(const driver *drv, size_t index, arguments *tuning, device **opened)
{
    return open_or_adopt(drv, &index, NULL, tuning, opened);
}

sheaf_status device_adopt(const driver *drv, void *queue, arguments *tuning, device **opened)
{
    return open_or_adopt(drv, NULL, queue, tuning, opened);
}

static void release_objects(device *d)
{
    trim_working_memory(d, 0);
    for (batch_slot *slot = d->slots; slot < d->slots + BATCH_SLOTS_PER_DEVICE; slot++) {
        for (size_t which = 0; which < STREAMS; which++)
            host_memory_release(d, &slot->staged[which]);
        host_memory_release(d, &slot->returned);
        buffer_release(&slot->events);
    }
    programs_release(d);
}

device *device_retain(device *d)
{
    atomic_fetch_add(&d->references, 1);
    return d;
}

void device_release(device *d)
{
    if (atomic_fetch_sub(&d->references, 1) > 1)
        return;
    if (d->connection && QUIETLY(check_process(d->driver)) == SHEAF_OK) {
        if (d->has_begun) {
            (void)QUIETLY(device_begin(d));
            release_objects(d);
            device_end(d);
        }
        d->driver->close(d->connection);
    }
    pthread_mutex_destroy(&d->in_use);
    pthread_mutex_destroy(&d->reporting);
    release(d);
}

const traits *device_traits(const device *d) { return &d->traits; }
uint64_t device_hybrid_threshold(const device *d) { return d->tuning.hybrid_threshold; }

sheaf_status device_begin(device *d)
{
    pthread_mutex_lock(&d->in_use);
    d->traffic = (sheaf_member_report){0};
    d->has_begun = true;
    TRY(check_process(d->driver));
    return d->driver->enter ? d->driver->enter(d->connection) : SHEAF_OK;
}

sheaf_status device_begin_after_caller(device *d)
{
    TRY(device_begin(d));
    return d->driver->wait_for_caller(d->connection);
}

void device_end(device *d)
{
    for (size_t i = 0; i < BATCH_SLOTS_PER_DEVICE; i++)
        slot_clear(d, &d->slots[i]);
    end_use_of_working_memory(d);
    trim_working_memory(d, d->tuning.scratch_bytes);
    if (d->driver->leave)
        d->driver->leave(d->connection);
    device_count_work(d, &d->traffic);
    pthread_mutex_unlock(&d->in_use);
}

void device_count_work(device *d, const sheaf_member_report *more)
{
    sheaf_member_report *total = &d->report;
    pthread_mutex_lock(&d->reporting);
    total->values += more->values;
    total->bytes_to_device += more->bytes_to_device;
    total->bytes_from_device += more->bytes_from_device;
    total->kernel_seconds += more->kernel_seconds;
    total->transfer_seconds += more->transfer_seconds;
    total->failures += more->failures;
    total->values_handed_back += more->values_handed_back;
    if (more->failures > 0)
        memcpy(total->last_failure, more->last_failure, sizeof total->last_failure);
    pthread_mutex_unlock(&d->reporting);
}

sheaf_member_report device_report(device *d)
{
    pthread_mutex_lock(&d->reporting);
    sheaf_member_report report = d->report;
    pthread_mutex_unlock(&d->reporting);
    memcpy(report.name, device_name(d), sizeof report.name);
    return report;
}
