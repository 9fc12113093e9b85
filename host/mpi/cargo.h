/* Accumulators, tables and grids as things that travel in their saved form. */
#ifndef SHEAF_MPI_CARGO_H
#define SHEAF_MPI_CARGO_H

#include "mpi/support.h"

/* One of the three, or none. */
typedef struct cargo {
    sheaf_acc *acc;
    sheaf_table *table;
    sheaf_grid *grid;
} cargo;

/* Appends its size and its bytes. */
sheaf_status cargo_pack(cargo c, parcel *p);

/* Reads one like `own` at `next`, and moves that on. It is merged into `total`, or becomes the
 * total if there is none yet. */
sheaf_status cargo_unpack(cargo own, const char **next, cargo *total);

void cargo_swap(cargo a, cargo b);
void cargo_free(cargo *c);

#endif
