/* Combines by key on a device. If it can, the device hashes the keys and scatters into narrow
 * cells. Otherwise it moves each key's values into one range, and combines each range. The host
 * only sorts the keys that were found. */
#include <stdlib.h>

#include "cells/resident.h"
#include "device/ranges.h"
#include "dispatch/schedule.h"
#include "keyed/build.h"
#include "keyed/index.h"
#include "keyed/order.h"
#include "keyed/revise.h"
#include "keyed/stack.h"

typedef struct device_build {
    const keyed_input *source;
    block_stack built;
    block_writer writer;
    buffer found;

    size_t slot_bits;
    key_list keys;
    narrow_cells *cells;

    bool has_key; /* the writer's spare state belongs to `key` */
    int64_t key;
    range_queue queue;
} device_build;

static sheaf_status write_cells(device_build *b, const resident_cells *r)
{
    const size_t count = r->cells->count;
    const int64_t flip = b->source->schema->key == SHEAF_U64 ? INT64_MIN : 0;
    const uint64_t *slots = NULL;
    size_t found = 0;
    narrow_free(b->cells);
    b->cells = NULL;
    TRY(narrow_create_scratch(r->fn, count, &b->cells));
    TRY(resident_load(r, b->cells));
    TRY(device_read_keys(r->device, count, &slots));
    TRY(buffer_reserve(&b->keys.words, count * sizeof(int64_t), 0));
    TRY(buffer_reserve(&b->found, count * (sizeof(int64_t) + sizeof(uint32_t)), 0));
    uint32_t *numbers = (uint32_t *)(b->found.bytes + count * sizeof(int64_t));
    for (b->keys.count = 0; b->keys.count < count; b->keys.count++) {
        ((int64_t *)b->keys.words.bytes)[b->keys.count] = (int64_t)slots[b->keys.count] ^ flip;
        numbers[found] = (uint32_t)b->keys.count;
        found += count_of(b->cells, b->keys.count) > 0;
    }
    order_keys(b->source, &b->keys, numbers, found, (int64_t *)b->found.bytes);
    return write_numbered(&b->writer, &b->keys, b->cells, numbers, found);
}

/* Tries all the rows in a small hash table, and then in larger ones. With the largest, the batch is
 * shortened so that the table cannot fill. */
static sheaf_status scatter_batch(device_build *b, device *d, span *batch)
{
    enum { FEW_PROBES = 32, MORE_BITS = 4 };
    const sheaf_fn *fn = b->source->schema->fn;
    const size_t most_bits =
        lesser(bits_in(device_most_temporary_cells(d, wanted_in_cells(fn)) - 1) - 1,
               bits_in(batch->count) + 1);
    for (;; b->slot_bits += MORE_BITS) {
        const size_t slots = (size_t)1 << lesser(b->slot_bits, most_bits);
        const bool is_largest = b->slot_bits >= most_bits;
        const key_hashing hashing = {unpredictable_seed(), bits_in(slots) - 1,
                                     (uint32_t)(is_largest ? slots : FEW_PROBES)};
        resident_cells r = {fn, d, device_temporary_cells(d, wanted_in_cells(fn), slots + 1)};
        cell_status outcome = {0};
        batch->count = is_largest ? lesser(batch->count, slots / 2) : batch->count;
        sheaf_status status = resident_try(
            &r, (cell_feed){b->source->in, batch->begin, batch->begin + batch->count, hashing},
            &outcome);
        if (status == SHEAF_OK && !outcome.has_failed)
            status = write_cells(b, &r);
        resident_release_spills(&r);
        if (status != SHEAF_OK || !outcome.has_failed)
            return status;
    }
}

static sheaf_status write_key(device_build *b)
{
    const bool has_values = b->has_key && b->writer.cells.spare->count > 0;
    b->has_key = false;
    return has_values ? write_spare(&b->writer, (entry_key){b->key}) : SHEAF_OK;
}

static sheaf_status state_for_key(void *shared, int64_t key, state **into)
{
    device_build *b = shared;
    if (key != b->key)
        TRY(write_key(b));
    if (!b->has_key)
        TRY(builder_empty_spare(&b->writer.cells));
    b->has_key = true;
    b->key = key;
    *into = b->writer.cells.spare;
    return SHEAF_OK;
}

