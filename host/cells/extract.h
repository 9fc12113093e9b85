/* The results of cells, as rows of equal length. A row has each part's results in turn, padded to
 * the most that the part can give. A padding result is *absent*: NaN in a float, -1 for an index,
 * and otherwise 0. */
#ifndef SHEAF_CELLS_EXTRACT_H
#define SHEAF_CELLS_EXTRACT_H

#include "cells/narrow.h"
#include "dispatch/context.h"

/* One thread's working memory. A zeroed struct is safe to release. */
typedef struct extractor {
    _Alignas(BLOCK_ALIGNMENT) const part *parts;
    size_t part_count;
    size_t row_bytes;
    isa isa;
    bool has_empty_row; /* the row is made on first use, since making it can fail */
    results results;
    state *scratch;
    buffer empty_row;
    wide_room room;
    cell_report report;
} extractor;

size_t row_length(const part *parts, size_t count);

/* Checks that the parts can be given in that type. */
sheaf_status check_result_type(const part *parts, size_t count, sheaf_type type);

sheaf_status extractor_begin(extractor *x, isa set, const sheaf_fn *fn, const part *parts,
                             size_t count, sheaf_type type);
void extractor_release(extractor *x);

/* Both need the default floating-point mode. The rows of narrow cells lie `step` rows apart. */
sheaf_status extract_state(extractor *x, const state *s, char *row);
sheaf_status extract_narrow(extractor *x, const narrow_cells *cells, size_t first, size_t count,
                            char *rows, ptrdiff_t step);

#endif
