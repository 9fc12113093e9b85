/* What the kernels that add rows across cells share. */
#ifndef SHEAF_CPU_CELL_ROWS_H
#define SHEAF_CPU_CELL_ROWS_H

#include "common/cells.h"
#include "cpu/stream.h"

/* For the cache line of each row that begins at element i. The rows look ahead at one pace. */
INLINE void prefetch_rows(const cell_row *rows, size_t row_count, size_t i)
{
    const uint64_t offset = rows->ahead.step * (i / LINE_ELEMENTS);
    UNROLL
    for (size_t r = 0; r < row_count; r++)
        prefetch_address(rows[r].ahead.address + offset);
}

#endif
