/* Turns CELL_ROWS terms in each lane into one, two or three doubles with the same sum, in fewer
 * than half the steps that limbs would take for them.
 *
 * Let M be a power of two above a lane's terms. A sum that starts from 24 M stays from 16 M to 32
 * M, so each addition rounds to a multiple of 2^-48 M, and leaves a remainder that is known and at
 * most half of that. Eight remainders fit 53 bits if no term is below 2^-47 M.
 *
 * A product also has an error, below 2^-54 M. Those and the remainders go to a second sum, which
 * starts from 1.5 * 2^-44 M and so rounds to multiples of 2^-96 M. If no product is below 2^-41 M,
 * that takes the first remainders whole, and its own remainders, multiples of 2^-147 M, fit 53
 * bits.
 *
 * Eight f32 need none of that: their sum fits 53 bits if none is below 2^-27 M. */
#ifndef SHEAF_CPU_PRESUM_H
#define SHEAF_CPU_PRESUM_H

#include "cpu/cell_rows.h"
#include "cpu/limb_columns.h"

_Static_assert(CELL_ROWS == 8, "the bounds are for eight terms");

enum { PRESUM_VECTORS = 16, PRESUM_BLOCK = PRESUM_VECTORS * WIDE_LANES };

/* A lane is NaN if its terms lie too far apart, are not finite, or overflow. */
typedef struct presum {
    wide_real piece[3];
} presum;

INLINE size_t pieces_in_presum(sum_kind kind)
{
    return has_errors(kind) ? 3 : kind == SUM_OF_VALUES && ELEM_BITS == 32 ? 1 : 2;
}

/* Bounds on the magnitudes that are not zero. */
typedef struct size_range {
    wide_real least, greatest;
} size_range;

INLINE size_range range_of_doubles(const cell_row *rows, bool of_y, size_t i)
{
    size_range r = {wide_of(__builtin_inf()), ZERO_VECTOR};
    UNROLL
    for (const cell_row *row = rows; row < rows + CELL_ROWS; row++) {
        const wide_real size =
            wide_abs(reals_load((of_y ? row->y : (const double *)row->x) + i, WIDE_LANES));
        r.greatest = wide_max(size, r.greatest);
        r.least = wide_min(AS(wide_real, AS(wide_bits, size) - 1), r.least); /* 0 becomes a NaN */
    }
    return r;
}

#if ELEM_BITS == 32
/* As range_of_doubles, for LANES floats of x. The bounds are returned as their bits. */
INLINE void range_of_floats(const cell_row *rows, size_t i, vec_key *least, vec_key *greatest)
{
    *greatest = (vec_key)ZERO_VECTOR;
    *least = AS(vec_key, vec_splat(0x7F800000 + ~SIGN_BIT)); /* wrapped, so that 0 is last */
    UNROLL
    for (const cell_row *row = rows; row < rows + CELL_ROWS; row++) {
        const vec_bits size = vec_load((const elem_bits *)row->x + i) & ~SIGN_BIT;
        *greatest = vec_max(*greatest, AS(vec_key, size));
        *least = vec_min(*least, AS(vec_key, size + ~SIGN_BIT));
    }
    *least = AS(vec_key, AS(vec_bits, *least) - ~SIGN_BIT);
}

INLINE void ranges_of_x(const cell_row *rows, size_t i, size_range *ranges)
{
    vec_key ends[2];
    range_of_floats(rows, i, &ends[0], &ends[1]);
    UNROLL
    for (size_t h = 0; h < HALVES; h++)
        ranges[h] =
            (size_range){AS(wide_real, wide_load((const elem_bits *)&ends[0] + h * WIDE_LANES)),
                         AS(wide_real, wide_load((const elem_bits *)&ends[1] + h * WIDE_LANES))};
}

INLINE void presum_floats(const cell_row *rows, size_t i, presum *presums)
{
    vec_key least;
    vec_key greatest;
    range_of_floats(rows, i, &least, &greatest);
    const bool are_far =
        vec_mask_bits((greatest >> MANTISSA_BITS) - (least >> MANTISSA_BITS) > 26) != 0;
    UNROLL
    for (size_t h = 0; h < HALVES; h++) {
        wide_real sum = x_of(rows, i + h * WIDE_LANES, WIDE_LANES);
        UNROLL
        for (const cell_row *row = rows + 1; row < rows + CELL_ROWS; row++)
            sum += x_of(row, i + h * WIDE_LANES, WIDE_LANES);
        presums[h].piece[0] = __builtin_expect(are_far, 0) ? wide_of(__builtin_nan("")) : sum;
    }
}
#else
INLINE void ranges_of_x(const cell_row *rows, size_t i, size_range *ranges)
{
    *ranges = range_of_doubles(rows, false, i);
}
#endif

