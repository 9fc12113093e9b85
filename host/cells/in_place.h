/* Adds one value to each of some lasting cells, where they lie: a field at each step of a run. */
#ifndef SHEAF_CELLS_IN_PLACE_H
#define SHEAF_CELLS_IN_PLACE_H

#include "cells/narrow.h"
#include "dispatch/cpu.h"

/* Position i of the input goes to cell i, and no count may be about to overflow. A failure changes
 * nothing. */
sheaf_status add_in_place(sheaf_ctx *ctx, narrow_cells *cells, const input *in);

#endif
