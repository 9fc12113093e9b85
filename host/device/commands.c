/* Enqueues a batch slot's commands, waits for them, and counts their bytes and time. */
#include "device/open_device.h"

typedef struct pending {
    void *event;
    bool is_kernel;
} pending;

static pending *pending_in(const batch_slot *slot) { return (pending *)slot->events.bytes; }

static void drain_commands(device *d, batch_slot *slot)
{
    for (; slot->event_count > 0; slot->event_count--) {
        void *event = pending_in(slot)[slot->event_count - 1].event;
        (void)d->driver->wait(event, NULL);
        d->driver->free_event(d->connection, event);
    }
}

/* After a failure the caller frees the memory of its transfers, so none may still be running. */
static sheaf_status wait_if_failed(device *d, batch_slot *slot, sheaf_status status)
{
    if (status != SHEAF_OK)
        drain_commands(d, slot);
    return status;
}

static sheaf_status enqueue(device *d, batch_slot *slot, const command *c)
{
    const size_t used = slot->event_count * sizeof(pending);
    TRY(wait_if_failed(d, slot, buffer_reserve(&slot->events, used + sizeof(pending), used)));
    pending *p = &pending_in(slot)[slot->event_count];
    *p = (pending){NULL, c->kind == COMMAND_LAUNCH};
    const sheaf_status status = d->driver->submit(d->connection, c, &p->event);
    slot->event_count += p->event != NULL;
    return wait_if_failed(d, slot, status);
}

sheaf_status enqueue_kernel(device *d, batch_slot *slot, kernel_name name, size_t groups,
                            void *const *buffers, size_t buffer_count, const void *header,
                            size_t header_size)
{
    command c = {COMMAND_LAUNCH, .buffer_count = buffer_count, .bytes = (void *)header,
                 .size = header_size, .groups = groups};
    memcpy(c.buffers, buffers, buffer_count * sizeof *buffers);
    TRY(wait_if_failed(d, slot, kernel_for(d, name, &c.kernel)));
    return enqueue(d, slot, &c);
}

sheaf_status enqueue_transfer(device *d, batch_slot *slot, command_kind kind, void *buffer,
                              size_t offset, const void *bytes, size_t size)
{
    *(kind == COMMAND_READ ? &d->traffic.bytes_from_device : &d->traffic.bytes_to_device) += size;
    return enqueue(d, slot, &(command){kind, {buffer}, 1, (void *)bytes, size, offset});
}

sheaf_status enqueue_read(device *d, batch_slot *slot, void *from, size_t offset, size_t size)
{
    TRY(host_memory_reserve(d, &slot->returned, size));
    return enqueue_transfer(d, slot, COMMAND_READ, from, offset, slot->returned.bytes, size);
}

sheaf_status read_now(device *d, batch_slot *slot, void *from, size_t offset, size_t size)
{
    TRY(enqueue_read(d, slot, from, offset, size));
    return slot_wait_for_commands(d, slot);
}

/* The host memory to share for these bytes. A GPU's driver would copy memory that does not begin on
 * a page and end on a cache line, so the range is widened to those. */
static shared_pages pages_around(const device *d, const void *bytes, size_t size)
{
    const uintptr_t begin = (uintptr_t)bytes;
    return d->traits.is_cpu ? (shared_pages){NULL, begin, begin + size}
                            : (shared_pages){NULL, begin - begin % PAGE_BYTES,
                                             round_up(begin + size, CACHE_LINE)};
}

static bool shares_any_of(const batch_slot *slot, shared_pages wanted)
{
    bool found = false;
    for (const shared_pages *s = slot->shared; s < slot->shared + STREAMS; s++)
        found |= s->buffer && s->begin < wanted.end && wanted.begin < s->end;
    return found;
}

/* OpenCL forbids two buffers on the same host memory. So if the other slot shares these pages, this
 * waits for it to finish. If an earlier stream of this batch does, the bytes are copied. */
sheaf_status enqueue_upload(device *d, batch_slot *slot, size_t which, const void *bytes,
                            size_t size, void **buffer, int64_t *offset)
{
    if ((d->tuning.copies || shares_any_of(slot, pages_around(d, bytes, size))) &&
        bytes != slot->staged[which].bytes) {
        TRY(host_memory_reserve(d, &slot->staged[which], size));
        bytes = memcpy(slot->staged[which].bytes, bytes, size);
    }
    if (d->tuning.copies) {
        TRY(device_memory_reserve(d, &slot->sent[which], size));
        *buffer = slot->sent[which].buffer;
        *offset = 0;
        return enqueue_transfer(d, slot, COMMAND_UPLOAD, *buffer, 0, bytes, size);
    }
    shared_pages pages = pages_around(d, bytes, size);
    for (batch_slot *other = d->slots; other < d->slots + BATCH_SLOTS_PER_DEVICE; other++)
        TRY(shares_any_of(other, pages) ? slot_wait(d, other) : SHEAF_OK);
    *offset = (int64_t)((uintptr_t)bytes - pages.begin);
    TRY(d->driver->share(d->connection, (const char *)bytes - *offset, pages.end - pages.begin,
                         &pages.buffer));
    slot->shared[which] = pages;
    *buffer = pages.buffer;
    return SHEAF_OK;
}

/* Waiting on each event, rather than the last, is what reports a kernel that died. */
sheaf_status slot_wait_for_commands(device *d, batch_slot *slot)
{
    for (; slot->event_count > 0; slot->event_count--) {
        const pending *p = &pending_in(slot)[slot->event_count - 1];
        double seconds = 0;
        TRY(wait_if_failed(d, slot, d->driver->wait(p->event, &seconds)));
        *(p->is_kernel ? &d->traffic.kernel_seconds : &d->traffic.transfer_seconds) += seconds;
        d->driver->free_event(d->connection, p->event);
    }
    return SHEAF_OK;
}

sheaf_status slot_wait(device *d, batch_slot *slot)
{
    TRY(slot_wait_for_commands(d, slot));
    slot_clear(d, slot);
    return SHEAF_OK;
}

/* Even after a failure, nothing may be left reading the caller's memory. */
void slot_clear(device *d, batch_slot *slot)
{
    drain_commands(d, slot);
    for (shared_pages *s = slot->shared; s < slot->shared + STREAMS; s++) {
        if (s->buffer)
            d->driver->free(s->buffer);
        s->buffer = NULL;
    }
}

sheaf_status device_write(device *d, const stream *to, size_t at, const void *bytes, size_t size)
{
    if (size > 0)
        TRY(enqueue_transfer(d, d->slots, COMMAND_WRITE, to->buffer, (size_t)to->origin + at, bytes,
                             size));
    return slot_wait(d, d->slots);
}
