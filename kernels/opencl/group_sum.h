/* A wide sum that a GPU's work-group shares, made with integer operations alone.
 *
 * Each item adds its terms into a 128-bit window in registers, which takes all of ordinary data.
 * Only what misses the window, and the window at the end, goes to the group's cells. A cell is two
 * 32-bit words, because 64-bit atomics are optional. */
#ifndef SHEAF_OPENCL_GROUP_SUM_H
#define SHEAF_OPENCL_GROUP_SUM_H

#include "common/term.h"
#include "opencl/batch.h"

enum {
    WINDOW_SHIFTS = 52, /* a 64-bit magnitude may lie this far above the window's least bit */
    WINDOW_ENTRY = 40   /* a new window has its first term here, leaving most room below */
};

/* A two's complement number, whose least bit has that position. */
typedef struct window {
    ulong low;
    long high;
    int position;
} window;

#define EMPTY_WINDOW \
    {                \
        0, 0, 0      \
    }

INLINE void group_sum_clear(__local uint *words, uint cells)
{
    ACROSS_GROUP (i, 2 * cells)
        words[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
}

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

INLINE void window_flush(window *w, __local uint *words)
{
    group_sum_add(words, (uint)w->low, w->position);
    group_sum_add(words, w->low >> 32, w->position + 32);
    group_sum_add(words, w->high, w->position + 64);
    w->low = 0;
    w->high = 0;
}

INLINE bool window_is_full(window w) { return (ulong)(w.high + (1L << 61)) >> 62 != 0; }

/* Returns whether the term is still to be added, in a window that now has room for it. */
INLINE bool make_room(window *w, __local uint *words, term t, int position)
{
    if (!t.finite) {
        add_to_cell(words, CELL_PLUS_INFINITY, counts_as_plus_infinity(t));
        add_to_cell(words, CELL_MINUS_INFINITY, counts_as_minus_infinity(t));
        return false;
    }
    if (t.magnitude == 0)
        return false;
    if (position < w->position) {
        group_sum_add(words, with_sign((uint)t.magnitude, t.negative), position);
        group_sum_add(words, with_sign(t.magnitude >> 32, t.negative), position + 32);
        return false;
    }
    window_flush(w, words);
    w->position = max(position - WINDOW_ENTRY, 0);
    return true;
}

INLINE void window_add(window *w, __local uint *words, int origin, term t)
{
    const int position = origin + t.exponent;
    const bool fits =
        t.finite && (uint)(position - w->position) <= WINDOW_SHIFTS && !window_is_full(*w);
    if (!fits && !make_room(w, words, t, position))
        return;

    /* Negating is flipping every bit and carrying one in. */
    const uint shift = position - w->position;
    const ulong flip = 0 - (ulong)t.negative;
    const ulong low = (t.magnitude << shift ^ flip) - flip;
    const ulong high = (t.magnitude >> 1 >> (63 - shift) ^ flip) + (t.negative && low == 0);
    w->low += low;
    w->high += high + (w->low < low);
}

INLINE void group_sum_leave(__local const uint *words, uint cells, __global long *partials)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    ACROSS_GROUP (i, cells)
        partials[get_group_id(0) * cells + i] = (ulong)words[2 * i + 1] << 32 | words[2 * i];
}

#endif
