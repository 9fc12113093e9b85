/* The calls that take views, for Fortran. */
#include <stdio.h>

#include "descriptors.h"

sheaf_type sheaf_fortran_type(const CFI_cdesc_t *array)
{
    return array->type == CFI_type_int32_t   ? SHEAF_I32
           : array->type == CFI_type_int64_t ? SHEAF_I64
           : array->type == CFI_type_float   ? SHEAF_F32
           : array->type == CFI_type_double  ? SHEAF_F64
                                             : SHEAF_NO_KEY;
}

/* The axes keep Fortran's order. A scalar, and an axis of one element, stretch to fit `like`. */
static sheaf_view view_of(sheaf_type type, const CFI_cdesc_t *array, const CFI_cdesc_t *like)
{
    size_t shape[CFI_MAX_RANK];
    ptrdiff_t strides[CFI_MAX_RANK];
    const int rank = array->rank > 0 ? array->rank : like->rank;
    for (int axis = 0; axis < rank; axis++) {
        const int stretches =
            axis < like->rank && (array->rank == 0 || array->dim[axis].extent == 1);
        shape[axis] = (size_t)(stretches ? like : array)->dim[axis].extent;
        strides[axis] = stretches ? 0 : array->dim[axis].sm;
    }
    return sheaf_strided(type, array->base_addr, (size_t)rank, shape, strides);
}

void sheaf_fortran_input(FORTRAN_INPUT, fortran_input *in)
{
    in->values = view_of(sheaf_fortran_type(values), values, values);
    if (mask)
        in->mask = view_of(mask->elem_len == sizeof(int32_t) ? SHEAF_I32 : SHEAF_U8, mask, values);
    if (weights)
        in->weights = view_of(sheaf_fortran_type(weights), weights, values);
    in->options = (sheaf_add_options){.size = sizeof in->options,
                                      .mask = mask ? &in->mask : NULL,
                                      .second = weights ? &in->weights : NULL,
                                      .skip_nan = skip_nan != 0};
}

/* Elements are numbered from 1, the first axis fastest, within an array of `whole` shape in which
 * the values begin at `origin`. */
static sheaf_status number_elements(const CFI_cdesc_t *values, const int *origin, const int *whole,
                                    int64_t *strides, sheaf_add_options *options)
{
    char message[160];
    int64_t stride = 1;
    options->index_origin = 1;
    options->index_strides = strides;
    for (int axis = 0; axis < values->rank; axis++) {
        const int64_t extent = values->dim[axis].extent;
        strides[axis] = stride;
        if (extent > 0 && (origin[axis] < 1 || origin[axis] - 1 + extent > whole[axis] ||
                           __builtin_mul_overflow(stride, whole[axis], &stride))) {
            (void)snprintf(
                message, sizeof message,
                "along dimension %d, %lld elements from %d do not fit a global shape of %d",
                axis + 1, (long long)extent, origin[axis], whole[axis]);
            return sheaf_fail(SHEAF_ERR_ARGUMENT, message);
        }
        options->index_origin += extent > 0 ? (origin[axis] - 1) * strides[axis] : 0;
    }
    return SHEAF_OK;
}

static void number_from_one(const CFI_cdesc_t *values, int64_t *strides, sheaf_add_options *options)
{
    options->index_origin = 1;
    options->index_strides = strides;
    for (int axis = 0; axis < values->rank; axis++)
        strides[axis] = axis == 0 ? 1 : strides[axis - 1] * values->dim[axis - 1].extent;
}

/* A null origin means that the values are the whole array. */
sheaf_status sheaf_fortran_add(sheaf_ctx *ctx, sheaf_acc *acc, FORTRAN_INPUT, const int *origin,
                               const int *whole)
{
    int64_t strides[CFI_MAX_RANK];
    fortran_input in;
    sheaf_fortran_input(values, mask, weights, skip_nan, &in);
    if (!origin)
        number_from_one(values, strides, &in.options);
    else if (number_elements(values, origin, whole, strides, &in.options) != SHEAF_OK)
        return SHEAF_ERR_ARGUMENT;
    return sheaf_acc_add_with(ctx, acc, in.values, &in.options);
}

sheaf_status sheaf_fortran_table_add(sheaf_ctx *ctx, sheaf_table *table, const CFI_cdesc_t *keys,
                                     FORTRAN_INPUT)
{
    int64_t strides[CFI_MAX_RANK];
    fortran_input in;
    sheaf_fortran_input(values, mask, weights, skip_nan, &in);
    number_from_one(values, strides, &in.options);
    return sheaf_table_add_with(ctx, table, view_of(sheaf_fortran_type(keys), keys, values),
                                in.values, &in.options);
}

sheaf_status sheaf_fortran_lookup(const sheaf_table *table, const CFI_cdesc_t *key, sheaf_acc **acc)
{
    if (table && (key->rank != 0 || sheaf_fortran_type(key) != sheaf_table_key_type(table)))
        return sheaf_fail(SHEAF_ERR_ARGUMENT, "the key must be a scalar of the table's key type");
    return sheaf_table_lookup(table, key->base_addr, key->elem_len, acc);
}

sheaf_status sheaf_fortran_exact_quantiles(FORTRAN_INPUT, const double *probabilities, size_t count,
                                           sheaf_output *out)
{
    fortran_input in;
    sheaf_fortran_input(values, mask, weights, skip_nan, &in);
    return sheaf_exact_quantiles(NULL, in.values, &in.options, probabilities, count, out);
}
