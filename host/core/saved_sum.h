/* The saved form of a wide sum; see docs/saved-state.md. */
#ifndef SHEAF_CORE_SAVED_SUM_H
#define SHEAF_CORE_SAVED_SUM_H

#include "core/bytes.h"
#include "core/wide_sum.h"

void sum_encode(digit_span d, byte_writer *out);

typedef struct decoded_sum {
    digit_span span; /* it points into `cells` */
    int64_t cells[REAL_CELLS(MOST_FACTORS)];
} decoded_sum;

/* Whether `count` terms could add up to this sum. Merging such sums gives another, so merges cannot
 * overflow. */
bool is_possible_sum(const sum_form *f, digit_span d, uint64_t count);

/* Refuses a sum that `count` terms could not add up to. */
sheaf_status sum_decode(const sum_form *f, bool may_be_infinite, uint64_t count, byte_reader *in,
                        decoded_sum *sum);

#endif
