/* Adds tiles to narrow cells, in rows across the cells or in runs. cells/scatter.h adds them by
 * cell number. The only failure is a lack of memory for a spill, and it leaves the cells partly
 * changed. */
#ifndef SHEAF_CELLS_FEED_H
#define SHEAF_CELLS_FEED_H

#include "cells/narrow.h"
#include "core/prepare.h"
#include "core/tile_walk.h"
#include "dispatch/context.h"

enum { LONGEST_FEED = 2048 }; /* the most values in a tile */

/* Where feed_across failed. The columns before `column` have added all the rows. That column has
 * added all but the `count` values in `unspilled`, each given as its place in the row * CELL_ROWS +
 * its row. */
typedef struct feed_failure {
    const column *column;
    const uint32_t *unspilled;
    size_t count;
} feed_failure;

/* One thread's working memory. A zeroed struct is safe to release. */
typedef struct feeder {
    const sheaf_fn *fn;
    isa isa;
    size_t length;
    tile_walk walks[CELL_ROWS];
    buffer tiles[CELL_ROWS];
    buffer reals, missed;
    wide_room room;
    feed_failure failure;
    cell_report report;
} feeder;

/* For up to `rows` tiles at once, each of up to `length` values. */
sheaf_status feeder_begin(feeder *f, isa set, const sheaf_fn *fn, const input *in, size_t rows,
                          size_t length);
void feeder_release(feeder *f);

/* A tile with gaps, which lives until that row is read again. */
tile feeder_read(feeder *f, size_t row, uint64_t position, size_t count);

/* The same for the first row, with what is kept packed. */
tile feeder_read_packed(feeder *f, uint64_t position, size_t count);

/* How many of `count` values from that position to read as one tile. */
size_t feeder_piece(feeder *f, uint64_t position, uint64_t count);

/* Returns one of a tile's streams as doubles. Other types are converted into buffer number `place`;
 * each row has two buffers. */
const double *feeder_reals(feeder *f, const tile *t, const void *values, sheaf_type type,
                           size_t place);

typedef enum feed_parts { FEED_SUMS_AND_COUNTS = 1, FEED_EXTREMES = 2, FEED_ALL = 3 } feed_parts;

/* Value i of each row goes to cell first + i. The cells' counts are updated only if the input has
 * filters. Otherwise every cell takes the same number of values, and the caller counts them. */
sheaf_status feed_across(feeder *f, narrow_cells *cells, size_t first, const tile *rows,
                         size_t row_count, feed_parts parts);

/* The values from ends[i - 1], or 0, up to ends[i] go to cell first + i. The last end is the tile's
 * count. The cells need counts of their own. */
sheaf_status feed_runs(feeder *f, narrow_cells *cells, size_t first, const tile *t,
                       const uint32_t *ends, size_t runs);

/* Adds value i of a tile that has been prepared for that column. It is not counted. */
sheaf_status feed_one_sum(feeder *f, column *c, size_t cell, const tile *t, size_t i);

#endif
