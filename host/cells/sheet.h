/* Rows on their way to the caller. Each thread fills a sheet, and they are handed over together,
 * once all are known to be good. */
#ifndef SHEAF_CELLS_SHEET_H
#define SHEAF_CELLS_SHEET_H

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

typedef struct sheet {
    _Alignas(BLOCK_ALIGNMENT) results columns[COLUMNS]; /* ends count within the sheet, as i64 */
    size_t rows;
    size_t shortest, longest; /* of its rows' results */
    extractor extractor;      /* for narrow cells; it is begun when first needed */
} sheet;

typedef struct sheets {
    sheaf_output *outputs[COLUMNS]; /* null if unwanted */
    sheaf_ctx *ctx;
    const part *parts;
    size_t part_count;
    size_t count;
    sheet *each;
} sheets;

/* End is due even if begin fails. If the status is SHEAF_OK it hands the rows over, or says why
 * not. */
sheaf_status sheets_begin(sheets *s, sheaf_ctx *ctx, const sheaf_fn *fn, const sheaf_rows *wanted,
                          size_t count);
sheaf_status sheets_end(sheets *s, sheaf_status status);

/* Ends a row with the results of a state. */
sheaf_status sheet_put_results(const sheets *s, sheet *own, const state *of);
/* Ends a row for each of the first `count` cells. */
sheaf_status sheet_put_narrow(const sheets *s, sheet *own, const narrow_cells *cells, size_t count);
void sheet_clear(sheet *own);

#endif
