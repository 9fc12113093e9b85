/* The ways to feed the extremes of narrow cells, and their indices. See cpu/cell_sums.h. */
#ifndef SHEAF_CPU_CELL_EXTREMES_H
#define SHEAF_CPU_CELL_EXTREMES_H

#include "cpu/cell_rows.h"
#include "cpu/filter.h"
#include "cpu/fold.h"
#include "cpu/locate.h"

/* Keys that are less for a better element, and equal for all NaNs. */
INLINE vec_key merit_of(binary_op op, vec_bits v)
{
    const vec_key key = AS(vec_key, op_enter(op, quiet_nans(v)));
    return op == OP_MIN ? key : ~key;
}

INLINE int64_t index_in(const cell_row *row, size_t i)
{
    return row->indices ? row->indices[i] : row->first_index + (int64_t)i;
}

INLINE void offer(extreme_columns c, size_t cell, elem_bits value, int64_t index)
{
    elem_bits *best = (elem_bits *)c.values + cell;
    const elem_key ours = merit_of(c.op, vec_splat(*best))[0];
    const elem_key theirs = merit_of(c.op, vec_splat(value))[0];
    if (c.indices && (theirs < ours || (theirs == ours && index < c.indices[cell])))
        c.indices[cell] = index;
    if (theirs < ours)
        *best = vec_first(quiet_nans(vec_splat(value)));
}

/* The lanes find the few values that may win, and those are then offered one by one. Null cells
 * mean that value i goes to cell i. */
INLINE void offer_row(extreme_columns c, cell_row row, const int64_t *cells, size_t count)
{
    const elem_bits *x = row.x;
    const elem_bits *best = c.values;
    for (size_t i = 0; i < count; i += LANES) {
        uint32_t bits = low_bits(lesser(LANES, count - i));
        prefetch_next(&row.ahead, LANES);
        if (i + LANES <= count) {
            vec_bits held = cells ? vec_splat(0) : vec_load(best + i);
            for (size_t lane = 0; cells && lane < LANES; lane++)
                held[lane] = best[cells[i + lane]];
            const vec_key ours = merit_of(c.op, held);
            const vec_key theirs = merit_of(c.op, vec_load(x + i));
            bits = c.indices ? bits ^ vec_less_bits(ours, theirs) : vec_less_bits(theirs, ours);
        }
        if (row.keep)
            bits &= (uint32_t)row.keep[i / KEEP_STEP] >> i % KEEP_STEP;
        for (; bits != 0; bits &= bits - 1) {
            const size_t k = i + (size_t)__builtin_ctz(bits);
            offer(c, cells ? (size_t)cells[k] : k, vec_load_one(x + k), index_in(&row, k));
        }
    }
}

INLINE void extremes_across(extreme_columns c, const cell_row *rows, size_t row_count, size_t count)
{
    elem_bits *best = c.values;
    size_t i = 0;
    if (c.indices) {
        for (size_t r = 0; r < row_count; r++)
            offer_row(c, rows[r], NULL, count);
        return;
    }
    for (; i + LANES <= count; i += LANES) {
        vec_bits v = op_enter(c.op, vec_load(best + i));
        if (i % LINE_ELEMENTS == 0)
            prefetch_rows(rows, row_count, i);
        for (size_t r = 0; r < row_count; r++)
            v = op_apply(c.op, v, op_enter(c.op, vec_load((const elem_bits *)rows[r].x + i)));
        vec_store(best + i, op_leave(c.op, v));
    }
    for (; i < count; i++)
        for (size_t r = 0; r < row_count; r++)
            offer(c, i, vec_load_one((const elem_bits *)rows[r].x + i), 0);
}

INLINE void extremes_of_runs(extreme_columns c, cell_row row, const uint32_t *ends, size_t runs)
{
    const elem_bits *x = row.x;
    for (size_t run = 0, begin = 0; run < runs; begin = ends[run++]) {
        const size_t count = ends[run] - begin;
        const elem_bits best =
            fold(c.op, x + begin, count, lookahead_after(row.ahead, begin * sizeof *x));
        offer(c, run, best,
              c.indices
                  ? least_index(x, begin, ends[run], best, row.indices, row.first_index, row.keep)
                  : 0);
    }
}

#endif
