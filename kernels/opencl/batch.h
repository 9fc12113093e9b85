/* What every kernel is given, and how work-items share it out.
 *
 * On a CPU device a work-group is one item, which takes a contiguous range and runs the CPU's own
 * kernels on it. On a GPU, neighbouring items take neighbouring vectors, and a group combines its
 * items' results in local memory. Either way each group leaves one partial. */
#ifndef SHEAF_OPENCL_BATCH_H
#define SHEAF_OPENCL_BATCH_H

#include "common/pass.h"
#include "simd/simd.h"

#define PASS                                                                                    \
    __global const char *value_bytes, __global const char *second_bytes,                        \
        __global const long *index_words, __global char *scratch, __global char *partial_bytes, \
        const pass_header header

#define VALUES ((__global const elem_bits *)(value_bytes + header.values_at))
#define SECOND (second_bytes + header.second_at)
#define INDICES (header.has_indices ? index_words : (__global const long *)0)
#define PARTIALS(type) ((__global type *)(partial_bytes + header.partials_at))

typedef struct range {
    size_t begin, count;
} range;

INLINE range range_of_group(size_t count, size_t multiple)
{
    const size_t share = divide_up(divide_up(count, multiple), get_num_groups(0)) * multiple;
    const size_t begin = lesser(get_group_id(0) * share, count);
    const range r = {begin, lesser(share, count - begin)};
    return r;
}

enum { RANGE_MULTIPLE = 64 };

INLINE range given_range(__global const long *ranges)
{
    const range r = {ranges[2 * get_group_id(0)], ranges[2 * get_group_id(0) + 1]};
    return r;
}

#define OWN_RANGE \
    (header.has_ranges ? given_range(index_words) : range_of_group(header.count, RANGE_MULTIPLE))

/* The aligned vectors of an array and the few elements at its two edges, and this item's turns. */
typedef struct vectors {
    __global const vec_bits *aligned;
    size_t count;
    __global const elem_bits *head, *tail;
    size_t head_count, tail_count;
    size_t first, step;
} vectors;

enum { EDGES = 2 };

INLINE vectors vectors_of(__global const elem_bits *values, size_t count, size_t first, size_t step)
{
    const size_t head = lesser((0 - (size_t)values) % sizeof(vec_bits) / sizeof(elem_bits), count);
    const size_t whole = (count - head) / LANES;
    const vectors v = {(__global const vec_bits *)(values + head),
                       whole,
                       values,
                       values + head + whole * LANES,
                       head,
                       (count - head) % LANES,
                       first,
                       step};
    return v;
}

/* The whole grid shares the batch, unless each group has a range. */
#define OWN_VECTORS                                                                            \
    (header.has_ranges                                                                         \
         ? vectors_of(VALUES + given_range(index_words).begin, given_range(index_words).count, \
                      get_local_id(0), get_local_size(0))                                      \
         : vectors_of(VALUES, header.count, get_global_id(0), get_global_size(0)))

#define IN_TURN(i, v, count) for (size_t i = (v).first; i < (count); i += (v).step)

INLINE vec_bits edge_of(vectors v, size_t edge, elem_bits padding)
{
    return vec_load_some(edge ? v.tail : v.head, edge ? v.tail_count : v.head_count, padding);
}

#define ACROSS_GRID(i, count) \
    for (size_t i = get_global_id(0); i < (count); i += get_global_size(0))
#define ACROSS_GROUP(i, count) for (uint i = get_local_id(0); i < (count); i += get_local_size(0))

#if CPU_SHAPE
#define ACROSS_BATCH(i, n) \
    for (size_t i = range_of_group(n, 1).begin, end = i + range_of_group(n, 1).count; i < end; i++)
#else
#define ACROSS_BATCH ACROSS_GRID
#endif

/* One step of a tree over a group of any size: `live` results become half as many, rounded up.
 * Gives the item whose result this one is to take in, or 0 for none. */
INLINE uint tree_step(uint *live)
{
    const uint before = *live;
    *live = (before + 1) / 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    return get_local_id(0) + *live < before ? get_local_id(0) + *live : 0;
}

#endif
