/* Kernels that add to the sums of narrow cells. x is of this compilation's type, and y is doubles.
 *
 * A term that a cell cannot add exactly is a *miss*: it leaves the cell's sum as it was, and is
 * listed in `missed` for the host to spill. Each kernel returns the number of misses. */
#ifndef SHEAF_CPU_CELL_SUMS_H
#define SHEAF_CPU_CELL_SUMS_H

#include "cpu/filter.h"
#include "cpu/presum.h"

/* Lists first + lane * step for each lane with a bit, and gives the end of the list. */
INLINE uint32_t *list_lanes(uint32_t *list, uint32_t bits, size_t first, size_t step)
{
    for (; bits != 0; bits &= bits - 1)
        *list++ = (uint32_t)(first + (size_t)__builtin_ctz(bits) * step);
    return list;
}

INLINE uint32_t renormalise_and_add(sum_kind kind, limbs *l, wide_real x, wide_real y)
{
    limbs tried = renormalised(kind, *l);
    const wide_bits faults = limbs_add(kind, &tried, x, y);
    return limbs_accept(kind, l, tried, faults);
}

/* The slow path, for the last few cells and for cells where the fast path was not exact. */
static uint32_t *add_across_row_by_row(sum_columns c, const cell_row *rows, size_t row_count,
                                       size_t i, size_t count, uint32_t *missed)
{
    limbs l = limbs_load(c, i, count);
    for (size_t r = 0; r < row_count; r++) {
        const uint32_t bits = renormalise_and_add(c.kind, &l, x_of(&rows[r], i, count),
                                                  y_of(c.kind, &rows[r], i, count));
        missed = list_lanes(missed, bits & low_bits(count), i * CELL_ROWS + r, CELL_ROWS);
    }
    limbs_store(c, i, count, l);
    return missed;
}

/* Value i of each row goes to cell i. A miss is listed as i * CELL_ROWS plus the row's number. */
INLINE size_t sum_rows(sum_columns c, const cell_row *rows, size_t count, uint32_t *missed)
{
    const size_t whole = count - count % LANES;
    uint32_t *next = missed;
    for (size_t first = 0; first < whole; first += PRESUM_BLOCK) {
        const size_t end = lesser(first + PRESUM_BLOCK, whole);
        presum presums[PRESUM_VECTORS];
        presum_block(c.kind, rows, first, end - first, 1, presums);
        for (size_t i = first, v = 0; i < end; i += WIDE_LANES, v++) {
            limbs l = limbs_load(c, i, WIDE_LANES);
            if (wide_sign_bits(limbs_add_presum(c.kind, &l, presums[v], rows, i)) == 0)
                limbs_store(c, i, WIDE_LANES, l);
            else
                next = add_across_row_by_row(c, rows, CELL_ROWS, i, WIDE_LANES, next);
        }
    }
    for (size_t i = whole; i < count; i += WIDE_LANES)
        next = add_across_row_by_row(c, rows, CELL_ROWS, i, lesser(WIDE_LANES, count - i), next);
    return (size_t)(next - missed);
}

/* As sum_rows, for a single row. Its misses are listed as those of row 0. */
INLINE size_t sum_row(sum_columns c, const cell_row *row, size_t count, uint32_t *missed)
{
    uint32_t *next = missed;
    size_t i = 0;
    for (; i + LINE_ELEMENTS <= count; i += LINE_ELEMENTS) {
        prefetch_rows(row, 1, i);
        for (size_t k = i; k < i + LINE_ELEMENTS; k += WIDE_LANES) {
            limbs l = limbs_load(c, k, WIDE_LANES);
            if (wide_sign_bits(limbs_add(c.kind, &l, x_of(row, k, WIDE_LANES),
                                         y_of(c.kind, row, k, WIDE_LANES))) == 0)
                limbs_store(c, k, WIDE_LANES, l);
            else
                next = add_across_row_by_row(c, row, 1, k, WIDE_LANES, next);
        }
    }
    for (; i < count; i += WIDE_LANES)
        next = add_across_row_by_row(c, row, 1, i, lesser(WIDE_LANES, count - i), next);
    return (size_t)(next - missed);
}

/* Adds `width` times CELL_ROWS values of a run. Successive vectors are treated as belonging to
 * successive rows, so that they can be presummed. */
