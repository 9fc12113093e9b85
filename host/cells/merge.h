/* Moves narrow cells of equal functions into one another, a stretch of cells at a time. */
#ifndef SHEAF_CELLS_MERGE_H
#define SHEAF_CELLS_MERGE_H

#include "cells/narrow.h"

/* `count` cells from `at` in one set go to those from `to` in another, or elsewhere in the same. */
typedef struct stretch {
    size_t to, at, count;
} stretch;

/* Both leave `into` half changed if they fail, so it must be scratch. It needs counts of its own.
 * Copying is into empty cells. */
sheaf_status narrow_merge(narrow_cells *into, const narrow_cells *from, stretch s, isa set);
sheaf_status narrow_copy(narrow_cells *into, const narrow_cells *from, stretch s);

/* Copies the cells with these numbers into the first `count` of `into`, likewise. */
sheaf_status narrow_gather(narrow_cells *into, const narrow_cells *from, const uint32_t *numbers,
                           size_t count);

/* Makes scratch cells, which may be null, at least that many. Only the first `used` have values. */
sheaf_status narrow_reserve(narrow_cells **cells, const sheaf_fn *fn, size_t count, size_t used);

/* Merges all of `more`, whose cells go `length` at a time to those from each of `starts` on. A
 * failure changes nothing in `cells`. Either way `more` is spoilt. */
sheaf_status narrow_commit(narrow_cells *cells, narrow_cells *more, const size_t *starts,
                           size_t length, isa set);

#endif
