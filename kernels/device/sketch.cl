/* The quantile sketch of a batch; see common/sketch_levels.h. The passes sort each block, merge the
 * runs level by level, and collect the one partial: a record for each run that was left unpaired,
 * then the unsorted rest of the input. */
#define USES_VECTORS
#include "common/sketch_levels.h"
#include "device/batch.h"

#if CPU_SHAPE
#include "cpu/network.h"

INLINE void merge_pair(__global const elem_key *a, __global const elem_key *b, size_t length,
                       keep kept, __global elem_key *out)
{
    merge_runs((__global const elem_bits *)a, (__global const elem_bits *)b, length, kept,
               (__global elem_bits *)out);
}

INLINE void sort_block(__global const elem_bits *values, ulong collapses, size_t block,
                       __global elem_key *record, __global elem_bits *work)
{
    const size_t whole = lesser(last_uncollapsed_level(collapses), BLOCK_LEVEL);
    const size_t length = (size_t)1 << whole;
    __global elem_key *keys = record + RECORD_KEYS;
    elem_key least = TOP_KEY;
    elem_key greatest = ~TOP_KEY;
    for (size_t start = 0; start < BLOCK_KEYS; start += length) {
        sort_run(values + start, length, length, (__global elem_bits *)keys + start, work);
        least = min(least, keys[start]);
        greatest = max(greatest, keys[start + length - 1]);
    }
    record[RECORD_LEAST] = least;
    record[RECORD_GREATEST] = greatest;

    for (size_t level = whole; level < BLOCK_LEVEL; level++) {
        const size_t pairs = BLOCK_KEYS >> (level + 1);
        for (size_t pair = 0; pair < pairs; pair++) {
            __global elem_key *a = keys + (pair << (level + 1));
            merge_pair(a, a + ((size_t)1 << level), run_length(collapses, level),
                       side_kept(collapses, level, block * pairs + pair), a);
        }
    }
}

#else
#include "device/group_sort.h"
#endif

#define COLLAPSES header.words[SKETCH_COLLAPSES]
#define SORTED header.words[SKETCH_SORTED]
#define RECORD(level, run) ((__global elem_key *)scratch + record_at(COLLAPSES, SORTED, level, run))

#if !CPU_SHAPE
#include "device/counted_run.h"
#endif

__kernel void sort_blocks(PASS)
{
#if CPU_SHAPE
    __global elem_bits *work = (__global elem_bits *)scratch + size_of_levels(COLLAPSES, SORTED) +
                               get_group_id(0) * BLOCK_KEYS;
    const range own = range_of_group(SORTED / BLOCK_KEYS, 1);
    for (size_t block = own.begin; block < own.begin + own.count; block++)
        sort_block(VALUES + block * BLOCK_KEYS, COLLAPSES, block, RECORD(BLOCK_LEVEL, block), work);
#else
    GROUP_SHARED elem_key keys[LOCAL_KEYS];
    const size_t block = get_group_id(0);
    sort_block(VALUES + block * BLOCK_KEYS, COLLAPSES, block, RECORD(BLOCK_LEVEL, block), keys);
#endif
}

/* Each group merges 2^LEVELS_PER_PASS runs into one, that many levels higher. */
__kernel void merge_levels(PASS)
{
    for (size_t step = 0; step < LEVELS_PER_PASS; step++) {
        const size_t level = header.words[SKETCH_LEVEL] + step;
        const size_t pairs = (size_t)1 << (LEVELS_PER_PASS - 1 - step);
        const size_t end = lesser((get_group_id(0) + 1) * pairs, SORTED >> (level + 1));
        for (size_t pair = get_group_id(0) * pairs; pair < end; pair++) {
            __global const elem_key *a = RECORD(level, 2 * pair);
            __global const elem_key *b = a + record_size(COLLAPSES, level);
            __global elem_key *out = RECORD(level + 1, pair);
            merge_pair(a + RECORD_KEYS, b + RECORD_KEYS, run_length(COLLAPSES, level),
                       side_kept(COLLAPSES, level, pair), out + RECORD_KEYS);
            if (get_local_id(0) == 0) {
                out[RECORD_LEAST] = min(a[RECORD_LEAST], b[RECORD_LEAST]);
                out[RECORD_GREATEST] = max(a[RECORD_GREATEST], b[RECORD_GREATEST]);
            }
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

__kernel void collect(PASS)
{
    __global elem_key *out = PARTIALS(elem_key);
    for (size_t level = BLOCK_LEVEL; SORTED >> level != 0; level++) {
        if ((SORTED >> level) % 2 == 0)
            continue;
        __global const elem_key *record = RECORD(level, (SORTED >> level) - 1);
        const size_t size = RECORD_KEYS + run_length(COLLAPSES, level);
        ACROSS_GRID (i, size)
            out[i] = i <= RECORD_GREATEST || i >= RECORD_KEYS ? record[i] : 0;
        out += size;
    }
    ACROSS_GRID (i, header.count - SORTED)
        out[i] = VALUES[SORTED + i];
}
