/* Combines an input into its cells, a strip at a time, on threads or on a device. */
#ifndef SHEAF_CELLS_COMBINE_H
#define SHEAF_CELLS_COMBINE_H

#include "cells/strip.h"

/* What becomes of the finished strips. Each worker gives them in order, and has earlier ones than
 * the next worker has. */
typedef struct strip_sink {
    sheaf_status (*take)(void *shared, size_t worker, const strip *s);
    /* Forgets all that was taken, since another device is about to do the work. */
    void (*restart)(void *shared);
    void *shared;
    bool is_final; /* what it takes cannot be undone, so narrow cells get all their memory first */
    size_t strip_length; /* of full states, if the sink needs a particular one */
} strip_sink;

size_t workers_for(const sheaf_ctx *ctx, const cell_layout *l);

/* It needs the default floating-point mode. */
sheaf_status combine_cells(sheaf_ctx *ctx, const cell_layout *l, size_t workers,
                           const strip_sink *sink);

/* The device's half of that, in strips of full states. */
sheaf_status combine_cells_on_device(sheaf_ctx *ctx, const cell_layout *l, const strip_sink *sink);

#endif
