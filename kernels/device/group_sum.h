/* A wide sum that a work-group shares, made with integer operations alone. A cell is two 32-bit
 * words, because 64-bit atomics are optional.
 *
 * An item can first add its terms to a sum128 in its registers, which is wide enough for ordinary
 * data. Only the terms that do not fit there, and the sum128 itself at the end, are added to the
 * group's cells. */
#ifndef SHEAF_DEVICE_GROUP_SUM_H
#define SHEAF_DEVICE_GROUP_SUM_H

#include "common/term.h"
#include "device/batch.h"

enum {
    SUM128_MOST_SHIFT = 52, /* a 64-bit magnitude may lie this far above the lowest bit */
    /* The shift of the first term, which leaves most of the room below it. */
    SUM128_FIRST_SHIFT = 40
};

/* A 128-bit two's complement number, whose lowest bit is at `position` in the wide sum. */
typedef struct sum128 {
    ulong low;
    long high;
    int position;
} sum128;

INLINE void add_to_cell(__local uint *words, size_t cell, long value)
{
    if (value == 0)
        return;
    const uint low = (uint)value;
    const uint carry = atomic_add(&words[2 * cell], low) > ~low;
    const uint high = (uint)(value >> 32) + carry;
    if (high != 0)
        atomic_add(&words[2 * cell + 1], high);
}

/* Inlined also because PoCL 3.1 loses the writes of a called function to a local array. */
INLINE void group_sum_add(__local uint *words, long value, int position)
{
    const wide_share share = wide_share_of(value, position);
    add_to_cell(words, share.cell, share.low);
    add_to_cell(words, share.cell + 1, share.middle);
    add_to_cell(words, share.cell + 2, share.high);
}

INLINE void group_sum_add_term(__local uint *words, int origin, term t)
{
    if (!t.finite) {
        add_to_cell(words, CELL_PLUS_INFINITY, counts_as_plus_infinity(t));
        add_to_cell(words, CELL_MINUS_INFINITY, counts_as_minus_infinity(t));
        return;
    }
    DO_NOT_UNROLL
    for (; t.magnitude != 0; t.magnitude >>= DIGIT_BITS, t.exponent += DIGIT_BITS)
        group_sum_add(words, with_sign((uint)t.magnitude, t.negative), origin + t.exponent);
}

INLINE void sum128_flush(sum128 *w, __local uint *words)
{
    DO_NOT_UNROLL
    for (int digit = 0; digit < 3; digit++)
        group_sum_add(words, digit == 2 ? w->high : (uint)(w->low >> DIGIT_BITS * (digit & 1)),
                      w->position + DIGIT_BITS * digit);
    w->low = 0;
    w->high = 0;
}

INLINE bool sum128_is_full(sum128 w) { return (ulong)(w.high + (1L << 61)) >> 62 != 0; }

/* For a term that does not fit the sum128. Either it adds the term to the group's cells and returns
 * false, or it flushes the sum128, moves it to fit the term, and returns true. */
INLINE bool make_room(sum128 *w, __local uint *words, int origin, term t)
{
    const int position = origin + t.exponent;
    if (!t.finite || t.magnitude == 0 || position < w->position) {
        group_sum_add_term(words, origin, t);
        return false;
    }
    sum128_flush(w, words);
    w->position = max(position - SUM128_FIRST_SHIFT, 0);
    return true;
}

INLINE void sum128_add(sum128 *w, __local uint *words, int origin, term t)
{
    const int position = origin + t.exponent;
    const bool fits =
        t.finite && (uint)(position - w->position) <= SUM128_MOST_SHIFT && !sum128_is_full(*w);
    if (!fits && !make_room(w, words, origin, t))
        return;

    /* Negating is flipping every bit and carrying one in. */
    const uint shift = position - w->position;
    const ulong flip = 0 - (ulong)t.negative;
    const ulong low = (t.magnitude << shift ^ flip) - flip;
    const ulong high = (t.magnitude >> 1 >> (63 - shift) ^ flip) + (t.negative && low == 0);
    w->low += low;
    w->high += high + (w->low < low);
}

#endif
