/* Enqueues a lane's commands, waits for them, and counts their bytes and time. */
#include "device/open_device.h"

typedef struct pending {
    void *event;
    bool is_kernel;
} pending;

static pending *pending_in(const lane *l) { return (pending *)l->events.bytes; }

static void abandon_commands(device *d, lane *l)
{
    for (; l->event_count > 0; l->event_count--) {
        void *event = pending_in(l)[l->event_count - 1].event;
        (void)d->driver->wait(event, NULL);
        d->driver->free_event(d->connection, event);
    }
}

/* After a failure the caller frees the memory of its transfers, so none may still be running. */
static sheaf_status settled(device *d, lane *l, sheaf_status status)
{
    if (status != SHEAF_OK)
        abandon_commands(d, l);
    return status;
}

static sheaf_status enqueue(device *d, lane *l, const command *c)
{
    const size_t used = l->event_count * sizeof(pending);
    TRY(settled(d, l, buffer_reserve(&l->events, used + sizeof(pending), used)));
    pending *p = &pending_in(l)[l->event_count];
    *p = (pending){NULL, c->kind == COMMAND_LAUNCH};
    const sheaf_status status = d->driver->submit(d->connection, c, &p->event);
    l->event_count += p->event != NULL;
    return settled(d, l, status);
}

sheaf_status enqueue_kernel(device *d, lane *l, kernel_name name, size_t groups,
                            void *const *buffers, size_t buffer_count, const void *header,
                            size_t header_size)
{
    command c = {COMMAND_LAUNCH, .buffer_count = buffer_count, .bytes = (void *)header,
                 .size = header_size, .groups = groups};
    memcpy(c.buffers, buffers, buffer_count * sizeof *buffers);
    TRY(settled(d, l, kernel_for(d, name, &c.kernel)));
    return enqueue(d, l, &c);
}

sheaf_status enqueue_transfer(device *d, lane *l, command_kind kind, void *buffer, size_t offset,
                              const void *bytes, size_t size)
{
    *(kind == COMMAND_READ ? &d->traffic.bytes_from_device : &d->traffic.bytes_to_device) += size;
    return enqueue(d, l, &(command){kind, {buffer}, 1, (void *)bytes, size, offset});
}

sheaf_status enqueue_read(device *d, lane *l, void *from, size_t offset, size_t size)
{
    TRY(host_memory_reserve(d, &l->returned, size));
    return enqueue_transfer(d, l, COMMAND_READ, from, offset, l->returned.bytes, size);
}

sheaf_status read_now(device *d, lane *l, void *from, size_t offset, size_t size)
{
    TRY(enqueue_read(d, l, from, offset, size));
    return lane_wait_for_commands(d, l);
}

/* A GPU's driver copies what does not begin on a page, or end on a cache line. */
static shared_pages pages_around(const device *d, const void *bytes, size_t size)
{
    const uintptr_t begin = (uintptr_t)bytes;
    return d->traits.is_cpu ? (shared_pages){NULL, begin, begin + size}
                            : (shared_pages){NULL, begin - begin % PAGE_BYTES,
                                             round_up(begin + size, CACHE_LINE)};
}

static bool shares_any_of(const lane *l, shared_pages wanted)
{
    bool found = false;
    for (const shared_pages *s = l->shared; s < l->shared + STREAMS; s++)
        found |= s->buffer && s->begin < wanted.end && wanted.begin < s->end;
    return found;
}

/* OpenCL forbids two buffers on the same host memory. So the other lane finishes first, and an
 * operand that overlaps an earlier one is copied. */
sheaf_status enqueue_upload(device *d, lane *l, size_t which, const void *bytes, size_t size,
                            void **buffer, int64_t *offset)
{
    if ((d->tuning.copies || shares_any_of(l, pages_around(d, bytes, size))) &&
        bytes != l->staged[which].bytes) {
        TRY(host_memory_reserve(d, &l->staged[which], size));
        bytes = memcpy(l->staged[which].bytes, bytes, size);
    }
    if (d->tuning.copies) {
        TRY(device_memory_reserve(d, &l->sent[which], size));
        *buffer = l->sent[which].buffer;
        *offset = 0;
        return enqueue_transfer(d, l, COMMAND_UPLOAD, *buffer, 0, bytes, size);
    }
    shared_pages pages = pages_around(d, bytes, size);
    for (lane *other = d->lanes; other < d->lanes + LANES_A_DEVICE; other++)
        TRY(shares_any_of(other, pages) ? lane_wait(d, other) : SHEAF_OK);
    *offset = (int64_t)((uintptr_t)bytes - pages.begin);
    TRY(d->driver->share(d->connection, (const char *)bytes - *offset, pages.end - pages.begin,
                         &pages.buffer));
    l->shared[which] = pages;
    *buffer = pages.buffer;
    return SHEAF_OK;
}

/* Waiting on each event, rather than the last, is what reports a kernel that died. */
sheaf_status lane_wait_for_commands(device *d, lane *l)
{
    for (; l->event_count > 0; l->event_count--) {
        const pending *p = &pending_in(l)[l->event_count - 1];
        double seconds = 0;
        TRY(settled(d, l, d->driver->wait(p->event, &seconds)));
        *(p->is_kernel ? &d->traffic.kernel_seconds : &d->traffic.transfer_seconds) += seconds;
        d->driver->free_event(d->connection, p->event);
    }
    return SHEAF_OK;
}

sheaf_status lane_wait(device *d, lane *l)
{
    TRY(lane_wait_for_commands(d, l));
    lane_clear(d, l);
    return SHEAF_OK;
}

/* Even after a failure, nothing may be left reading the caller's memory. */
void lane_clear(device *d, lane *l)
{
    abandon_commands(d, l);
    for (shared_pages *s = l->shared; s < l->shared + STREAMS; s++) {
        if (s->buffer)
            d->driver->free(s->buffer);
        s->buffer = NULL;
    }
}

sheaf_status device_write(device *d, const stream *to, size_t at, const void *bytes, size_t size)
{
    if (size > 0)
        TRY(enqueue_transfer(d, d->lanes, COMMAND_WRITE, to->buffer, (size_t)to->origin + at, bytes,
                             size));
    return lane_wait(d, d->lanes);
}
