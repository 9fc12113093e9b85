#ifndef SHEAF_MPI_ACCS_H
#define SHEAF_MPI_ACCS_H

#include "mpi/tree.h"

/* Performs an allreduce or a reduce, including the opening allreduce. `status` is this rank's
 * status so far. The totals may be the accumulators themselves. */
sheaf_status reduce_accs(call *c, sheaf_status status, sheaf_acc *const *accs,
                         sheaf_acc *const *totals, size_t count, int root);

#endif
