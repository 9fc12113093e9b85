/* Per key on a device, which brings each key's values together and then combines them. The host
 * only sorts the keys that it found. */
#include <stdlib.h>

#include "device/ranges.h"
#include "dispatch/schedule.h"
#include "keyed/build.h"
#include "keyed/revise.h"

typedef struct device_build {
    const schema *schema;
    const input *in;
    block_list *built;
    block_writer writer;
    state *state; /* that the writer has lent for `key`, or null */
    int64_t key;
    buffer found;
    range_queue queue;
} device_build;

static sheaf_status write_key(device_build *b)
{
    const bool has_values = b->state && b->state->count > 0;
    b->state = NULL;
    return has_values ? write_lent_state(&b->writer, (entry_key){b->key}) : SHEAF_OK;
}

static sheaf_status state_for_key(void *shared, int64_t key, state **into)
{
    device_build *b = shared;
    if (key != b->key)
        TRY(write_key(b));
    if (!b->state)
        TRY(builder_lend_state(&b->writer.cells, &b->state));
    b->key = key;
    *into = b->state;
    return SHEAF_OK;
}

static int by_key(const void *a, const void *b)
{
    const int64_t x = ((const key_range *)a)->key;
    const int64_t y = ((const key_range *)b)->key;
    return (x > y) - (x < y);
}

static sheaf_status write_batch(device_build *b, device *d, span batch)
{
    size_t count = 0;
    b->writer = writer_for(b->schema);
    b->state = NULL;
    TRY(device_place_by_key(d, b->in, batch.begin, batch.count, &b->found, &count));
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
    device_build *b = shared;
    const size_t longest = device_longest_keyed_batch(d, b->schema->fn, b->in);
    blocks_release(b->built);
    b->queue.device = d;
    b->queue.count = 0;
    for (uint64_t begin = 0; begin < b->in->count; begin += longest) {
        block_list more;
        const sheaf_status status =
            write_batch(b, d, (span){begin, lesser(longest, b->in->count - begin)});
        TRY(writer_end(&b->writer, status, &more));
        TRY(blocks_absorb(b->schema, b->built, &more));
    }
    return SHEAF_OK;
}

/* Why no device can do it, or null. */
static const char *obstacle_in(const schema *s)
{
    if (is_timed(s))
        return "a device takes no windows";
    if (!is_integer(s->key))
        return "a device takes only integer keys";
    if (s->fn->wants_second || s->fn->wants_indices || s->fn->has_fields)
        return "by key, a device takes no second operand, indices or fields";
    return takes_ranges(s->fn, false)
               ? NULL
               : "by key, a device takes only counts, sums, moments and binary operations";
}

sheaf_status build_on_device(sheaf_ctx *ctx, const keyed_input *source, block_list *built)
{
    const schema *s = source->schema;
    const input *in = source->in;
    if (obstacle_in(s))
        return FAIL(SHEAF_ERR_UNSUPPORTED, "%s%s by %s has no OpenCL kernel and no CUDA kernel: %s",
                    in->streams[STREAM_KEY].buffer ? "the keys are on a device, and " : "",
                    s->fn->description, is_timed(s) ? "window" : label_of(s->key).text,
                    obstacle_in(s));
    device_build *b = allocate(sizeof *b);
    if (!b)
        return SHEAF_ERR_MEMORY;
    b->schema = s;
    b->in = in;
    b->built = built;
    b->queue.fn = s->fn;
    b->queue.state_for = state_for_key;
    b->queue.shared = b;
    const sheaf_status status =
        schedule(ctx, (work){s->fn, in, .task = build_batches, .shared = b});
    buffer_release(&b->found);
    release(b);
    return status;
}
