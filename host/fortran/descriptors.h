/* Fortran's array descriptors as views, so that sections are read where they lie. */
#ifndef SHEAF_FORTRAN_DESCRIPTORS_H
#define SHEAF_FORTRAN_DESCRIPTORS_H

#include <ISO_Fortran_binding.h>
#include <sheaf/sheaf.h>

/* What Fortran passes for an add. All but the values may be null. */
#define FORTRAN_INPUT \
    const CFI_cdesc_t *values, const CFI_cdesc_t *mask, const CFI_cdesc_t *weights, int flags

/* As in sheaf_handles.f90, which never sets the last. With that the axes are reversed, so that
 * cells come in Fortran's order. */
enum { SKIPS_NAN = 1, IS_ON_DEVICE = 2, IS_FIELD = 4 };

/* The options point into it, so it must stay where it is. */
typedef struct fortran_input {
    sheaf_view values, mask, weights;
    sheaf_add_options options;
} fortran_input;

sheaf_type sheaf_fortran_type(const CFI_cdesc_t *array);
sheaf_status sheaf_fortran_input(FORTRAN_INPUT, fortran_input *in);
sheaf_status sheaf_fortran_check_weights(const sheaf_fn *fn, const CFI_cdesc_t *weights);
sheaf_status sheaf_fortran_check_part(const sheaf_fn *fn, size_t part);

/* Room in an array, which must be contiguous. */
sheaf_status sheaf_fortran_output(const CFI_cdesc_t *array, sheaf_output *out);

#endif
