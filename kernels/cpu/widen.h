/* Converts numbers to the wider types that kernels take. The two arrays must not overlap. */
#ifndef SHEAF_CPU_WIDEN_H
#define SHEAF_CPU_WIDEN_H

#include "common/kind.h"
#include "cpu/small_integers.h"
#include "cpu/stream.h"
#if ELEM_BITS == 32
#include "cpu/half.h"
#endif

typedef enum widening {
    UNSIGNED_TO_I64, /* a u32 keeps its value; a u64 has 2^63 subtracted, to keep its order */
    TO_REALS,        /* NaN for an integer of 2^51 or more in size */
    UNSIGNED_TO_REALS,
    TO_MAGNITUDES /* as u64, or as f64 */
} widening;

INLINE wide_bits widened(widening way, wide_bits v)
{
    if (way == UNSIGNED_TO_I64)
        return ELEM_BITS == 32 ? v & 0xFFFFFFFF : v ^ (uint64_t)1 << 63;
    if (way == TO_MAGNITUDES)
        return ELEM_FLOAT ? v << 1 >> 1 : (v ^ (0 - (v >> 63))) + (v >> 63);
    if (ELEM_FLOAT)
        return v;
    const wide_bits real = small_integer_to_real(v);
    return ELEM_BITS == 32 ? real : real | AS(wide_bits, excess_bits(v, way == TO_REALS) != 0);
}

INLINE void widen_to_64(widening way, const elem_bits *from, size_t count, uint64_t *to,
                        lookahead ahead)
{
    size_t i = 0;
    for (; i + WIDE_LANES <= count; i += WIDE_LANES) {
        prefetch_next(&ahead, WIDE_LANES);
        wide_to_lanes(widened(way, wide_load(from + i)), to + i);
    }
    if (i < count) {
        const wide_bits rest = widened(way, wide_load_some(from + i, count - i));
        memcpy(to + i, &rest, (count - i) * sizeof *to);
    }
}

#if ELEM_BITS == 32

INLINE vec_bits load_widened(int32_t kind, size_t width, const void *from)
{
    const vec_bits v = vec_load_narrow(from, width, kind == KIND_I8 || kind == KIND_I16);
    return kind == KIND_F16 ? half_to_float(v) : v;
}

INLINE void widen_to_32(int32_t kind, size_t width, const char *from, size_t count, elem_bits *to,
                        lookahead ahead)
{
    const size_t step = CACHE_LINE / width;
    size_t i = 0;
    for (; i + step <= count; i += step) {
        prefetch_next(&ahead, CACHE_LINE / sizeof *to);
        UNROLL
        for (size_t k = 0; k < step; k += LANES)
            vec_store(to + i + k, load_widened(kind, width, from + (i + k) * width));
    }
    for (; i < count; i += LANES) {
        uint16_t rest[LANES] = {0};
        const size_t lanes = lesser(LANES, count - i);
        const vec_bits v = load_widened(kind, width, memcpy(rest, from + i * width, lanes * width));
        memcpy(to + i, &v, lanes * sizeof *to);
    }
}

#endif

#endif
