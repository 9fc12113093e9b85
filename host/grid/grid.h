#ifndef SHEAF_GRID_GRID_H
#define SHEAF_GRID_GRID_H

#include "cells/layout.h"
#include "cells/narrow.h"
#include "cells/packed.h"
#include "sheaf/grid.h"

/* Its cells are narrow or packed. */
struct sheaf_grid {
    sheaf_fn *fn;
    size_t rank, count;
    size_t shape[SHEAF_MAX_RANK];
    narrow_cells *narrow;
    packed_cells *packed;
};

/* Checks an input of which `axes` are to be combined away, and gives those that are kept. */
sheaf_status check_axes(cell_layout *l, const sheaf_view *values, uint32_t axes,
                        const sheaf_add_options *options, uint32_t *kept);

#endif
