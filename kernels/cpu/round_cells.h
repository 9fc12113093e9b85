/* Rounds a formula for whole columns of narrow cells, with the arithmetic of common/estimate.h. */
#ifndef SHEAF_CPU_ROUND_CELLS_H
#define SHEAF_CPU_ROUND_CELLS_H

#include "common/estimate.h"
#include "cpu/limb_columns.h"
#include "cpu/small_integers.h"

enum { ESTIMATE_VECTORS = 16 };

INLINE estimate estimate_of_sum(sum_kind kind, sum_columns c, size_t i, size_t count)
{
    c.kind = kind;
    return estimate_of_limbs(kind, limbs_load(c, i, count));
}

INLINE wide_real counts_of(cell_counts counts, size_t i, size_t count)
{
    wide_bits n = wide_splat(counts.shared);
    if (counts.own)
        n +=
            count == WIDE_LANES ? wide_load(counts.own + i) : wide_load_some(counts.own + i, count);
    return nan_where(AS(wide_bits, excess_bits(n, false) != 0),
                     AS(wide_real, small_integer_to_real(n)));
}

INLINE void variance_ratio(formula f, const sum_columns *sums, size_t i, size_t count, wide_real n,
                           estimate *dividend, estimate *divisor)
{
    const estimate xy = estimate_of_sum(SUM_OF_PRODUCTS, sums[0], i, count);
    const estimate x = estimate_of_sum(SUM_OF_VALUES, sums[1], i, count);
    const estimate y =
        f.kind == FORMULA_COVARIANCE ? estimate_of_sum(SUM_OF_VALUES, sums[2], i, count) : x;
    *dividend =
        estimate_difference(estimate_product(xy, exact_estimate(n)), estimate_product(x, y));
    *divisor = variance_divisor(f, n);
}

INLINE void ratio_of(formula f, const sum_columns *sums, size_t i, size_t count, wide_real n,
                     estimate *dividend, estimate *divisor)
{
    *divisor = exact_estimate(n);
    if (f.kind == FORMULA_MEAN || (f.kind == FORMULA_SUM && sums->kind == SUM_OF_VALUES)) {
        *dividend = estimate_of_sum(SUM_OF_VALUES, sums[0], i, count);
    } else if (f.kind == FORMULA_SUM || f.kind == FORMULA_WEIGHTED_MEAN) {
        *dividend = estimate_of_sum(SUM_OF_PRODUCTS, sums[0], i, count);
        if (f.kind == FORMULA_WEIGHTED_MEAN)
            *divisor = estimate_of_sum(SUM_OF_VALUES, sums[1], i, count);
    } else {
        variance_ratio(f, sums, i, count, n, dividend, divisor);
    }
}

/* Each stage is a long chain of dependent operations. It has a loop of its own, so that the chains
 * of several vectors overlap in the processor. */
INLINE uint32_t estimate_block(formula f, const sum_columns *sums, cell_counts counts, size_t first,
                               size_t vectors, size_t lanes, bool is_for_narrower, double *results)
{
    estimate values[ESTIMATE_VECTORS];
    estimate divisors[ESTIMATE_VECTORS];
    uint32_t unsure = 0;
    for (size_t v = 0, i = first; v < vectors; v++, i += WIDE_LANES)
        ratio_of(f, sums, i, lanes, counts_of(counts, i, lanes), &values[v], &divisors[v]);
    for (size_t v = 0; v < vectors && f.kind != FORMULA_SUM; v++)
        values[v] = estimate_quotient(values[v], divisors[v], f.kind == FORMULA_MEAN);
    for (size_t v = 0; v < vectors && f.kind == FORMULA_STDDEV; v++)
        values[v] = estimate_sqrt(values[v]);
    for (size_t v = 0, i = first; v < vectors; v++, i += WIDE_LANES) {
        const wide_real result = round_estimate(values[v], is_for_narrower);
        reals_store(results + i, lanes, result);
        // NOLINTNEXTLINE(misc-redundant-expression): only a NaN differs from itself
        unsure |= wide_sign_bits(AS(wide_bits, result != result));
    }
    return unsure & ((1U << lanes) - 1);
}

/* False if any result is NaN. */
INLINE bool estimate_cells(formula f, const sum_columns *sums, cell_counts counts, size_t count,
                           bool is_for_narrower, double *results)
{
    const size_t whole = count / WIDE_LANES;
    uint32_t unsure = 0;
    for (size_t v = 0; v < whole; v += ESTIMATE_VECTORS)
        unsure |=
            estimate_block(f, sums, counts, v * WIDE_LANES, lesser(ESTIMATE_VECTORS, whole - v),
                           WIDE_LANES, is_for_narrower, results);
    if (count % WIDE_LANES != 0)
        unsure |= estimate_block(f, sums, counts, whole * WIDE_LANES, 1, count % WIDE_LANES,
                                 is_for_narrower, results);
    return unsure == 0;
}

#endif
