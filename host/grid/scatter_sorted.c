/* Scatters a batch of values by sorting them by their cells. */
#include "cells/merge.h"
#include "cells/scatter.h"
#include "cells/strip.h"
#include "dispatch/team.h"
#include "grid/scatter.h"

enum { BATCH_BYTES = 64 << 20 };

_Static_assert(MOST_CELLS <= (uint64_t)1 << (63 - SORTED_BATCH_BITS), "a place has room for both");

/* A zeroed struct is safe to release. */
typedef struct batch {
    tile tile;
    int64_t *places; /* ascending; the high bits are a value's cell, and the low bits its row */
    buffer tiles, sorted;
} batch;

static size_t cell_at(const batch *b, size_t i)
{
    return (size_t)b->places[i] >> SORTED_BATCH_BITS;
}
static size_t row_at(const batch *b, size_t i)
{
    return (size_t)b->places[i] % LONGEST_SORTED_BATCH;
}

static sheaf_status read_batch(batch *b, isa set, const sheaf_grid *grid, const input *in, span s)
{
    tile_walk w;
    const int64_t *numbers = NULL;
    TRY(tile_walk_of_length(&w, set, grid->fn, in, s, s.count, &b->tiles));
    TRY(buffer_reserve(&b->sorted, s.count * sizeof *b->places, 0));
    b->tile = read_tile(&w.reader, s.count);
    b->places = (int64_t *)b->sorted.bytes;
    TRY(cell_numbers_of(grid, in, &b->tile, b->places, &numbers));
    for (size_t i = 0; i < b->tile.count; i++)
        b->places[i] = numbers[i] << SORTED_BATCH_BITS | (int64_t)i;
    kernels_for(set, SHEAF_I64)->select_range(b->places, b->tile.count, 0, b->tile.count);
    return SHEAF_OK;
}

static void release_batch(batch *b)
{
    buffer_release(&b->tiles);
    buffer_release(&b->sorted);
}

/* Numbers the cells that get values from 0, scatters into that many scratch cells, and merges only
 * those into the grid. */
static sheaf_status feed_few(sheaf_grid *grid, const input *in, const batch *b, scatterer *s,
                             size_t *cells)
{
    const size_t count = b->tile.count;
    int64_t *numbers = (int64_t *)cells + count;
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || cell_at(b, i) != cells[distinct - 1])
            cells[distinct++] = cell_at(b, i);
        numbers[row_at(b, i)] = (int64_t)distinct - 1;
    }
    TRY(scatter_begin(s, b->tile.isa, grid->fn, in));
    TRY(scatter_reserve(s, distinct));
    for (size_t done = 0; done < count; done += LONGEST_FEED) {
        const tile t =
            tile_slice(&b->tile, grid->fn->input, done, lesser(LONGEST_FEED, count - done));
        TRY(scatter_tile(s, &t, numbers + done));
    }
    TRY(scatter_flush(s));
    return distinct > 0 ? narrow_commit(grid->narrow, s->cells, cells, 1, b->tile.isa) : SHEAF_OK;
}

sheaf_status scatter_into_few(sheaf_ctx *ctx, sheaf_grid *grid, const input *in)
{
    batch b = {0};
    scatterer s = {0};
    size_t *cells = allocate(2 * in->count * sizeof *cells);
    sheaf_status status =
        cells ? read_batch(&b, ctx->isa, grid, in, (span){0, in->count}) : SHEAF_ERR_MEMORY;
    if (status == SHEAF_OK)
        status = feed_few(grid, in, &b, &s, cells);
    if (status == SHEAF_OK)
        ctx_count_cells(ctx, &s.feeder.report);
    scatter_release(&s);
    release_batch(&b);
    release(cells);
    return status;
}

typedef struct packed_scatter {
    sheaf_grid *grid;
    batch batch;
    size_t workers;
} packed_scatter;

static const void *pick(const batch *b, const void *stream, size_t width, size_t begin,
                        size_t count, char *to)
{
    for (size_t i = 0; stream && i < count; i++)
        memcpy(to + i * width, (const char *)stream + row_at(b, begin + i) * width, width);
    return stream ? to : NULL;
}

