/* Fills one table of cell_kernels. The build compiles this file for each instruction set and
 * element type. The function NAME_entry fills the member NAME. */
#include "cpu/cell_kernels.h"

#include "cpu/cell_extremes.h"

/* These pass the kind or the operation as a constant, so that the compiler specialises the loop for
 * each. */
#define AS_KIND(kind, c) ((sum_columns){kind, (c).limbs, (c).pitch})
#define BY_KIND(kernel, c, ...)                                                     \
    ((c).kind == SUM_OF_VALUES    ? kernel(AS_KIND(SUM_OF_VALUES, c), __VA_ARGS__)  \
     : (c).kind == SUM_OF_SQUARES ? kernel(AS_KIND(SUM_OF_SQUARES, c), __VA_ARGS__) \
                                  : kernel(AS_KIND(SUM_OF_PRODUCTS, c), __VA_ARGS__))
#define BY_OP(kernel, c, ...)                                                                   \
    ((c).op == OP_MIN ? kernel((extreme_columns){OP_MIN, (c).values, (c).indices}, __VA_ARGS__) \
                      : kernel((extreme_columns){OP_MAX, (c).values, (c).indices}, __VA_ARGS__))

static void extremes_across_entry(extreme_columns c, const cell_row *rows, size_t row_count,
                                  size_t count)
{
    BY_OP(extremes_across, c, rows, row_count, count);
}

static void extremes_of_runs_entry(extreme_columns c, const cell_row *row, const uint32_t *ends,
                                   size_t runs)
{
    BY_OP(extremes_of_runs, c, *row, ends, runs);
}

static void extremes_scattered_entry(extreme_columns c, const cell_row *row, const int64_t *cells,
                                     size_t count)
{
    BY_OP(extremes_scattered, c, *row, cells, count);
}

#if ELEM_FLOAT
#include "cpu/cell_sums.h"

static size_t sum_across_entry(sum_columns c, const cell_row *rows, size_t row_count, size_t count,
                               uint32_t *missed)
{
    if (row_count == CELL_ROWS)
        return BY_KIND(sum_rows, c, rows, count, missed);
    size_t misses = 0;
    for (uint32_t r = 0; r < row_count; r++)
        for (const size_t end = misses + BY_KIND(sum_row, c, rows + r, count, missed + misses);
             misses < end; misses++)
            missed[misses] += r;
    return misses;
}

static size_t sum_runs_entry(sum_columns c, const cell_row *row, const uint32_t *ends, size_t runs,
                             uint32_t *missed)
{
    return BY_KIND(sum_runs, c, *row, ends, runs, missed);
}
#endif

#if ELEM_FLOAT && ELEM_BITS == 64
#include "cpu/fixed.h"
#include "cpu/round_cells.h"

static void count_across_entry(uint64_t *counts, const uint16_t *keep, size_t count,
                               uint64_t amount)
{
    size_t i = 0;
    for (; i + KEEP_STEP <= count; i += KEEP_STEP) {
        const uint16_t bits = keep ? keep[i / KEEP_STEP] : UINT16_MAX;
        UNROLL
        for (size_t k = 0; k < KEEP_STEP; k += LANES)
            vec_store(counts + i + k, vec_load(counts + i + k) +
                                          vec_keep(vec_splat(amount), vec_splat(0), bits, k));
    }
    for (; i < count; i++)
        counts[i] += !keep || is_kept(keep, i) ? amount : 0;
}

static size_t merge_sums_entry(sum_columns c, sum_columns from, size_t count, uint32_t *missed)
{
    return c.kind == SUM_OF_VALUES ? merge_sums(AS_KIND(SUM_OF_VALUES, c), from, count, missed)
                                   : merge_sums(AS_KIND(SUM_OF_PRODUCTS, c), from, count, missed);
}

static size_t scatter_fixed_entry(fixed_sums f, const scattered_terms *terms, uint32_t *missed)
{
    const fixed_sums values = {SUM_OF_VALUES, f.unit, f.words};
    if (terms->type != TERMS_OF_REALS)
        return scatter_fixed(values, *terms, missed);
    scattered_terms reals = *terms;
    reals.type = TERMS_OF_REALS;
    return f.kind == SUM_OF_VALUES ? scatter_fixed(values, reals, missed)
           : f.kind == SUM_OF_SQUARES
               ? scatter_fixed((fixed_sums){SUM_OF_SQUARES, f.unit, f.words}, reals, missed)
               : scatter_fixed((fixed_sums){SUM_OF_PRODUCTS, f.unit, f.words}, reals, missed);
}

static size_t fixed_to_limbs_entry(fixed_sums f, sum_columns c, size_t count, uint32_t *missed)
{
    return f.kind == SUM_OF_VALUES
               ? fixed_to_limbs((fixed_sums){SUM_OF_VALUES, f.unit, f.words}, c, count, missed)
               : fixed_to_limbs((fixed_sums){SUM_OF_PRODUCTS, f.unit, f.words}, c, count, missed);
}

static bool estimate_entry(formula f, const sum_columns *sums, cell_counts counts, size_t count,
                           bool is_for_narrower, double *results)
{
    return f.kind == FORMULA_MEAN
               ? estimate_cells((formula){FORMULA_MEAN}, sums, counts, count, is_for_narrower,
                                results)
               : estimate_cells(f, sums, counts, count, is_for_narrower, results);
}
#endif

const cell_kernels PASTE(KERNEL_TABLE, _cells) = {
    .extremes_across = extremes_across_entry,
    .extremes_of_runs = extremes_of_runs_entry,
    .extremes_scattered = extremes_scattered_entry,
#if ELEM_FLOAT
    .sum_across = sum_across_entry,
    .sum_runs = sum_runs_entry,
#endif
#if ELEM_FLOAT && ELEM_BITS == 64
    .count_across = count_across_entry,
    .merge_sums = merge_sums_entry,
    .scatter_fixed = scatter_fixed_entry,
    .fixed_to_limbs = fixed_to_limbs_entry,
    .estimate = estimate_entry,
#endif
};
