/* Fortran's array descriptors as views, so that sections are read where they lie. */
#ifndef SHEAF_FORTRAN_DESCRIPTORS_H
#define SHEAF_FORTRAN_DESCRIPTORS_H

#include <ISO_Fortran_binding.h>
#include <sheaf/sheaf.h>

/* What Fortran passes for an add. All but the values may be null. */
#define FORTRAN_INPUT \
    const CFI_cdesc_t *values, const CFI_cdesc_t *mask, const CFI_cdesc_t *weights, int flags

/* The flags of an add. flags_of in sheaf_handles.f90 sets the first two. The C side sets IS_FIELD,
 * which reverses the axes so that cells come in Fortran's order. */
enum { SKIPS_NAN = 1, IS_ON_DEVICE = 2, IS_FIELD = 4 };

/* `options` points into this struct, so it must not be moved. */
typedef struct fortran_input {
    sheaf_view values, mask, weights;
    sheaf_add_options options;
} fortran_input;

sheaf_type sheaf_fortran_type(const CFI_cdesc_t *array);
sheaf_status sheaf_fortran_input(FORTRAN_INPUT, fortran_input *in);
sheaf_status sheaf_fortran_check_weights(const sheaf_fn *fn, const CFI_cdesc_t *weights);
sheaf_status sheaf_fortran_check_part(const sheaf_fn *fn, size_t part);

/* Describes an array, which must be contiguous, as an output. */
sheaf_status sheaf_fortran_output(const CFI_cdesc_t *array, sheaf_output *out);

#endif
