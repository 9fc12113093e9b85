#include "cells/gather.h"

#include "core/prepare.h"

enum { CACHED_ROWS = 1 << 16, MOST_LIVE = CACHED_ROWS / 16 };

sheaf_status live_states_that_fit(const sheaf_fn *fn, const input *in, size_t memory, size_t *count)
{
    enum { MOST_RESERVED = 1 << 20 }; /* the most values that the trial state reserves room for */
    *count = 0;
    if (in->count < CACHED_ROWS)
        return SHEAF_OK;
    const uint64_t before = bytes_allocated_here();
    state *trial = state_create(fn);
    const sheaf_status status =
        trial ? state_reserve(trial, lesser(in->count, MOST_RESERVED)) : SHEAF_ERR_MEMORY;
    state_free(trial);
    TRY(status);
    *count = lesser(memory / (bytes_allocated_here() - before), MOST_LIVE);
    return SHEAF_OK;
}

void gather_begin(gatherer *g, const input *in)
{
    g->held = g->sorted = (row_store){in, .drops_keys = true};
}

static state **live_in(const gatherer *g) { return (state **)g->live.bytes; }

void gather_reset(gatherer *g)
{
    while (g->live_count > 0)
        state_free(live_in(g)[--g->live_count]);
    g->held_count = g->cell_count = 0;
}

void gather_release(gatherer *g)
{
    gather_reset(g);
    rows_release(&g->held);
    rows_release(&g->sorted);
    buffer *const buffers[] = {&g->numbers, &g->room, &g->counts, &g->ends, &g->live};
    for (size_t i = 0; i < sizeof buffers / sizeof(buffer *); i++)
        buffer_release(buffers[i]);
}

size_t gather_memory(const gatherer *g)
{
    return g->held_count > 0 ? g->held_count * (2 * bytes_per_row(&g->held) + sizeof(uint32_t)) : 0;
}

/* Rows that need no conversion are added as one tile, however many they are. */
static sheaf_status add_rows(gatherer *g, size_t cell, const tile *rows, state *into)
{
    const size_t width = greater(tile_width(g->fn->input), sizeof(double));
    const size_t longest =
        lesser(g->held.in->count, divide_up(LONGEST_TILE * sizeof(double), width));
    const size_t room = prepare_room(g->fn, rows->second_type, false, longest);
    const size_t length = room == 0 ? rows->count : longest;
    TRY(buffer_reserve(&g->room, room, 0));
    TRY(state_reserve(into, rows->count));
    for (size_t done = 0; done < rows->count; done += length) {
        tile t = tile_slice(rows, g->fn->input, done, lesser(length, rows->count - done));
        t.salt = into->count == 0 ? g->salt_of(g->shared, cell) : 0;
        TRY(state_add(into, &t, g->room.bytes));
    }
    return SHEAF_OK;
}

static sheaf_status add_sorted(gatherer *g, size_t cell, state *into)
{
    const uint32_t *ends = (const uint32_t *)g->ends.bytes;
    const size_t begin = cell > 0 ? ends[cell - 1] : 0;
    const tile rows = rows_at(&g->sorted, g->isa, begin, ends[cell] - begin);
    return rows.count > 0 ? add_rows(g, cell, &rows, into) : SHEAF_OK;
}

static sheaf_status make_live(gatherer *g, size_t cell)
{
    TRY(buffer_reserve(&g->live, g->most_live * sizeof(state *), 0));
    while (g->live_count <= cell)
        live_in(g)[g->live_count++] = NULL;
    return live_in(g)[cell] || (live_in(g)[cell] = state_create(g->fn)) ? SHEAF_OK
                                                                        : SHEAF_ERR_MEMORY;
}

/* A counting sort. */
static sheaf_status sort_held(gatherer *g)
{
    uint32_t *restrict numbers = (uint32_t *)g->numbers.bytes;
    const size_t count = g->held_count;
    TRY(buffer_reserve(&g->ends, g->cell_count * sizeof(uint32_t), 0));
    TRY(rows_reserve(&g->sorted, greater(count, 1), 0));
    uint32_t *restrict ends = memset(g->ends.bytes, 0, g->cell_count * sizeof *ends);
    for (size_t i = 0; i < count; i++)
        ends[numbers[i]]++;
    for (uint32_t cell = 0, before = 0; cell < g->cell_count; cell++) {
        before += ends[cell];
        ends[cell] = before - ends[cell];
    }
    for (size_t i = 0; i < count; i++)
        numbers[i] = ends[numbers[i]]++;
    if (count > 0) {
        const tile all = rows_at(&g->held, g->isa, 0, count);
        rows_put(&g->sorted, &all, numbers);
    }
    g->held_count = 0;
    return SHEAF_OK;
}

static size_t sorted_count(const gatherer *g, size_t cell)
{
    const uint32_t *ends = (const uint32_t *)g->ends.bytes;
    return ends[cell] - (cell > 0 ? ends[cell - 1] : 0);
}

static sheaf_status add_held_to_live(gatherer *g)
{
    TRY(sort_held(g));
    for (size_t cell = 0; cell < g->cell_count; cell++) {
        if (sorted_count(g, cell) > 0) {
            TRY(make_live(g, cell));
            TRY(add_sorted(g, cell, live_in(g)[cell]));
        }
    }
    return SHEAF_OK;
}

sheaf_status gather_tile(gatherer *g, const tile *t, const int64_t *numbers, size_t cell_count)
{
    const bool has_live = cell_count <= g->most_live;
    const size_t held = g->held_count;
    size_t run = 1;
    g->cell_count = cell_count;
    while (has_live && run < t->count && numbers[run] == *numbers)
        run++;
    if (has_live && run == t->count) {
        TRY(make_live(g, (size_t)*numbers));
        return add_rows(g, (size_t)*numbers, t, live_in(g)[*numbers]);
    }
    TRY(rows_append(&g->held, t, held));
    TRY(buffer_reserve(&g->numbers, (held + t->count) * sizeof(uint32_t), held * sizeof(uint32_t)));
    for (size_t i = 0, count = t->count; i < count; i++)
        ((uint32_t *)g->numbers.bytes)[held + i] = (uint32_t)numbers[i];
    g->held_count += t->count;
    return has_live && g->held_count >= CACHED_ROWS ? add_held_to_live(g) : SHEAF_OK;
}

sheaf_status gather_sort(gatherer *g, const uint64_t **counts)
{
    TRY(sort_held(g));
    TRY(buffer_reserve(&g->counts, g->cell_count * sizeof **counts, 0));
    for (size_t cell = 0; cell < g->cell_count; cell++) {
        const state *live = cell < g->live_count ? live_in(g)[cell] : NULL;
        ((uint64_t *)g->counts.bytes)[cell] = sorted_count(g, cell) + (live ? live->count : 0);
    }
    *counts = (const uint64_t *)g->counts.bytes;
    return SHEAF_OK;
}

sheaf_status gather_take(gatherer *g, size_t cell, state **empty)
{
    if (cell < g->live_count && live_in(g)[cell]) {
        state_free(*empty);
        *empty = live_in(g)[cell];
        live_in(g)[cell] = NULL;
    }
    return add_sorted(g, cell, *empty);
}
