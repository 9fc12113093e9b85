#include "device/ranges.h"

#include "device/open_device.h"

enum { BATCH_LANE, RANGE_LANE };
enum { LONGEST_RANGE = 32768 }; /* a longer one is cut up, so that many work-groups share it */

/* A job's values are packed, which would move the bounds of the ranges if some were dropped. */
bool takes_ranges(const sheaf_fn *fn, bool is_filtered)
{
    bool takes = true;
    EACH_STATEFUL (p, fn)
        takes &= p->combiner->reduction || (p->combiner->ranged && !is_filtered);
    return takes;
}

sheaf_status device_place(device *d, const input *in, uint64_t begin, size_t count)
{
    lane *l = &d->lanes[BATCH_LANE];
    lane_clear(d, l);
    TRY(place_in_order(d, l, in, begin, count, &d->placed));
    return lane_wait_for_commands(d, l);
}

size_t device_longest_keyed_batch(const device *d, const sheaf_fn *fn, const input *in)
{
    enum {
        BYTES_A_ROW = 96,
        MOST_ROWS = 1 << 24
    }; /* of the hash table, the ranges and the copies */
    const size_t fitting = d->tuning.scratch_bytes * 3 / 4 / (BYTES_A_ROW + bytes_sent_a_value(in));
    return lesser(lesser(device_longest_batch(d, fn, in), greater(fitting, 1)), MOST_ROWS);
}

/* See device/group_keys.cl. Values that are not numbers are only counted, and need not move. */
static sheaf_status group_by_key(device *d, lane *l, const placed *p, size_t rows, sheaf_type value,
                                 sheaf_type key)
{
    static const char *const entries[] = {"clear_slots", "claim_slots", "allot_ranges",
                                          "move_rows"};
    const size_t slot_bits = bits_in(rows) + 1; /* at most half full */
    plain_array values = {NULL};
    plain_array keys = {NULL};
    TRY(as_plain_array(d, l, p, STREAM_KEY, key, &keys));
    if (is_number(value))
        TRY(as_plain_array(d, l, p, STREAM_VALUES, value, &values));
    const pass_header header = {rows, values.at, keys.at, .words = {slot_bits, width_of(key)}};
    TRY(device_memory_reserve(d, &d->work[SCRATCH],
                              2 * (1 + ((size_t)1 << slot_bits) + rows) * sizeof(uint32_t)));
    TRY(device_memory_reserve(d, &l->partials, rows * sizeof(key_range)));
    TRY(device_memory_reserve(d, &d->work[VALUES_BY_KEY], rows * sizeof(uint64_t)));
    for (size_t i = 0; i < 3U + is_number(value); i++)
        TRY(enqueue_kernel(d, l, (kernel_name){&group_keys_program, key_type_of(value), entries[i]},
                           groups_to_fill(d, rows),
                           BUFFERS(values.buffer, keys.buffer, d->work[SCRATCH].buffer,
                                   i < 3 ? l->partials.buffer : d->work[VALUES_BY_KEY].buffer),
                           &header, sizeof header));
    return SHEAF_OK;
}

sheaf_status device_place_by_key(device *d, const input *in, uint64_t begin, size_t count,
                                 buffer *found, size_t *keys)
{
    const sheaf_type value = widened_in_value(in->streams[STREAM_VALUES].type);
    lane *l = &d->lanes[BATCH_LANE];
    placed given;
    size_t rows = 0;
    *keys = 0;
    lane_clear(d, l);
    TRY(place_batch(d, l, in, begin, count, &given));
    TRY(count_kept(d, l, &given, &rows));
    if (rows == 0)
        return SHEAF_OK;
    TRY(group_by_key(d, l, &given, rows, value, widened(in->streams[STREAM_KEY].type)));
    d->placed = (placed){{d->work[VALUES_BY_KEY].buffer},
                         {.count = rows,
                          .rank = 1,
                          .shape = {rows},
                          .streams = {{.step = (int64_t)width_of(value)}}}};
    d->placed = field_of(d->placed, 0, value);

    TRY(read_now(d, l, d->work[SCRATCH].buffer, 0, sizeof(uint32_t)));
    const size_t size = *(const uint32_t *)l->returned.bytes * sizeof(key_range);
    TRY(buffer_reserve(found, size, 0));
    TRY(read_now(d, l, l->partials.buffer, 0, size));
    memcpy(found->bytes, l->returned.bytes, size);
    *keys = size / sizeof(key_range);
    return SHEAF_OK;
}

sheaf_status flush_ranges(range_queue *q)
{
    device *d = q->device;
    lane *l = &d->lanes[RANGE_LANE];
    group_ranges ranges = {.count = q->count};
    q->count = 0;
    if (ranges.count == 0)
        return SHEAF_OK;
    TRY(enqueue_upload(d, l, STREAM_INDEX, q->ranges, ranges.count * sizeof *q->ranges,
                       &ranges.buffer, &ranges.at));
    TRY(launch_parts(d, l, q->fn, &d->placed, ranges, false));
    TRY(lane_wait(d, l));
    for (size_t i = 0; i < ranges.count; i++) {
        state *into = NULL;
        TRY(q->state_for(q->shared, q->tags[i], &into));
        TRY(absorb_parts(d, l, i, (uint64_t)q->ranges[i].count, into));
    }
    return SHEAF_OK;
}

static size_t ranges_that_fit(device *d, const sheaf_fn *fn)
{
    reduce_plan *of_one = &d->lanes[RANGE_LANE].reductions;
    plan_reductions(d, fn, &d->placed, 1, of_one);
    const size_t fitting = d->tuning.scratch_bytes / 8 /
                           (of_one->partial_bytes + of_one->scratch_bytes + PARTIAL_ALIGNMENT);
    return lesser(greater(fitting, 1), MOST_RANGES);
}

sheaf_status queue_range(range_queue *q, int64_t tag, device_range r)
{
    if (q->count == 0)
        q->capacity = ranges_that_fit(q->device, q->fn);
    for (int64_t done = 0; done < r.count; done += LONGEST_RANGE) {
        if (q->count == q->capacity)
            TRY(flush_ranges(q));
        q->tags[q->count] = tag;
        q->ranges[q->count++] = (device_range){
            r.begin + done, (int64_t)lesser((size_t)(r.count - done), LONGEST_RANGE)};
    }
    return SHEAF_OK;
}
