/* Sums, dot products and norms of all the ranks' arrays, in one call. */
#include "mpi/accs.h"
#include "sheaf/builtin.h"
#include "sheaf/solver.h"

typedef struct array_call {
    sheaf_status (*make)(sheaf_type input, sheaf_fn **fn);
    const double *x;
    size_t n;
    size_t count; /* of results */
    bool takes_dots;
    const double *const *ys;
    sheaf_acc **accs;
} array_call;

static sheaf_status add_locally(array_call *a, const double *results)
{
    sheaf_fn *fn = NULL;
    if (a->count > 0 && !results)
        return FAIL(SHEAF_ERR_ARGUMENT, "the place for the result is null");
    a->accs = allocate_zeroed(a->count, sizeof(sheaf_acc *));
    if (!a->accs)
        return SHEAF_ERR_MEMORY;
    sheaf_status status = a->make(SHEAF_F64, &fn);
    for (size_t i = 0; i < a->count && status == SHEAF_OK; i++)
        status = sheaf_acc_create(fn, &a->accs[i]);
    sheaf_fn_free(fn);
    TRY(status);
    return a->takes_dots ? sheaf_acc_add_dots_f64(a->accs, a->x, a->ys, a->count, a->n)
                         : sheaf_acc_add(NULL, *a->accs, sheaf_array(SHEAF_F64, a->x, a->n));
}

static sheaf_status run(const char *name, array_call a, double *results, MPI_Comm comm)
{
    call c;
    TRY(call_begin(&c, comm, name));
    sheaf_status status = add_locally(&a, results);
    status = reduce_accs(&c, status, a.accs, a.accs, a.count, EVERY_RANK);
    for (size_t i = 0; a.accs && i < a.count; i++) {
        if (status == SHEAF_OK)
            status = sheaf_acc_extract(a.accs[i], &(sheaf_output){SHEAF_F64, &results[i], 1});
        sheaf_acc_free(a.accs[i]);
    }
    free(a.accs);
    return status;
}

sheaf_status sheaf_mpi_sum_f64(const double *x, size_t n, double *sum, MPI_Comm comm)
{
    return run(__func__, (array_call){sheaf_fn_sum, x, n, 1}, sum, comm);
}

sheaf_status sheaf_mpi_norm2_f64(const double *x, size_t n, double *norm, MPI_Comm comm)
{
    return run(__func__, (array_call){sheaf_fn_norm2, x, n, 1}, norm, comm);
}

sheaf_status sheaf_mpi_dot_f64(const double *x, const double *y, size_t n, double *dot,
                               MPI_Comm comm)
{
    return run(__func__, (array_call){sheaf_fn_weighted_sum, x, n, 1, true, &y}, dot, comm);
}

sheaf_status sheaf_mpi_dots_f64(const double *x, const double *const *ys, size_t count, size_t n,
                                double *dots, MPI_Comm comm)
{
    return run(__func__, (array_call){sheaf_fn_weighted_sum, x, n, count, true, ys}, dots, comm);
}
