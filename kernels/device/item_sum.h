/* One work-item's share of an exact sum, in registers. What does not fit there is added to the
 * group's wide sum.
 *
 * Limbs are the quickest form on a device with doubles. A sum128 for each word of the product
 * serves for longer products, and on devices without doubles. A plain sum of integers needs only
 * two counters. */
#ifndef SHEAF_DEVICE_ITEM_SUM_H
#define SHEAF_DEVICE_ITEM_SUM_H

#include "device/group_sum.h"
#include "device/input.h"

#define HAS_LIMBS (HAS_WIDE_REAL && KEEPS_SUBNORMALS)
#if HAS_LIMBS
#include "common/limbs.h"
#endif

typedef struct item_sum {
    long low, high;
    sum128 sums128[MOST_FACTORS];
#if HAS_LIMBS
    limbs held;
#endif
} item_sum;

INLINE bool uses_counters(uint sum) { return !ELEM_FLOAT && sum == REDUCE_X; }

INLINE bool uses_limbs(uint sum)
{
    if (uses_counters(sum) || sum == REDUCE_XXY)
        return false;
    /* A double may not hold an i64. */
    return sum == REDUCE_Y ? HAS_LIMBS : HAS_LIMBS & (ELEM_FLOAT | (ELEM_BITS == 32));
}

INLINE int origin_of(uint sum) { return F64_ORIGIN * degree_of_sum(sum); }

INLINE void item_sum_flush(item_sum *s, uint sum, __local uint *words)
{
    if (uses_counters(sum)) {
        group_sum_add(words, s->low, 0);
        group_sum_add(words, s->high, DIGIT_BITS);
    } else if (!uses_limbs(sum)) {
        UNROLL
        for (int word = 0; word < degree_of_sum(sum); word++)
            sum128_flush(&s->sums128[word], words);
    } else {
#if HAS_LIMBS
        /* Each iteration flushes limb 0 and moves the others down, since registers cannot be
         * indexed by a variable. */
        DO_NOT_UNROLL
        for (uint turn = 0; turn < limbs_of(kind_of_sum(sum)); turn++) {
            group_sum_add_term(words, origin_of(sum), term_of_float(as_ulong(s->held.limb[0]), 64));
            UNROLL
            for (uint j = 0; j < limbs_of(kind_of_sum(sum)); j++)
                s->held.limb[j] =
                    j + 1 < limbs_of(kind_of_sum(sum)) ? s->held.limb[(j + 1) % MOST_LIMBS] : 0;
        }
#endif
    }
}

enum { MOST_AT_ONCE = 8 };

#if HAS_LIMBS
/* The limbs are emptied after a miss, since one tiny term in them could make all later ones
 * miss. */
INLINE void add_to_limbs(item_sum *s, uint sum, __local uint *words, const operand *x, uint count,
                         operand y)
{
    limbs tried = s->held;
    ulong faults = 0;
    operand waiting[MOST_AT_ONCE];
    UNROLL
    for (uint i = 0; i < count; i++) {
        waiting[i] = x[i];
        faults |=
            limbs_add(kind_of_sum(sum), &tried, real_of(sum == REDUCE_Y ? y : x[i]), real_of(y));
    }
    if (faults == 0) {
        s->held = tried;
        return;
    }
    item_sum_flush(s, sum, words);
    DO_NOT_UNROLL
    for (uint turn = 0; turn < count; turn++) {
        const product p = product_for(sum, waiting[0], y);
        UNROLL
        for (int word = 0; word < degree_of_sum(sum); word++)
            group_sum_add_term(words, origin_of(sum), word_of(p, word));
        UNROLL
        for (uint i = 0; i + 1 < count; i++)
            waiting[i].bits = waiting[i + 1].bits;
    }
}
#endif

/* Adds `count` values of one kind, which share one second operand. `count` must be a compile-time
 * constant. */
INLINE void item_sum_add(item_sum *s, uint sum, __local uint *words, const operand *x, uint count,
                         operand y)
{
#if HAS_LIMBS
    if (uses_limbs(sum)) {
        add_to_limbs(s, sum, words, x, count, y);
        return;
    }
#endif
    UNROLL
    for (uint i = 0; i < count; i++) {
        if (uses_counters(sum)) {
            const uint upper = x[i].bits >> DIGIT_BITS;
            s->low += ELEM_BITS == 32 ? (long)x[i].bits : (long)(uint)x[i].bits;
            s->high += ELEM_BITS == 32 ? 0 : x[i].kind == KIND_U64 ? (long)upper : (long)(int)upper;
            continue;
        }
        const product p = product_for(sum, x[i], y);
        UNROLL
        for (int word = 0; word < degree_of_sum(sum); word++)
            sum128_add(&s->sums128[word], words, origin_of(sum), word_of(p, word));
    }
}

#endif
