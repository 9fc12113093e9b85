/* Adds values to scratch cells, each value with the number of its cell. Sums accumulate in fixed
 * point (common/fixed.h), and reach the cells when they are *flushed*. After a failure the cells
 * can only be released. */
#ifndef SHEAF_CELLS_SCATTER_H
#define SHEAF_CELLS_SCATTER_H

#include "cells/feed.h"

typedef struct fixed_column {
    buffer words;
    int32_t unit;
    bool has_unit;
} fixed_column;

/* One thread's cells and working memory. A zeroed struct is safe to release. */
typedef struct scatterer {
    feeder feeder;
    narrow_cells *cells;
    size_t used;      /* the cells that may be fed */
    size_t unflushed; /* the values added since the last flush */
    size_t misses;    /* terms that fixed point could not hold */
    fixed_column *fixed;
} scatterer;

/* The working memory for each cell. */
size_t scatter_bytes_per_cell(const sheaf_fn *fn);

/* Whether a sample of the input fits fixed point. Full states are quicker if not. */
sheaf_status scatter_suits(isa set, const sheaf_fn *fn, const input *in, bool *suits);

/* For tiles of up to LONGEST_FEED values from that input. */
sheaf_status scatter_begin(scatterer *s, isa set, const sheaf_fn *fn, const input *in);
void scatter_release(scatterer *s);

/* Makes room for cell numbers below `count`. */
sheaf_status scatter_reserve(scatterer *s, size_t count);

/* Value i of a tile without gaps goes to cell numbers[i]. */
sheaf_status scatter_tile(scatterer *s, const tile *t, const int64_t *numbers);

/* Adds the fixed-point sums to the cells. Call this before reading them. */
sheaf_status scatter_flush(scatterer *s);

/* Empties the cells, which must have been flushed. */
void scatter_reset(scatterer *s);

#endif
