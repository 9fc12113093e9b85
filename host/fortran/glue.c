/* The calls that take views, for Fortran. */
#include <stdio.h>
#include <string.h>

#include "descriptors.h"

sheaf_type sheaf_fortran_type(const CFI_cdesc_t *array)
{
    return array->type == CFI_type_int8_t    ? SHEAF_I8
           : array->type == CFI_type_int16_t ? SHEAF_I16
           : array->type == CFI_type_int32_t ? SHEAF_I32
           : array->type == CFI_type_int64_t ? SHEAF_I64
           : array->type == CFI_type_float   ? SHEAF_F32
           : array->type == CFI_type_double  ? SHEAF_F64
                                             : SHEAF_NO_KEY;
}

/* gfortran gives an empty section, such as x(7:3), a negative extent. */
static int64_t extent_of(const CFI_cdesc_t *array, int axis)
{
    return array->dim[axis].extent > 0 ? array->dim[axis].extent : 0;
}

/* Refuses an assumed-size array, whose last extent is -1. The check is skipped for gfortran, whose
 * descriptors have version 1, since it gives the empty section x(7:5) that extent too. */
static sheaf_status check_size(const CFI_cdesc_t *array)
{
    return CFI_VERSION != 1 && array && array->rank > 0 && array->dim[array->rank - 1].extent == -1
               ? sheaf_fail(SHEAF_ERR_ARGUMENT,
                            "an assumed-size array has no known end: pass a section, such as y(:n)")
               : SHEAF_OK;
}

/* A scalar, or an axis of one element, is broadcast to the shape of `like`. */
static sheaf_view view_of(sheaf_type type, const CFI_cdesc_t *array, const CFI_cdesc_t *like,
                          int flags)
{
    size_t shape[CFI_MAX_RANK];
    ptrdiff_t strides[CFI_MAX_RANK];
    const int rank = array->rank > 0 ? array->rank : like->rank;
    for (int axis = 0; axis < rank; axis++) {
        const int stretches =
            axis < like->rank && (array->rank == 0 || array->dim[axis].extent == 1);
        const int place = flags & IS_FIELD ? rank - 1 - axis : axis;
        shape[place] = (size_t)extent_of(stretches ? like : array, axis);
        strides[place] = stretches ? 0 : array->dim[axis].sm;
    }
    return (flags & IS_ON_DEVICE ? sheaf_cuda_strided : sheaf_strided)(
        type, array->base_addr, (size_t)rank, shape, strides);
}

sheaf_status sheaf_fortran_input(FORTRAN_INPUT, fortran_input *in)
{
    in->values = view_of(sheaf_fortran_type(values), values, values, flags);
    if (mask)
        in->mask =
            view_of(mask->elem_len == sizeof(int32_t) ? SHEAF_I32 : SHEAF_U8, mask, values, flags);
    if (weights)
        in->weights = view_of(sheaf_fortran_type(weights), weights, values, flags);
    in->options = (sheaf_add_options){.size = sizeof in->options,
                                      .mask = mask ? &in->mask : NULL,
                                      .second = weights ? &in->weights : NULL,
                                      .skip_nan = (flags & SKIPS_NAN) != 0};
    return check_size(values) || check_size(mask) || check_size(weights) ? SHEAF_ERR_ARGUMENT
                                                                         : SHEAF_OK;
}

sheaf_status sheaf_fortran_output(const CFI_cdesc_t *array, sheaf_output *out)
{
    size_t count = 1;
    int is_contiguous = 1;
    for (int axis = 0; axis < array->rank; axis++) {
        is_contiguous &= array->dim[axis].extent <= 1 ||
                         array->dim[axis].sm == (ptrdiff_t)(count * array->elem_len);
        count *= (size_t)extent_of(array, axis);
    }
    *out = (sheaf_output){sheaf_fortran_type(array), array->base_addr, is_contiguous ? count : 0};
    return is_contiguous || count == 0
               ? check_size(array)
               : sheaf_fail(SHEAF_ERR_CAPACITY, "the array for the results is not contiguous");
}

/* Elements are numbered from 1, the first axis fastest, within an array of `whole` shape in which
 * the values begin at `origin`. A null origin means that they are the whole array. */
