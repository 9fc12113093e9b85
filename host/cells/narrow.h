/* Narrow cells: the states of one function for many cells, column by column. See common/cells.h.
 * All that follows needs the default floating-point mode. */
#ifndef SHEAF_CELLS_NARROW_H
#define SHEAF_CELLS_NARROW_H

#include "cells/spills.h"
#include "core/state.h"

/* One of the function's stores. It is a sum or an extreme, as its combiner's cell form says. */
typedef struct column {
    const store *store;
    sum_columns sums;
    spills spills;
    extreme_columns extremes;
} column;

typedef struct narrow_cells {
    const sheaf_fn *fn;
    size_t count;
    cell_counts counts;
    uint64_t most_count; /* an upper bound on the counts; only a grid's cells keep it */
    column columns[];    /* in the order of the function's stores */
} narrow_cells;

#define EACH_COLUMN(c, cells)                       \
    for (column * (c) = (column *)(cells)->columns; \
         (c) < (cells)->columns + (cells)->fn->store_count; (c)++)

static inline sum_kind kind_of_powers(powers p)
{
    return p.x + p.y == 1 ? SUM_OF_VALUES : p.y == 0 ? SUM_OF_SQUARES : SUM_OF_PRODUCTS;
}

static inline bool holds_sums(const column *c) { return c->store->combiner->cell.kind == CELL_SUM; }
static inline const sum_form *form_of(const column *c) { return &c->store->combiner->cell.sum; }
static inline sheaf_type type_in(const column *c) { return c->store->combiner->tile_type; }

/* Views of a column that begin at that cell. */
static inline sum_columns sums_from(const column *c, size_t cell)
{
    return (sum_columns){c->sums.kind, c->sums.limbs + cell, c->sums.pitch};
}

static inline extreme_columns extremes_from(const column *c, size_t cell)
{
    const extreme_columns e = c->extremes;
    return (extreme_columns){e.op, (char *)e.values + cell * width_of(type_in(c)),
                             e.indices ? e.indices + cell : NULL};
}

static inline uint64_t count_of(const narrow_cells *cells, size_t cell)
{
    return cells->counts.shared + (cells->counts.own ? cells->counts.own[cell] : 0);
}

/* Empty cells, which share one count. The function must outlive them. */
sheaf_status narrow_create(const sheaf_fn *fn, size_t count, narrow_cells **cells);
void narrow_free(narrow_cells *cells);
size_t narrow_memory(const narrow_cells *cells);

/* Gives each cell a count of its own, if it has none. */
sheaf_status narrow_separate_counts(narrow_cells *cells);

/* Empty cells with counts of their own. They are the caller's to free even if this fails. */
sheaf_status narrow_create_scratch(const sheaf_fn *fn, size_t count, narrow_cells **cells);

/* Empties the first `count` cells. The others must be empty, or all share in `counts.shared`. */
void narrow_reset(narrow_cells *cells, size_t count, bool keeps_memory);

/* The column that holds one of a part's stores. */
const column *column_for(const narrow_cells *cells, const store *s);

/* Puts one column of a cell, or the whole cell, into a state. `room` is a wide sum that has been
 * zeroed once. */
void load_column(const column *c, size_t cell, state *into, wide_room *room);
void narrow_load(const narrow_cells *cells, size_t cell, state *into, wide_room *room);

/* Stores a state in an empty cell, which needs a count of its own. */
sheaf_status narrow_store(narrow_cells *cells, size_t cell, const state *from, wide_room *room);

/* Fills each limb with the double nearest to the sum, and subtracts that from the sum. It returns
 * whether nothing is left, which is so whenever `count` doubles can hold the sum. */
bool split_into_limbs(const sum_form *f, wide_sum *sum, size_t count, double *limbs);

#endif
