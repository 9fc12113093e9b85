/* Sorts the short columns of a matrix, a column in each lane. */
#ifndef SHEAF_CPU_COLUMNS_H
#define SHEAF_CPU_COLUMNS_H

#include "cpu/distribution_kernels.h"
#include "cpu/network.h"

INLINE void move_lanes(key_matrix m, elem_bits *first, size_t lanes, elem_bits *rows, bool is_back)
{
    for (size_t row = 0; row < m.rows; row++, first += m.row_step, rows += LANES) {
        if (m.column_step == 1 && lanes == LANES)
            vec_store(is_back ? first : rows, vec_load(is_back ? rows : first));
        else
            for (size_t lane = 0; lane < lanes; lane++)
                *(is_back ? first + lane * m.column_step : rows + lane) =
                    is_back ? rows[lane] : first[lane * m.column_step];
    }
}

INLINE void sort_in_lanes(key_matrix m)
{
    _Alignas(CACHE_LINE) elem_bits rows[MOST_COLUMN_BYTES_IN_LANES / sizeof(elem_bits) * LANES];
    const size_t padded = greater((size_t)1 << bits_in(m.rows - 1), ROWS);
    for (size_t column = 0; column < m.columns; column += LANES) {
        elem_bits *first = (elem_bits *)m.keys + column * m.column_step;
        const size_t lanes = lesser(LANES, m.columns - column);
        for (size_t row = lanes == LANES ? m.rows : 0; row < padded; row++)
            vec_store(rows + row * LANES, vec_splat(TOP_KEY));
        move_lanes(m, first, lanes, rows, false);
        sort_columns(rows, padded * LANES);
        move_lanes(m, first, lanes, rows, true);
    }
}

#endif
