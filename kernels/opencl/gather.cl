/* Packs strided, masked or NaN-ridden streams into plain arrays, keeping their order. Each group
 * takes a contiguous range. With a filter, count_kept first finds how many each group keeps. */
#include "opencl/batch.h"

#include "common/half.h"
#include "common/kind.h"
#include "common/streams.h"

#if ELEM_BITS == 32

#define GATHER                                                                            \
    __global const char *values, __global const char *second, __global const char *mask,  \
        __global const char *valid, __global char *values_out, __global char *second_out, \
        __global long *indices_out, __global uint *kept_counts, const gather_layout layout

typedef struct place {
    long offsets[STREAMS];
} place;

INLINE place place_of(const gather_layout *layout, size_t i)
{
    place p;
    ulong position = layout->begin + i;
    UNROLL
    for (size_t s = 0; s < STREAMS; s++)
        p.offsets[s] = layout->streams[s].origin +
                       (layout->streams[s].is_packed ? i * layout->streams[s].width : 0);
    UNROLL
    for (int axis = MOST_AXES - 1; axis >= 0; axis--) {
        if (axis >= layout->rank)
            continue;
        const ulong outer = axis > 0 ? position / layout->shape[axis] : 0;
        const long coordinate = position - outer * layout->shape[axis];
        UNROLL
        for (size_t s = 0; s < STREAMS; s++)
            p.offsets[s] += coordinate * layout->streams[s].strides[axis];
        position = outer;
    }
    return p;
}

/* Of an element of up to 8 bytes. */
INLINE ulong bits_at(__global const char *element, const gather_stream *s)
{
    if (s->is_aligned && s->width == 8)
        return *(__global const ulong *)element;
    if (s->is_aligned && s->width == 4)
        return *(__global const uint *)element;
    ulong bits = 0;
    for (uint byte = 0; byte < s->width; byte++)
        bits |= (ulong)(uchar)element[byte] << 8 * byte;
    return bits;
}

INLINE bool is_missing(__global const char *data, long offset, const gather_stream *s)
{
    if (!s->missing.has_fill && !s->missing.drops_nan)
        return false;
    const ulong bits = bits_at(data + offset, s);
    const ulong magnitudes = ((ulong)1 << (8 * s->width - 1)) - 1;
    const ulong infinity = s->width == 8 ? 0x7FF0000000000000 : s->width == 4 ? 0x7F800000 : 0x7C00;
    const bool are_zeros = s->is_float && ((bits | s->missing.fill) & magnitudes) == 0;
    return (s->missing.has_fill && (bits == s->missing.fill || are_zeros)) ||
           (s->missing.drops_nan && (bits & magnitudes) > infinity);
}

INLINE bool is_kept(const gather_layout *layout, place p, __global const char *values,
                    __global const char *second, __global const char *mask,
                    __global const char *valid)
{
    const gather_stream *streams = layout->streams;
    return (streams[STREAM_MASK].width == 0 ||
            (bits_at(mask + p.offsets[STREAM_MASK], &streams[STREAM_MASK]) != 0) !=
                layout->inverts_mask) &&
           (streams[STREAM_VALID].width == 0 ||
            (valid[p.offsets[STREAM_VALID] / 8] >> p.offsets[STREAM_VALID] % 8 & 1)) &&
           !is_missing(values, p.offsets[STREAM_VALUES], &streams[STREAM_VALUES]) &&
           !is_missing(second, p.offsets[STREAM_SECOND], &streams[STREAM_SECOND]);
}

INLINE void copy_element(__global char *out, size_t i, __global const char *data, long offset,
                         const gather_stream *s)
{
    if (s->width == 8)
        ((__global ulong *)out)[i] = bits_at(data + offset, s);
    else if (s->width == 4)
        ((__global uint *)out)[i] = bits_at(data + offset, s);
    else
        for (uint byte = 0; byte < s->width; byte++)
            out[i * s->width + byte] = data[offset + byte];
}

/* As cpu/widen.h does. */
INLINE void store_widened(__global char *out, size_t i, ulong kind, ulong bits)
{
    if (kind == KIND_U32 || kind == KIND_U64)
        ((__global ulong *)out)[i] = kind == KIND_U32 ? bits : bits ^ (ulong)1 << 63;
    else
        ((__global uint *)out)[i] = kind == KIND_F16   ? vec_first(half_to_float(vec_splat(bits)))
                                    : kind == KIND_I8  ? (uint)(char)bits
                                    : kind == KIND_I16 ? (uint)(short)bits
                                                       : (uint)bits;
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

__kernel void count_kept(GATHER)
{
    __local uint sums[LARGEST_GROUP];
    const range own = range_of_group(layout.count, RANGE_MULTIPLE);
    uint kept = 0;
    uint total = 0;
    ACROSS_GROUP (i, own.count)
        kept += is_kept(&layout, place_of(&layout, own.begin + i), values, second, mask, valid);
    sum_before(kept, sums, &total);
    if (get_local_id(0) == 0)
        kept_counts[get_group_id(0)] = total;
}

__kernel void gather(GATHER)
{
    __local uint sums[LARGEST_GROUP];
    const range own = range_of_group(layout.count, RANGE_MULTIPLE);
    uint next = own.begin;
    if (layout.is_filtered) {
        uint earlier = 0;
        ACROSS_GROUP (group, get_group_id(0))
            earlier += kept_counts[group];
        sum_before(earlier, sums, &next);
    }

    for (size_t start = 0; start < own.count; start += get_local_size(0)) {
        const size_t i = start + get_local_id(0);
        const place p = place_of(&layout, own.begin + i);
        const bool kept = i < own.count && is_kept(&layout, p, values, second, mask, valid);
        uint taken = get_local_size(0);
        const size_t to =
            next + (layout.is_filtered ? sum_before(kept, sums, &taken) : get_local_id(0));
        next += taken;
        if (kept) {
            if (layout.widens)
                store_widened(
                    values_out, to, layout.widens,
                    bits_at(values + p.offsets[STREAM_VALUES], &layout.streams[STREAM_VALUES]));
            else
                copy_element(values_out, to, values, p.offsets[STREAM_VALUES],
                             &layout.streams[STREAM_VALUES]);
            copy_element(second_out, to, second, p.offsets[STREAM_SECOND],
                         &layout.streams[STREAM_SECOND]);
            if (layout.streams[STREAM_INDEX].width != 0)
                indices_out[to] = p.offsets[STREAM_INDEX];
        }
    }
}

#endif
