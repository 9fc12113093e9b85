/* Collapses a batch into one run by counting, with no sort of the batch itself.
 *
 * A sorted sample cuts the keys into *classes*, and one read counts each. That gives the rank of
 * every sampled key, and the run takes the one that is nearest to each rank that it wants. A key
 * that was sampled twice gets a class to itself, so that copies cost no accuracy. */
#ifndef SHEAF_DEVICE_COUNTED_RUN_H
#define SHEAF_DEVICE_COUNTED_RUN_H

#include "common/keys.h"
#include "common/sketch_levels.h"
#include "device/batch.h"

#define SAMPLES ((uint)header.words[SKETCH_SORTED])
#define SAMPLE ((__global elem_key *)scratch + size_of_levels(0, SAMPLES))
#define SORTED_SAMPLE                                                                              \
    ((__global const elem_key *)scratch + record_at(0, SAMPLES, popcount((ulong)SAMPLES - 1), 0) + \
     RECORD_KEYS)
#define TREE SAMPLE /* reuses the unsorted sample's memory after the sort */
#define CLASS_COUNTS ((__global uint *)(SAMPLE + SAMPLES))
#define GROUP_EXTREMES (SAMPLE + 2 * (size_t)SAMPLES)

enum { LOCAL_CLASSES = BLOCK_KEYS };

__kernel void draw_sample(PASS)
{
    const ulong stride = header.count / SAMPLES;
    ACROSS_GRID (i, SAMPLES)
        SAMPLE[i] = VALUES[i * stride + mul_hi(i * GOLDEN, stride)];
}

/* Class c > 0 begins at sampled key c, or just above it if it repeats the one before. Those cuts
 * are stored as a binary tree in breadth-first order, so that the items' searches fall in different
 * banks of local memory. */
__kernel void build_cut_tree(PASS)
{
    __global const elem_key *sorted = SORTED_SAMPLE;
    ACROSS_GRID (node, SAMPLES) {
        const uint depth = 63 - clz((ulong)node | 1);
        const uint c = node == 0 ? 1 : (2 * (node - (1 << depth)) + 1) * (SAMPLES >> depth >> 1);
        TREE[node] = sorted[c] + (sorted[c] == sorted[c - 1] && sorted[c] != TOP_KEY);
        CLASS_COUNTS[node] = 0;
    }
}

/* The first item gets the extremes of the whole group. `room` must hold two keys for each item. */
INLINE void extremes_in_group(elem_key *least, elem_key *greatest, __local elem_key *room)
{
    for (uint live = get_local_size(0); live > 1;) {
        if (get_local_id(0) < live) {
            room[2 * get_local_id(0)] = *least;
            room[2 * get_local_id(0) + 1] = *greatest;
        }
        const uint partner = tree_step(&live);
        if (partner) {
            *least = min(*least, room[2 * partner]);
            *greatest = max(*greatest, room[2 * partner + 1]);
        }
    }
}

__kernel void count_classes(PASS)
{
    GROUP_SHARED elem_key top[LOCAL_CLASSES];
    GROUP_SHARED uint own_counts[LOCAL_CLASSES];
    __global const elem_key *tree = TREE;
    __global uint *counts = CLASS_COUNTS;
    elem_key least = TOP_KEY;
    elem_key greatest = ~TOP_KEY;
    ACROSS_GROUP (node, LOCAL_CLASSES) {
        top[node] = tree[node];
        own_counts[node] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ACROSS_GRID (i, header.count) {
        const elem_key key = to_key(VALUES[i]);
        uint node = 1;
        least = min(least, key);
        greatest = max(greatest, key);
        UNROLL
        for (uint depth = 0; depth < BLOCK_LEVEL; depth++)
            node = 2 * node + (top[node] <= key);
        while (node < SAMPLES)
            node = 2 * node + (tree[node] <= key);
        if (SAMPLES == LOCAL_CLASSES)
            atomic_inc(&own_counts[node - SAMPLES]);
        else
            atomic_inc(&counts[node - SAMPLES]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ACROSS_GROUP (c, LOCAL_CLASSES)
        if (own_counts[c] > 0)
            atomic_add(&counts[c], own_counts[c]);
    extremes_in_group(&least, &greatest, top);
    if (get_local_id(0) == 0) {
        GROUP_EXTREMES[2 * get_group_id(0)] = least;
        GROUP_EXTREMES[2 * get_group_id(0) + 1] = greatest;
    }
}

/* Runs as one group, whose items each take some consecutive classes. A class has the ranks from
 * `begin` to `end`. Its lower key has a copy at rank begin - 1 or above, and its upper key has one
 * at rank `end` or below, which bounds the error of picking either. */
__kernel void pick_run(PASS)
{
    GROUP_SHARED uint sums[LARGEST_GROUP];
    GROUP_SHARED elem_key room[2 * LARGEST_GROUP];
    __global elem_key *record = PARTIALS(elem_key);
    __global const elem_key *sorted = SORTED_SAMPLE;
    __global const uint *counts = CLASS_COUNTS;
    elem_key least = TOP_KEY;
    elem_key greatest = ~TOP_KEY;
    ACROSS_GROUP (group, header.words[COUNTED_GROUPS]) {
        least = min(least, GROUP_EXTREMES[2 * group]);
        greatest = max(greatest, GROUP_EXTREMES[2 * group + 1]);
    }
    extremes_in_group(&least, &greatest, room);
    if (get_local_id(0) == 0)
        for (uint i = 0; i < RECORD_KEYS; i++)
            record[i] = i == RECORD_LEAST ? least : i == RECORD_GREATEST ? greatest : 0;
    barrier(CLK_GLOBAL_MEM_FENCE);

    const uint share = divide_up(SAMPLES, get_local_size(0));
    const uint first = lesser(get_local_id(0) * share, SAMPLES);
    const uint last = lesser(first + share, SAMPLES);
    const uint weight = header.count / header.words[COUNTED_LENGTH];
    uint own = 0;
    uint total = 0;
    uint failures = 0;
    for (uint c = first; c < last; c++)
        own += counts[c];
    uint begin = sum_before(own, sums, &total);
    uint i = (begin + weight / 2 - 1) / weight;
    for (uint c = first; c < last; begin += counts[c++]) {
        const uint end = begin + counts[c];
        const elem_key lower = c > 0 ? sorted[c] : record[RECORD_LEAST];
        const elem_key upper = c + 1 < SAMPLES ? sorted[c + 1] : record[RECORD_GREATEST];
        for (uint rank; (rank = i * weight + weight / 2) < end; i++) {
            record[RECORD_KEYS + i] = rank - begin < end - rank ? lower : upper;
            failures +=
                lower != upper && min(rank - begin + 1, end - rank) >= header.words[COUNTED_SLACK];
        }
    }
    sum_before(failures, sums, &total);
    if (get_local_id(0) == 0)
        record[RECORD_HAS_FAILED] = total;
}

#endif
