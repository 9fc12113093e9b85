/* How a GPU's work-group sorts, collapses and merges runs. */
#ifndef SHEAF_DEVICE_GROUP_SORT_H
#define SHEAF_DEVICE_GROUP_SORT_H

#include "common/keys.h"
#include "common/sketch_levels.h"
#include "device/batch.h"

typedef elem_key network_row;

INLINE void order(elem_key *low, elem_key *high)
{
    const elem_key a = *low;
    const elem_key b = *high;
    *low = a > b ? b : a;
    *high = a > b ? a : b;
}

#include "common/row_network.h"

/* One key of padding after every ROWS keys puts the items' rows in different banks of local
 * memory. */
#define PADDED(i) ((i) + (i) / (uint)ROWS)

/* With the half-size array that a collapse writes to, this is 27 KiB at most. */
enum { LOCAL_KEYS = PADDED(BLOCK_KEYS + BLOCK_KEYS / 2) };

/* Runs up to three stages of the networks that sort each `run` of keys, with one load and one store
 * of each key. It starts at the stage that orders bitonic spans of `span`. Every other run
 * descends, so pairs of runs are bitonic. */
INLINE void network_stages(__local elem_key *keys, uint count, uint run, uint span)
{
    const uint stride = max(span / (uint)ROWS, 1U);
    ACROSS_GROUP (item, count / (uint)ROWS) {
        const uint first = (item & ~(stride - 1)) * (uint)ROWS + (item & (stride - 1));
        const uint mirror = first & run ? (uint)ROWS - 1 : 0;
        elem_key rows[ROWS];
        UNROLL
        for (uint r = 0; r < ROWS; r++)
            rows[r] = keys[PADDED(first + (r ^ mirror) * stride)];
        if (run == ROWS)
            sort_rows(rows);
        else
            clean_rows(rows, span);
        UNROLL
        for (uint r = 0; r < ROWS; r++)
            keys[PADDED(first + (r ^ mirror) * stride)] = rows[r];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void note_extremes(__local const elem_key *keys, uint run, __global elem_key *record)
{
    elem_key least = keys[0];
    elem_key greatest = least;
    for (uint start = 0; start < BLOCK_KEYS; start += run) {
        const elem_key front = keys[PADDED(start)];
        const elem_key back = keys[PADDED(start + run - 1)];
        least = min(least, min(front, back));
        greatest = max(greatest, max(front, back));
    }
    record[RECORD_LEAST] = least;
    record[RECORD_GREATEST] = greatest;
}

/* Keeps every other key of each run; in a descending one, even places have odd indices. */
INLINE void halve_runs(__local const elem_key *keys, uint count, uint run, ulong collapses,
                       uint level, size_t first_pair, __local elem_key *halved)
{
    ACROSS_GROUP (i, count / 2) {
        const uint pair = 2 * i >> popcount(run - 1);
        const keep side = side_kept(collapses, level, first_pair + pair);
        halved[PADDED(i)] = keys[PADDED(2 * i + (side == KEEP_ODDS ? ~pair : pair) % 2)];
    }
}

/* Sorts and collapses one block of input up to BLOCK_LEVEL, all in local memory. No barrier lies
 * under a condition, because some compilers get that wrong. */
INLINE void sort_block(__global const elem_bits *values, ulong collapses, size_t block,
                       __global elem_key *record, __local elem_key *keys)
{
    __local elem_key *spare = keys + PADDED(BLOCK_KEYS);
    ACROSS_GROUP (i, BLOCK_KEYS)
        keys[PADDED(i)] = to_key(values[i]);
    barrier(CLK_LOCAL_MEM_FENCE);

    uint count = BLOCK_KEYS;
    for (uint level = 2; level < BLOCK_LEVEL; level++) {
        const uint merged = 2 * run_length(collapses, level);
        uint span = merged;
        do
            network_stages(keys, count, merged, span);
        while ((span /= ROWS) > 1);

        if (get_local_id(0) == 0 &&
            level + 1 == lesser(last_uncollapsed_level(collapses), BLOCK_LEVEL))
            note_extremes(keys, merged, record);
        if (collapses_at(collapses, level)) {
            __local elem_key *halved = spare;
            halve_runs(keys, count, merged, collapses, level, block << (BLOCK_LEVEL - 1 - level),
                       halved);
            spare = keys;
            keys = halved;
            count /= 2;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    ACROSS_GROUP (i, count)
        record[RECORD_KEYS + i] = keys[PADDED(i)];
}

/* How many of the first `place` merged keys come from a. */
INLINE uint taken_from(__global const elem_key *a, __global const elem_key *b, uint length,
                       uint place)
{
    uint low = place > length ? place - length : 0;
    uint high = min(place, length);
    while (low < high) {
        const uint middle = (low + high) / 2;
        if (a[middle] <= b[place - 1 - middle])
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Each item finds where its ROWS merged keys begin. They are the lesser half of the next ROWS keys
 * of both runs, which a network sorts without a branch. */
INLINE void merge_pair(__global const elem_key *a, __global const elem_key *b, uint length,
                       keep kept, __global elem_key *out)
{
    ACROSS_GROUP (item, 2 * length / (uint)ROWS) {
        const uint place = item * (uint)ROWS;
        const uint from_a = taken_from(a, b, length, place);
        elem_key rows[ROWS];
        UNROLL
        for (uint r = 0; r < ROWS; r++) {
            const uint i = from_a + r;
            const uint j = place - from_a + (uint)ROWS - 1 - r;
            rows[r] = min(i < length ? a[i] : TOP_KEY, j < length ? b[j] : TOP_KEY);
        }
        clean_rows(rows, ROWS);
        UNROLL
        for (uint r = 0; r < ROWS; r++) {
            if (kept == KEEP_ALL)
                out[place + r] = rows[r];
            else if (r % 2 == kept)
                out[(place + r) / 2] = rows[r];
        }
    }
}

#endif