static int by_key(const void *a, const void *b)
{
    const int64_t x = ((const key_range *)a)->key;
    const int64_t y = ((const key_range *)b)->key;
    return (x > y) - (x < y);
}

static sheaf_status combine_ranges(device_build *b, device *d, span *batch)
{
    const input *in = b->source->in;
    size_t count = 0;
    b->has_key = false;
    b->queue.device = d;
    b->queue.count = 0;
    batch->count = lesser(batch->count, device_longest_keyed_batch(d, b->queue.fn, in));
    TRY(device_place_by_key(d, in, batch->begin, batch->count, &b->found, &count));
    key_range *found = (key_range *)b->found.bytes;
    if (count > 0)
        qsort(found, count, sizeof *found, by_key);
    for (size_t i = 0; i < count; i++)
        TRY(queue_range(&b->queue, found[i].key, found[i].range));
    TRY(flush_ranges(&b->queue));
    return write_key(b);
}

static sheaf_status build_batches(void *shared, device *d)
{
    enum { FEWEST_SLOT_BITS = 10 };
    device_build *b = shared;
    const schema *s = b->source->schema;
    const bool scatters = !s->fn->lacks_narrow_cells && device_scatters(d);
    sheaf_status status = SHEAF_OK;
    stack_release(&b->built);
    b->slot_bits = FEWEST_SLOT_BITS;
    for (span batch = {0}; status == SHEAF_OK && batch.begin < b->source->in->count;
         batch.begin += batch.count) {
        block_list more;
        batch.count = b->source->in->count - batch.begin;
        b->writer = writer_for(s);
        TRY(writer_end(&b->writer, (scatters ? scatter_batch : combine_ranges)(b, d, &batch),
                       &more));
        status = stack_push(s, &b->built, &more);
        blocks_release(&more);
    }
    return status == SHEAF_OK ? stack_compact(s, &b->built) : status;
}

static bool goes_in_ranges(const sheaf_fn *fn)
{
    return !fn->wants_second && !fn->wants_indices && takes_ranges(fn, false);
}

/* Why no device can do it, or null. */
static const char *device_refusal(const schema *s)
{
    if (is_timed(s))
        return "a device takes no windows";
    if (!is_integer(s->key))
        return "a device takes only integer keys";
    if (s->fn->has_fields)
        return "by key, a device takes no fields";
    if (!s->fn->lacks_narrow_cells || goes_in_ranges(s->fn))
        return NULL;
    if (!takes_ranges(s->fn, false))
        return "by key, a device takes only reductions, such as sums, extremes and binary "
               "operations";
    return "by key, a device takes a second operand or indices only if the whole function has "
           "narrow cells, and this one does not";
}

sheaf_status build_on_device(sheaf_ctx *ctx, const keyed_input *source, block_list *built)
{
    const schema *s = source->schema;
    if (device_refusal(s))
        return FAIL(SHEAF_ERR_UNSUPPORTED, "%s%s by %s has no OpenCL kernel and no CUDA kernel: %s",
                    source->in->streams[STREAM_KEY].buffer ? "the keys are on a device, and " : "",
                    s->fn->description, is_timed(s) ? "window" : label_of(s->key).text,
                    device_refusal(s));
    device_build *b = allocate(sizeof *b);
    if (!b)
        return SHEAF_ERR_MEMORY;
    b->source = source;
    b->built.is_scratch = true;
    b->queue.fn = s->fn;
    b->queue.state_for = state_for_key;
    b->queue.shared = b;
    sheaf_status status =
        schedule(ctx, (work){s->fn, source->in, .task = build_batches, .shared = b,
                             .accepts = goes_in_ranges(s->fn) ? NULL : device_accepts_scatter});
    if (status == SHEAF_OK)
        status = blocks_absorb(s, built, b->built.lists);
    stack_release(&b->built);
    keys_release(&b->keys);
    narrow_free(b->cells);
    buffer_release(&b->found);
    release(b);
    return status;
}
