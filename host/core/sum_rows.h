/* Many exact sums of weights, a row for each. A row is a wide sum of f64 (common/wide.h) without
 * the digits that no row needs, so ordinary weights take about 64 bytes a row. */
#ifndef SHEAF_CORE_SUM_ROWS_H
#define SHEAF_CORE_SUM_ROWS_H

#include "core/memory.h"
#include "core/wide_sum.h"

/* The digits from `first` to before `end`. All zeros is none. */
typedef struct digit_range {
    size_t first, end;
} digit_range;

/* All zeros is an empty one. */
typedef struct sum_rows {
    buffer cells;
    size_t count;
    size_t next_free; /* one more than the number of the first free row, or 0 */
    digit_range digits;
    uint64_t uncarried; /* no digit, summed over all the rows, exceeds this many times 2^32 */
} sum_rows;

static inline sum_form weight_form(void) { return sum_form_of((powers){1, 0}, SHEAF_F64); }

void sum_rows_reset(sum_rows *r);

/* Makes room for that many rows in all, with those digits too. No sum changes. */
sheaf_status sum_rows_reserve(sum_rows *r, size_t count, digit_range digits);

/* Reserves room for that many rows of typical weights, so that a state's memory use is known before
 * values are added. */
sheaf_status sum_rows_reserve_typical(sum_rows *r, size_t count);

/* The digits that rows need in order to take a sum. */
digit_range digits_to_hold(digit_span sum);

/* Adds weight i, of a widened type, to row rows[i]. `count` is at most BIN_BLOCK. It reserves any
 * more digits that the weights need. */
sheaf_status sum_rows_add(sum_rows *r, isa set, factor weights, size_t count, const uint64_t *rows);

/* The calls below need their room to have been reserved. This one returns the number of a new row
 * of zeros. */
size_t sum_rows_take(sum_rows *r);

/* Adds row `from` to row `into`, and frees row `from`. */
void sum_rows_join(sum_rows *r, size_t from, size_t into);

/* sum_rows_add_digits does not update `uncarried`. The caller does that with sum_rows_count_adds,
 * once for all the rows of a source. */
void sum_rows_add_digits(sum_rows *r, size_t row, digit_span more);
void sum_rows_count_adds(sum_rows *r, uint64_t uncarried);

digit_span sum_rows_digits(const sum_rows *r, size_t row);

#endif
