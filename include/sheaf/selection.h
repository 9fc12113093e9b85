/* Exact quantiles of numbers, the same on any context and under any split. The input is read a few
 * times, usually two or three, and is neither changed nor copied. Floats order as
 * -inf < -0 < +0 < +inf < NaN. */
#ifndef SHEAF_SELECTION_H
#define SHEAF_SELECTION_H

#include "sheaf/acc.h"

/* The values at up to SHEAF_MAX_QUANTILES probabilities from 0 to 1, in any order. Each is the one
 * with the zero-based sorted index max(ceil(p * n) - 1, 0), as in sheaf_quantiles_at: so a median
 * is the lower of two middle values. No input gives no values. */
SHEAF_API sheaf_status sheaf_exact_quantiles(sheaf_ctx *ctx, sheaf_view values,
                                             const sheaf_add_options *options,
                                             const double *probabilities, size_t count,
                                             sheaf_output *out);

/* The same at zero-based sorted indices, which must be below the number of values kept. */
SHEAF_API sheaf_status sheaf_exact_at_indices(sheaf_ctx *ctx, sheaf_view values,
                                              const sheaf_add_options *options,
                                              const uint64_t *indices, size_t count,
                                              sheaf_output *out);

/* NumPy's methods, under its names. The first is that of the calls above. */
typedef enum sheaf_quantile_method {
    SHEAF_QUANTILE_INVERTED_CDF = 0,
    SHEAF_QUANTILE_AVERAGED_INVERTED_CDF = 1,
    SHEAF_QUANTILE_CLOSEST_OBSERVATION = 2,
    SHEAF_QUANTILE_INTERPOLATED_INVERTED_CDF = 3,
    SHEAF_QUANTILE_HAZEN = 4,
    SHEAF_QUANTILE_WEIBULL = 5,
    SHEAF_QUANTILE_LINEAR = 6,
    SHEAF_QUANTILE_MEDIAN_UNBIASED = 7,
    SHEAF_QUANTILE_NORMAL_UNBIASED = 8,
    SHEAF_QUANTILE_LOWER = 9,
    SHEAF_QUANTILE_HIGHER = 10,
    SHEAF_QUANTILE_MIDPOINT = 11,
    SHEAF_QUANTILE_NEAREST = 12
} sheaf_quantile_method;

/* Exact quantiles of each cell, on the CPU. Axes, cells and absent results are as for
 * sheaf_combine_axes, and each cell gives `count` results. A method that can interpolate needs a
 * float output.
 *
 * A second operand is weights, which are rounded to f64 and summed exactly; the method must then be
 * the first. They follow the rules of sheaf_fn_weighted_quantiles. */
SHEAF_API sheaf_status sheaf_exact_quantiles_axes(sheaf_ctx *ctx, sheaf_view values, uint32_t axes,
                                                  const sheaf_add_options *options,
                                                  const double *probabilities, size_t count,
                                                  sheaf_quantile_method method, sheaf_output *out);

/* For input that is in several places, a selection makes the passes one at a time:
 *
 *     while (sheaf_selection_next(selection, &acc) == SHEAF_OK && acc)
 *         add all of the input to acc, in any pieces and on any contexts;
 *     sheaf_selection_extract(selection, &out);
 *
 * It has one writer, and keeps a copy of the list. */
typedef struct sheaf_selection sheaf_selection;

SHEAF_API sheaf_status sheaf_selection_of_quantiles(sheaf_type input, const double *probabilities,
                                                    size_t count, sheaf_selection **selection);
SHEAF_API sheaf_status sheaf_selection_of_indices(sheaf_type input, const uint64_t *indices,
                                                  size_t count, sheaf_selection **selection);

/* For the exact values at the target ranks of that part, which must be `quantiles` of numbers. */
SHEAF_API sheaf_status sheaf_selection_like(const sheaf_fn *fn, size_t part,
                                            sheaf_selection **selection);
SHEAF_API void sheaf_selection_free(sheaf_selection *selection);

/* The accumulators of later passes hold at most this many of the values, 64 or more. Fewer mean
 * more passes. The default is 2^19 plus 4 for each result. Within the limit, a pass holds about
 * 1/80 of the input, or 8,192 values plus 4 for each result if that is more. */
SHEAF_API sheaf_status sheaf_selection_limit(sheaf_selection *selection, size_t values);

/* Ends a pass, and gives the accumulator of the next, or null if there is none. It is the
 * selection's, and lives until the next call. It merges, encodes and decodes like any other, given
 * its function. A pass with more or fewer values than the first gives SHEAF_ERR_MISMATCH.
 * So does input that changes in a way that keeps the passes from ending. Other changes go unseen.
 */
SHEAF_API sheaf_status sheaf_selection_next(sheaf_selection *selection, sheaf_acc **acc);

/* Once there is no next pass. */
SHEAF_API sheaf_status sheaf_selection_extract(const sheaf_selection *selection, sheaf_output *out);

#endif
