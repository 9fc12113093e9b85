/* The results of all the cells. They go to a buffer first, so that a failure leaves the output
 * unchanged. Large outputs that cannot fail are written directly, because the extra copy costs as
 * much as combining a few values for each cell. */
#ifndef SHEAF_GRID_CELL_OUTPUT_H
#define SHEAF_GRID_CELL_OUTPUT_H

#include "cells/extract.h"

typedef struct cell_output {
    sheaf_output *out;
    size_t count; /* of results */
    char *rows;   /* in `held`, or the caller's */
    buffer held;
    size_t workers;
    extractor *extractors;
} cell_output;

/* Whether the results of that many narrow cells should be written directly to the output. */
bool may_write_directly(const sheaf_output *out, size_t cells);

/* Call cell_output_end even if cell_output_begin fails. Given SHEAF_OK, it copies the results to
 * the output. */
sheaf_status cell_output_begin(cell_output *o, const sheaf_ctx *ctx, const sheaf_fn *fn,
                               const part *only, size_t cells, size_t workers, bool is_direct,
                               sheaf_output *out);
sheaf_status cell_output_end(cell_output *o, sheaf_ctx *ctx, sheaf_status status);

static inline char *row_of(const cell_output *o, size_t cell)
{
    return o->rows + cell * o->extractors->row_bytes;
}

/* Refuses an output of the wrong type, or with too little room. */
sheaf_status count_cell_results(const part *parts, size_t part_count, size_t cells,
                                sheaf_output *out, size_t *count);

#endif
