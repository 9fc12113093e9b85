/* Feeds scratch cells with values that each come with the number of their cell. Sums gather in
 * fixed point (common/fixed.h), and reach the cells when they are *settled*. A failure spoils the
 * cells. */
#ifndef SHEAF_CELLS_SCATTER_H
#define SHEAF_CELLS_SCATTER_H

#include "cells/feed.h"

typedef struct fixed_column {
    buffer words;
    int32_t unit;
    bool has_unit;
} fixed_column;

/* One thread's cells and working memory. All zeros is one that can be released. */
typedef struct scatterer {
    feeder feeder;
    narrow_cells *cells;
    size_t used;      /* the cells that may be fed */
    size_t unsettled; /* values */
    size_t misses;    /* terms that fixed point could not hold */
    fixed_column *fixed;
} scatterer;

/* The working memory for each cell. */
size_t scatter_bytes_a_cell(const sheaf_fn *fn);

/* Whether a sample of the input fits fixed point. Full states are quicker if not. */
sheaf_status scatter_suits(isa set, const sheaf_fn *fn, const input *in, bool *suits);

/* For tiles of up to LONGEST_FEED values from that input. */
sheaf_status scatter_begin(scatterer *s, isa set, const sheaf_fn *fn, const input *in);
void scatter_release(scatterer *s);

/* Lets the first `count` cells be fed. */
sheaf_status scatter_reserve(scatterer *s, size_t count);

/* Value i of a tile without gaps goes to cell numbers[i]. */
sheaf_status scatter_tile(scatterer *s, const tile *t, const int64_t *numbers);

/* It is due before the cells are read. */
sheaf_status scatter_settle(scatterer *s);

/* Empties cells that have been settled. */
void scatter_reset(scatterer *s);

#endif
