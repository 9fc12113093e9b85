/* The MPI calls, for Fortran's communicators. */
#include <sheaf/mpi.h>

#include "descriptors.h"

/* Converting a handle while MPI is not running would abort, before Sheaf could say so. MPI 4 has
 * sessions, whose communicators need no MPI_Init. */
static MPI_Comm comm_of(MPI_Fint handle)
{
    int begun = 0;
    int ended = 0;
    MPI_Initialized(&begun);
    MPI_Finalized(&ended);
    return MPI_VERSION >= 4 || (begun && !ended) ? MPI_Comm_f2c(handle) : MPI_COMM_NULL;
}

/* A null root means every rank. */
sheaf_status sheaf_fortran_reduce(sheaf_acc *const *accs, size_t count, const int *root,
                                  MPI_Fint comm)
{
    return root ? sheaf_mpi_reduce(accs, count, *root, comm_of(comm))
                : sheaf_mpi_allreduce(accs, count, comm_of(comm));
}

sheaf_status sheaf_fortran_merge_tables(sheaf_table *table, int shuffles, MPI_Fint comm)
{
    return (shuffles ? sheaf_mpi_table_shuffle : sheaf_mpi_table_allreduce)(table, comm_of(comm));
}

sheaf_status sheaf_fortran_reduce_into(sheaf_acc *const *accs, sheaf_acc *const *totals,
                                       size_t count, MPI_Fint comm)
{
    return sheaf_mpi_allreduce_into(accs, totals, count, comm_of(comm));
}

sheaf_status sheaf_fortran_reduce_grid(sheaf_grid *grid, const int *root, MPI_Fint comm)
{
    return root ? sheaf_mpi_grid_reduce(grid, *root, comm_of(comm))
                : sheaf_mpi_grid_allreduce(grid, comm_of(comm));
}

sheaf_status sheaf_fortran_plan(sheaf_acc *const *accs, size_t count, MPI_Fint comm,
                                sheaf_mpi_plan **plan)
{
    return sheaf_mpi_plan_create(accs, count, comm_of(comm), plan);
}

sheaf_status sheaf_fortran_global_sum(const double *x, size_t n, int is_norm, double *sum,
                                      MPI_Fint comm)
{
    return (is_norm ? sheaf_mpi_norm2_f64 : sheaf_mpi_sum_f64)(x, n, sum, comm_of(comm));
}

/* A rank whose vectors differ in length passes a null list, so that every rank gets an error. */
sheaf_status sheaf_fortran_global_dots(const double *x, size_t n, const double *const *ys,
                                       size_t count, size_t y_length, double *dots, MPI_Fint comm)
{
    const sheaf_status status =
        sheaf_mpi_dots_f64(x, n == y_length ? ys : NULL, count, n, dots, comm_of(comm));
    return n == y_length ? status : sheaf_fail(SHEAF_ERR_ARGUMENT, "the vectors differ in length");
}

/* A rank with bad arrays still takes part, with a null or empty output, so that every rank gets an
 * error. */
sheaf_status sheaf_fortran_global_quantiles(FORTRAN_INPUT, const double *probabilities,
                                            size_t count, const CFI_cdesc_t *quantiles,
                                            MPI_Fint comm)
{
    fortran_input in;
    sheaf_output out;
    const sheaf_status of_input = sheaf_fortran_input(values, mask, weights, flags, &in);
    const sheaf_status of_output = sheaf_fortran_output(quantiles, &out);
    const sheaf_status status = sheaf_mpi_exact_quantiles(
        NULL, in.values, &in.options, probabilities, count, of_input ? NULL : &out, comm_of(comm));
    if (of_input != SHEAF_OK)
        return sheaf_fortran_input(values, mask, weights, flags, &in);
    if (status != SHEAF_OK)
        return of_output != SHEAF_OK ? sheaf_fortran_output(quantiles, &out) : status;
    return out.count < count ? sheaf_fail(SHEAF_ERR_ARGUMENT, "there are no quantiles of no input")
                             : SHEAF_OK;
}
