#include "core/last_error.h"
#include "device/open_device.h"

_Static_assert(sizeof(cells_header) + MOST_BUFFERS * sizeof(void *) <= 1024,
               "OpenCL promises no more for a kernel's arguments");

/* The working memory is budgeted in quarters: temporary cells, pieces, spilled terms, and uploaded
 * input. */
static size_t quarter_of_scratch(const device *d) { return d->tuning.scratch_bytes / 4; }
static size_t cell_bytes(uint32_t wanted)
{
    return words_before(wanted, REDUCTIONS) * sizeof(uint64_t);
}
static kernel_name cells_kernel(const char *entry)
{
    return (kernel_name){&cells_program, SHEAF_F64, entry};
}

bool device_holds_cells(const device *d)
{
    return d->traits.info.has_f64 && d->traits.keeps_subnormal_floats;
}

bool device_scatters(const device *d)
{
    return d->traits.has_wide_atomics && device_holds_cells(d);
}

sheaf_status device_accepts_cells(const device *d)
{
    if (device_holds_cells(d))
        return SHEAF_OK;
    return FAIL(SHEAF_ERR_UNSUPPORTED,
                "narrow cells need double precision and subnormal floats, which %s lacks",
                device_name(d));
}

sheaf_status device_accepts_scatter(const device *d)
{
    if (!d->traits.has_wide_atomics)
        return FAIL(SHEAF_ERR_UNSUPPORTED, "scattering needs 64-bit atomics, which %s lacks",
                    device_name(d));
    return device_accepts_cells(d);
}

static void swap_memory(device_cells *cells)
{
    const device_memory was = cells->now;
    cells->now = cells->next;
    cells->next = was;
}

/* Temporary cells are fed only once, so they need only `next`. The buffer from their last use is
 * moved there. */
device_cells *device_temporary_cells(device *d, uint32_t wanted, size_t count)
{
    device_cells *cells = &d->temporary_cells;
    *cells = (device_cells){wanted, count, false, cells->now, cells->next};
    if (cells->now.buffer)
        swap_memory(cells);
    return cells;
}

size_t device_most_temporary_cells(const device *d, uint32_t wanted)
{
    return quarter_of_scratch(d) / cell_bytes(wanted);
}

void device_release_cells(device *d, device_cells *cells)
{
    if (QUIETLY(check_process(d->driver)) != SHEAF_OK)
        return;
    for (size_t i = 0; i < BATCH_SLOTS_PER_DEVICE; i++)
        slot_clear(d, &d->slots[i]);
    device_memory_release(d, &cells->now);
    device_memory_release(d, &cells->next);
}

void device_keep_cells(device_cells *cells)
{
    swap_memory(cells);
    cells->has_values = true;
}

static sheaf_status clear_status(device *d)
{
    const cell_status cleared = {0};
    return enqueue_kernel(d, d->slots, cells_kernel("clear_status"), 1,
                          BUFFERS(d->work[CELL_STATUS].buffer), &cleared, sizeof cleared);
}

/* Reads only the first eight bytes of the status, unless they report a failure. */
static sheaf_status read_status(device *d, cell_status *status)
{
    batch_slot *slot = d->slots;
    *status = (cell_status){0};
    TRY(read_now(d, slot, d->work[CELL_STATUS].buffer, 0, sizeof(uint64_t)));
    memcpy(status, slot->returned.bytes, sizeof(uint64_t));
    if (status->has_failed) {
        TRY(read_now(d, slot, d->work[CELL_STATUS].buffer, 0, sizeof *status));
        memcpy(status, slot->returned.bytes, sizeof *status);
    }
    return slot_wait(d, slot);
}

typedef struct feeding {
    device *device;
    device_cells *cells;
    const cell_feed *feed;
    size_t longest;
    cells_header header;
    placed placed;
} feeding;

/* An item does more work here than in a reduction, so a group is launched for as little as one task
 * an item. */
static size_t groups_for_items(const device *d, size_t items)
{
    return lesser(d->tuning.groups * d->traits.info.compute_units,
                  divide_up(items, d->tuning.group_size));
}

/* The first batch for a cell reads it from `now`, and later batches read it from `next`. All write
 * to `next`. */
static sheaf_status launch(feeding *f, const char *entry, size_t items, bool is_first)
{
    device *d = f->device;
    const device_cells *cells = f->cells;
    f->header.begins_empty = is_first && !cells->has_values;
    return enqueue_kernel(d, d->slots, cells_kernel(entry), groups_for_items(d, items),
                          BUFFERS(INPUT_BUFFERS(&f->placed),
                                  is_first ? cells->now.buffer : cells->next.buffer,
                                  cells->next.buffer, d->work[SCRATCH].buffer,
                                  d->work[KEY_SLOTS].buffer, d->work[CELL_STATUS].buffer),
                          &f->header, sizeof f->header);
}

