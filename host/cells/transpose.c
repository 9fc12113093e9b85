#include "cells/transpose.h"

#include <string.h>

#include "common/keep.h"

typedef uint64_t rows[CELL_ROWS][TRANSPOSED_PITCH];

INLINE void transpose_values(const short_runs *runs, size_t place, size_t row_count,
                             const char *from, size_t width, rows to)
{
    for (size_t run = 0, count = runs->count; run < count; run++) {
        const size_t first = runs->starts[run] + place;
        const size_t end = runs->starts[run + 1];
        if (first + CELL_ROWS <= end) {
            UNROLL
            for (size_t r = 0; r < CELL_ROWS; r++)
                memcpy((char *)to[r] + run * width, from + (first + r) * width, width);
            continue;
        }
        for (size_t r = 0; r < row_count; r++)
            memcpy((char *)to[r] + run * width,
                   first + r < end ? from + (first + r) * width : (const char *)&runs->identity,
                   width);
    }
}

/* Gaps and padding get the greatest index, which loses every tie. */
static void transpose_indices(const short_runs *runs, size_t place, size_t row_count, rows to)
{
    const cell_row row = runs->row;
    for (size_t run = 0, count = runs->count; run < count; run++) {
        const size_t end = runs->starts[run + 1];
        for (size_t r = 0, i = runs->starts[run] + place; r < row_count; r++, i++)
            to[r][run] = i >= end || (row.keep && !is_kept(row.keep, i)) ? INT64_MAX
                         : row.indices                                   ? (uint64_t)row.indices[i]
                                       : (uint64_t)row.first_index + i;
    }
}

void transpose_runs(short_runs *runs, size_t place, size_t row_count, transposed *to)
{
    const lookahead ahead = runs->row.ahead;
    if (runs->width == 8)
        transpose_values(runs, place, row_count, runs->row.x, 8, to->x);
    else
        transpose_values(runs, place, row_count, runs->row.x, 4, to->x);
    if (runs->row.y)
        transpose_values(runs, place, row_count, (const char *)runs->row.y, 8, to->more);
    if (runs->has_indices)
        transpose_indices(runs, place, row_count, to->more);
    for (size_t r = 0; r < row_count; r++)
        to->rows[r] =
            (cell_row){to->x[r], (const double *)to->more[r], (const int64_t *)to->more[r],
                       .ahead = {ahead.address + r * ahead.step, row_count * ahead.step}};
    runs->row.ahead = lookahead_after(ahead, row_count * runs->count * runs->width);
}
