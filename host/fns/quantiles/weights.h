/* What the weights of quantiles may be, and when a running sum of them reaches a probability. */
#ifndef SHEAF_FNS_QUANTILES_WEIGHTS_H
#define SHEAF_FNS_QUANTILES_WEIGHTS_H

#include "core/sum_rows.h"

/* Refuses a weight that is negative, infinite or NaN. */
sheaf_status check_weights(isa set, const double *weights, size_t count, bool *has_zero);

/* The threshold from which a running sum's share of the total, rounded to f64, is at least a
 * probability. */
typedef struct weight_target {
    exact threshold;
    bool includes_threshold;
} weight_target;

/* The probability is above 0. */
void weight_target_begin(weight_target *t, double probability, const exact *total);
bool reaches_target(const weight_target *t, const exact *running);

/* Approximates the quotient of two numbers, either of which may be too large for a double. */
double approximate_ratio(const exact *part, const exact *whole);

/* Room for one wide sum of weights. */
typedef struct weight_sum {
    _Alignas(wide_sum) char bytes[sizeof(wide_sum) + REAL_CELLS(1) * sizeof(int64_t)];
} weight_sum;

static inline wide_sum *wide_sum_of(const weight_sum *w) { return (wide_sum *)w->bytes; }

void weight_sum_begin(weight_sum *w);
void weight_sum_add_digits(weight_sum *w, digit_span more);
void weight_sum_add(weight_sum *w, isa set, const double *weights, size_t count);
void exact_of_weight(exact *x, const weight_sum *w);

#endif
