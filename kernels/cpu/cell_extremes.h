/* Kernels that update the extremes of narrow cells, and their indices. They take rows, runs or
 * scattered values, as those of cpu/cell_sums.h do. */
#ifndef SHEAF_CPU_CELL_EXTREMES_H
#define SHEAF_CPU_CELL_EXTREMES_H

#include "cpu/cell_rows.h"
#include "cpu/filter.h"
#include "cpu/fold.h"
#include "cpu/locate.h"

/* The element with the lesser key wins, for minimum and maximum alike. All NaNs have the same
 * key. */
INLINE vec_key extreme_key_of(binary_op op, vec_bits v)
{
    const vec_key key = AS(vec_key, op_encode(op, quiet_nans(v)));
    return op == OP_MIN ? key : ~key;
}

INLINE int64_t index_in(const cell_row *row, size_t i)
{
    return row->indices ? row->indices[i] : row->first_index + (int64_t)i;
}

INLINE void update_extreme(extreme_columns c, size_t cell, elem_bits value, int64_t index)
{
    elem_bits *best = (elem_bits *)c.values + cell;
    const elem_key ours = extreme_key_of(c.op, vec_splat(*best))[0];
    const elem_key theirs = extreme_key_of(c.op, vec_splat(value))[0];
    if (c.indices && (theirs < ours || (theirs == ours && index < c.indices[cell])))
        c.indices[cell] = index;
    if (theirs < ours)
        *best = vec_first(quiet_nans(vec_splat(value)));
}

/* Value i goes to cells[i]. A vector comparison finds the few values that may beat their cell's
 * extreme, and only those are applied, one by one. */
INLINE void extremes_scattered(extreme_columns c, cell_row row, const int64_t *cells, size_t count)
{
    const elem_bits *x = row.x;
    const elem_bits *best = c.values;
    for (size_t i = 0; i < count; i += LANES) {
        uint32_t bits = low_bits(lesser(LANES, count - i));
        prefetch_next(&row.ahead, LANES);
        if (i + LANES <= count) {
            vec_bits held = ZERO_VECTOR;
            for (size_t lane = 0; lane < LANES; lane++)
                held[lane] = best[cells[i + lane]];
            const vec_key ours = extreme_key_of(c.op, held);
            const vec_key theirs = extreme_key_of(c.op, vec_load(x + i));
            bits = c.indices ? bits ^ vec_less_bits(ours, theirs) : vec_less_bits(theirs, ours);
        }
        for (; bits != 0; bits &= bits - 1) {
            const size_t k = i + (size_t)__builtin_ctz(bits);
            update_extreme(c, (size_t)cells[k], vec_load_one(x + k), index_in(&row, k));
        }
    }
}

typedef int64_t wide_index __attribute__((vector_size(sizeof(wide_bits))));

INLINE wide_index indices_load(const int64_t *from)
{
    wide_index v;
    memcpy(&v, from, sizeof v);
    return v;
}

/* A mask of the wide lanes whose bits are set. */
INLINE wide_index lanes_with(uint32_t bits)
{
    static const int64_t own_bits[] = {1, 2, 4, 8, 16, 32, 64, 128};
    return (AS(wide_index, wide_splat(bits)) & indices_load(own_bits)) == indices_load(own_bits);
}

/* Widens one half of a comparison's mask to 64-bit lanes. A 64-bit mask is returned whole. */
INLINE wide_index wide_mask(vec_key mask, size_t half)
{
#if ELEM_BITS == 64
    return AS(wide_index, mask);
#else
    return lanes_with(vec_mask_bits(mask) >> half * WIDE_LANES);
#endif
}

/* Updates the extremes and indices of LANES cells, from cell i on. */
INLINE void locate_across(extreme_columns c, const cell_row *rows, size_t row_count, size_t i)
{
    static const int64_t lane_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
    vec_key ours = extreme_key_of(c.op, vec_load((const elem_bits *)c.values + i));
    wide_index held[HALVES];
    memcpy(held, c.indices + i, sizeof held);
    for (const cell_row *row = rows; row < rows + row_count; row++) {
        const vec_key theirs = extreme_key_of(c.op, vec_load((const elem_bits *)row->x + i));
        UNROLL
        for (size_t h = 0, k = i; h < HALVES; h++, k += WIDE_LANES) {
            const wide_index index = row->indices ? indices_load(row->indices + k)
                                                  : indices_load(lane_numbers) + index_in(row, k);
            wide_index wins =
                wide_mask(theirs < ours, h) | (wide_mask(theirs == ours, h) & (index < held[h]));
            if (row->keep)
                wins &= lanes_with((uint32_t)row->keep[k / KEEP_STEP] >> k % KEEP_STEP);
            held[h] = (index & wins) | (held[h] & ~wins);
        }
        ours = vec_min(ours, theirs);
    }
    memcpy(c.indices + i, held, sizeof held);
    vec_store((elem_bits *)c.values + i,
              op_decode(c.op, AS(vec_bits, c.op == OP_MIN ? ours : ~ours)));
}

INLINE void extremes_across(extreme_columns c, const cell_row *rows, size_t row_count, size_t count)
{
    elem_bits *best = c.values;
    size_t i = 0;
    for (; c.indices && i + LANES <= count; i += LANES) {
        if (i % LINE_ELEMENTS == 0)
            prefetch_rows(rows, row_count, i);
        locate_across(c, rows, row_count, i);
    }
    for (; i + LANES <= count; i += LANES) {
        vec_bits v = op_encode(c.op, vec_load(best + i));
        if (i % LINE_ELEMENTS == 0)
            prefetch_rows(rows, row_count, i);
        for (size_t r = 0; r < row_count; r++)
            v = op_apply(c.op, v, op_encode(c.op, vec_load((const elem_bits *)rows[r].x + i)));
        vec_store(best + i, op_decode(c.op, v));
    }
    for (; i < count; i++)
        for (const cell_row *row = rows; row < rows + row_count; row++)
            if (!row->keep || is_kept(row->keep, i))
                update_extreme(c, i, vec_load_one((const elem_bits *)row->x + i), index_in(row, i));
}

INLINE void extremes_of_runs(extreme_columns c, cell_row row, const uint32_t *ends, size_t runs)
{
    const elem_bits *x = row.x;
    for (size_t run = 0, begin = 0; run < runs; begin = ends[run++]) {
        const size_t count = ends[run] - begin;
        const elem_bits best =
            fold(c.op, x + begin, count, lookahead_after(row.ahead, begin * sizeof *x));
        update_extreme(c, run, best,
                       c.indices ? least_index(x, begin, ends[run], best, row.indices,
                                               row.first_index, row.keep)
                                 : 0);
    }
}

#endif
