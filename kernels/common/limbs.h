/* A vector of narrow sums, one in each lane; see common/cells.h.
 *
 * An addition gives its *faults*: a mask of the lanes where it was not exact,
 * because the limbs are too few or because of an infinity, a NaN, an overflow or an underflow. */
#ifndef SHEAF_COMMON_LIMBS_H
#define SHEAF_COMMON_LIMBS_H

#include "common/cells.h"
#include "common/error_free.h"

/* The error of a smaller product might underflow. */
#define LEAST_PRODUCT 0x1p-900

typedef struct limbs {
    wide_real limb[MOST_LIMBS];
} limbs;

/* Adds `groups` groups of `count` doubles to the first `depth` limbs. Group g enters at limb g, and
 * what each limb rounds off passes to the next. The loops go limb by limb, because the additions of
 * different pieces can overlap in the processor, whereas those of one piece depend on one
 * another. */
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

/* Whether a term is two doubles: a rounded product, and its error. */
INLINE bool has_errors(sum_kind kind)
{
    const bool is_f32 = ELEM_FLOAT & (ELEM_BITS == 32);
    return kind == SUM_OF_SQUARES ? !is_f32 : kind == SUM_OF_PRODUCTS;
}

/* How many of the limbs a term is added to. */
INLINE size_t depth_for(sum_kind kind)
{
    return kind == SUM_OF_VALUES ? 2 : has_errors(kind) ? MOST_LIMBS : 3;
}

INLINE wide_bits limbs_add(sum_kind kind, limbs *l, wide_real x, wide_real y)
{
    const wide_real factor = kind == SUM_OF_PRODUCTS ? y : x;
    wide_real pieces[2] = {kind == SUM_OF_VALUES ? x : x * factor};
    if (!has_errors(kind))
        return limbs_add_pieces(l, depth_for(kind), pieces, 1, 1);
    const wide_real size = kind == SUM_OF_SQUARES ? pieces[0] : wide_abs(pieces[0]);
    wide_bits too_small = MASK(wide_bits, size < LEAST_PRODUCT) & MASK(wide_bits, x != 0);
    if (kind == SUM_OF_PRODUCTS)
        too_small &= MASK(wide_bits, y != 0);
    pieces[1] = product_error(x, factor, pieces[0]);
    return too_small | limbs_add_pieces(l, depth_for(kind), pieces, 2, 1);
}

/* Keeps the sum, but moves as many of its bits as fit into the earlier limbs, which makes room in
 * the later ones. */
INLINE limbs renormalised(sum_kind kind, limbs l)
{
    UNROLL
    for (size_t j = limbs_of(kind) - 1; j > 0; j--)
        l.limb[j] = two_sum(&l.limb[j - 1], l.limb[j]);
    return l;
}

#endif
