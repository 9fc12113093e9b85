/* Approximate quantiles, from deterministic sketches that bound their own error. docs/quantiles.md
 * compares them. */
#ifndef SHEAF_QUANTILES_H
#define SHEAF_QUANTILES_H

#include "sheaf/acc.h"

enum { SHEAF_MAX_QUANTILES = 10000000, SHEAF_MAX_BINS = 1 << 20 };

/* Start from {.size = sizeof(sheaf_quantiles_options)}; zero means the default. */
typedef struct sheaf_quantiles_options {
    size_t size;
    /* The rank error is at most epsilon * n. From 1e-7 to below 1; by default min(1/q, 0.01). */
    double epsilon;
    /* The n up to which the sketch is kept smallest; by default 1e9. The bound holds for any n. */
    uint64_t max_input;
    /* Nonzero reverses the order. */
    uint64_t descending;
} sheaf_quantiles_options;

/* Gives q of the input values, where q is from 2 to SHEAF_MAX_QUANTILES: the exact minimum, q - 2
 * evenly spaced ones and the exact maximum. The target rank of value i is the zero-based sorted
 * index ceil(i * n / (q - 1)) - 1, or 0 for the first. Fewer than q inputs give all of them,
 * sorted, and up to 1,024 give exact answers.
 *
 * Floats order as -inf < -0 < +0 < +inf < NaN. The same calls on the same context of one member
 * give the same output; other splits may give other outputs, each within the bound. */
SHEAF_API sheaf_status sheaf_fn_quantiles(sheaf_type input, size_t q,
                                          const sheaf_quantiles_options *options, sheaf_fn **fn);

/* The same at a list of probabilities from 0 to 1, with one result for each; see
 * sheaf_quantiles_at. The default epsilon is a tenth of the least nonzero p or 1 - p, kept from
 * 1e-7 to 0.01. The list is copied, and its text must fit in a spec. */
SHEAF_API sheaf_status sheaf_fn_quantiles_at(sheaf_type input, const double *at, size_t count,
                                             const sheaf_quantiles_options *options, sheaf_fn **fn);

/* Estimates as f64, from counts in at most `bins` bins: 2 to SHEAF_MAX_BINS, and usually 4,096. The
 * saved state depends only on the values, whatever the context and the split. The ends are exact,
 * and so is every result for up to `bins` distinct values.
 *
 * `at` lists q probabilities, or is null for the target ranks of sheaf_fn_quantiles. */
SHEAF_API sheaf_status sheaf_fn_binned_quantiles(sheaf_type input, const double *at, size_t q,
                                                 size_t bins, sheaf_fn **fn);

/* The same with the second operand as weights, which are summed exactly. Its target is the least
 * value whose running share of the weight, rounded to f64, is at least p. The ends are the least
 * and the greatest value that have weight, and if none has there are no results. A negative,
 * infinite or NaN weight gives SHEAF_ERR_ARGUMENT. */
SHEAF_API sheaf_status sheaf_fn_weighted_quantiles(sheaf_type input, const double *at, size_t q,
                                                   size_t bins, sheaf_fn **fn);

/* Negative, zero or positive, as for qsort_r. It is called from several threads at once. */
typedef int sheaf_compare(const void *a, const void *b, void *user);

/* As sheaf_fn_quantiles, for records in the comparator's order, on the CPU. `user` must outlive the
 * function. */
SHEAF_API sheaf_status sheaf_fn_quantiles_by(sheaf_type record, size_t q, sheaf_compare *compare,
                                             void *user, const sheaf_quantiles_options *options,
                                             sheaf_fn **fn);

/* Copies of a function whose one part is `quantiles`, with one parameter changed. */
SHEAF_API sheaf_status sheaf_quantiles_with_epsilon(const sheaf_fn *quantiles, double epsilon,
                                                    sheaf_fn **fn);
SHEAF_API sheaf_status sheaf_quantiles_with_max_input(const sheaf_fn *quantiles, uint64_t max_input,
                                                      sheaf_fn **fn);

/* The probability of each result of that part, as f64: its list, or q evenly spaced ones from 0 to
 * 1. The part may be quantiles, binned_quantiles, weighted_quantiles or tdigest. */
SHEAF_API sheaf_status sheaf_quantiles_probabilities(const sheaf_fn *fn, size_t part,
                                                     sheaf_output *out);

/* Every result of every `quantiles` part of the accumulator lies within this many ranks of its
 * target rank. This says nothing of binned or weighted quantiles or of t-digests, and gives
 * SHEAF_ERR_ARGUMENT if there is no `quantiles` part. */
SHEAF_API sheaf_status sheaf_quantiles_rank_error(const sheaf_acc *acc, uint64_t *ranks);

/* The calls below query part `part` of the accumulator, which is 0 unless the function is composed.
 * It must be `quantiles`, except that the first two also take binned and weighted quantiles. */

/* The values at any probabilities from 0 to 1, in any order. Without weights, the target rank is
 * the index max(ceil(p * n) - 1, 0), where a p that is the double nearest to k / n counts as k / n.
 * No input gives no values. */
SHEAF_API sheaf_status sheaf_quantiles_at(const sheaf_acc *acc, size_t part,
                                          const double *probabilities, size_t count,
                                          sheaf_output *out);

/* For each probability, two f64 values between which the true quantile certainly lies, ends
 * included. A NaN counts as the greatest value. A sketch with a comparator has no bounds. */
SHEAF_API sheaf_status sheaf_quantiles_bounds(const sheaf_acc *acc, size_t part,
                                              const double *probabilities, size_t count,
                                              sheaf_output *low, sheaf_output *high);

/* How many inputs come no later than `value`, an element of the sketch's type; within the bound. */
SHEAF_API sheaf_status sheaf_quantiles_rank_of(const sheaf_acc *acc, size_t part, const void *value,
                                               uint64_t *rank);

/* How many values the sketch holds. */
SHEAF_API sheaf_status sheaf_quantiles_retained(const sheaf_acc *acc, size_t part, size_t *values);

#endif
