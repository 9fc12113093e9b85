/* Groups and keys: one batch is placed, and then each work-group combines a range of it. */
#include "opencl/driver.h"

extern const char group_keys_cl[];

enum { BATCH_LANE, RANGE_LANE };

sheaf_status device_place(device *d, const input *in, uint64_t begin, size_t count)
{
    lane *l = &d->lanes[BATCH_LANE];
    lane_clear(l);
    TRY(place_batch(d, l, in, begin, count, &d->placed));
    return lane_wait(d, l);
}

static sheaf_status run_grouping(device *d, const input *in, const char *entry, cl_mem out)
{
    const placed *p = &d->placed;
    const cl_mem buffers[] = {p->buffers[STREAM_VALUES], p->buffers[STREAM_SECOND], NULL,
                              d->key_work.buffer, out};
    const sheaf_type bits =
        width_of(widened(in->streams[STREAM_VALUES].type)) == 4 ? SHEAF_I32 : SHEAF_I64;
    kernel k;
    TRY(kernel_for(d, NULL,
                   &(device_pass){.source = group_keys_cl, .entry = entry, .element = bits}, &k));
    return enqueue_kernel(d, &d->lanes[BATCH_LANE], k, batch_of(d, in, p->header.count).groups,
                          buffers, sizeof buffers / sizeof(cl_mem), &p->header, sizeof p->header);
}

static sheaf_status read_now(device *d, lane *l, cl_mem from, size_t size)
{
    TRY(enqueue_read(d, l, from, size));
    return lane_wait(d, l);
}

sheaf_status device_group_by_key(device *d, const input *in, buffer *found, size_t *count)
{
    lane *l = &d->lanes[BATCH_LANE];
    pass_header *header = &d->placed.header;
    const size_t rows = header->count;
    *count = 0;
    if (rows == 0)
        return SHEAF_OK;

    const size_t slot_bits = 65 - (size_t)__builtin_clzll(rows); /* at most half full */
    header->words[0] = slot_bits;
    header->words[1] = width_of(widened(in->streams[STREAM_SECOND].type));
    TRY(device_memory_reserve(d, &d->key_work,
                              2 * (1 + ((size_t)1 << slot_bits) + rows) * sizeof(uint32_t)));
    TRY(device_memory_reserve(d, &l->partials, rows * sizeof(key_range)));
    TRY(device_memory_reserve(d, &d->by_key, rows * sizeof(uint64_t)));
    TRY(run_grouping(d, in, "clear_slots", NULL));
    TRY(run_grouping(d, in, "claim_slots", NULL));
    TRY(run_grouping(d, in, "allot_ranges", l->partials.buffer));
    if (is_number(in->streams[STREAM_VALUES].type))
        TRY(run_grouping(d, in, "move_rows", d->by_key.buffer));
    d->placed.buffers[STREAM_VALUES] = d->by_key.buffer;
    header->values_at = 0;

    TRY(read_now(d, l, d->key_work.buffer, sizeof(uint32_t)));
    const size_t keys = *(const uint32_t *)l->returned.bytes;
    TRY(buffer_reserve(found, keys * sizeof(key_range), 0));
    TRY(read_now(d, l, l->partials.buffer, keys * sizeof(key_range)));
    memcpy(found->bytes, l->returned.bytes, keys * sizeof(key_range));
    *count = keys;
    return SHEAF_OK;
}

sheaf_status device_combine_ranges(device *d, const sheaf_fn *fn, const device_range *ranges,
                                   size_t count)
{
    lane *l = &d->lanes[RANGE_LANE];
    placed p = d->placed;
    l->batch = batch_of(d, NULL, p.header.count);
    l->batch.groups = count;
    if (fn->state_size == 0)
        return SHEAF_OK;
    p.header.has_ranges = true;
    TRY(enqueue_upload(d, l, STREAM_INDEX, ranges, count * sizeof *ranges,
                       &p.buffers[STREAM_INDEX]));
    TRY(launch_parts(d, l, fn, p));
    TRY(lane_wait(d, l));
    lane_clear(l);
    return SHEAF_OK;
}

sheaf_status device_absorb_range(device *d, size_t number, device_range r, state *into)
{
    const lane *l = &d->lanes[RANGE_LANE];
    const char *partials = l->returned.bytes;
    device_batch one = l->batch;
    one.count = (size_t)r.count;
    one.groups = 1;
    TRY(state_reserve(into, one.count));
    EACH_STATEFUL (p, into->fn) {
        const combiner *c = p->combiner;
        const size_t size = c->steps->plan(c, &one).partial_bytes;
        c->steps->absorb(c, state_of(into, p), &one, partials + number * size);
        partials += round_up(l->batch.groups * size, PARTIAL_ALIGNMENT);
    }
    into->count += one.count;
    return SHEAF_OK;
}
