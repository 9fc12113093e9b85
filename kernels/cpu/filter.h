/* Finding the missing elements, and leaving them out. See common/keep.h. */
#ifndef SHEAF_CPU_FILTER_H
#define SHEAF_CPU_FILTER_H

#include <string.h>

#include "common/keep.h"
#include "common/keys.h"
#include "common/missing.h"
#include "cpu/stream.h"

INLINE uint32_t low_bits(size_t count) { return (1U << count) - 1; }

/* The one-lane build may have no instruction for counting bits. */
INLINE size_t count_lanes(uint32_t bits) { return LANES == 1 ? bits : popcount(bits); }

INLINE uint32_t nonzero_elements(const elem_bits *flags)
{
    uint32_t bits = 0;
    UNROLL
    for (size_t i = 0; i < KEEP_STEP; i += LANES)
        bits |= vec_mask_bits(vec_load(flags + i) != 0) << i;
    return bits;
}

/* Clears the bit in `keep` of each element whose flag is zero or, if `inverted`, is not zero. Flags
 * are bytes or elements, as `width` says. */
INLINE void keep_flagged(const void *flags, size_t width, bool inverted, size_t count,
                         uint16_t *keep)
{
    const uint8_t *bytes = flags;
    const elem_bits *elements = flags;
    size_t i = 0;
    for (; i + 64 <= count; i += 64) {
        uint64_t flagged = 0;
        uint64_t kept;
        prefetch_address(lookahead_from(bytes + i * width).address);
        UNROLL
        for (size_t k = 0; k < 64; k += KEEP_STEP)
            flagged |= (uint64_t)(width == 1 ? nonzero_byte_bits(bytes + i + k)
                                             : nonzero_elements(elements + i + k))
                       << k;
        memcpy(&kept, keep + i / KEEP_STEP, sizeof kept);
        kept &= inverted ? ~flagged : flagged;
        memcpy(keep + i / KEEP_STEP, &kept, sizeof kept);
    }
    for (; i < count; i++)
        keep[i / KEEP_STEP] &= (uint16_t) ~(
            (unsigned)(((width == 1 ? bytes[i] : vec_load_one(elements + i)) != 0) == inverted)
            << i % KEEP_STEP);
}

/* Floats are compared as floats, so that the two zeros are equal. */
INLINE vec_key is_missing(missing_test test, vec_bits v)
{
    const vec_bits fill = vec_splat((elem_bits)test.fill);
    vec_key missing = ZERO_VECTOR;
    if (test.has_fill)
        missing = ELEM_FLOAT ? AS(vec_real, v) == AS(vec_real, fill) : v == fill;
    // NOLINTNEXTLINE(misc-redundant-expression): only a NaN differs from itself
    return ELEM_FLOAT && test.drops_nan ? missing | (AS(vec_real, v) != AS(vec_real, v)) : missing;
}

/* Clears the bit in `keep` of each missing value. Unless `to` is null, it also copies the values
 * there, with `identity` in place of the missing ones. */
INLINE void drop_missing(missing_test test, const elem_bits *values, size_t count, uint16_t *keep,
                         elem_bits identity, elem_bits *to, lookahead ahead)
{
    size_t i = 0;
    for (; i + KEEP_STEP <= count; i += KEEP_STEP) {
        uint32_t bits = 0;
        prefetch_next(&ahead, KEEP_STEP);
        UNROLL
        for (size_t k = 0; k < KEEP_STEP; k += LANES) {
            const vec_bits v = vec_load(values + i + k);
            const vec_key missing = is_missing(test, v);
            bits |= vec_mask_bits(missing) << k;
            if (to)
                vec_store(to + i + k, vec_select(missing, vec_splat(identity), v));
        }
        *keep++ &= (uint16_t)~bits;
    }
    for (; i < count; i++) {
        const uint32_t bit =
            vec_mask_bits(is_missing(test, vec_splat(vec_load_one(values + i)))) & 1;
        *keep &= (uint16_t) ~(bit << i % KEEP_STEP);
        if (to)
            memmove(to + i, bit ? &identity : values + i, sizeof *to);
    }
}

/* How many of the elements from `begin` to `end` are kept. */
INLINE size_t count_kept(const uint16_t *keep, size_t begin, size_t end)
{
    size_t kept = 0;
    uint64_t wanted = UINT64_MAX << begin % 64;
    for (size_t first = begin / 64 * 64; first < end; first += 64, wanted = UINT64_MAX) {
        uint64_t bits;
        memcpy(&bits, keep + first / KEEP_STEP, sizeof bits);
        if (end - first < 64)
            return kept + popcount(bits & wanted & ~(UINT64_MAX << (end - first)));
        kept += popcount(bits & wanted);
    }
    return kept;
}

/* Puts `identity` in the place of what is not kept. `to` may be the values. */
INLINE void blend(const elem_bits *values, size_t count, const uint16_t *keep, elem_bits identity,
                  elem_bits *to, lookahead ahead)
{
    const vec_bits others = vec_splat(identity);
    size_t i = 0;
    for (; i + KEEP_STEP <= count; i += KEEP_STEP) {
        const uint16_t bits = keep[i / KEEP_STEP];
        prefetch_next(&ahead, KEEP_STEP);
        UNROLL
        for (size_t k = 0; k < KEEP_STEP; k += LANES)
            vec_store(to + i + k, vec_keep(vec_load(values + i + k), others, bits, k));
    }
    for (; i < count; i++)
        memmove(to + i, is_kept(keep, i) ? values + i : &identity, sizeof *to);
}

/* Returns how many were kept. `to` has room for all, and may be the values or lie before them. */
INLINE size_t pack(const elem_bits *values, size_t count, const uint16_t *keep, elem_bits *to)
{
    size_t kept = 0;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        const uint32_t bits = (uint32_t)keep[i / KEEP_STEP] >> i % KEEP_STEP & low_bits(LANES);
        prefetch_stream(values + i, LANES);
        vec_store(to + kept, vec_compress(vec_load(values + i), bits));
        kept += count_lanes(bits);
    }
    for (; i < count; i++)
        if (is_kept(keep, i))
            memmove(to + kept++, values + i, sizeof *to);
    return kept;
}

#endif
