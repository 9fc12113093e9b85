/* The kernels of narrow cells as the host sees them. See cpu/kernels.h. */
#ifndef SHEAF_CPU_CELL_KERNELS_H
#define SHEAF_CPU_CELL_KERNELS_H

#include "common/fixed.h"
#include "common/formula.h"

typedef struct cell_kernels {
    /* In the tables for floats. See cpu/cell_sums.h. */
    size_t (*sum_across)(sum_columns c, const cell_row *rows, size_t row_count, size_t count,
                         uint32_t *missed);
    size_t (*sum_runs)(sum_columns c, const cell_row *row, const uint32_t *ends, size_t runs,
                       uint32_t *missed);

    /* See cpu/cell_extremes.h. */
    void (*extremes_across)(extreme_columns c, const cell_row *rows, size_t row_count,
                            size_t count);
    void (*extremes_of_runs)(extreme_columns c, const cell_row *row, const uint32_t *ends,
                             size_t runs);
    void (*extremes_scattered)(extreme_columns c, const cell_row *row, const int64_t *cells,
                               size_t count);

    /* The rest are in the table for f64. This adds `amount` to the count of each cell that is kept.
     * A null `keep` keeps all. */
    void (*count_across)(uint64_t *counts, const uint16_t *keep, size_t count, uint64_t amount);
    size_t (*merge_sums)(sum_columns c, sum_columns from, size_t count, uint32_t *missed);
    /* See cpu/fixed.h. */
    size_t (*scatter_fixed)(fixed_sums f, const scattered_terms *terms, uint32_t *missed);
    size_t (*fixed_to_limbs)(fixed_sums f, sum_columns c, size_t count, uint32_t *missed);
    /* See cpu/round_cells.h. */
    bool (*estimate)(formula f, const sum_columns *sums, cell_counts counts, size_t count,
                     bool is_for_narrower, double *results);
} cell_kernels;

#endif
