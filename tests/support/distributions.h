/* For tests of functions whose state depends only on the values. What these give is freed when the
 * test ends. */
#ifndef SHEAF_SUPPORT_DISTRIBUTIONS_H
#define SHEAF_SUPPORT_DISTRIBUTIONS_H

#include "harness.h"

/* Weights for quantiles, of any type and spread, among which are zeros. */
sheaf_view random_weights(size_t count);

/* An accumulator of the values, with that second operand, on any context. */
sheaf_acc *weighed_on(sheaf_ctx *on, const char *spec, sheaf_view values, sheaf_view second);

/* The same from shuffled pieces, some of them saved and opened, which are merged in a random tree.
 */
sheaf_acc *weighed_in_pieces(const char *spec, sheaf_view values, sheaf_view second);

/* By MPFR: the least value whose running share of the weight, rounded to f64, is at least each
 * probability; at 0 and 1, the ends that have weight. Null if no value has. */
number *oracle_weighted_quantiles(sheaf_view values, sheaf_view weights,
                                  const double *probabilities, size_t count);

#endif
