/* Quantiles from a t-digest, on the CPU: small, and best in the tails, but with no proven bound.
 *
 * Results are f64. They interpolate between the inputs, as NumPy's do, never fall as the
 * probability rises, and run from the exact minimum to the exact maximum. Infinities and NaNs are
 * counted separately, and order as -inf < numbers < +inf < NaN. Results depend on the split. */
#ifndef SHEAF_TDIGEST_H
#define SHEAF_TDIGEST_H

#include "sheaf/acc.h"

/* Gives q >= 2 evenly spaced quantiles, usually 101; nothing for no input. The compression is from
 * 10 to 10,000, usually 100. It keeps about that many centroids, never more than 4 * compression +
 * 128, and is exact for up to `compression` inputs. */
SHEAF_API sheaf_status sheaf_fn_tdigest(sheaf_type input, size_t compression, size_t q,
                                        sheaf_fn **fn);

/* The same at a list of probabilities from 0 to 1, which is copied. */
SHEAF_API sheaf_status sheaf_fn_tdigest_at(sheaf_type input, size_t compression, const double *at,
                                           size_t count, sheaf_fn **fn);

/* From that part of the accumulator: the values at probabilities from 0 to 1, and the fraction of
 * the input that is no greater than each value. No input gives no results. */
SHEAF_API sheaf_status sheaf_tdigest_at(const sheaf_acc *acc, size_t part,
                                        const double *probabilities, size_t count,
                                        sheaf_output *out);
SHEAF_API sheaf_status sheaf_tdigest_cdf(const sheaf_acc *acc, size_t part, const double *values,
                                         size_t count, sheaf_output *out);

#endif
