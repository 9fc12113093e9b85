#include "cells/narrow.h"

#include <float.h>

/* Columns a multiple of 4 KiB apart would map to the same cache sets, so long ones are padded. */
static size_t pitch_for(size_t count)
{
    enum { LINE = CACHE_LINE / sizeof(double), SKEW = 9 * LINE };
    return round_up(count, LINE) + (count >= 512 ? SKEW : 0);
}

static size_t column_bytes(const column *c, size_t count)
{
    if (holds_sums(c))
        return limbs_of(c->sums.kind) * c->sums.pitch * sizeof(double);
    return pitch_for(count) *
           (width_of(type_in(c)) + (c->store->combiner->wants_indices ? sizeof(int64_t) : 0));
}

static void reset_extremes(column *c, size_t count)
{
    const uint64_t identity = c->store->combiner->gap;
    const size_t width = width_of(type_in(c));
    for (size_t i = 0; i < count; i++)
        set_integer(c->extremes.values, width, i, (int64_t)identity);
    for (size_t i = 0; c->extremes.indices && i < count; i++)
        c->extremes.indices[i] = INT64_MAX;
}

static sheaf_status create_column(column *c, size_t count)
{
    const combiner *of = c->store->combiner;
    if (holds_sums(c)) {
        c->sums = (sum_columns){kind_of_powers(form_of(c)->powers), NULL, pitch_for(count)};
        c->sums.limbs = allocate(column_bytes(c, count));
        return c->sums.limbs ? spills_begin(&c->spills, count) : SHEAF_ERR_MEMORY;
    }
    char *values = allocate(column_bytes(c, count));
    if (!values)
        return SHEAF_ERR_MEMORY;
    int64_t *after_values = (int64_t *)(values + pitch_for(count) * width_of(of->tile_type));
    c->extremes = (extreme_columns){of->cell.op, values, of->wants_indices ? after_values : NULL};
    reset_extremes(c, count);
    return SHEAF_OK;
}

sheaf_status narrow_create(const sheaf_fn *fn, size_t count, narrow_cells **cells)
{
    narrow_cells *made = allocate(sizeof *made + fn->store_count * sizeof *made->columns);
    if (!made)
        return SHEAF_ERR_MEMORY;
    made->fn = fn;
    made->count = count;
    for (size_t i = 0; i < fn->store_count; i++) {
        made->columns[i].store = &fn->stores[i];
        if (create_column(&made->columns[i], count) != SHEAF_OK) {
            narrow_free(made);
            return SHEAF_ERR_MEMORY;
        }
    }
    *cells = made;
    return SHEAF_OK;
}

void narrow_free(narrow_cells *cells)
{
    if (!cells)
        return;
    EACH_COLUMN (c, cells) {
        release(c->sums.limbs);
        release(c->extremes.values);
        spills_release(&c->spills);
    }
    release(cells->counts.own);
    release(cells);
}

size_t narrow_memory(const narrow_cells *cells)
{
    size_t bytes = sizeof *cells + (cells->counts.own ? cells->count * sizeof(uint64_t) : 0);
    EACH_COLUMN (c, cells)
        bytes += sizeof *c + column_bytes(c, cells->count) + spills_memory(&c->spills);
    return bytes;
}

sheaf_status narrow_separate_counts(narrow_cells *cells)
{
    if (!cells->counts.own)
        cells->counts.own = allocate(cells->count * sizeof(uint64_t));
    return cells->counts.own ? SHEAF_OK : SHEAF_ERR_MEMORY;
}

sheaf_status narrow_create_scratch(const sheaf_fn *fn, size_t count, narrow_cells **cells)
{
    TRY(narrow_create(fn, count, cells));
    return narrow_separate_counts(*cells);
}

