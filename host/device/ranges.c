#include "device/ranges.h"

#include "device/open_device.h"

enum { BATCH_SLOT, RANGE_SLOT };
enum { LONGEST_RANGE = 32768 }; /* a longer one is cut up, so that many work-groups share it */

/* A job's values are packed, which would move the bounds of the ranges if some were dropped. */
bool takes_ranges(const sheaf_fn *fn, bool is_filtered)
{
    bool takes = true;
    EACH_STATEFUL (p, fn)
        takes &= p->combiner->reduction || (p->combiner->job_takes_ranges && !is_filtered);
    return takes;
}

sheaf_status device_place(device *d, const input *in, uint64_t begin, size_t count)
{
    batch_slot *slot = &d->slots[BATCH_SLOT];
    slot_clear(d, slot);
    TRY(place_in_order(d, slot, in, begin, count, &d->placed));
    return slot_wait_for_commands(d, slot);
}

size_t device_longest_keyed_batch(const device *d, const sheaf_fn *fn, const input *in)
{
    /* The bytes of a row cover the hash table, the ranges and the copies. */
    enum { BYTES_PER_ROW = 96, MOST_ROWS = 1 << 24 };
    const size_t fitting =
        d->tuning.scratch_bytes * 3 / 4 / (BYTES_PER_ROW + bytes_sent_per_value(in));
    return lesser(lesser(device_longest_batch(d, fn, in), greater(fitting, 1)), MOST_ROWS);
}

/* See device/group_keys.cl. Values that are not numbers are only counted, and need not move. */
static sheaf_status group_by_key(device *d, batch_slot *slot, const placed *p, size_t rows,
                                 sheaf_type value, sheaf_type key)
{
    static const char *const entries[] = {"clear_slots", "claim_slots", "assign_ranges",
                                          "move_rows"};
    const size_t slot_bits = bits_in(rows) + 1; /* at most half full */
    plain_array values = {NULL};
    plain_array keys = {NULL};
    TRY(as_plain_array(d, slot, p, STREAM_KEY, key, &keys));
    if (is_number(value))
        TRY(as_plain_array(d, slot, p, STREAM_VALUES, value, &values));
    const pass_header header = {rows, values.at, keys.at, .words = {slot_bits, width_of(key)}};
    TRY(device_memory_reserve(d, &d->work[SCRATCH],
                              2 * (1 + ((size_t)1 << slot_bits) + rows) * sizeof(uint32_t)));
    TRY(device_memory_reserve(d, &slot->partials, rows * sizeof(key_range)));
    TRY(device_memory_reserve(d, &d->work[VALUES_BY_KEY], rows * sizeof(uint64_t)));
    for (size_t i = 0; i < 3U + is_number(value); i++)
        TRY(enqueue_kernel(d, slot,
                           (kernel_name){&group_keys_program, key_type_of(value), entries[i]},
                           groups_to_fill(d, rows),
                           BUFFERS(values.buffer, keys.buffer, d->work[SCRATCH].buffer,
                                   i < 3 ? slot->partials.buffer : d->work[VALUES_BY_KEY].buffer),
                           &header, sizeof header));
    return SHEAF_OK;
}

sheaf_status device_place_by_key(device *d, const input *in, uint64_t begin, size_t count,
                                 buffer *found, size_t *keys)
{
    const sheaf_type value = widened_in_value(in->streams[STREAM_VALUES].type);
    batch_slot *slot = &d->slots[BATCH_SLOT];
    placed given;
    size_t rows = 0;
    *keys = 0;
    slot_clear(d, slot);
    TRY(place_batch(d, slot, in, begin, count, &given));
    TRY(count_kept(d, slot, &given, &rows));
    if (rows == 0)
        return SHEAF_OK;
    TRY(group_by_key(d, slot, &given, rows, value, widened(in->streams[STREAM_KEY].type)));
    d->placed = (placed){{d->work[VALUES_BY_KEY].buffer},
                         {.count = rows,
                          .rank = 1,
                          .shape = {rows},
                          .streams = {{.step = (int64_t)width_of(value)}}}};
    d->placed = field_of(d->placed, 0, value);

    TRY(read_now(d, slot, d->work[SCRATCH].buffer, 0, sizeof(uint32_t)));
    const size_t size = *(const uint32_t *)slot->returned.bytes * sizeof(key_range);
    TRY(buffer_reserve(found, size, 0));
    TRY(read_now(d, slot, slot->partials.buffer, 0, size));
    memcpy(found->bytes, slot->returned.bytes, size);
    *keys = size / sizeof(key_range);
    return SHEAF_OK;
}

sheaf_status flush_ranges(range_queue *q)
{
    device *d = q->device;
    batch_slot *slot = &d->slots[RANGE_SLOT];
    group_ranges ranges = {.count = q->count};
    q->count = 0;
    if (ranges.count == 0)
        return SHEAF_OK;
    TRY(enqueue_upload(d, slot, STREAM_INDEX, q->ranges, ranges.count * sizeof *q->ranges,
                       &ranges.buffer, &ranges.at));
    TRY(launch_parts(d, slot, q->fn, &d->placed, ranges, false));
    TRY(slot_wait(d, slot));
    for (size_t i = 0; i < ranges.count; i++) {
        state *into = NULL;
        TRY(q->state_for(q->shared, q->tags[i], &into));
        TRY(absorb_parts(d, slot, i, (uint64_t)q->ranges[i].count, into));
    }
    return SHEAF_OK;
}

static size_t ranges_that_fit(device *d, const sheaf_fn *fn)
{
    reduce_plan *of_one = &d->slots[RANGE_SLOT].reductions;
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
