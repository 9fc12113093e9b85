/* The built-in functions with one result, for every type of number. */
#ifndef SHEAF_BUILTIN_H
#define SHEAF_BUILTIN_H

#include "sheaf/fn.h"

/* The number of values. It takes records and strings too. */
SHEAF_API sheaf_status sheaf_fn_count(sheaf_type input, sheaf_fn **fn);

/* The exact sum, the same on any context; 0 for no input. That of floats is rounded once, to
 * nearest even, into the output type. It is NaN if there is a NaN or both infinities, and an exact
 * zero is +0. */
SHEAF_API sheaf_status sheaf_fn_sum(sheaf_type input, sheaf_fn **fn);

/* Plain vector adds in f64, whose last bits depend on the split. Integers are summed exactly. */
SHEAF_API sheaf_status sheaf_fn_fast_sum(sheaf_type input, sheaf_fn **fn);

/* NaN if there is a NaN; -0 is below +0. With no input, min gives the type's greatest value and max
 * its least, which for floats are infinities. */
SHEAF_API sheaf_status sheaf_fn_min(sheaf_type input, sheaf_fn **fn);
SHEAF_API sheaf_status sheaf_fn_max(sheaf_type input, sheaf_fn **fn);

/* Integers wrap at the input's width. The last bits of floats depend on the order, but no partial
 * product overflows or underflows. No input gives 1. */
SHEAF_API sheaf_status sheaf_fn_product(sheaf_type input, sheaf_fn **fn);

/* Bit operations, for integers. No input gives all ones, 0 and 0. */
SHEAF_API sheaf_status sheaf_fn_and(sheaf_type input, sheaf_fn **fn);
SHEAF_API sheaf_status sheaf_fn_or(sheaf_type input, sheaf_fn **fn);
SHEAF_API sheaf_status sheaf_fn_xor(sheaf_type input, sheaf_fn **fn);

/* The index of the value that min or max gives, the lowest on ties; nothing for no input.
 * sheaf_add_options says how elements are numbered. */
SHEAF_API sheaf_status sheaf_fn_argmin(sheaf_type input, sheaf_fn **fn);
SHEAF_API sheaf_status sheaf_fn_argmax(sheaf_type input, sheaf_fn **fn);

/* Moments are exact, and rounded once. The mean divides by n and the others by n - ddof, and each
 * is NaN unless its divisor is positive. Given an infinity or NaN, the mean follows the sum and the
 * others are NaN. The covariance takes y as the second operand of an add. */
SHEAF_API sheaf_status sheaf_fn_mean(sheaf_type input, sheaf_fn **fn);
SHEAF_API sheaf_status sheaf_fn_variance(sheaf_type input, uint64_t ddof, sheaf_fn **fn);
SHEAF_API sheaf_status sheaf_fn_stddev(sheaf_type input, uint64_t ddof, sheaf_fn **fn);
SHEAF_API sheaf_status sheaf_fn_covariance(sheaf_type input, uint64_t ddof, sheaf_fn **fn);

/* Pearson's correlation, likewise exact and with y as the second operand. NaN if either is
 * constant. */
SHEAF_API sheaf_status sheaf_fn_correlation(sheaf_type input, sheaf_fn **fn);

/* The sum of the magnitudes, the root of the sum of the squares, and the greatest magnitude. Each
 * is exact and rounded once, so it overflows only if its value does. NaN if there is a NaN; 0 for
 * no input. For integers the first and the last are u64. */
SHEAF_API sheaf_status sheaf_fn_norm1(sheaf_type input, sheaf_fn **fn);
SHEAF_API sheaf_status sheaf_fn_norm2(sheaf_type input, sheaf_fn **fn);
SHEAF_API sheaf_status sheaf_fn_max_abs(sheaf_type input, sheaf_fn **fn);

/* Exact too, with weights as the second operand; products are not rounded. The mean and the
 * variance divide by the sum of the weights, and are NaN if it is zero or not finite. */
SHEAF_API sheaf_status sheaf_fn_weighted_sum(sheaf_type input, sheaf_fn **fn);
SHEAF_API sheaf_status sheaf_fn_weighted_mean(sheaf_type input, sheaf_fn **fn);
SHEAF_API sheaf_status sheaf_fn_weighted_variance(sheaf_type input, sheaf_fn **fn);

#endif
