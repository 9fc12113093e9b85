/* Narrow cells that lie on a device, with their spills on the host. The calls that can fail lie
 * between device_begin and device_end, and need the default floating-point mode. */
#ifndef SHEAF_CELLS_RESIDENT_H
#define SHEAF_CELLS_RESIDENT_H

#include "cells/extract.h"
#include "cells/layout.h"
#include "device/cells.h"

enum { CELL_SUM_COUNT = REDUCE_XY + 1 - FIRST_SUM };

/* To initialise one, set `fn`, `device` and `cells`, and zero the rest. */
typedef struct resident_cells {
    const sheaf_fn *fn;
    device *device;
    device_cells *cells;
    spills spills[CELL_SUM_COUNT];
} resident_cells;

/* Whether the work is for a device, and the context has one that can hold this function's cells. */
bool goes_to_device_cells(const sheaf_ctx *ctx, const sheaf_fn *fn, const input *in);

/* reduction_in_cell gives the device reduction that holds a store. wanted_in_cells gives those of
 * all the function's stores, as bits. */
uint32_t reduction_in_cell(const combiner *c);
uint32_t wanted_in_cells(const sheaf_fn *fn);

void resident_release_spills(resident_cells *r);

/* A failure changes nothing. With no layout, the input's keys are the numbers of the cells. */
sheaf_status resident_feed(resident_cells *r, const input *in, const cell_layout *l);

/* Runs a feed, after filling in its spill callbacks. If `outcome` says that the feed failed,
 * nothing has changed. */
sheaf_status resident_try(resident_cells *r, cell_feed feed, cell_status *outcome);

/* Copies them all into empty cells with counts of their own. */
sheaf_status resident_load(const resident_cells *r, narrow_cells *into);

/* resident_extract writes the results to host memory. resident_write writes them to a view in
 * device memory, and rounds them on the device if it can round them all. */
sheaf_status resident_extract(const resident_cells *r, extractor *x, char *rows);
sheaf_status resident_write(const resident_cells *r, isa set, const stream *to, size_t first_row);

#endif
