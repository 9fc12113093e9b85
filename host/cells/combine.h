/* Combines an input into its cells, a strip at a time, on threads or on a device. */
#ifndef SHEAF_CELLS_COMBINE_H
#define SHEAF_CELLS_COMBINE_H

#include "cells/strip.h"

/* Receives the finished strips. Each worker passes its strips in order, and all of them come before
 * the next worker's. */
typedef struct strip_sink {
    sheaf_status (*take)(void *shared, size_t worker, const strip *s);
    /* Discards every strip that was taken, because another device is about to redo the work. */
    void (*restart)(void *shared);
    void *shared;
    bool is_final; /* `take` cannot be undone, so narrow cells reserve all their memory first */
    size_t strip_length; /* the cells in a strip of full states, or 0 for any number */
} strip_sink;

size_t workers_for(const sheaf_ctx *ctx, const cell_layout *l);

/* It needs the default floating-point mode. */
sheaf_status combine_cells(sheaf_ctx *ctx, const cell_layout *l, size_t workers,
                           const strip_sink *sink);

/* What combine_cells calls when the layout is not for the CPU. Its strips have full states. */
sheaf_status combine_cells_on_device(sheaf_ctx *ctx, const cell_layout *l, const strip_sink *sink);

#endif
