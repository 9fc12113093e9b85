#ifndef SHEAF_MPI_TREE_H
#define SHEAF_MPI_TREE_H

#include "mpi/call.h"
#include "mpi/payload.h"

enum { EVERY_RANK = -1 };

/* In a call that has opened, merges up a binomial tree to the root; for EVERY_RANK, to rank 0 and
 * back down. The totals replace the `results`, which may be the ranks' own, only if no rank fails.
 */
sheaf_status merge_along_tree(call *c, const payload *own, const payload *results, size_t count,
                              int root);

#endif
