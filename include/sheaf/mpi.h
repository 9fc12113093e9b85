/* Combining across MPI ranks. This is a library of its own: sheaf::mpi, or sheaf-mpi.pc.
 *
 * Every call is collective on an intracommunicator, and cannot be confused with the caller's own
 * messages. If any rank fails, or the ranks' calls differ, all of them get an error and keep their
 * state. docs/mpi.md says exactly what is detected. */
#ifndef SHEAF_MPI_H
#define SHEAF_MPI_H

#include <mpi.h>

#include "sheaf/grid.h"
#include "sheaf/sets.h"
#include "sheaf/table.h"

/* The exact sum, 2-norm or dot products of all the ranks' values, rounded once; see solver.h. Each
 * rank has its own n. One result takes a single allreduce of 256 bytes, unless the sums span more
 * than about 220 bits; see transport.h. */
SHEAF_API sheaf_status sheaf_mpi_sum_f64(const double *x, size_t n, double *sum, MPI_Comm comm);
SHEAF_API sheaf_status sheaf_mpi_norm2_f64(const double *x, size_t n, double *norm, MPI_Comm comm);
SHEAF_API sheaf_status sheaf_mpi_dot_f64(const double *x, const double *y, size_t n, double *dot,
                                         MPI_Comm comm);
SHEAF_API sheaf_status sheaf_mpi_dots_f64(const double *x, const double *const *ys, size_t count,
                                          size_t n, double *dots, MPI_Comm comm);

/* Each accumulator becomes the merge of those in the same place on all ranks, with the same bits on
 * each. The states of fixed size share at most three calls of MPI_Allreduce, unless they take over
 * 1 GiB. All others merge along a tree, for which a user's function needs a coder. */
SHEAF_API sheaf_status sheaf_mpi_allreduce(sheaf_acc *const *accs, size_t count, MPI_Comm comm);

/* The same, except that the results replace the states of `totals`, which have equal functions. The
 * accumulators stay as they were, and can go on taking values. */
SHEAF_API sheaf_status sheaf_mpi_allreduce_into(sheaf_acc *const *accs, sheaf_acc *const *totals,
                                                size_t count, MPI_Comm comm);

/* As sheaf_mpi_allreduce, except that only the root's accumulators change. */
SHEAF_API sheaf_status sheaf_mpi_reduce(sheaf_acc *const *accs, size_t count, int root,
                                        MPI_Comm comm);

/* A nonblocking allreduce of states of fixed size, up to 1 GiB in all, which is checked once and
 * started any number of times. The accumulators must outlive the plan. Freeing it is collective; if
 * an allreduce is under way, it waits for the result and discards it. A misuse of start, test or
 * wait is an error on that rank alone. */
typedef struct sheaf_mpi_plan sheaf_mpi_plan;

SHEAF_API sheaf_status sheaf_mpi_plan_create(sheaf_acc *const *accs, size_t count, MPI_Comm comm,
                                             sheaf_mpi_plan **plan);
SHEAF_API void sheaf_mpi_plan_free(sheaf_mpi_plan *plan);

/* Starting takes a copy of the states. They are replaced by the totals in the wait, or in the test
 * that sets `done`. A plan that is not under way is done. */
SHEAF_API sheaf_status sheaf_mpi_start(sheaf_mpi_plan *plan);
SHEAF_API sheaf_status sheaf_mpi_test(sheaf_mpi_plan *plan, int *done);
SHEAF_API sheaf_status sheaf_mpi_wait(sheaf_mpi_plan *plan);

/* Every rank's grid, or only the root's, becomes the merge of them all. Their shapes must be equal.
 */
SHEAF_API sheaf_status sheaf_mpi_grid_allreduce(sheaf_grid *grid, MPI_Comm comm);
SHEAF_API sheaf_status sheaf_mpi_grid_reduce(sheaf_grid *grid, int root, MPI_Comm comm);

/* For small tables: every rank gets the merge of them all. */
SHEAF_API sheaf_status sheaf_mpi_table_allreduce(sheaf_table *table, MPI_Comm comm);

/* For large ones: each key ends, with all its values, on the one rank that its hash chooses. */
SHEAF_API sheaf_status sheaf_mpi_table_shuffle(sheaf_table *table, MPI_Comm comm);

/* As sheaf_sets and sheaf_sets_of_strings, where each input is spread over the ranks. Each gets the
 * members of the result that their hashes give it. If an output is too small on any rank, all give
 * SHEAF_ERR_CAPACITY, and each has the counts that it needs. */
SHEAF_API sheaf_status sheaf_mpi_sets(sheaf_ctx *ctx, sheaf_set_op op, const sheaf_view *inputs,
                                      size_t count, sheaf_output *out, MPI_Comm comm);
SHEAF_API sheaf_status sheaf_mpi_sets_of_strings(sheaf_ctx *ctx, sheaf_set_op op,
                                                 const sheaf_view *inputs, size_t count,
                                                 sheaf_output *bytes, sheaf_output *offsets,
                                                 MPI_Comm comm);

/* As sheaf_exact_quantiles, of all the ranks' values. Only counts and a sample travel. */
SHEAF_API sheaf_status sheaf_mpi_exact_quantiles(sheaf_ctx *ctx, sheaf_view values,
                                                 const sheaf_add_options *options,
                                                 const double *probabilities, size_t count,
                                                 sheaf_output *out, MPI_Comm comm);

#endif
