/* The saved form of a wide sum; see docs/saved-state.md. */
#ifndef SHEAF_CORE_SAVED_SUM_H
#define SHEAF_CORE_SAVED_SUM_H

#include "core/bytes.h"
#include "core/wide_sum.h"

void sum_encode(digit_span d, byte_writer *out);

typedef struct decoded_sum {
    digit_span span; /* of the cells */
    int64_t cells[REAL_CELLS(MOST_FACTORS)];
} decoded_sum;

/* It refuses what `count` terms cannot add up to. */
sheaf_status sum_decode(const sum_form *f, bool may_be_infinite, uint64_t count, byte_reader *in,
                        decoded_sum *sum);

#endif
