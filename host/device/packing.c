/* Makes plain arrays on the device, for the kernels that cannot read strided, filtered or narrow
 * input. */
#include "device/open_device.h"

static sheaf_status run(device *d, batch_slot *slot, const placed *p, const char *entry,
                        const pack_header *header, void *packed)
{
    return enqueue_kernel(
        d, slot, (kernel_name){&pack_program, SHEAF_I32, entry}, groups_to_fill(d, p->layout.count),
        BUFFERS(INPUT_BUFFERS(p), d->work[KEPT_COUNTS].buffer, packed), header, sizeof *header);
}

/* The later launches depend on the count, so this waits for it. */
sheaf_status count_kept(device *d, batch_slot *slot, const placed *p, size_t *kept)
{
    const size_t groups = groups_to_fill(d, p->layout.count);
    *kept = p->layout.is_filtered ? 0 : p->layout.count;
    if (!p->layout.is_filtered)
        return SHEAF_OK;
    TRY(device_memory_reserve(d, &d->work[KEPT_COUNTS], groups * sizeof(uint32_t)));
    TRY(run(d, slot, p, "count_kept", &(pack_header){p->layout}, NULL));
    TRY(read_now(d, slot, d->work[KEPT_COUNTS].buffer, 0, groups * sizeof(uint32_t)));
    for (size_t group = 0; group < groups; group++)
        *kept += ((const uint32_t *)slot->returned.bytes)[group];
    return SHEAF_OK;
}

sheaf_status as_plain_array(device *d, batch_slot *slot, const placed *p, size_t which,
                            sheaf_type type, plain_array *array)
{
    const stream_layout *s = &p->layout.streams[which];
    device_memory *packed = &d->work[which == STREAM_KEY      ? PACKED_KEYS
                                     : which == STREAM_SECOND ? PACKED_SECOND
                                                              : PACKED_VALUES];
    if (s->kind == type && is_plain_stream(p, which)) {
        *array = (plain_array){p->buffers[which],
                               (uint64_t)s->origin + p->layout.begin * (uint64_t)s->strides[0]};
        return SHEAF_OK;
    }
    const pack_header header = {p->layout, (uint32_t)which, (uint32_t)width_of(type),
                                (uint64_t)(s->kind == SHEAF_U64 && type == SHEAF_I64) << 63};
    TRY(device_memory_reserve(d, packed, p->layout.count * width_of(type)));
    *array = (plain_array){packed->buffer};
    return run(d, slot, p, "pack", &header, packed->buffer);
}
