/* One lane, for any processor. */
#ifndef SHEAF_SIMD_SCALAR_H
#define SHEAF_SIMD_SCALAR_H

#define LANES ((size_t)1)
#define WIDE_LANES ((size_t)1)
#define HAS_FMA 0
#include "simd/gnu_vectors.h"

INLINE vec_key vec_min(vec_key a, vec_key b) { return (vec_key){a[0] < b[0] ? a[0] : b[0]}; }
INLINE vec_key vec_max(vec_key a, vec_key b) { return (vec_key){a[0] < b[0] ? b[0] : a[0]}; }
INLINE vec_key vec_reverse(vec_key v) { return v; }
INLINE uint32_t vec_mask_bits(vec_key mask) { return (uint32_t)mask[0] & 1; }

INLINE vec_bits vec_compress(vec_bits v, uint32_t bits)
{
    (void)bits;
    return v;
}

INLINE vec_bits vec_partition(vec_bits v, uint32_t bits) { return vec_compress(v, bits); }
INLINE uint32_t vec_less_bits(vec_key a, vec_key b) { return a[0] < b[0]; }
INLINE uint32_t vec_equal_bits(vec_key a, vec_key b) { return a[0] == b[0]; }

INLINE vec_bits vec_keep(vec_bits v, vec_bits other, uint16_t bits, size_t first)
{
    const elem_bits kept = 0 - (elem_bits)(bits >> first & 1);
    return (v & kept) | (other & ~kept);
}

INLINE vec_bits vec_load_narrow(const void *values, size_t width, bool is_signed)
{
    elem_bits bits = 0;
    memcpy(&bits, values, width);
    const elem_bits sign = (elem_bits)is_signed << (8 * width - 1);
    return (vec_bits){(bits ^ sign) - sign};
}

/* The multiplication gathers the top bits of eight bytes. */
INLINE uint32_t nonzero_byte_bits(const uint8_t *bytes)
{
    const uint64_t sevens = 0x7F7F7F7F7F7F7F7F;
    uint64_t words[2];
    memcpy(words, bytes, sizeof words);
    for (size_t i = 0; i < 2; i++)
        words[i] =
            ((((words[i] & sevens) + sevens) | words[i]) & ~sevens) * 0x0002040810204081 >> 56;
    return (uint32_t)(words[0] | words[1] << 8);
}

/* No distance is below LANES, so there is never a lane to swap. */
INLINE void vec_exchange(const vec_key *a, const vec_key *b, size_t distance)
{
    (void)a, (void)b, (void)distance;
}

INLINE void vec_interleave(const vec_key *a, const vec_key *b) { (void)a, (void)b; }

INLINE wide_bits wide_load(const elem_bits *values)
{
#if ELEM_FLOAT
    return AS(wide_bits, __builtin_convertvector(AS(vec_real, vec_load(values)), wide_real));
#else
    return __builtin_convertvector(AS(vec_key, vec_load(values)), wide_bits);
#endif
}

INLINE uint32_t wide_sign_bits(wide_bits v) { return (uint32_t)(v[0] >> 63); }
INLINE wide_real wide_min(wide_real a, wide_real b)
{
    return (wide_real){a[0] < b[0] ? a[0] : b[0]};
}
INLINE wide_real wide_max(wide_real a, wide_real b)
{
    return (wide_real){a[0] > b[0] ? a[0] : b[0]};
}
INLINE wide_real wide_sqrt(wide_real v) { return (wide_real){__builtin_sqrt(v[0])}; }

typedef uint32_t upper_max;

INLINE upper_max upper_max_with(upper_max so_far, wide_bits v)
{
    return v[0] >> 32 > so_far ? (uint32_t)(v[0] >> 32) : so_far;
}

INLINE uint32_t upper_max_total(upper_max so_far) { return so_far; }

#endif
