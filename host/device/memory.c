/* Device memory, and the host memory that transfers go through. */
#include "device/open_device.h"

/* No buffer is smaller than this, so that a series of small adds allocates each buffer only
 * once. */
enum { SMALLEST_BUFFER = 65536 };

void device_memory_release(device *d, device_memory *m)
{
    if (m->buffer)
        d->driver->free(m->buffer);
    *m = (device_memory){0};
}

enum { WORKING_MEMORIES = 2 + WORK_AREAS + BATCH_SLOTS_PER_DEVICE * (STREAMS + 1) };

static void list_working_memory(device *d, device_memory **all)
{
    *all++ = &d->temporary_cells.now;
    *all++ = &d->temporary_cells.next;
    for (size_t i = 0; i < WORK_AREAS; i++)
        *all++ = &d->work[i];
    for (batch_slot *slot = d->slots; slot < d->slots + BATCH_SLOTS_PER_DEVICE; slot++)
        for (size_t which = 0; which <= STREAMS; which++)
            *all++ = which < STREAMS ? &slot->sent[which] : &slot->partials;
}

void trim_working_memory(device *d, size_t most)
{
    device_memory *all[WORKING_MEMORIES];
    size_t held = 0;
    list_working_memory(d, all);
    for (size_t i = 0; i < WORKING_MEMORIES; i++)
        held += all[i]->capacity;
    for (size_t i = 0; i < WORKING_MEMORIES && held > most; i++)
        if (!all[i]->is_in_use)
            device_memory_release(d, all[i]);
}

void end_use_of_working_memory(device *d)
{
    device_memory *all[WORKING_MEMORIES];
    list_working_memory(d, all);
    for (size_t i = 0; i < WORKING_MEMORIES; i++)
        all[i]->is_in_use = false;
}

sheaf_status device_memory_reserve(device *d, device_memory *m, size_t bytes)
{
    m->is_in_use |= bytes > 0;
    if (bytes <= m->capacity)
        return SHEAF_OK;
    if (bytes > d->traits.largest_allocation)
        return FAIL(SHEAF_ERR_DEVICE,
                    "the device is out of memory: it cannot give %zu bytes in one piece", bytes);
    /* Commands that are under way may be using the old one. */
    for (size_t i = 0; i < BATCH_SLOTS_PER_DEVICE && m->buffer; i++)
        TRY(slot_wait_for_commands(d, &d->slots[i]));
    bytes = greater(bytes, SMALLEST_BUFFER);
    device_memory_release(d, m);
    trim_working_memory(d, d->tuning.scratch_bytes - lesser(bytes, d->tuning.scratch_bytes));
    TRY(d->driver->allocate(d->connection, bytes, &m->buffer));
    m->capacity = bytes;
    m->is_in_use = true;
    return SHEAF_OK;
}

void host_memory_release(device *d, host_memory *m)
{
    if (!d->tuning.copies)
        release(m->block);
    else if (m->bytes)
        d->driver->unpin(d->connection, m->block, m->bytes);
    *m = (host_memory){0};
}

/* Memory that a device will read in place is page-aligned, so that it shares no page with another
 * buffer. */
sheaf_status host_memory_reserve(device *d, host_memory *m, size_t bytes)
{
    if (bytes <= m->capacity)
        return SHEAF_OK;
    bytes = round_up(greater(bytes, SMALLEST_BUFFER), PAGE_BYTES);
    host_memory_release(d, m);
    if (d->tuning.copies) {
        TRY(d->driver->pin(d->connection, bytes, &m->block, &m->bytes));
    } else {
        m->block = allocate(bytes + PAGE_BYTES);
        if (!m->block)
            return SHEAF_ERR_MEMORY;
        m->bytes = (char *)m->block + (0 - (uintptr_t)m->block) % PAGE_BYTES;
    }
    m->capacity = bytes;
    return SHEAF_OK;
}
