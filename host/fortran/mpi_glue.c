/* The MPI calls, for Fortran's communicators. */
#include <sheaf/mpi.h>

#include "descriptors.h"

/* Converting a handle while MPI is not running would abort, before Sheaf could say so. */
static MPI_Comm comm_of(MPI_Fint handle)
{
    int begun = 0;
    int ended = 0;
    MPI_Initialized(&begun);
    MPI_Finalized(&ended);
    return begun && !ended ? MPI_Comm_f2c(handle) : MPI_COMM_NULL;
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

sheaf_status sheaf_fortran_global_quantiles(FORTRAN_INPUT, const double *probabilities,
                                            size_t count, const CFI_cdesc_t *quantiles,
                                            MPI_Fint comm)
{
    fortran_input in;
    sheaf_fortran_input(values, mask, weights, skip_nan, &in);
    /* With no room it is refused, and on every rank. */
    sheaf_output out = {sheaf_fortran_type(quantiles), quantiles->base_addr,
                        CFI_is_contiguous(quantiles) && quantiles->dim[0].extent > 0
                            ? (size_t)quantiles->dim[0].extent
                            : 0};
    const sheaf_status status = sheaf_mpi_exact_quantiles(
        NULL, in.values, &in.options, probabilities, count, &out, comm_of(comm));
    if (status == SHEAF_ERR_CAPACITY && !CFI_is_contiguous(quantiles))
        return sheaf_fail(status, "the array for the quantiles is not contiguous");
    return status == SHEAF_OK && out.count < count
               ? sheaf_fail(SHEAF_ERR_ARGUMENT, "there are no quantiles of no input")
               : status;
}
