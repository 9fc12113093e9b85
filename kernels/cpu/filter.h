/* Dropping elements. `keep` has a bit for each, least first. */
#ifndef SHEAF_CPU_FILTER_H
#define SHEAF_CPU_FILTER_H

#include <string.h>

#include "common/keys.h"

/* The elements that one word of `keep` covers: whole vectors, and whole bytes. */
#define KEEP_STEP ((size_t)16)

INLINE uint32_t low_bits(size_t count) { return (1U << count) - 1; }

/* The one-lane build may have no instruction for counting bits. */
INLINE size_t count_lanes(uint32_t bits) { return LANES == 1 ? bits : popcount(bits); }

/* One bit for each byte of the word that is not zero. The multiplication gathers them at the top.
 */
INLINE uint32_t nonzero_bytes(const uint8_t *bytes)
{
    const uint64_t sevens = 0x7F7F7F7F7F7F7F7F;
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return (uint32_t)(((((word & sevens) + sevens) | word) & ~sevens) * 0x0002040810204081 >> 56);
}

INLINE uint32_t nonzero_elements(const elem_bits *flags)
{
    uint32_t bits = 0;
    UNROLL
    for (size_t i = 0; i < KEEP_STEP; i += LANES)
        bits |= vec_mask_bits(vec_load(flags + i) != 0) << i;
    return bits;
}

/* Flags are bytes or elements, as `width` says. With a width of 0 all are kept. */
INLINE void keep_flagged(const void *flags, size_t width, size_t count, uint16_t *keep)
{
    const uint8_t *bytes = flags;
    const elem_bits *elements = flags;
    size_t i = 0;
    for (; i + KEEP_STEP <= count; i += KEEP_STEP)
        *keep++ =
            (uint16_t)(width == 0   ? low_bits(KEEP_STEP)
                       : width == 1 ? nonzero_bytes(bytes + i) | nonzero_bytes(bytes + i + 8) << 8
                                    : nonzero_elements(elements + i));
    if (i < count)
        *keep = 0;
    for (; i < count; i++)
        if (width == 0 || (width == 1 ? bytes[i] : vec_load_one(elements + i)) != 0)
            *keep |= (uint16_t)(1U << i % KEEP_STEP);
}

INLINE void drop_nans(const elem_bits *values, size_t count, uint16_t *keep)
{
    for (size_t i = 0; i < count; i += LANES) {
        const vec_bits v =
            i + LANES <= count ? vec_load(values + i) : vec_load_some(values + i, count - i, 0);
        keep[i / KEEP_STEP] &= (uint16_t) ~(vec_mask_bits(is_nan(v)) << i % KEEP_STEP);
    }
}

/* Returns how many were kept. `to` has room for all, and may be the values or lie before them. */
INLINE size_t pack(const elem_bits *values, size_t count, const uint16_t *keep, elem_bits *to)
{
    size_t kept = 0;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        const uint32_t bits = (uint32_t)keep[i / KEEP_STEP] >> i % KEEP_STEP & low_bits(LANES);
        vec_store(to + kept, vec_compress(vec_load(values + i), bits));
        kept += count_lanes(bits);
    }
    for (; i < count; i++)
        if (keep[i / KEEP_STEP] >> i % KEEP_STEP & 1)
            memmove(to + kept++, values + i, sizeof *to);
    return kept;
}

#endif
