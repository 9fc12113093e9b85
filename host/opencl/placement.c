/* Puts a batch on the device as plain arrays. Host data is packed by the host, so that only what is
 * kept travels. Resident data is read where it lies, or else packed by the device. */
#include "core/tiles.h"
#include "opencl/driver.h"

extern const char gather_cl[];

/* Fewer values than this for each item are not worth another work-group. */
enum { LEAST_FOR_GPU_ITEM = 16, LEAST_FOR_CPU_ITEM = 16384 };

device_batch batch_of(const device *d, const input *in, size_t count)
{
    const tuning *t = &d->tuning;
    const size_t least = t->cpu_shape ? LEAST_FOR_CPU_ITEM : LEAST_FOR_GPU_ITEM * t->group_size;
    return (device_batch){
        .count = count,
        .second_type = in ? widened_in_value(in->streams[STREAM_SECOND].type) : 0,
        .cpu_shape = t->cpu_shape,
        .has_f64 = d->traits.info.has_f64,
        .groups = lesser(t->groups * d->traits.info.compute_units, divide_up(count, least))};
}

static sheaf_status give_room(device *d, lane *l, tile_reader *r, size_t which, size_t count)
{
    TRY(host_memory_reserve(d, &l->staged[which], count * width_of(r->in->streams[which].type)));
    r->room[which] = l->staged[which].bytes;
    return SHEAF_OK;
}

static sheaf_status place_host(device *d, lane *l, const input *in, uint64_t begin, size_t count,
                               placed *p)
{
    tile_reader r = tile_reader_at(in, begin, best_isa());
    for (size_t which = 0; which < STREAMS && !input_is_plain(in); which++)
        TRY(give_room(d, l, &r, which, count));
    const tile t = read_tile(&r, count);
    const void *const streams[STREAMS] = {
        [STREAM_VALUES] = t.values, [STREAM_SECOND] = t.second, [STREAM_INDEX] = t.indices};
    p->header = (pass_header){
        .count = t.count, .has_indices = t.indices != NULL, .first_index = t.first_index};
    for (size_t which = 0; which < STREAMS && t.count > 0; which++)
        if (streams[which])
            TRY(enqueue_upload(d, l, which, streams[which],
                               t.count * width_of(in->streams[which].type), &p->buffers[which]));
    return SHEAF_OK;
}

static sheaf_status run_gather(device *d, lane *l, const char *entry, const cl_mem *from,
                               const cl_mem *to, const gather_layout *layout)
{
    const cl_mem buffers[] = {from[STREAM_VALUES], from[STREAM_SECOND],  from[STREAM_MASK],
                              from[STREAM_VALID],  to[STREAM_VALUES],    to[STREAM_SECOND],
                              to[STREAM_INDEX],    d->kept_counts.buffer};
    kernel k;
    TRY(kernel_for(d, NULL,
                   &(device_pass){.source = gather_cl, .entry = entry, .element = SHEAF_I32}, &k));
    return enqueue_kernel(d, l, k, batch_of(d, NULL, layout->count).groups, buffers,
                          sizeof buffers / sizeof(cl_mem), layout, sizeof *layout);
}

/* The later launches depend on the count, so this waits for it. */
static sheaf_status count_kept(device *d, lane *l, const cl_mem *from, const gather_layout *layout,
                               uint64_t *kept)
{
    const size_t groups = batch_of(d, NULL, layout->count).groups;
    TRY(device_memory_reserve(d, &d->kept_counts, groups * sizeof(uint32_t)));
    TRY(run_gather(d, l, "count_kept", from, (const cl_mem[STREAMS]){NULL}, layout));
    TRY(enqueue_read(d, l, d->kept_counts.buffer, groups * sizeof(uint32_t)));
    TRY(lane_wait(d, l));
    *kept = 0;
    for (size_t group = 0; group < groups; group++)
        *kept += ((const uint32_t *)l->returned.bytes)[group];
    return SHEAF_OK;
}

/* A stream in host memory is sent first, whole and in order. */
static sheaf_status describe_stream(device *d, lane *l, const input *in, size_t which,
                                    gather_layout *layout, cl_mem *from)
{
    const stream *s = &in->streams[which];
    gather_stream *g = &layout->streams[which];
    *g = (gather_stream){.width = (uint32_t)width_of(s->type),
                         .is_aligned = true,
                         .is_packed = s->data != NULL,
                         .is_float = is_float(s->type),
                         .missing = s->missing};
    if (g->is_packed) {
        tile_reader r = tile_reader_at(in, layout->begin, best_isa());
        TRY(give_room(d, l, &r, which, layout->count));
        return enqueue_upload(
            d, l, which, peek_stream(&r, which, layout->count),
            which == STREAM_VALID ? divide_up(layout->count, 8) : layout->count * g->width, from);
    }
    *from = s->buffer;
    g->origin = s->origin;
    g->is_aligned = stream_is_aligned(in, which);
    for (size_t axis = 0; axis < in->rank; axis++)
        g->strides[axis] = s->strides[axis];
    return SHEAF_OK;
}