/* Gathers the values from sorted place `begin` to `end`, and adds them. */
static sheaf_status add_to_state(const batch *b, size_t begin, size_t end, state *into,
                                 buffer *room)
{
    const tile *all = &b->tile;
    const size_t width = tile_width(into->fn->input);
    const size_t length = lesser(end - begin, LONGEST_FEED);
    const size_t stream = round_up(length * greater(width, sizeof(int64_t)), BLOCK_ALIGNMENT);
    TRY(buffer_reserve(room, 3 * stream + prepare_room(into->fn, all->second_type, false, length),
                       0));
    TRY(state_reserve(into, end - begin));
    for (size_t done = begin; done < end; done += length) {
        int64_t *indices = into->fn->wants_indices ? (int64_t *)(room->bytes + 2 * stream) : NULL;
        tile t = {NULL,    lesser(length, end - done),         NULL, all->second_type, all->isa,
                  indices, .salt = all->salt + row_at(b, done)};
        t.values = pick(b, all->values, width, done, t.count, room->bytes);
        t.second =
            pick(b, all->second, width_of(t.second_type), done, t.count, room->bytes + stream);
        for (size_t i = 0; indices && i < t.count; i++)
            indices[i] = all->indices ? all->indices[row_at(b, done + i)]
                                      : all->first_index + (int64_t)row_at(b, done + i);
        TRY(state_add(into, &t, room->bytes + 3 * stream));
    }
    return SHEAF_OK;
}

/* Each share begins at a page boundary, so that no two workers stage the same page. */
static size_t share_begin(const packed_scatter *s, size_t worker)
{
    const batch *b = &s->batch;
    size_t i = even_share(b->tile.count, worker, s->workers).begin;
    while (i > 0 && i < b->tile.count &&
           cell_at(b, i) / PACKED_PAGE == cell_at(b, i - 1) / PACKED_PAGE)
        i++;
    return i;
}

static sheaf_status stage_pages(const packed_scatter *s, size_t worker, strip *page, packer *p,
                                buffer *room)
{
    const batch *b = &s->batch;
    const size_t last = share_begin(s, worker + 1);
    TRY(strip_begin(page, s->grid->fn, false, PACKED_PAGE));
    for (size_t end = share_begin(s, worker); end < last;) {
        const size_t number = cell_at(b, end) / PACKED_PAGE;
        strip_move_to(page, number * PACKED_PAGE, PACKED_PAGE);
        for (size_t begin = end; end < last && cell_at(b, end) / PACKED_PAGE == number;
             begin = end) {
            while (end < last && cell_at(b, end) == cell_at(b, begin))
                end++;
            TRY(add_to_state(b, begin, end, page->states[cell_at(b, begin) % PACKED_PAGE], room));
        }
        TRY(packed_stage(s->grid->packed, number, page->states, PACKED_PAGE, p));
    }
    return SHEAF_OK;
}

static sheaf_status stage_share(void *shared, size_t worker)
{
    strip page = {0};
    packer p = {0};
    buffer room = {0};
    const sheaf_status status = stage_pages(shared, worker, &page, &p, &room);
    strip_release(&page);
    packer_release(&p);
    buffer_release(&room);
    return status;
}

sheaf_status scatter_into_packed(sheaf_ctx *ctx, sheaf_grid *grid, const input *in)
{
    const size_t longest = lesser(LONGEST_SORTED_BATCH, BATCH_BYTES / tile_width(grid->fn->input));
    packed_scatter s = {grid, .workers = threads_for(ctx, lesser(in->count, longest))};
    cell_report report = {0};
    sheaf_status status = SHEAF_OK;
    for (uint64_t begin = 0; begin < in->count && status == SHEAF_OK; begin += longest) {
        status = read_batch(&s.batch, ctx->isa, grid, in,
                            (span){begin, lesser(longest, in->count - begin)});
        if (status == SHEAF_OK)
            status = team_run(s.workers, stage_share, &s);
        report.in_full_states += s.batch.tile.count;
    }
    if (status == SHEAF_OK)
        ctx_count_cells(ctx, &report);
    release_batch(&s.batch);
    return packed_end_change(grid->packed, status);
}
