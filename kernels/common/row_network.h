/* Sorting networks over ROWS registers. The file that includes this defines `network_row`, a key or
 * a vector of keys, and `order`, which puts two of them in order. */
#ifndef SHEAF_COMMON_ROW_NETWORK_H
#define SHEAF_COMMON_ROW_NETWORK_H

#include "common/runs.h"

INLINE void order_rows_apart(network_row *rows, size_t distance)
{
    UNROLL
    for (size_t r = 0; r < ROWS; r++)
        if ((r & distance) == 0)
            order(&rows[r], &rows[r + distance]);
}

/* Sorts the columns of each bitonic group of `group` <= ROWS rows. */
INLINE void clean_rows(network_row *rows, size_t group)
{
    if (group >= 8)
        order_rows_apart(rows, 4);
    if (group >= 4)
        order_rows_apart(rows, 2);
    if (group >= 2)
        order_rows_apart(rows, 1);
}

/* Batcher's odd-even network for eight: 19 comparisons, where the bitonic one takes 24. */
INLINE void sort_rows(network_row *rows)
{
    order_rows_apart(rows, 1);
    order_rows_apart(rows, 2);
    order(&rows[1], &rows[2]);
    order(&rows[5], &rows[6]);
    order_rows_apart(rows, 4);
    order(&rows[2], &rows[4]);
    order(&rows[3], &rows[5]);
    order(&rows[1], &rows[2]);
    order(&rows[3], &rows[4]);
    order(&rows[5], &rows[6]);
}

#endif
