/* Many exact sums of weights, a row for each. A row is a wide sum of f64 (common/wide.h) less the
 * digits that no row needs, so ordinary weights take about 64 bytes a row. */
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
    size_t next_free; /* one more than a row that was given up, or 0 */
    digit_range digits;
    uint64_t uncarried; /* no digit, summed over all the rows, exceeds this many times 2^32 */
} sum_rows;

static inline sum_form weight_form(void) { return sum_form_of((powers){1, 0}, SHEAF_F64); }

void sum_rows_reset(sum_rows *r);

/* Makes room for that many rows in all, with those digits too. No sum changes. */
sheaf_status sum_rows_reserve(sum_rows *r, size_t count, digit_range digits);

/* Room for that many rows of ordinary weights, so that what a state will take is known early. */
sheaf_status sum_rows_expect(sum_rows *r, size_t count);

/* The digits that rows need in order to take a sum. */
digit_range digits_to_hold(digit_span sum);

/* Adds weight i, of a widened type, to rows[i]. There are at most BIN_BLOCK. It makes its own room.
 */
sheaf_status sum_rows_add(sum_rows *r, isa set, factor weights, size_t count, const uint64_t *rows);

/* The rest need the room to have been reserved. This gives a row that is zero. */
size_t sum_rows_take(sum_rows *r);

/* Adds a row to another, and gives the first up. */
void sum_rows_join(sum_rows *r, size_t from, size_t into);

/* Adding digits does not count them as uncarried: the caller does that once for a whole source. */
void sum_rows_add_digits(sum_rows *r, size_t row, digit_span more);
void sum_rows_note_adds(sum_rows *r, uint64_t uncarried);

digit_span sum_rows_digits(const sum_rows *r, size_t row);

#endif