static sheaf_status number_elements(const CFI_cdesc_t *values, const int *origin, const int *whole,
                                    int64_t *strides, sheaf_add_options *options)
{
    char message[160];
    int64_t stride = 1;
    options->index_origin = 1;
    options->index_strides = strides;
    for (int axis = 0; axis < values->rank; axis++) {
        const long long extent = extent_of(values, axis);
        const long long before = origin && extent > 0 ? origin[axis] - 1LL : 0;
        const long long length = origin ? whole[axis] : extent;
        strides[axis] = stride;
        if (before < 0 || before + extent > length ||
            __builtin_mul_overflow(stride, length, &stride)) {
            (void)snprintf(
                message, sizeof message,
                "along dimension %d, %lld elements from %lld do not fit a global shape of %lld",
                axis + 1, extent, before + 1, length);
            return sheaf_fail(SHEAF_ERR_ARGUMENT, message);
        }
        options->index_origin += before * strides[axis];
    }
    return SHEAF_OK;
}

sheaf_status sheaf_fortran_check_weights(const sheaf_fn *fn, const CFI_cdesc_t *weights)
{
    return fn && weights && !sheaf_fn_wants_second(fn)
               ? sheaf_fail(SHEAF_ERR_ARGUMENT,
                            "no function uses the weights; perhaps you want weighted_mean")
               : SHEAF_OK;
}

sheaf_status sheaf_fortran_add(sheaf_ctx *ctx, sheaf_acc *acc, FORTRAN_INPUT, const int *origin,
                               const int *whole, const void *fill)
{
    int64_t strides[CFI_MAX_RANK];
    fortran_input in;
    if (sheaf_fortran_input(values, mask, weights, flags, &in) ||
        sheaf_fortran_check_weights(sheaf_acc_fn(acc), weights) ||
        number_elements(values, origin, whole, strides, &in.options))
        return SHEAF_ERR_ARGUMENT;
    in.options.fill = fill;
    return sheaf_acc_add_with(ctx, acc, in.values, &in.options);
}

sheaf_status sheaf_fortran_table_add(sheaf_ctx *ctx, sheaf_table *table, const CFI_cdesc_t *keys,
                                     FORTRAN_INPUT)
{
    int64_t strides[CFI_MAX_RANK];
    fortran_input in;
    if (sheaf_fortran_input(values, mask, weights, flags, &in) || check_size(keys) ||
        sheaf_fortran_check_weights(sheaf_table_fn(table), weights) ||
        number_elements(values, NULL, NULL, strides, &in.options))
        return SHEAF_ERR_ARGUMENT;
    return sheaf_table_add_with(ctx, table, view_of(sheaf_fortran_type(keys), keys, values, flags),
                                in.values, &in.options);
}

/* Parts count from 0 here, and from 1 in the message. */
sheaf_status sheaf_fortran_check_part(const sheaf_fn *fn, size_t part)
{
    char message[96];
    if (!fn || part < sheaf_fn_part_count(fn))
        return SHEAF_OK;
    (void)snprintf(message, sizeof message, "there is no part %td: the parts are 1 to %zu",
                   (ptrdiff_t)part + 1, sheaf_fn_part_count(fn));
    return sheaf_fail(SHEAF_ERR_ARGUMENT, message);
}

static int is_named(const sheaf_acc *acc, size_t part, const char *name)
{
    return acc && strcmp(sheaf_fn_part_name(sheaf_acc_fn(acc), part), name) == 0;
}

sheaf_status sheaf_fortran_index(const sheaf_acc *acc, size_t part, sheaf_output *out)
{
    if (sheaf_fortran_check_part(sheaf_acc_fn(acc), part))
        return SHEAF_ERR_ARGUMENT;
    if (acc && !is_named(acc, part, "argmin") && !is_named(acc, part, "argmax"))
        return sheaf_fail(SHEAF_ERR_ARGUMENT,
                          "only argmin and argmax have a location; choose one with part=");
    return sheaf_acc_extract_part(acc, part, out);
}

sheaf_status sheaf_fortran_quantiles_at(const sheaf_acc *acc, size_t part,
                                        const double *probabilities, size_t count,
                                        sheaf_output *out)
{
    if (sheaf_fortran_check_part(sheaf_acc_fn(acc), part))
        return SHEAF_ERR_ARGUMENT;
    return (is_named(acc, part, "tdigest") ? sheaf_tdigest_at : sheaf_quantiles_at)(
        acc, part, probabilities, count, out);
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
    if (sheaf_fortran_input(values, mask, weights, flags, &in))
        return SHEAF_ERR_ARGUMENT;
    return sheaf_exact_quantiles(NULL, in.values, &in.options, probabilities, count, out);
}
