/* Narrow cells as the host and the kernels see them: each count, limb, extreme and index is stored
 * in a column of its own, with an entry for each cell. */
#ifndef SHEAF_COMMON_CELLS_H
#define SHEAF_COMMON_CELLS_H

#include "common/binary_op.h"
#include "common/lookahead.h"

enum { CELL_ROWS = 8 }; /* the rows that are added across the cells at once */
enum { MOST_LIMBS = 4 };

typedef enum sum_kind { SUM_OF_VALUES, SUM_OF_SQUARES, SUM_OF_PRODUCTS } sum_kind;

/* A cell's exact sum is that of its *limbs*: a few doubles, each holding what those before it
 * rounded off. Limb j of cell i is limbs[j * pitch + i]. */
typedef struct sum_columns {
    sum_kind kind;
    double *limbs;
    size_t pitch;
} sum_columns;

INLINE size_t limbs_of(sum_kind kind) { return kind == SUM_OF_VALUES ? 2 : MOST_LIMBS; }

/* The count of cell i is shared + own[i] modulo 2^64, or just `shared` if `own` is null. */
typedef struct cell_counts {
    uint64_t shared;
    uint64_t *own;
} cell_counts;

/* The best element so far and, unless `indices` is null, the least index at which it lies. */
typedef struct extreme_columns {
    binary_op op;
    void *values;
    int64_t *indices;
} extreme_columns;

/* A row of values to add to cells. A missing value keeps its place, and holds the identity. */
typedef struct cell_row {
    const void *x;
    const double *y;        /* for products */
    const int64_t *indices; /* if null, they count up from first_index */
    int64_t first_index;
    const uint16_t *keep; /* null if no value is missing */
    lookahead ahead;
} cell_row;

#endif
