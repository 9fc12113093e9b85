/* Transposes short runs into rows, so that a kernel takes one run in each vector lane. That costs
 * less than a reduction across the lanes for every run. */
#ifndef SHEAF_CELLS_TRANSPOSE_H
#define SHEAF_CELLS_TRANSPOSE_H

#include "common/cells.h"

enum { LONGEST_SHORT_RUN = 48, TRANSPOSED_RUNS = 128 };

/* Rows a power of two apart would map to the same cache sets, so they are padded. */
enum { TRANSPOSED_PITCH = TRANSPOSED_RUNS + 8 };

/* Run i is the values of the row from starts[i] to starts[i + 1]. */
typedef struct short_runs {
    cell_row row;
    size_t width;      /* of a value: 4 or 8 */
    uint64_t identity; /* its bits, which pad a run that has ended */
    bool has_indices;
    size_t count;
    uint32_t starts[TRANSPOSED_RUNS + 1];
} short_runs;

typedef struct transposed {
    cell_row rows[CELL_ROWS];
    _Alignas(CACHE_LINE) uint64_t x[CELL_ROWS][TRANSPOSED_PITCH];
    uint64_t more[CELL_ROWS][TRANSPOSED_PITCH]; /* y, or indices */
} transposed;

/* Row r takes value `place` + r of every run. The runs' lookahead moves on. */
void transpose_runs(short_runs *runs, size_t place, size_t row_count, transposed *to);

#endif