/* How many pieces each cell gets: enough to fill the device and, on a GPU, for neighbouring items
 * to read neighbouring values. */
static size_t pieces_for(const feeding *f)
{
    enum { COALESCED = 16 };
    const device *d = f->device;
    const cells_header *h = &f->header;
    const size_t cells = (size_t)h->outer * h->columns;
    const size_t items = d->tuning.groups * d->traits.info.compute_units * d->tuning.group_size;
    const size_t wanted = greater(items / cells, d->tuning.cpu_shape ? 1 : COALESCED / h->columns);
    return greater(lesser(lesser(wanted, h->rows / LEAST_PIECE),
                          quarter_of_scratch(d) / (cells * cell_bytes(h->wanted))),
                   1);
}

/* The next batch is whole blocks if one fits, or else whole rows, or else part of a row. */
static size_t choose_batch(feeding *f, uint64_t position)
{
    const uint64_t inner = f->feed->inner;
    const uint64_t block = f->feed->length * inner;
    cells_header *h = &f->header;
    h->first_visited = position / block * inner + position % inner;
    h->columns = (uint32_t)lesser(inner - position % inner, f->longest);
    h->rows = (uint32_t)lesser(f->feed->length - position % block / inner,
                               greater(f->longest / inner, 1));
    h->outer = (uint32_t)lesser(greater(f->longest / block, 1),
                                divide_up(f->feed->in->count - position, block));
    return (size_t)h->outer * h->rows * h->columns;
}

static sheaf_status reserve_pieces(feeding *f, size_t pieces, size_t cells)
{
    cells_header *h = &f->header;
    h->pieces = h->pieces_after = (uint32_t)pieces;
    h->pieces_before = 0;
    return device_memory_reserve(f->device, &f->device->work[SCRATCH],
                                 pieces > 1 ? pieces * cells * cell_bytes(h->wanted) : 0);
}

static sheaf_status merge_pieces(feeding *f, size_t cells, bool is_first)
{
    enum { MERGED_AT_ONCE = 32 };
    cells_header *h = &f->header;
    while (h->pieces_after > 1) {
        h->pieces_before = h->pieces_after;
        h->pieces_after = (uint32_t)divide_up(h->pieces_before, MERGED_AT_ONCE);
        TRY(launch(f, "merge_pieces", cells * h->pieces_after, is_first));
    }
    return SHEAF_OK;
}

static sheaf_status add_batch(feeding *f, uint64_t position)
{
    const size_t cells = (size_t)f->header.outer * f->header.columns;
    const bool is_first = position / f->feed->inner % f->feed->length == 0;
    TRY(reserve_pieces(f, pieces_for(f), cells));
    TRY(launch(f, "add_to_cells", cells * f->header.pieces, is_first));
    return merge_pieces(f, cells, is_first);
}

/* Copies the cells from `now` to `next`, where the scatter changes them. */
static sheaf_status begin_scatter(feeding *f)
{
    cells_header *h = &f->header;
    h->outer = 1;
    TRY(reserve_pieces(f, 1, h->cell_count));
    for (h->first_visited = 0; h->first_visited < h->cell_count; h->first_visited += h->columns) {
        h->columns = (uint32_t)lesser(h->cell_count - h->first_visited, LONGEST_BATCH);
        TRY(launch(f, "merge_pieces", h->columns, true));
    }
    h->first_visited = 0;
    if (h->hashing.slot_bits == 0)
        return SHEAF_OK;
    TRY(device_memory_reserve(f->device, &f->device->work[KEY_SLOTS],
                              h->cell_count * sizeof(uint64_t)));
    return launch(f, "clear_key_slots", h->cell_count, false);
}

static sheaf_status scatter_batch(feeding *f, uint64_t position)
{
    const device *d = f->device;
    cells_header *h = &f->header;
    const size_t items = groups_for_items(d, h->layout.count) * d->tuning.group_size;
    const size_t pieces = lesser(lesser(d->tuning.cpu_shape ? items : items / h->cell_count,
                                        h->layout.count / LEAST_PIECE / h->cell_count),
                                 device_most_temporary_cells(d, h->wanted) / h->cell_count);
    if (position == f->feed->begin)
        TRY(begin_scatter(f));
    TRY(reserve_pieces(f, greater(pieces, 1), h->cell_count));
    if (pieces > 1)
        TRY(launch(f, "merge_pieces", pieces * h->cell_count, false)); /* empties the pieces */
    TRY(launch(f, "scatter", h->layout.count, false));
    if (h->wanted & (ONLY(REDUCE_ARGMIN) | ONLY(REDUCE_ARGMAX)))
        TRY(launch(f, "scatter_indices", h->layout.count, false));
    return merge_pieces(f, h->cell_count, false);
}

