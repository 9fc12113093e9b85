#ifndef SHEAF_MPI_TREE_H
#define SHEAF_MPI_TREE_H

#include "mpi/call.h"
#include "mpi/cargo.h"

enum { EVERY_RANK = -1 };

/* In a call that has opened, merges up a binomial tree to the root; for EVERY_RANK, to rank 0 and
 * back down. The totals replace the ranks' own only if no rank fails. A rank that has failed
 * already needs no cargo. */
sheaf_status merge_along_tree(const call *c, sheaf_status status, const cargo *own, size_t count,
                              int root);

#endif
