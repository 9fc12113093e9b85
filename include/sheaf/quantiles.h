/* Approximate quantiles, from a deterministic sketch that bounds its own error. */
#ifndef SHEAF_QUANTILES_H
#define SHEAF_QUANTILES_H

#include "sheaf/acc.h"

enum { SHEAF_MAX_QUANTILES = 10000000 };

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

/* Gives q >= 2 of the input values: the exact minimum, q - 2 evenly spaced ones and the exact
 * maximum. Value i aims at the zero-based sorted index ceil(i * n / (q - 1)) - 1. Fewer than q
 * inputs give all of them, sorted, and up to 1,024 give exact answers.
 *
 * Floats order as -inf < -0 < +0 < +inf < NaN. The same calls on the same context of one member
 * give the same output; other splits may give other outputs, each within the bound. */
SHEAF_API sheaf_status sheaf_fn_quantiles(sheaf_type input, size_t q,
                                          const sheaf_quantiles_options *options, sheaf_fn **fn);

/* Negative, zero or positive, as for qsort_r. It is called from several threads at once. */
typedef int sheaf_compare(const void *a, const void *b, void *user);

/* The same for records in the comparator's order, on the CPU. `user` must outlive the function. */
SHEAF_API sheaf_status sheaf_fn_quantiles_by(sheaf_type record, size_t q, sheaf_compare *compare,
                                             void *user, const sheaf_quantiles_options *options,
                                             sheaf_fn **fn);

/* Copies of a quantile function, with one parameter changed. */
SHEAF_API sheaf_status sheaf_quantiles_with_epsilon(const sheaf_fn *quantiles, double epsilon,
                                                    sheaf_fn **fn);
SHEAF_API sheaf_status sheaf_quantiles_with_max_input(const sheaf_fn *quantiles, uint64_t max_input,
                                                      sheaf_fn **fn);

/* Every output of every sketch in the accumulator lies within this many ranks of its aim. */
SHEAF_API sheaf_status sheaf_quantiles_rank_error(const sheaf_acc *acc, uint64_t *ranks);

/* The calls below ask the sketch that is part `part` of the accumulator: 0, unless composed. */

/* The values at any probabilities from 0 to 1, in any order. Each aims at the index ceil(p * n) -
 * 1, where a p that is the double nearest to k / n counts as k / n. No input gives no values. */
SHEAF_API sheaf_status sheaf_quantiles_at(const sheaf_acc *acc, size_t part,
                                          const double *probabilities, size_t count,
                                          sheaf_output *out);

/* How many inputs come no later than `value`, an element of the sketch's type; within the bound. */
SHEAF_API sheaf_status sheaf_quantiles_rank_of(const sheaf_acc *acc, size_t part, const void *value,
                                               uint64_t *rank);

/* How many values the sketch holds. */
SHEAF_API sheaf_status sheaf_quantiles_retained(const sheaf_acc *acc, size_t part, size_t *values);

#endif
