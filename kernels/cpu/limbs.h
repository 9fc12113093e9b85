/* A vector of narrow sums, one in each lane; see common/cells.h.
 *
 * An addition gives its *faults*: bits besides the sign in each lane where it was not exact,
 * because the limbs are too few or because of an infinity, a NaN, an overflow or an underflow. */
#ifndef SHEAF_CPU_LIMBS_H
#define SHEAF_CPU_LIMBS_H

#include "common/cells.h"
#include "cpu/error_free.h"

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

/* The value enters at limb `first`, and what is rounded off passes on as far as limb `last`. */
INLINE wide_bits limbs_add_piece(limbs *l, size_t first, size_t last, wide_real value)
{
    UNROLL
    for (size_t j = first; j < last; j++)
        value = two_sum(&l->limb[j], value);
    return checked_sum(&l->limb[last], value);
}

/* A product is two doubles, unless it is so small that the second would underflow. */
INLINE wide_bits limbs_add(sum_kind kind, limbs *l, wide_real x, wide_real y)
{
    if (kind == SUM_OF_VALUES)
        return limbs_add_piece(l, 0, 1, x);
    if (kind == SUM_OF_SQUARES && ELEM_BITS == 32)
        return limbs_add_piece(l, 0, 2, x * x);
    const wide_real factor = kind == SUM_OF_SQUARES ? x : y;
    const wide_real nearest = x * factor;
    const wide_real size = kind == SUM_OF_SQUARES ? nearest : wide_abs(nearest);
    const wide_bits too_small = AS(wide_bits, size < 0x1p-900) & AS(wide_bits, x);
    return (kind == SUM_OF_SQUARES ? too_small : too_small & AS(wide_bits, y != 0)) |
           limbs_add_piece(l, 0, 2, nearest) |
           limbs_add_piece(l, 1, 3, product_error(x, factor, nearest));
}

INLINE wide_bits limbs_merge(sum_kind kind, limbs *l, limbs other)
{
    wide_bits faults = ZERO_VECTOR;
    UNROLL
    for (size_t j = 0; j < limbs_of(kind); j++)
        faults |= limbs_add_piece(l, j, limbs_of(kind) - 1, other.limb[j]);
    return faults;
}

/* Moves what it can into the earlier limbs, which makes room in the later ones. */
INLINE limbs renormalised(sum_kind kind, limbs l)
{
    UNROLL
    for (size_t j = limbs_of(kind) - 1; j > 0; j--)
        l.limb[j] = two_sum(&l.limb[j - 1], l.limb[j]);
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