/* Stops early if a batch fails, or spills more than there is room for. */
static sheaf_status feed_batches(feeding *f, size_t spill_room, cell_status *status)
{
    device *d = f->device;
    const cell_feed *feed = f->feed;
    f->header.spill_room = spill_room;
    TRY(device_memory_reserve(d, &d->work[CELL_STATUS],
                              sizeof *status + spill_room * sizeof(spilled_term)));
    for (uint64_t position = feed->begin; position < feed->end;
         position += f->header.layout.count) {
        const size_t count =
            feed->order ? choose_batch(f, position) : lesser(f->longest, feed->end - position);
        TRY(place_in_order(d, d->slots, feed->in, position, count, &f->placed));
        f->header.layout = f->placed.layout;
        TRY(clear_status(d));
        TRY((feed->order ? add_batch : scatter_batch)(f, position));
        TRY(read_status(d, status));
        if (status->has_failed || status->spilled > spill_room)
            return SHEAF_OK;
        if (status->spilled > 0) {
            TRY(read_now(d, d->slots, d->work[CELL_STATUS].buffer, sizeof *status,
                         status->spilled * sizeof(spilled_term)));
            TRY(feed->take_spills(feed->shared, (const spilled_term *)d->slots->returned.bytes,
                                  status->spilled));
        }
    }
    return SHEAF_OK;
}

/* Ordinary data spills little, so the first attempt uses the longest batches. If the spills
 * overflow their room, the feed starts again with batches so short that every value could spill. */
sheaf_status device_feed_cells(device *d, device_cells *cells, const cell_feed *feed,
                               cell_status *status)
{
    enum { USUAL_SPILL_ROOM = 32768 };
    const size_t most_room = (quarter_of_scratch(d) - sizeof *status) / sizeof(spilled_term);
    const size_t room = lesser(most_room, USUAL_SPILL_ROOM);
    const size_t tuned = batch_for(&d->tuning, feed->in);
    const size_t sent = bytes_sent_per_value(feed->in);
    feeding f = {d,
                 cells,
                 feed,
                 sent > 0 ? lesser(tuned, quarter_of_scratch(d) / sent) : tuned,
                 {.cell_count = cells->count, .wanted = cells->wanted, .hashing = feed->hashing}};
    if (feed->order)
        f.header.order = *feed->order;
    TRY(device_memory_reserve(d, &cells->next, cells->count * cell_bytes(cells->wanted)));
    TRY(feed_batches(&f, room, status));
    if (status->has_failed || status->spilled <= room)
        return SHEAF_OK;
    feed->forget_spills(feed->shared);
    f.longest = lesser(lesser(f.longest, feed->in->count), most_room / MOST_SPILLS_PER_VALUE);
    return feed_batches(&f, f.longest * MOST_SPILLS_PER_VALUE, status);
}

sheaf_status device_read_cells(device *d, const device_cells *cells, size_t first, size_t count,
                               const uint64_t **words)
{
    batch_slot *slot = d->slots;
    const size_t size = count * sizeof **words;
    TRY(host_memory_reserve(d, &slot->returned, count * cell_bytes(cells->wanted)));
    for (size_t word = 0; word < words_before(cells->wanted, REDUCTIONS); word++)
        TRY(enqueue_transfer(d, slot, COMMAND_READ, cells->now.buffer,
                             (word * cells->count + first) * sizeof **words,
                             slot->returned.bytes + word * size, size));
    *words = (const uint64_t *)slot->returned.bytes;
    return slot_wait(d, slot);
}

sheaf_status device_read_keys(device *d, size_t count, const uint64_t **keys)
{
    TRY(read_now(d, d->slots, d->work[KEY_SLOTS].buffer, 0, count * sizeof **keys));
    *keys = (const uint64_t *)d->slots->returned.bytes;
    return SHEAF_OK;
}

sheaf_status device_round_cells(device *d, const device_cells *cells, const round_header *parts,
                                size_t part_count, const stream *to, bool *is_done)
{
    cell_status status;
    TRY(device_memory_reserve(d, &d->work[CELL_STATUS], sizeof status));
    TRY(clear_status(d));
    for (size_t i = 0; i < part_count; i++)
        TRY(enqueue_kernel(d, d->slots, cells_kernel("round_cells"),
                           groups_for_items(d, cells->count),
                           BUFFERS(cells->now.buffer, to->buffer, d->work[CELL_STATUS].buffer),
                           &parts[i], sizeof *parts));
    TRY(read_status(d, &status));
    *is_done = !status.has_failed;
    return SHEAF_OK;
}