static sheaf_status place_resident(device *d, lane *l, const input *in, uint64_t begin,
                                   size_t count, placed *p)
{
    gather_layout layout = {begin, count, in->is_filtered, in->inverts_mask, .rank = in->rank};
    cl_mem from[STREAMS] = {NULL};
    for (size_t axis = 0; axis < in->rank; axis++)
        layout.shape[axis] = in->shape[axis];
    for (size_t which = 0; which < STREAMS; which++)
        if (in->streams[which].type != 0)
            TRY(describe_stream(d, l, in, which, &layout, &from[which]));

    p->header = (pass_header){.count = count};
    if (input_is_plain(in)) {
        uint64_t at[STREAMS];
        for (size_t which = 0; which < STREAMS; which++) {
            p->buffers[which] = from[which];
            at[which] = (uint64_t)layout.streams[which].origin +
                        begin * (uint64_t)layout.streams[which].strides[0];
        }
        p->header.values_at = at[STREAM_VALUES];
        p->header.second_at = at[STREAM_SECOND];
        p->header.first_index = (int64_t)at[STREAM_INDEX];
        return SHEAF_OK;
    }

    if (layout.is_filtered)
        TRY(count_kept(d, l, from, &layout, &p->header.count));
    for (size_t which = 0; which < STREAMS; which++) {
        if (!is_flags(which))
            TRY(device_memory_reserve(d, &d->gathered[which], count * layout.streams[which].width));
        p->buffers[which] = d->gathered[which].buffer;
    }
    p->header.has_indices = true;
    return p->header.count > 0 ? run_gather(d, l, "gather", from, p->buffers, &layout) : SHEAF_OK;
}

static bool overlap(const stream *a, const stream *b)
{
    return a->data && b->data &&
           (intptr_t)a->data + a->covered.begin < (intptr_t)b->data + b->covered.end &&
           (intptr_t)b->data + b->covered.begin < (intptr_t)a->data + a->covered.end;
}

/* Packs elements that lie `stride` bytes apart in a placed stream into `to`, as the type `as`. */
static sheaf_status convert(device *d, lane *l, placed *p, size_t which, size_t offset,
                            size_t stride, sheaf_type type, sheaf_type as, device_memory *to)
{
    uint64_t *at = which == STREAM_VALUES ? &p->header.values_at : &p->header.second_at;
    const gather_layout layout = {
        .count = p->header.count,
        .widens = as != type ? type : 0,
        .rank = 1,
        .shape = {p->header.count},
        .streams[STREAM_VALUES] = {.origin = (int64_t)(*at + offset),
                                   .strides = {(int64_t)stride},
                                   .width = (uint32_t)width_of(type),
                                   .is_aligned = is_aligned(type, (*at + offset) | stride)}};
    const cl_mem from[STREAMS] = {[STREAM_VALUES] = p->buffers[which]};
    TRY(device_memory_reserve(d, to, layout.count * width_of(as)));
    p->buffers[which] = to->buffer;
    *at = 0;
    return run_gather(d, l, "gather", from, (const cl_mem[STREAMS]){[STREAM_VALUES] = to->buffer},
                      &layout);
}

/* Narrow numbers cross the bus as they are, and are widened on the device. */
sheaf_status place_batch(device *d, lane *l, const input *in, uint64_t begin, size_t count,
                         placed *p)
{
    const stream *s = in->streams;
    l->operands_overlap = overlap(&s[STREAM_VALUES], &s[STREAM_SECOND]) ||
                          overlap(&s[STREAM_VALUES], &s[STREAM_MASK]) ||
                          overlap(&s[STREAM_SECOND], &s[STREAM_MASK]);
    *p = (placed){0};
    TRY((input_is_resident(in) ? place_resident : place_host)(d, l, in, begin, count, p));
    for (size_t which = STREAM_VALUES; which <= STREAM_SECOND && p->header.count > 0; which++) {
        const sheaf_type type = s[which].type;
        if (widened_in_value(type) != type)
            TRY(convert(d, l, p, which, 0, width_of(type), type, widened_in_value(type),
                        &d->widened[which]));
    }
    return SHEAF_OK;
}

sheaf_status place_for(device *d, lane *l, const sheaf_fn *fn, const store *of, placed *p)
{
    const combiner *c = of->combiner;
    if (!takes_field(fn, c) && c->tile_type == widened_in_value(c->input))
        return SHEAF_OK;
    return convert(d, l, p, STREAM_VALUES, of->field_offset, width_of(fn->input), c->input,
                   c->tile_type, &d->own_values);
}