/* Half of the M that the top of this file defines, or NaN if the terms lie too far apart. */
INLINE wide_real scale_for(sum_kind kind, size_range x, const cell_row *rows, size_t i)
{
    if (kind != SUM_OF_VALUES) {
        const size_range factor = kind == SUM_OF_PRODUCTS ? range_of_doubles(rows, true, i) : x;
        x = (size_range){x.least * factor.least, x.greatest * factor.greatest};
    }
    const wide_real scale = AS(wide_real, AS(wide_bits, x.greatest) & 0x7FF0000000000000);
    const wide_real limit =
        has_errors(kind) ? wide_max(scale * 0x1p-40, wide_of(LEAST_PRODUCT)) : scale * 0x1p-46;
    return AS(wide_real, AS(wide_bits, scale) | AS(wide_bits, x.least < limit));
}

INLINE void presum_at(sum_kind kind, const cell_row *rows, size_t i, wide_real scale, presum *to)
{
    const wide_real starts[] = {scale * 48, scale * 0x3p-44};
    wide_real sums[] = {starts[0], starts[1], starts[1]};
    UNROLL
    for (const cell_row *row = rows; row < rows + CELL_ROWS; row++) {
        const wide_real x = x_of(row, i, WIDE_LANES);
        const wide_real factor = kind == SUM_OF_PRODUCTS ? y_of(kind, row, i, WIDE_LANES) : x;
        const wide_real term = kind == SUM_OF_VALUES ? x : x * factor;
        wide_real rest = fast_two_sum(&sums[0], term);
        if (has_errors(kind)) {
            sums[1] += rest;
            rest = fast_two_sum(&sums[1], product_error(x, factor, term));
        }
        sums[2] = row == rows ? rest : sums[2] + rest;
    }
    to->piece[0] = sums[0] - starts[0];
    if (has_errors(kind))
        to->piece[1] = sums[1] - starts[1];
    to->piece[pieces_in_presum(kind) - 1] = sums[2];
}

/* Where value k of a row lies, if each vector of LANES is `spacing` vectors after the last. */
INLINE size_t spaced(size_t k, size_t spacing) { return (k - k % LANES) * spacing + k % LANES; }

/* Presums up to PRESUM_BLOCK values of each row, from value `first` on, in whole vectors of LANES.
 * Each stage is a long chain of dependent operations. It has a loop of its own, so that the chains
 * of several vectors overlap in the processor. */
INLINE void presum_block(sum_kind kind, const cell_row *rows, size_t first, size_t count,
                         size_t spacing, presum *presums)
{
    enum { HALF = CELL_ROWS / 2 };
    wide_real scales[PRESUM_VECTORS];
    for (size_t k = first, v = 0; k < first + count; k += LANES, v += HALVES) {
        size_range ranges[HALVES];
        if (k % LINE_ELEMENTS == 0)
            prefetch_rows(rows, pieces_in_presum(kind) == 1 ? CELL_ROWS : HALF, k);
#if ELEM_BITS == 32
        if (kind == SUM_OF_VALUES) {
            presum_floats(rows, k * spacing, presums + v);
            continue;
        }
#endif
        ranges_of_x(rows, k * spacing, ranges);
        UNROLL
        for (size_t h = 0; h < HALVES; h++)
            scales[v + h] = scale_for(kind, ranges[h], rows, k * spacing + h * WIDE_LANES);
    }
    for (size_t k = first, v = 0; k < first + count && pieces_in_presum(kind) > 1;
         k += WIDE_LANES, v++) {
        if (k % LINE_ELEMENTS == 0)
            prefetch_rows(rows + HALF, HALF, k);
        presum_at(kind, rows, spaced(k, spacing), scales[v], &presums[v]);
    }
}

/* Adds `p`, the presum of the rows' values from i on. If presumming failed in any lane, it adds
 * those values one by one instead. */
INLINE wide_bits limbs_add_presum(sum_kind kind, limbs *l, presum p, const cell_row *rows, size_t i)
{
    wide_bits faults = ZERO_VECTOR;
    if (__builtin_expect(wide_sign_bits(AS(wide_bits, p.piece[0] != p.piece[0])) == 0,
                         1)) // NOLINT(misc-redundant-expression)
        return limbs_add_pieces(l, depth_for(kind), p.piece, pieces_in_presum(kind), 1);
    UNROLL
    for (const cell_row *row = rows; row < rows + CELL_ROWS; row++)
        faults |= limbs_add(kind, l, x_of(row, i, WIDE_LANES), y_of(kind, row, i, WIDE_LANES));
    return faults;
}

#endif