void narrow_reset(narrow_cells *cells, size_t count, bool keeps_memory)
{
    cells->counts.shared = cells->most_count = 0;
    if (cells->counts.own)
        memset(cells->counts.own, 0, count * sizeof(uint64_t));
    EACH_COLUMN (c, cells) {
        if (!holds_sums(c)) {
            reset_extremes(c, count);
            continue;
        }
        for (size_t j = 0; j < limbs_of(c->sums.kind); j++)
            memset(c->sums.limbs + j * c->sums.pitch, 0, count * sizeof(double));
        spills_clear(&c->spills, keeps_memory);
    }
}

const column *column_for(const narrow_cells *cells, const store *s)
{
    const column *c = cells->columns;
    while (c->store->state_offset != s->state_offset)
        c++;
    return c;
}

void load_column(const column *c, size_t cell, state *into, wide_room *room)
{
    const combiner *of = c->store->combiner;
    void *own = state_of(into, c->store);
    of->steps->reset(of, own);
    if (!holds_sums(c)) {
        const extreme_columns e = extremes_from(c, cell);
        const located best = {load_bits(e.values, width_of(of->tile_type)),
                              e.indices ? *e.indices : 0};
        (void)of->steps->merge(of, own, &best);
        return;
    }
    wide_sum_reset(form_of(c), sum_in(room));
    for (size_t j = 0; j < limbs_of(c->sums.kind); j++)
        wide_sum_add_real(form_of(c), sum_in(room), c->sums.limbs[j * c->sums.pitch + cell]);
    if (has_spill(&c->spills, cell))
        wide_sum_add_digits(form_of(c), sum_in(room), spill_digits(&c->spills, cell));
    of->steps->add_digits(of, own, wide_sum_digits(form_of(c), sum_in(room)));
}

void narrow_load(const narrow_cells *cells, size_t cell, state *into, wide_room *room)
{
    into->count = count_of(cells, cell);
    EACH_COLUMN (c, cells)
        load_column(c, cell, into, room);
}

bool split_into_limbs(const sum_form *f, wide_sum *sum, size_t count, double *limbs)
{
    exact rest;
    exact_from_span(&rest, f, wide_sum_digits(f, sum));
    for (size_t j = 0; j < count; j++) {
        limbs[j] = fmin(fmax(exact_round(&rest, SHEAF_F64), -DBL_MAX), DBL_MAX) + 0.0;
        wide_sum_add_real(f, sum, -limbs[j]);
        if (limbs[j] != 0)
            exact_from_span(&rest, f, wide_sum_digits(f, sum));
    }
    return rest.length == 0;
}

static sheaf_status store_sum(column *c, size_t cell, const void *own, wide_room *room)
{
    const combiner *of = c->store->combiner;
    double limbs[MOST_LIMBS];
    wide_sum_reset(form_of(c), sum_in(room));
    of->steps->copy_sum(of, own, sum_in(room));
    const bool fits = split_into_limbs(form_of(c), sum_in(room), limbs_of(c->sums.kind), limbs);
    for (size_t j = 0; j < limbs_of(c->sums.kind); j++)
        c->sums.limbs[j * c->sums.pitch + cell] = limbs[j];
    digit_span rest = wide_sum_digits(form_of(c), sum_in(room));
    rest.count = fits ? 0 : rest.count; /* digits that sum to zero may not each be zero */
    return spill_add_digits(&c->spills, cell, rest);
}

sheaf_status narrow_store(narrow_cells *cells, size_t cell, const state *from, wide_room *room)
{
    if (from->count == 0)
        return SHEAF_OK;
    cells->counts.own[cell] = from->count - cells->counts.shared;
    cells->most_count = greater(cells->most_count, from->count);
    EACH_COLUMN (c, cells) {
        const void *own = state_of(from, c->store);
        if (holds_sums(c)) {
            TRY(store_sum(c, cell, own, room));
            continue;
        }
        const extreme_columns e = extremes_from(c, cell);
        memcpy(e.values, own, width_of(type_in(c)));
        if (e.indices)
            *e.indices = ((const located *)own)->index;
    }
    return SHEAF_OK;
}
