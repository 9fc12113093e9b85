/* How work-items share out a batch.
 *
 * On a CPU device a work-group is one item, which takes a contiguous range. On a GPU, neighbouring
 * items take neighbouring elements, and a group combines its items' results in local memory. */
#ifndef SHEAF_DEVICE_BATCH_H
#define SHEAF_DEVICE_BATCH_H

#include "common/pass.h"
#include "simd/simd.h"

/* The parameters of every kernel that a job launches. Its values are a plain array. */
#define PASS                                                                                    \
    __global const char *value_bytes, __global const char *extra_bytes, __global char *scratch, \
        __global char *partial_bytes, const pass_header header

#define VALUES ((__global const elem_bits *)(value_bytes + header.values_at))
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

/* The range that the group was given, or else an even share. */
INLINE range own_range(size_t count, bool has_ranges, __global const char *ranges)
{
    if (!has_ranges)
        return range_of_group(count, RANGE_MULTIPLE);
    __global const ulong *given = (__global const ulong *)ranges + 2 * get_group_id(0);
    const range r = {given[0], given[1]};
    return r;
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

/* One step of a tree reduction over a group of any size: the `live` results become half as many,
 * rounded up. Returns the item whose result this item must merge into its own, or 0 for none. */
INLINE uint tree_step(uint *live)
{
    const uint before = *live;
    *live = (before + 1) / 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    return get_local_id(0) + *live < before ? get_local_id(0) + *live : 0;
}

/* The sum of `own` over the items before this one; `total` gets the sum over all. */
INLINE uint sum_before(uint own, __local uint *sums, uint *total)
{
#if CPU_SHAPE
    *total = own;
    return 0;
#else
    const uint item = get_local_id(0);
    uint through = own;
    for (uint distance = 1; distance < 2 * get_local_size(0); distance *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[item] = through;
        barrier(CLK_LOCAL_MEM_FENCE);
        through += item >= distance ? sums[item - distance] : 0;
    }
    *total = sums[get_local_size(0) - 1];
    return through - own;
#endif
}

#endif
