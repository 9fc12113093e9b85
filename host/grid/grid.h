#ifndef SHEAF_GRID_GRID_H
#define SHEAF_GRID_GRID_H

#include "cells/layout.h"
#include "cells/narrow.h"
#include "cells/packed.h"
#include "cells/resident.h"
#include "sheaf/grid.h"

/* What a device has added to a grid since that was last read. */
typedef struct device_share {
    resident_cells resident;
    device_cells cells;
    uint64_t most_count; /* no cell has taken more values there */
} device_share;

/* Its cells are narrow or packed. */
struct sheaf_grid {
    sheaf_fn *fn;
    size_t rank, count;
    size_t shape[SHEAF_MAX_RANK];
    narrow_cells *narrow;
    packed_cells *packed;
    device_share *on_device; /* or null */
    pthread_mutex_t lock;    /* concurrent readers hold it to merge `on_device` */
};

/* on_device.c. Merges what a device has added into the host's cells. Every call that reads or
 * changes the host's cells must do this first. A failure changes nothing. */
sheaf_status grid_merge_device_share(const sheaf_grid *grid);
void grid_drop_device_share(sheaf_grid *grid);
/* With no layout, this scatters. */
sheaf_status grid_feed_on_device(sheaf_ctx *ctx, sheaf_grid *grid, const input *in,
                                 const cell_layout *l);

#endif
