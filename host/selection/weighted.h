/* Weighted selection among keys in memory. */
#ifndef SHEAF_SELECTION_WEIGHTED_H
#define SHEAF_SELECTION_WEIGHTED_H

#include "fns/quantiles/weights.h"
#include "selection/columns.h"

/* For keys that are only part of a column: the weight of the column's lesser keys, and of the whole
 * column. Both are null if the keys are the whole column. */
typedef struct weight_around {
    const weight_sum *before;
    const exact *total;
} weight_around;

/* Answers some targets, whose probabilities are above 0 and below 1 and whose values are among the
 * keys. No weight may be zero. It reorders the keys, and `spare` needs room for `count` +
 * PIECE_SLACK of them. It returns false if the weights do not reach every target. */
bool select_weighted(column_targets *t, span targets, weighted_keys from, size_t count,
                     weighted_keys spare, weight_around around);

/* Makes room for that many keys and weights, and for PIECE_SLACK more. */
sheaf_status reserve_weighted(buffer *memory, size_t count, bool has_weights, weighted_keys *room);

#endif
