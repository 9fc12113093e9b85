/* Adds to the 64-bit cells of common/device_bins.h, through a cache that a group shares. The first
 * cell to ask for a line of the cache keeps it. A cell is two words, as in device/group_sum.h. */
#ifndef SHEAF_DEVICE_CELL_CACHE_H
#define SHEAF_DEVICE_CELL_CACHE_H

#include "common/device_bins.h"
#include "common/product.h"
#include "device/group_sum.h"

enum { CACHED_CELLS = 2048 };

typedef struct cell_cache {
    __local uint *owners; /* one more than the cell of each line, or 0 */
    __local uint *words;
    __global uint *cells;
    uint rows;
} cell_cache;

INLINE void cache_begin(const cell_cache *c)
{
    ACROSS_GROUP (line, CACHED_CELLS)
        c->owners[line] = c->words[2 * line] = c->words[2 * line + 1] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void add_to_global_cell(const cell_cache *c, uint cell, long value)
{
    const uint low = (uint)value;
    const uint high = (uint)(value >> 32) + (atomic_add(&c->cells[2 * (size_t)cell], low) > ~low);
    if (high != 0)
        atomic_add(&c->cells[2 * (size_t)cell + 1], high);
}

INLINE void cache_add(const cell_cache *c, uint row, uint cell_in_row, long value)
{
    if (value == 0)
        return;
    const uint cell = cell_in_row * c->rows + row;
    const uint owner = atomic_cmpxchg(&c->owners[cell % CACHED_CELLS], 0U, cell + 1);
    if (owner == 0 || owner == cell + 1)
        add_to_cell(c->words, cell % CACHED_CELLS, value);
    else
        add_to_global_cell(c, cell, value);
}

INLINE void cache_add_weight(const cell_cache *c, uint row, term t)
{
    if (!t.finite) {
        cache_add(c, row, CELL_PLUS_INFINITY, counts_as_plus_infinity(t));
        cache_add(c, row, CELL_MINUS_INFINITY, counts_as_minus_infinity(t));
        return;
    }
    const uint position = F64_ORIGIN + t.exponent;
    const ulong upper = t.magnitude >> (DIGIT_BITS - position % DIGIT_BITS);
    DO_NOT_UNROLL
    for (uint k = 0; k < 3; k++) {
        const uint share =
            (uint)(k == 0 ? t.magnitude << position % DIGIT_BITS : upper >> (k - 1) * DIGIT_BITS);
        cache_add(c, row, CELL_DIGITS + position / DIGIT_BITS + k, with_sign(share, t.negative));
    }
}

INLINE void cache_end(const cell_cache *c)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    ACROSS_GROUP (line, CACHED_CELLS)
        if (c->owners[line] != 0)
            add_to_global_cell(c, c->owners[line] - 1,
                               (long)((ulong)c->words[2 * line + 1] << 32 | c->words[2 * line]));
}

#endif