INLINE wide_bits add_run_as_rows(sum_kind kind, cell_row *row, size_t begin, size_t width, limbs *l)
{
    enum { HALF = CELL_ROWS / 2 };
    cell_row rows[CELL_ROWS];
    presum presums[PRESUM_VECTORS];
    wide_bits faults = ZERO_VECTOR;
    UNROLL
    for (size_t r = 0; r < CELL_ROWS; r++) {
        const size_t bytes = r / HALF * HALF * width * sizeof(elem_bits) + r % HALF * CACHE_LINE;
        rows[r].x = (const elem_bits *)row->x + begin + r * LANES;
        rows[r].y = kind == SUM_OF_PRODUCTS ? row->y + begin + r * LANES : NULL;
        rows[r].ahead =
            (lookahead){lookahead_after(row->ahead, bytes).address, HALF * row->ahead.step};
    }
    row->ahead = lookahead_after(row->ahead, CELL_ROWS * width * sizeof(elem_bits));
    presum_block(kind, rows, 0, width, CELL_ROWS, presums);
    for (size_t k = 0; k < width; k += WIDE_LANES)
        faults |= limbs_add_presum(kind, l, presums[k / WIDE_LANES], rows, spaced(k, CELL_ROWS));
    return faults;
}

/* Adds the values from `begin` to `end` to `l`, a share in each lane. The row has `count` values
 * that may be read. */
INLINE wide_bits sum_in_lanes(sum_kind kind, cell_row *row, size_t begin, size_t end, size_t count,
                              limbs *l)
{
    static const double lane_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
    wide_bits faults = ZERO_VECTOR;
    size_t i = begin;
    while (end - i >= CELL_ROWS * LANES) {
        const size_t width = lesser((end - i) / (CELL_ROWS * LANES) * LANES, PRESUM_BLOCK);
        faults |= add_run_as_rows(kind, row, i, width, l);
        i += CELL_ROWS * width;
    }
    for (; i < end; i += WIDE_LANES) {
        const size_t readable = lesser(WIDE_LANES, count - i);
        const wide_bits own =
            AS(wide_bits, reals_load(lane_numbers, WIDE_LANES) < (double)(int64_t)(end - i));
        const wide_real x = wide_select(own, x_of(row, i, readable), wide_of(0));
        const wide_real y = wide_select(own, y_of(kind, row, i, readable), wide_of(0));
        prefetch_next(&row->ahead, lesser(WIDE_LANES, end - i));
        faults |= limbs_add(kind, l, x, y);
    }
    return faults;
}

/* Run i is the values from ends[i - 1], or from 0, to before ends[i], and goes to cell i. A miss is
 * a whole run, listed as i. Each run is first summed in lanes. The lane sums of several runs are
 * then transposed, and added with a run in each lane. */
INLINE size_t sum_runs(sum_columns c, cell_row row, const uint32_t *ends, size_t runs,
                       uint32_t *missed)
{
    uint32_t *next = missed;
    for (size_t first = 0, begin = 0; first < runs; first += WIDE_LANES) {
        const size_t count = lesser(WIDE_LANES, runs - first);
        double partials[MOST_LIMBS][WIDE_LANES][WIDE_LANES]; /* by limb, lane and run */
        uint64_t run_faults[WIDE_LANES];
        for (size_t run = 0; run < WIDE_LANES; run++) {
            const size_t end = run < count ? ends[first + run] : begin;
            limbs l = {{ZERO_VECTOR}};
            run_faults[run] =
                wide_sign_bits(sum_in_lanes(c.kind, &row, begin, end, ends[runs - 1], &l))
                    ? UINT64_MAX
                    : 0;
            UNROLL
            for (size_t j = 0; j < limbs_of(c.kind); j++)
                for (size_t lane = 0; lane < WIDE_LANES; lane++)
                    partials[j][lane][run] = l.limb[j][lane];
            begin = end;
        }

        limbs cells = limbs_load(c, first, count);
        limbs tried = renormalised(c.kind, cells);
        wide_real pieces[MOST_LIMBS * WIDE_LANES];
        wide_bits faults;
        memcpy(&faults, run_faults, sizeof faults);
        memcpy(pieces, partials, limbs_of(c.kind) * sizeof *partials);
        faults |= limbs_add_pieces(&tried, limbs_of(c.kind), pieces, limbs_of(c.kind), WIDE_LANES);
        next = list_lanes(next, limbs_accept(c.kind, &cells, tried, faults) & low_bits(count),
                          first, 1);
        limbs_store(c, first, count, cells);
    }
    return (size_t)(next - missed);
}

/* Cell i of `from` is added to cell i. A miss is listed as i. */
INLINE size_t merge_sums(sum_columns c, sum_columns from, size_t count, uint32_t *missed)
{
    uint32_t *next = missed;
    from.kind = c.kind;
    for (size_t i = 0; i < count; i += WIDE_LANES) {
        const size_t lanes = lesser(WIDE_LANES, count - i);
        limbs l = limbs_load(c, i, lanes);
        limbs tried = renormalised(c.kind, l);
        limbs theirs = limbs_load(from, i, lanes);
        const wide_bits faults =
            limbs_add_pieces(&tried, limbs_of(c.kind), theirs.limb, limbs_of(c.kind), 1);
        next = list_lanes(next, limbs_accept(c.kind, &l, tried, faults) & low_bits(lanes), i, 1);
        limbs_store(c, i, lanes, l);
    }
    return (size_t)(next - missed);
}

#endif
