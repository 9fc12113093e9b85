/* Reads a batch in place, applying its strides and its filters, and widening its narrow types. */
#ifndef SHEAF_DEVICE_INPUT_H
#define SHEAF_DEVICE_INPUT_H

#include "common/product.h"
#include "common/reductions.h"
#include "device/batch.h"

/* INPUT declares a kernel's first parameters, a buffer for each stream. INPUT_BUFFERS initialises
 * an input_buffers from them. */
#define INPUT                                                              \
    __global const char *value_bytes, __global const char *second_bytes,   \
        __global const char *mask_bytes, __global const char *valid_bytes, \
        __global const char *index_bytes, __global const char *key_bytes
#define INPUT_BUFFERS                                                                  \
    {                                                                                  \
        {                                                                              \
            value_bytes, second_bytes, mask_bytes, valid_bytes, index_bytes, key_bytes \
        }                                                                              \
    }

typedef struct input_buffers {
    __global const char *of[STREAMS];
} input_buffers;

/* Where one element lies in each stream. */
typedef struct place {
    long offsets[STREAMS];
} place;

INLINE place place_of(const batch_layout *layout, size_t i)
{
    place p;
    ulong position = layout->begin + i;
    UNROLL
    for (uint s = 0; s < STREAMS; s++)
        p.offsets[s] = layout->streams[s].origin + (long)i * layout->streams[s].step;
    UNROLL
    for (uint axis = 0; axis < MOST_AXES; axis++) {
        const bool is_last = axis + 1 == layout->rank;
        const ulong outer = is_last ? 0 : position / layout->shape[axis];
        const long coordinate = position - outer * layout->shape[axis];
        UNROLL
        for (uint s = 0; s < STREAMS; s++)
            p.offsets[s] += coordinate * layout->streams[s].strides[axis];
        position = outer;
        if (is_last)
            break;
    }
    return p;
}

/* Zero if the stream has no numbers. */
INLINE ulong bits_at(const batch_layout *layout, const input_buffers *in, const place *p,
                     uint which)
{
    const stream_layout *s = &layout->streams[which];
    __global const char *element = in->of[which] + p->offsets[which];
    if (s->is_aligned && s->width == 8)
        return *(__global const ulong *)element;
    if (s->is_aligned && s->width == 4)
        return *(__global const uint *)element;
    ulong bits = 0;
    DO_NOT_UNROLL
    for (uint byte = 0; byte < s->width; byte++)
        bits |= (ulong)(uchar)element[byte] << 8 * byte;
    return bits;
}

INLINE bool is_float_kind(uint kind)
{
    return kind == KIND_F64 || kind == KIND_F32 || kind == KIND_F16;
}

INLINE bool is_missing(ulong bits, const stream_layout *s)
{
    const ulong magnitudes = s->width == 8 ? ~(ulong)0 >> 1 : s->width == 4 ? 0x7FFFFFFF : 0x7FFF;
    const ulong infinity = s->width == 8 ? 0x7FF0000000000000 : s->width == 4 ? 0x7F800000 : 0x7C00;
    const bool are_zeros = is_float_kind(s->kind) && ((bits | s->missing.fill) & magnitudes) == 0;
    return (s->missing.has_fill && (bits == s->missing.fill || are_zeros)) ||
           (s->missing.drops_nan && (bits & magnitudes) > infinity);
}

INLINE uint half_as_float(uint bits)
{
    const uint sign = (bits & 0x8000) << 16;
    const uint field = bits >> 10 & 31;
    if (field == 0)
        return sign | as_uint((float)(bits & 0x3FF) * 0x1p-24F);
    return sign | (field == 31 ? 255 : field + 127 - 15) << 23 | (bits & 0x3FF) << 13;
}

/* A widened number. Its kind is KIND_I64, KIND_U64, KIND_F32 or KIND_F64. */
typedef struct operand {
    ulong bits;
    uint kind;
} operand;

INLINE operand operand_of(ulong bits, uint kind)
{
    operand o = {bits, kind};
    if (kind == KIND_F16) {
        o.bits = half_as_float((uint)bits);
        o.kind = KIND_F32;
    } else if (kind != KIND_F64 && kind != KIND_F32 && kind != KIND_U64) {
        const uint above = kind == KIND_I8 ? 56 : kind == KIND_I16 ? 48 : kind == KIND_I32 ? 32 : 0;
        o.bits = (long)(bits << above) >> above;
        o.kind = KIND_I64;
    }
    return o;
}

INLINE operand operand_at(const batch_layout *layout, const input_buffers *in, const place *p,
                          uint which)
{
    return operand_of(bits_at(layout, in, p, which), layout->streams[which].kind);
}

typedef struct element {
    bool is_kept;
    operand x, y;
    place where;
} element;

INLINE element element_at(const batch_layout *layout, const input_buffers *in, size_t i)
{
    const stream_layout *streams = layout->streams;
    element e;
    e.where = place_of(layout, i);
    const ulong x = bits_at(layout, in, &e.where, STREAM_VALUES);
    const ulong y = bits_at(layout, in, &e.where, STREAM_SECOND);
    const long bit = e.where.offsets[STREAM_VALID];
    e.is_kept =
        !layout->is_filtered ||
        ((streams[STREAM_MASK].width == 0 ||
          (bits_at(layout, in, &e.where, STREAM_MASK) != 0) != (layout->inverts_mask != 0)) &&
         (streams[STREAM_VALID].width == 0 || (in->of[STREAM_VALID][bit >> 3] >> (bit & 7) & 1)) &&
         !is_missing(x, &streams[STREAM_VALUES]) && !is_missing(y, &streams[STREAM_SECOND]));
    e.x = operand_of(x, streams[STREAM_VALUES].kind);
    e.y = operand_of(y, streams[STREAM_SECOND].kind);
    return e;
}

INLINE long index_of(const batch_layout *layout, const input_buffers *in, const element *e)
{
    const long offset = e->where.offsets[STREAM_INDEX];
    return layout->streams[STREAM_INDEX].step != 0
               ? *(__global const long *)(in->of[STREAM_INDEX] + offset)
               : offset;
}

INLINE term term_of_operand(operand o)
{
    if (o.kind == KIND_F64)
        return term_of_float(o.bits, 64);
    if (o.kind == KIND_F32)
        return term_of_float(o.bits, 32);
    return o.kind == KIND_U64 ? term_of_unsigned(o.bits) : term_of_integer((long)o.bits);
}

/* What an element adds to one of the exact sums. */
INLINE product product_for(uint sum, operand x, operand y)
{
    return product_of(term_of_operand(sum == REDUCE_Y ? y : x), x_power_of(sum) == 2,
                      sum != REDUCE_Y && y_power_of(sum) == 1, term_of_operand(y));
}

#if HAS_WIDE_REAL
/* NaN for an integer that a double might not hold, so that no limb accepts it. */
INLINE double real_of(operand o)
{
    if (o.kind == KIND_F64 || o.kind == KIND_F32)
        return o.kind == KIND_F64 ? as_double(o.bits) : (double)as_float((uint)o.bits);
    const bool fits = (o.kind == KIND_U64 ? o.bits : o.bits + ((ulong)1 << 53)) >>
                          (o.kind == KIND_U64 ? 53 : 54) ==
                      0;
    return fits ? (double)(long)o.bits : as_double(~(ulong)0);
}
#endif

#endif
