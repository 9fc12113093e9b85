/* To *place* a batch is to make it readable by the kernels, and describe its layout. Streams in
 * host memory are uploaded, and streams on the device are read in place. */
#include "core/tiles.h"
#include "device/open_device.h"

static void set_type(stream_layout *s, sheaf_type type)
{
    uint64_t offsets = (uint64_t)(s->origin | s->step);
    for (size_t axis = 0; axis < MOST_AXES; axis++)
        offsets |= (uint64_t)s->strides[axis];
    s->kind = is_number(type) ? (uint16_t)type : 0;
    s->width = is_number(type) ? (uint16_t)width_of(type) : 0;
    s->is_aligned = is_aligned(type, offsets);
}

static sheaf_status reserve_staging(device *d, batch_slot *slot, tile_reader *r, size_t which,
                                    size_t count)
{
    TRY(host_memory_reserve(d, &slot->staged[which], count * width_of(r->in->streams[which].type)));
    r->room[which] = slot->staged[which].bytes;
    return SHEAF_OK;
}

static sheaf_status send(device *d, batch_slot *slot, size_t which, sheaf_type type,
                         const void *elements, placed *p)
{
    stream_layout *s = &p->layout.streams[which];
    const size_t size =
        which == STREAM_VALID ? divide_up(p->layout.count, 8) : p->layout.count * width_of(type);
    TRY(enqueue_upload(d, slot, which, elements, size, &p->buffers[which], &s->origin));
    s->origin *= which == STREAM_VALID ? 8 : 1;
    s->step = (int64_t)width_of(type);
    set_type(s, type);
    return SHEAF_OK;
}

static sheaf_status place_kept(device *d, batch_slot *slot, const input *in, uint64_t begin,
                               size_t count, placed *p)
{
    tile_reader r = tile_reader_at(in, begin, best_isa());
    for (size_t which = 0; which < STREAMS && !input_is_plain(in); which++)
        TRY(reserve_staging(d, slot, &r, which, count));
    const tile t = read_tile(&r, count);
    const void *const streams[STREAMS] = {[STREAM_VALUES] = t.values,
                                          [STREAM_SECOND] = t.second,
                                          [STREAM_INDEX] = t.indices,
                                          [STREAM_KEY] = t.keys};
    *p = (placed){.layout = {.count = t.count, .rank = 1, .shape = {t.count}}};
    if (!t.indices)
        p->layout.streams[STREAM_INDEX] = (stream_layout){t.first_index, .strides = {1}};
    for (size_t which = 0; which < STREAMS && t.count > 0; which++)
        if (streams[which])
            TRY(send(d, slot, which, in->streams[which].type, streams[which], p));
    return SHEAF_OK;
}

sheaf_status place_in_order(device *d, batch_slot *slot, const input *in, uint64_t begin,
                            size_t count, placed *p)
{
    tile_reader r = tile_reader_at(in, begin, best_isa());
    *p = (placed){.layout = {begin, count, (uint32_t)in->rank, in->is_filtered, in->inverts_mask}};
    for (size_t axis = 0; axis < in->rank; axis++)
        p->layout.shape[axis] = in->shape[in->rank - 1 - axis];
    for (size_t which = 0; which < STREAMS; which++) {
        const stream *given = &in->streams[which];
        stream_layout *s = &p->layout.streams[which];
        s->missing = given->missing;
        if (given->data) {
            TRY(reserve_staging(d, slot, &r, which, count));
            TRY(send(d, slot, which, given->type, peek_stream(&r, which, count), p));
        } else if (given->type != 0) {
            p->buffers[which] = given->buffer;
            s->origin = given->origin;
            for (size_t axis = 0; axis < in->rank; axis++)
                s->strides[axis] = given->strides[in->rank - 1 - axis];
            set_type(s, given->type);
        }
    }
    return SHEAF_OK;
}

sheaf_status place_batch(device *d, batch_slot *slot, const input *in, uint64_t begin, size_t count,
                         placed *p)
{
    return (input_is_resident(in) ? place_in_order : place_kept)(d, slot, in, begin, count, p);
}

size_t bytes_sent_per_value(const input *in)
{
    size_t bytes = 0;
    for (size_t which = 0; which < STREAMS; which++)
        if (in->streams[which].data || (which == STREAM_INDEX && !input_is_resident(in)))
            bytes += width_of(in->streams[which].type);
    return bytes;
}

placed field_of(placed p, size_t offset, sheaf_type type)
{
    stream_layout *values = &p.layout.streams[STREAM_VALUES];
    values->origin += (int64_t)offset;
    if (values->kind == 0)
        set_type(values, type);
    return p;
}

bool is_plain_stream(const placed *p, size_t which)
{
    const stream_layout *s = &p->layout.streams[which];
    if (p->layout.rank > 1 || p->layout.is_filtered)
        return false;
    if (which == STREAM_INDEX && s->step == 0)
        return s->width == 0 || s->strides[0] == 1;
    return s->width == 0 || (s->is_aligned && s->step + s->strides[0] == s->width);
}
