/* Sorting and selecting among any number of keys: a quicksort down to the networks. */
#ifndef SHEAF_CPU_SORT_H
#define SHEAF_CPU_SORT_H

#include "cpu/partition.h"

#define SHORTEST_NETWORK (LANES > ROWS ? LANES * LANES : BLOCK_OF_ROWS)
#define LONGEST_NETWORK (32 * LANES)

enum { FEWEST_FOR_NETWORK = 9, FEWEST_FOR_SAMPLE = 8192, PIVOT_SAMPLE = 32 };

INLINE bool is_sorted(const elem_bits *keys, size_t count)
{
    size_t i = 1;
    for (; i + LANES <= count; i += LANES) {
        if (!PREFETCH_SLOWS_READS)
            prefetch_stream(keys + i, LANES);
        if (vec_less_bits(load_row(keys + i), load_row(keys + i - 1)) != 0)
            return false;
    }
    while (i < count && key_at(keys, i - 1) <= key_at(keys, i))
        i++;
    return i >= count;
}

static void sort_short(elem_bits *keys, size_t count)
{
    if (count < FEWEST_FOR_NETWORK) {
        for (size_t i = 1; i < count; i++) {
            const elem_key key = key_at(keys, i);
            size_t place = i;
            for (; place > 0 && key_at(keys, place - 1) > key; place--)
                keys[place] = keys[place - 1];
            keys[place] = (elem_bits)key;
        }
        return;
    }
    _Alignas(CACHE_LINE) elem_bits run[LONGEST_NETWORK];
    _Alignas(CACHE_LINE) elem_bits work[LONGEST_NETWORK];
    size_t length = SHORTEST_NETWORK;
    while (length < count)
        length *= 2;
    sort_run(keys, count, length, run, work);
    memcpy(keys, run, count * sizeof *keys);
}

INLINE void sift_down(elem_bits *heap, size_t count, size_t parent, elem_key key)
{
    for (size_t child = 2 * parent + 1; child < count; parent = child, child = 2 * parent + 1) {
        child += child + 1 < count && key_at(heap, child + 1) > key_at(heap, child);
        if (key_at(heap, child) <= key)
            break;
        heap[parent] = heap[child];
    }
    heap[parent] = (elem_bits)key;
}

static void heap_sort(elem_bits *keys, size_t count)
{
    for (size_t i = count / 2; i-- > 0;)
        sift_down(keys, count, i, key_at(keys, i));
    while (count-- > 1) {
        const elem_key last = key_at(keys, count);
        keys[count] = keys[0];
        sift_down(keys, count, 0, last);
    }
}

INLINE elem_key median_of(elem_key a, elem_key b, elem_key c)
{
    const elem_key low = a < b ? a : b;
    const elem_key high = a < b ? b : a;
    const elem_key capped = c < high ? c : high;
    return capped < low ? low : capped;
}

/* The pivot is always one of the keys. The stride is odd so that, in a matrix with rows of even
 * length, the sample does not come from one column. */
INLINE elem_key choose_pivot(const elem_bits *keys, size_t count)
{
    if (count >= FEWEST_FOR_SAMPLE) {
        elem_bits sample[PIVOT_SAMPLE];
        for (size_t i = 0; i < PIVOT_SAMPLE; i++)
            sample[i] = keys[i * (count / PIVOT_SAMPLE | 1)];
        sort_short(sample, PIVOT_SAMPLE);
        return key_at(sample, PIVOT_SAMPLE / 2);
    }
    const size_t stride = count / 9;
    elem_key medians[3];
    for (size_t i = 0; i < 3; i++)
        medians[i] = median_of(key_at(keys, i * stride), key_at(keys, (i + 3) * stride),
                               key_at(keys, (i + 6) * stride));
    return median_of(medians[0], medians[1], medians[2]);
}

/* Gives the places from `first` to before `end` the keys that a full sort would. After `depth_left`
 * nested partitions it switches to a heap sort, so the worst case is O(n log n). */
static void quicksort(elem_bits *keys, size_t count, size_t first, size_t end, size_t depth_left)
{
    for (; first < end && !is_sorted(keys, count); depth_left--) {
        if (count <= LONGEST_NETWORK || depth_left == 0) {
            (count <= LONGEST_NETWORK ? sort_short : heap_sort)(keys, count);
            return;
        }
        const elem_key pivot = choose_pivot(keys, count);
        size_t below = partition(keys, count, pivot);
        /* If the pivot is the least key, its copies are moved to the front, where they are already
         * sorted. */
        if (below == 0)
            below = partition(keys, count, pivot + 1);
        else
            quicksort(keys, below, first, lesser(end, below), depth_left - 1);
        keys += below;
        count -= below;
        first -= lesser(first, below);
        end -= lesser(end, below);
    }
}

INLINE void select_range(elem_bits *keys, size_t count, size_t first, size_t end)
{
    quicksort(keys, count, first, end, 2 * (size_t)bits_in(count));
}

#endif
