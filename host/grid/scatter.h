/* What the ways of scattering into a grid share. The input's keys are the numbers of the cells. */
#ifndef SHEAF_GRID_SCATTER_H
#define SHEAF_GRID_SCATTER_H

#include "cells/feed.h"
#include "grid/grid.h"

/* Gives a tile's cell numbers as i64, converted into `room` if they are narrower. A number that is
 * out of range is an error. */
sheaf_status cell_numbers_of(const sheaf_grid *grid, const input *in, const tile *t, int64_t *room,
                             const int64_t **numbers);

enum { SORTED_BATCH_BITS = 20, LONGEST_SORTED_BATCH = 1 << SORTED_BATCH_BITS };

/* Both sort the values by their cells, and so cost nothing for the cells that get none. The first
 * is for narrow cells, and one batch at most. */
sheaf_status scatter_into_few(sheaf_ctx *ctx, sheaf_grid *grid, const input *in);
sheaf_status scatter_into_packed(sheaf_ctx *ctx, sheaf_grid *grid, const input *in);

#endif
