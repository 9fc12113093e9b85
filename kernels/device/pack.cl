/* Packs the values, second operands or keys that a batch keeps into a plain array of widened
 * numbers, in their order. Each group takes a range. With a filter, count_kept first finds how many
 * elements each group keeps. */
#include "device/input.h"

#define PACK INPUT, __global uint *kept_counts, __global char *packed, const pack_header header

__kernel void count_kept(PACK)
{
    GROUP_SHARED uint sums[LARGEST_GROUP];
    const input_buffers in = INPUT_BUFFERS;
    const range own = range_of_group(header.layout.count, RANGE_MULTIPLE);
    uint kept = 0;
    uint total = 0;
    ACROSS_GROUP (i, own.count)
        kept += element_at(&header.layout, &in, own.begin + i).is_kept;
    sum_before(kept, sums, &total);
    if (get_local_id(0) == 0)
        kept_counts[get_group_id(0)] = total;
}

__kernel void pack(PACK)
{
    GROUP_SHARED uint sums[LARGEST_GROUP];
    const input_buffers in = INPUT_BUFFERS;
    const batch_layout *layout = &header.layout;
    const range own = range_of_group(layout->count, RANGE_MULTIPLE);
    uint next = own.begin;
    if (layout->is_filtered) {
        uint earlier = 0;
        ACROSS_GROUP (group, get_group_id(0))
            earlier += kept_counts[group];
        sum_before(earlier, sums, &next);
    }

    for (size_t start = 0; start < own.count; start += get_local_size(0)) {
        const size_t i = start + get_local_id(0);
        const element e = element_at(layout, &in, own.begin + lesser(i, own.count - 1));
        const bool is_kept = i < own.count && e.is_kept;
        const operand o = header.stream == STREAM_KEY
                              ? operand_at(layout, &in, &e.where, STREAM_KEY)
                          : header.stream == STREAM_SECOND ? e.y
                                                           : e.x;
        uint taken = get_local_size(0);
        const size_t to =
            next + (layout->is_filtered ? sum_before(is_kept, sums, &taken) : get_local_id(0));
        next += taken;
        if (is_kept && header.width == 8)
            ((__global ulong *)packed)[to] = o.bits ^ header.flip;
        else if (is_kept)
            ((__global uint *)packed)[to] = (uint)o.bits;
    }
}
