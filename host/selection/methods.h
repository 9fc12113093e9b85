/* Where each method finds a quantile among sorted values. These need the default floating-point
 * mode. */
#ifndef SHEAF_SELECTION_METHODS_H
#define SHEAF_SELECTION_METHODS_H

#include "fns/quantiles/wide_keys.h"
#include "sheaf/selection.h"

/* A point that lies a fraction, below 1, of the way from a sorted index to the next. */
typedef struct sorted_point {
    uint64_t index;
    double fraction;
} sorted_point;

bool interpolates(sheaf_quantile_method method);

/* There must be some values. The index never falls as the probability rises. */
sorted_point point_at(sheaf_quantile_method method, double probability, uint64_t values);

/* Interpolates between the values of two wide keys. The fraction must be above 0. */
double interpolate(key_kind kind, int64_t low, int64_t high, double fraction);

#endif
