#ifndef SHEAF_MPI_ACCS_H
#define SHEAF_MPI_ACCS_H

#include "mpi/tree.h"

/* A whole allreduce or reduce, from its opening. The totals may be the accumulators. */
sheaf_status reduce_accs(call *c, sheaf_status status, sheaf_acc *const *accs,
                         sheaf_acc *const *totals, size_t count, int root);

#endif
