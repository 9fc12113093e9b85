/* The results of all the cells, which are held until all are known to be good. */
#ifndef SHEAF_GRID_CELL_OUTPUT_H
#define SHEAF_GRID_CELL_OUTPUT_H

#include "cells/extract.h"

typedef struct cell_output {
    sheaf_output *out;
    size_t count; /* of results */
    buffer rows;
    size_t workers;
    extractor *extractors;
} cell_output;

/* End is due even if begin fails. If the status is SHEAF_OK it hands the results over. */
sheaf_status cell_output_begin(cell_output *o, const sheaf_ctx *ctx, const sheaf_fn *fn,
                               const part *only, size_t cells, size_t workers, sheaf_output *out);
sheaf_status cell_output_end(cell_output *o, sheaf_ctx *ctx, sheaf_status status);

static inline char *row_of(const cell_output *o, size_t cell)
{
    return o->rows.bytes + cell * o->extractors->row_bytes;
}

#endif
