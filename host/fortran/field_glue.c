/* The calls along a dimension and on grids, for Fortran. Dimensions count from 1. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "descriptors.h"

typedef struct field {
    fortran_input in;
    uint32_t axes;
} field;

static sheaf_status read_field(FORTRAN_INPUT, const int *dim, field *f)
{
    char message[96];
    if (dim && (*dim < 1 || *dim > values->rank)) {
        (void)snprintf(message, sizeof message, "dim is %d, and the values have rank %d", *dim,
                       values->rank);
        (void)sheaf_fail(SHEAF_ERR_ARGUMENT, message);
        return SHEAF_ERR_ARGUMENT;
    }
    const sheaf_status status =
        sheaf_fortran_input(values, mask, weights, flags | IS_FIELD, &f->in);
    f->axes = dim ? 1U << (values->rank - *dim) : 0;
    f->in.options.index_origin = 1;
    return status;
}

static sheaf_status combine_field(const char *spec, sheaf_type type, const field *f,
                                  sheaf_output *out)
{
    sheaf_fn *fn = NULL;
    sheaf_status status = sheaf_fn_parse(spec, type, &fn);
    if (status == SHEAF_OK)
        status = sheaf_combine_axes(NULL, fn, f->in.values, f->axes, &f->in.options, out);
    sheaf_fn_free(fn);
    return status;
}

/* As with minval and maxval, an empty cell gives the result for no input, and not NaN or 0. */
static sheaf_status fill_empty_extremes(const char *spec, const field *f, const sheaf_output *out)
{
    const size_t width = sheaf_type_size(out->type);
    int64_t *counts = calloc(out->count + 1, sizeof *counts);
    int64_t of_none = 0;
    sheaf_fn *fn = NULL;
    if (!counts)
        return sheaf_fail(SHEAF_ERR_MEMORY, "out of memory: could not count the cells' values");
    sheaf_status status = sheaf_fn_parse(spec, out->type, &fn);
    if (status == SHEAF_OK)
        status = sheaf_combine(NULL, fn, sheaf_array(out->type, NULL, 0),
                               &(sheaf_output){out->type, &of_none, 1});
    if (status == SHEAF_OK)
        status =
            combine_field("count", out->type, f, &(sheaf_output){SHEAF_I64, counts, out->count});
    for (size_t i = 0; status == SHEAF_OK && i < out->count; i++)
        if (counts[i] == 0)
            memcpy((char *)out->data + i * width, &of_none, width);
    sheaf_fn_free(fn);
    free(counts);
    return status;
}

sheaf_status sheaf_fortran_along(const char *spec, FORTRAN_INPUT, int dim,
                                 const CFI_cdesc_t *results)
{
    field f;
    sheaf_output out;
    sheaf_status status = read_field(values, mask, weights, flags, &dim, &f);
    if (status == SHEAF_OK)
        status = sheaf_fortran_output(results, &out);
    if (status == SHEAF_OK)
        status = combine_field(spec, sheaf_fortran_type(values), &f, &out);
    if (status != SHEAF_OK)
        return status;
    /* As with minloc and maxloc, an empty cell gives 0. */
    for (size_t i = 0; strncmp(spec, "arg", 3) == 0 && i < out.count; i++)
        ((int64_t *)out.data)[i] += ((int64_t *)out.data)[i] < 0;
    const int may_be_empty = mask || flags & SKIPS_NAN || values->dim[dim - 1].extent <= 0;
    return may_be_empty && (strcmp(spec, "min") == 0 || strcmp(spec, "max") == 0)
               ? fill_empty_extremes(spec, &f, &out)
               : SHEAF_OK;
}

sheaf_status sheaf_fortran_quantiles_along(FORTRAN_INPUT, int dim, const double *probabilities,
                                           size_t count, int method, const CFI_cdesc_t *results)
{
    field f;
    sheaf_output out;
    sheaf_status status = read_field(values, mask, weights, flags, &dim, &f);
    if (status == SHEAF_OK)
        status = sheaf_fortran_output(results, &out);
    return status != SHEAF_OK
               ? status
               : sheaf_exact_quantiles_axes(NULL, f.in.values, f.axes, &f.in.options, probabilities,
                                            count, (sheaf_quantile_method)method, &out);
}

sheaf_status sheaf_fortran_grid_add(sheaf_ctx *ctx, sheaf_grid *grid, FORTRAN_INPUT, const int *dim,
                                    const void *fill, int64_t step)
{
    field f;
    if (read_field(values, mask, weights, flags, dim, &f) ||
        sheaf_fortran_check_weights(sheaf_grid_fn(grid), weights))
        return SHEAF_ERR_ARGUMENT;
    f.in.options.fill = fill;
    f.in.options.index_origin = step;
    return sheaf_grid_add(ctx, grid, f.in.values, f.axes, &f.in.options);
}

/* The cells count from 0 here. */
sheaf_status sheaf_fortran_grid_scatter(sheaf_ctx *ctx, sheaf_grid *grid, const int64_t *cells,
                                        size_t count, FORTRAN_INPUT)
{
    field f;
    if (read_field(values, mask, weights, flags, NULL, &f) ||
        sheaf_fortran_check_weights(sheaf_grid_fn(grid), weights))
        return SHEAF_ERR_ARGUMENT;
    return sheaf_grid_scatter(ctx, grid, sheaf_array(SHEAF_I64, cells, count), f.in.values,
                              &f.in.options);
}

/* A null part means all the parts. The array must have exactly the size of the results. */
sheaf_status sheaf_fortran_grid_get(sheaf_ctx *ctx, const sheaf_grid *grid, const int *part,
                                    int gives_counts, const CFI_cdesc_t *results)
{
    char message[96];
    sheaf_output out;
    sheaf_status status = sheaf_fortran_output(results, &out);
    if (status == SHEAF_OK && part)
        status = sheaf_fortran_check_part(sheaf_grid_fn(grid), (size_t)*part - 1);
    if (status == SHEAF_OK)
        status = gives_counts ? sheaf_grid_counts(grid, &out)
                 : part       ? sheaf_grid_extract_part(ctx, grid, (size_t)*part - 1, &out)
                              : sheaf_grid_extract(ctx, grid, &out);
    if (status != SHEAF_OK || out.count == out.capacity)
        return status;
    (void)snprintf(message, sizeof message, "the array has %zu elements, and there are %zu results",
                   out.capacity, out.count);
    return sheaf_fail(SHEAF_ERR_ARGUMENT, message);
}
