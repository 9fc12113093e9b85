/* A vector of narrow sums, one in each lane; see common/cells.h.
 *
 * An addition gives its *faults*: bits besides the sign in each lane where it was not exact,
 * because the limbs are too few or because of an infinity, a NaN, an overflow or an underflow. */
#ifndef SHEAF_CPU_LIMBS_H
#define SHEAF_CPU_LIMBS_H

#include "common/cells.h"
#include "cpu/presum.h"

_Static_assert((int)CELL_ROWS <= MOST_PRESUMMED, "rows are presummed together");

typedef struct limbs {
    wide_real limb[MOST_LIMBS];
} limbs;

INLINE limbs limbs_load(sum_columns c, size_t first, size_t count)
{
    limbs l = {{ZERO_VECTOR}};
    UNROLL
    for (size_t j = 0; j < limbs_of(c.kind); j++)
        l.limb[j] = reals_load(c.limbs + j * c.pitch + first, count);
    return l;
}

INLINE void limbs_store(sum_columns c, size_t first, size_t count, limbs l)
{
    UNROLL
    for (size_t j = 0; j < limbs_of(c.kind); j++)
        reals_store(c.limbs + j * c.pitch + first, count, l.limb[j]);
}

INLINE wide_bits faulty_lanes(wide_bits faults) { return AS(wide_bits, faults << 1 != 0); }
INLINE uint32_t fault_bits(wide_bits faults) { return wide_sign_bits(faulty_lanes(faults)); }

/* There are `groups` groups of `count` pieces. Group g enters at limb g, and what each limb rounds
 * off passes to the next. A limb takes all its pieces before the next takes any, since those
 * additions can overlap, where the additions of one piece must wait for one another. */
INLINE wide_bits limbs_add_pieces(limbs *l, size_t depth, wide_real *pieces, size_t groups,
                                  size_t count)
{
    wide_bits faults = ZERO_VECTOR;
    UNROLL
    for (size_t j = 0; j + 1 < depth; j++) {
        UNROLL
        for (size_t k = 0; k < count * lesser(j + 1, groups); k++)
            pieces[k] = two_sum(&l->limb[j], pieces[k]);
    }
    UNROLL
    for (size_t k = 0; k < count * groups; k++)
        faults |= checked_sum(&l->limb[depth - 1], pieces[k]);
    return faults;
}

/* Up to CELL_ROWS terms. A product is two doubles, unless it is so small that the second would
 * underflow. */
INLINE wide_bits limbs_add(sum_kind kind, limbs *l, const wide_real *x, const wide_real *y,
                           size_t count)
{
    const bool is_one_piece = kind == SUM_OF_VALUES || (kind == SUM_OF_SQUARES && ELEM_BITS == 32);
    wide_real pieces[2 * CELL_ROWS];
    wide_bits too_small = ZERO_VECTOR;
    UNROLL
    for (size_t k = 0; k < count; k++) {
        const wide_real factor = kind == SUM_OF_PRODUCTS ? y[k] : x[k];
        pieces[k] = kind == SUM_OF_VALUES ? x[k] : x[k] * factor;
        if (is_one_piece)
            continue;
        const wide_real size = kind == SUM_OF_SQUARES ? pieces[k] : wide_abs(pieces[k]);
        const wide_bits is_small = AS(wide_bits, size < 0x1p-900) & AS(wide_bits, x[k]);
        too_small |= kind == SUM_OF_SQUARES ? is_small : is_small & AS(wide_bits, factor != 0);
        pieces[count + k] = product_error(x[k], factor, pieces[k]);
    }
    const size_t depth = kind == SUM_OF_VALUES ? 2 : is_one_piece ? 3 : MOST_LIMBS;
    wide_real sums[3];
    if (count > 1 &&
        presum(pieces, is_one_piece ? NULL : pieces + count, count, kind != SUM_OF_SQUARES, sums))
        return too_small | limbs_add_pieces(l, depth, sums, is_one_piece ? 2 : 3, 1);
    return too_small | limbs_add_pieces(l, depth, pieces, is_one_piece ? 1 : 2, count);
}

/* Moves what it can into the earlier limbs, which makes room in the later ones. A lane that would
 * overflow stays as it is, since an addition to a NaN may show no fault. */
INLINE limbs renormalised(sum_kind kind, limbs l)
{
    limbs moved = l;
    wide_real probe = ZERO_VECTOR;
    UNROLL
    for (size_t j = limbs_of(kind) - 1; j > 0; j--) {
        moved.limb[j] = two_sum(&moved.limb[j - 1], moved.limb[j]);
        probe += moved.limb[j];
    }
    UNROLL
    for (size_t j = 0; j < limbs_of(kind); j++)
        l.limb[j] = wide_select(AS(wide_bits, probe * 0 == 0), moved.limb[j], l.limb[j]);
    return l;
}

/* Takes `tried` in the lanes without faults, and gives a bit for each of the others. */
INLINE uint32_t limbs_accept(sum_kind kind, limbs *l, limbs tried, wide_bits faults)
{
    UNROLL
    for (size_t j = 0; j < limbs_of(kind); j++)
        l->limb[j] = wide_select(faulty_lanes(faults), l->limb[j], tried.limb[j]);
    return fault_bits(faults);
}

#endif
