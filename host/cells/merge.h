/* Merges and copies ranges of narrow cells between sets that have equal functions. */
#ifndef SHEAF_CELLS_MERGE_H
#define SHEAF_CELLS_MERGE_H

#include "cells/narrow.h"

/* `count` cells from `at` in the source go to those from `to` in the destination, which may be the
 * same set. */
typedef struct cell_transfer {
    size_t to, at, count;
} cell_transfer;

/* A failure of either leaves `into` partly changed, so it must be scratch. It needs counts of its
 * own. narrow_copy needs the destination cells to be empty. */
sheaf_status narrow_merge(narrow_cells *into, const narrow_cells *from, cell_transfer s, isa set);
sheaf_status narrow_copy(narrow_cells *into, const narrow_cells *from, cell_transfer s);

/* Copies the cells with these numbers into the first `count` of `into`, under the same rules. */
sheaf_status narrow_gather(narrow_cells *into, const narrow_cells *from, const uint32_t *numbers,
                           size_t count);

/* Grows scratch cells, which may be null, to at least `count`. It keeps the values of the first
 * `used`. */
sheaf_status narrow_reserve(narrow_cells **cells, const sheaf_fn *fn, size_t count, size_t used);

/* Merges all of `more` into `cells`. Its i-th group of `length` cells goes to those from starts[i]
 * on. A failure changes nothing in `cells`. Afterwards `more` can only be freed, even on
 * success. */
sheaf_status narrow_commit(narrow_cells *cells, narrow_cells *more, const size_t *starts,
                           size_t length, isa set);

#endif
