/* Fortran's array descriptors as views, so that sections are read where they lie. */
#ifndef SHEAF_FORTRAN_DESCRIPTORS_H
#define SHEAF_FORTRAN_DESCRIPTORS_H

#include <ISO_Fortran_binding.h>
#include <sheaf/sheaf.h>

/* What Fortran passes for an add. All but the values may be null. */
#define FORTRAN_INPUT \
    const CFI_cdesc_t *values, const CFI_cdesc_t *mask, const CFI_cdesc_t *weights, int skip_nan

/* The options point into it, so it must stay where it is. */
typedef struct fortran_input {
    sheaf_view values, mask, weights;
    sheaf_add_options options;
} fortran_input;

sheaf_type sheaf_fortran_type(const CFI_cdesc_t *array);
void sheaf_fortran_input(FORTRAN_INPUT, fortran_input *in);

#endif
