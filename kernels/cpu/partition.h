/* Dividing keys by a pivot, in place. */
#ifndef SHEAF_CPU_PARTITION_H
#define SHEAF_CPU_PARTITION_H

#include "cpu/filter.h"
#include "cpu/network.h"

#define PARTITION_ROWS ((size_t)4)
#define PARTITION_STEP (PARTITION_ROWS * LANES)

INLINE elem_key key_at(const elem_bits *keys, size_t i) { return (elem_key)vec_load_one(keys + i); }
INLINE vec_key row_of(elem_key key) { return AS(vec_key, vec_splat((elem_bits)key)); }

/* The keys below the pivot end at `low`, and the others begin at `high`. The space between them is
 * free. */
typedef struct sides {
    elem_bits *low, *high;
} sides;

/* These two functions store at both ends of the free space, which is quicker than branching. Only
 * the right end then advances, so the unwanted copy stays in the free space. */
INLINE void partition_key(sides *s, elem_key key, elem_key pivot)
{
    *s->low = s->high[-1] = (elem_bits)key;
    s->low += key < pivot;
    s->high -= key >= pivot;
}

INLINE void partition_row(sides *s, vec_key row, vec_key pivot)
{
    const uint32_t below = vec_less_bits(row, pivot);
    const vec_bits parted = vec_partition(AS(vec_bits, row), below);
    vec_store(s->low, parted);
    vec_store(s->high - LANES, parted);
    s->low += count_lanes(below);
    s->high -= LANES - count_lanes(below);
}

/* Partitions keys that were copied out, so that they exactly fill the free space. A row's two
 * stores must not overlap unless they coincide, so the keys that make no whole row go first. */
INLINE void partition_copy(sides *s, const elem_bits *copy, size_t count, elem_key pivot)
{
    size_t i = 0;
    for (; i < count % LANES; i++)
        partition_key(s, key_at(copy, i), pivot);
    for (; i < count; i += LANES)
        partition_row(s, load_row(copy + i), row_of(pivot));
}

/* Puts the keys below the pivot first, and counts them.
 *
 * PARTITION_STEP keys are copied out from each end, which frees space there. The next keys are
 * always read from the end with less free space, so that both ends have enough even if all of those
 * keys go to one. */
MAY_BE_UNUSED static size_t partition(elem_bits *keys, size_t count, elem_key pivot)
{
    elem_bits aside[3 * PARTITION_STEP];
    sides s = {keys, keys + count};
    if (count < 3 * PARTITION_STEP) {
        partition_copy(&s, memcpy(aside, keys, count * sizeof *keys), count, pivot);
        return (size_t)(s.low - keys);
    }
    const size_t odd = count % PARTITION_STEP;
    const elem_bits *next = keys + PARTITION_STEP + odd;
    const elem_bits *end = keys + count - PARTITION_STEP;
    memcpy(aside, end, PARTITION_STEP * sizeof *keys);
    memcpy(aside + PARTITION_STEP, keys, 2 * PARTITION_STEP * sizeof *keys);
    while (next != end) {
        const bool from_low = next - s.low <= s.high - end;
        const elem_bits *from = from_low ? next : end - PARTITION_STEP;
        next += from_low ? PARTITION_STEP : 0;
        end -= from_low ? 0 : PARTITION_STEP;
        vec_key rows[PARTITION_ROWS];
        UNROLL
        for (size_t r = 0; r < PARTITION_ROWS; r++) {
            prefetch_address((size_t)(from + r * LANES) +
                             (from_low ? PREFETCH_BYTES : 0 - (size_t)PREFETCH_BYTES));
            rows[r] = load_row(from + r * LANES);
        }
        UNROLL
        for (size_t r = 0; r < PARTITION_ROWS; r++)
            partition_row(&s, rows[r], row_of(pivot));
    }
    partition_copy(&s, aside, 2 * PARTITION_STEP + odd, pivot);
    return (size_t)(s.low - keys);
}

/* The first place from `from` on whose key is not below this one. It is a galloping search, so it
 * costs the logarithm of the distance to that place. */
INLINE size_t first_not_below(const elem_bits *keys, size_t from, size_t end, elem_key key)
{
    size_t step = LANES;
    for (; step <= end - from && key_at(keys, from + step - 1) < key; step *= 2)
        from += step;
    for (; step > LANES;
         from += step <= end - from && key_at(keys, from + step - 1) < key ? step : 0)
        step /= 2;
    if (LANES <= end - from)
        return from + count_lanes(vec_less_bits(load_row(keys + from), row_of(key)));
    while (from < end && key_at(keys, from) < key)
        from++;
    return from;
}

#endif
