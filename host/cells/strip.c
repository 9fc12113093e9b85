#include "cells/strip.h"

#include "cells/merge.h"

sheaf_status strip_begin(strip *s, const sheaf_fn *fn, bool is_narrow, size_t capacity)
{
    if (is_narrow) {
        s->capacity = capacity;
        return narrow_create_scratch(fn, capacity, &s->narrow);
    }
    s->states = allocate(capacity * sizeof(state *));
    for (; s->states && s->capacity < capacity; s->capacity++)
        if (!(s->states[s->capacity] = state_create(fn)))
            return SHEAF_ERR_MEMORY;
    return s->states ? SHEAF_OK : SHEAF_ERR_MEMORY;
}

void strip_release(strip *s)
{
    for (size_t i = 0; s->states && i < s->capacity; i++)
        state_free(s->states[i]);
    release(s->states);
    narrow_free(s->narrow);
}

void strip_move_to(strip *s, size_t first, size_t count)
{
    if (s->narrow)
        narrow_reset(s->narrow, s->used, true);
    for (size_t i = 0; s->states && i < s->count; i++)
        state_reset(s->states[i]);
    s->first = first;
    s->used = s->count = count;
}

sheaf_status strip_merge(strip *s, const strip *other, isa set)
{
    if (s->narrow)
        return narrow_merge(s->narrow, other->narrow, (cell_transfer){0, 0, s->count}, set);
    for (size_t i = 0; i < s->count; i++)
        TRY(state_merge(s->states[i], other->states[i]));
    return SHEAF_OK;
}

/* `row_count` rows of `width` values, which lie `pitch` positions apart. */
static sheaf_status add_block(strip *s, feeder *f, uint64_t position, uint64_t pitch,
                              size_t row_count, size_t width)
{
    for (size_t done = 0; done < width;) {
        const size_t count = feeder_piece(f, position + done, width - done);
        tile rows[CELL_ROWS];
        for (size_t r = 0; r < row_count; r++)
            rows[r] = feeder_read(f, r, position + r * pitch + done, count);
        TRY(feed_across(f, s->narrow, done, rows, row_count, FEED_ALL));
        done += count;
    }
    return SHEAF_OK;
}

/* Several short rows are read as one tile, each into its own copy of the cells. More copies mean
 * fewer tiles to read, but more cells to merge at the end. */
static size_t copies_for(const strip *s, const cell_layout *l, uint64_t rows)
{
    enum { CELLS_WORTH_A_TILE = 12 };
    const size_t best = (size_t)sqrt(CELLS_WORTH_A_TILE * (double)rows / (double)s->count);
    return s->count < l->inner ? 1 : greater(lesser(best, s->capacity / s->count), 1);
}

static sheaf_status add_rows(strip *s, feeder *f, const cell_layout *l, uint64_t begin,
                             uint64_t end)
{
    const uint64_t origin = s->first / l->inner * l->length * l->inner + s->first % l->inner;
    size_t copies = copies_for(s, l, end - begin);
    s->used = copies * s->count;
    for (uint64_t row = begin; row < end;) {
        const size_t taken = lesser(copies, end - row);
        const size_t row_count = lesser((end - row) / taken, CELL_ROWS);
        TRY(add_block(s, f, origin + row * l->inner, taken * l->inner, row_count,
                      taken * s->count));
        row += row_count * taken;
    }
    while (copies > 1) {
        const size_t merged = copies / 2;
        copies -= merged;
        TRY(narrow_merge(s->narrow, s->narrow,
                         (cell_transfer){0, copies * s->count, merged * s->count}, f->isa));
    }
    s->narrow->counts.shared = l->in.is_filtered ? 0 : end - begin;
    return SHEAF_OK;
}

static sheaf_status add_runs(strip *s, feeder *f, const cell_layout *l, uint64_t begin,
                             uint64_t end)
{
    uint32_t ends[LONGEST_FEED];
    size_t cell = s->first;
    for (uint64_t position = begin; position < end;) {
        const tile t = feeder_read(f, 0, position, feeder_piece(f, position, end - position));
        size_t runs = 0;
        while (run_begin(l, cell + 1) <= position)
            cell++;
        for (uint64_t stop = 0; stop < t.count; ends[runs++] = (uint32_t)stop)
            stop = lesser(run_begin(l, cell + runs + 1) - position, t.count);
        TRY(feed_runs(f, s->narrow, cell - s->first, &t, ends, runs));
        cell += runs - 1;
        position += t.count;
    }
    return SHEAF_OK;
}

/* The general path: each cell's values are gathered, and go to the function's own add. Cells that
 * share cache lines take turns, so that each line is fetched once. */
static sheaf_status add_to_states(strip *s, feeder *f, const cell_layout *l, uint64_t begin,
                                  uint64_t end)
{
    enum { TURN = 2048 };
    const bool takes_turns =
        l->interleaves && !(l->fn->wants_long_tiles && l->length > LONGEST_TILE);
    const uint64_t turn = takes_turns ? TURN : end - begin;
    f->report.in_full_states += end - begin;
    for (uint64_t done = 0, left = end - begin; left > 0; done += turn) {
        for (size_t i = 0; i < s->count; i++) {
            const uint64_t from = greater(run_begin(l, s->first + i), begin) + done;
            const uint64_t to = lesser(run_begin(l, s->first + i + 1), end);
            const uint64_t count = from < to ? lesser(to - from, turn) : 0;
            if (count > 0)
                TRY(add_span(f->isa, &l->in, (span){from, count}, s->states[i], f->tiles));
            left -= count;
        }
    }
    return SHEAF_OK;
}

sheaf_status strip_add(strip *s, feeder *f, const cell_layout *l, uint64_t begin, uint64_t end)
{
    if (begin >= end)
        return SHEAF_OK;
    return (!s->narrow ? add_to_states : l->inner > 1 ? add_rows : add_runs)(s, f, l, begin, end);
}
