/* What the kernels that add rows across cells share. */
#ifndef SHEAF_CPU_CELL_ROWS_H
#define SHEAF_CPU_CELL_ROWS_H

#include "common/cells.h"
#include "cpu/limb_columns.h"
#include "cpu/stream.h"

// NOLINTNEXTLINE(misc-redundant-expression): they are equal in some builds
enum { HALVES = LANES / WIDE_LANES }; /* the 64-bit vectors that one vector of elements widens to */

/* Prefetches on behalf of the cache line that begins at element i of each row. All the rows'
 * lookaheads must have the same step. */
INLINE void prefetch_rows(const cell_row *rows, size_t row_count, size_t i)
{
    const uint64_t offset = rows->ahead.step * (i / LINE_ELEMENTS);
    UNROLL
    for (size_t r = 0; r < row_count; r++)
        prefetch_address(rows[r].ahead.address + offset);
}

#if ELEM_FLOAT
INLINE wide_real x_of(const cell_row *row, size_t i, size_t count)
{
    const elem_bits *x = (const elem_bits *)row->x + i;
    return AS(wide_real, count == WIDE_LANES ? wide_load(x) : wide_load_some(x, count));
}

INLINE wide_real y_of(sum_kind kind, const cell_row *row, size_t i, size_t count)
{
    return kind == SUM_OF_PRODUCTS ? reals_load(row->y + i, count) : wide_of(0);
}
#endif

#endif
