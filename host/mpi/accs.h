#ifndef SHEAF_MPI_ACCS_H
#define SHEAF_MPI_ACCS_H

#include "mpi/tree.h"

/* A whole allreduce or reduce, from its opening. */
sheaf_status reduce_accs(call *c, sheaf_status status, sheaf_acc *const *accs, size_t count,
                         int root);

#endif
