/* Adds one value to each of a grid's cells without copying them, as when a simulation adds a field
 * at each time step. */
#ifndef SHEAF_CELLS_IN_PLACE_H
#define SHEAF_CELLS_IN_PLACE_H

#include "cells/narrow.h"
#include "dispatch/cpu.h"

/* Position i of the input goes to cell i, and no count may be about to overflow. A failure changes
 * nothing. */
sheaf_status add_in_place(sheaf_ctx *ctx, narrow_cells *cells, const input *in);

#endif
