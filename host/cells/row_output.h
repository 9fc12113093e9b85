/* Output rows of tables and groups. Each thread fills a row buffer of its own. The buffers are
 * copied to the caller's outputs only when all have succeeded, so a failure writes no rows. */
#ifndef SHEAF_CELLS_ROW_OUTPUT_H
#define SHEAF_CELLS_ROW_OUTPUT_H

#include "cells/extract.h"
#include "sheaf/table.h"

enum {
    COLUMN_KEYS,
    COLUMN_KEY_ENDS,
    COLUMN_RESULTS,
    COLUMN_RESULT_ENDS,
    COLUMN_STARTS,
    COLUMN_ENDS,
    COLUMNS
};

typedef struct row_buffer {
    /* Offsets are i64, from this buffer's start. */
    _Alignas(BLOCK_ALIGNMENT) results columns[COLUMNS];
    size_t rows;
    size_t shortest, longest; /* the fewest and most results in a row */
    extractor extractor;      /* for narrow cells; it is begun when first needed */
} row_buffer;

typedef struct row_output {
    sheaf_output *outputs[COLUMNS]; /* null if unwanted */
    sheaf_ctx *ctx;
    const part *parts;
    size_t part_count;
    size_t count;
    row_buffer *each;
} row_output;

/* Call row_output_end even if row_output_begin fails. Given SHEAF_OK, it copies the rows to the
 * outputs, or returns the reason why they do not fit. */
sheaf_status row_output_begin(row_output *s, sheaf_ctx *ctx, const sheaf_fn *fn,
                              const sheaf_rows *wanted, size_t count);
sheaf_status row_output_end(row_output *s, sheaf_status status);

/* Ends a row with the results of a state. */
sheaf_status row_buffer_put_state(const row_output *s, row_buffer *own, const state *of);
/* Ends a row for each of the first `count` cells. */
sheaf_status row_buffer_put_narrow(const row_output *s, row_buffer *own, const narrow_cells *cells,
                                   size_t count);
void row_buffer_clear(row_buffer *own);

#endif
