/* A *strip* is the consecutive cells that a thread is working on: narrow cells if the function has
 * them, and otherwise a full state for each. */
#ifndef SHEAF_CELLS_STRIP_H
#define SHEAF_CELLS_STRIP_H

#include "cells/feed.h"
#include "cells/layout.h"

/* A zeroed struct is safe to release. */
typedef struct strip {
    size_t first, count; /* in the order of the visit */
    size_t capacity;
    narrow_cells *narrow;
    size_t used; /* the narrow cells that may not be empty */
    state **states;
} strip;

sheaf_status strip_begin(strip *s, const sheaf_fn *fn, bool is_narrow, size_t capacity);
void strip_release(strip *s);

/* Empties the strip, and makes it stand for `count` cells from `first` on. */
void strip_move_to(strip *s, size_t first, size_t count);

/* Both strips must stand for the same cells. */
sheaf_status strip_merge(strip *s, const strip *other, isa set);

/* Adds some of the strip's values: rows if the layout has inner cells, and otherwise positions. A
 * strip of full states needs only the feeder's isa, tiles and report. */
sheaf_status strip_add(strip *s, feeder *f, const cell_layout *l, uint64_t begin, uint64_t end);

#endif
