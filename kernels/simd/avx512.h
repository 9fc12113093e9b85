/* AVX-512 F and DQ. */
#ifndef SHEAF_SIMD_AVX512_H
#define SHEAF_SIMD_AVX512_H

#include "simd/x86.h"

#define LANES ((size_t)512 / ELEM_BITS)
#define WIDE_LANES ((size_t)8)
#define HAS_FMA 1
/* Prefetch hints cost Zen 4 a fifth of its read speed, but help Zen 5. */
#define PREFETCH_SLOWS_READS __builtin_cpu_is("amdfam19h")
#include "simd/gnu_vectors.h"
#include "simd/lane_orders.h"

#if ELEM_BITS == 32

#define LANE_NUMBERS ((vec_key){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})

INLINE vec_key vec_min(vec_key a, vec_key b)
{
    return (vec_key)_mm512_min_epi32((__m512i)a, (__m512i)b);
}

INLINE vec_key vec_max(vec_key a, vec_key b)
{
    return (vec_key)_mm512_max_epi32((__m512i)a, (__m512i)b);
}

/* Lane i of the result is lane from[i] of a followed by b. */
INLINE vec_key vec_permute(vec_key a, vec_key b, vec_key from)
{
    return (vec_key)_mm512_permutex2var_epi32((__m512i)a, (__m512i)from, (__m512i)b);
}

INLINE uint32_t vec_mask_bits(vec_key mask) { return _mm512_movepi32_mask((__m512i)mask); }

INLINE uint32_t vec_less_bits(vec_key a, vec_key b)
{
    return _mm512_cmplt_epi32_mask((__m512i)a, (__m512i)b);
}

INLINE uint32_t vec_equal_bits(vec_key a, vec_key b)
{
    return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b);
}

INLINE vec_bits vec_compress(vec_bits v, uint32_t bits)
{
    return (vec_bits)_mm512_mask_compress_epi32((__m512i)v, (__mmask16)bits, (__m512i)v);
}

INLINE vec_bits vec_partition(vec_bits v, uint32_t bits)
{
    const __m512i others =
        _mm512_permutexvar_epi32((__m512i)(15 - LANE_NUMBERS), (__m512i)vec_compress(v, ~bits));
    return (vec_bits)_mm512_mask_compress_epi32(others, (__mmask16)bits, (__m512i)v);
}

INLINE wide_bits wide_load(const elem_bits *values)
{
    const __m256i narrow = _mm256_loadu_si256((const __m256i *)values);
    return ELEM_FLOAT ? (wide_bits)_mm512_cvtps_pd((__m256)narrow)
                      : (wide_bits)_mm512_cvtepi32_epi64(narrow);
}

INLINE vec_bits vec_load_narrow(const void *values, size_t width, bool is_signed)
{
    if (width == 1)
        return (vec_bits)(is_signed ? _mm512_cvtepi8_epi32(_mm_loadu_si128(values))
                                    : _mm512_cvtepu8_epi32(_mm_loadu_si128(values)));
    return (vec_bits)(is_signed ? _mm512_cvtepi16_epi32(_mm256_loadu_si256(values))
                                : _mm512_cvtepu16_epi32(_mm256_loadu_si256(values)));
}

INLINE vec_bits vec_keep(vec_bits v, vec_bits other, uint16_t bits, size_t first)
{
    return (vec_bits)_mm512_mask_blend_epi32((__mmask16)(bits >> first), (__m512i)other,
                                             (__m512i)v);
}

#else

#define LANE_NUMBERS ((vec_key){0, 1, 2, 3, 4, 5, 6, 7})

INLINE vec_key vec_min(vec_key a, vec_key b)
{
    return (vec_key)_mm512_min_epi64((__m512i)a, (__m512i)b);
}

INLINE vec_key vec_max(vec_key a, vec_key b)
{
    return (vec_key)_mm512_max_epi64((__m512i)a, (__m512i)b);
}

INLINE vec_key vec_permute(vec_key a, vec_key b, vec_key from)
{
    return (vec_key)_mm512_permutex2var_epi64((__m512i)a, (__m512i)from, (__m512i)b);
}

INLINE uint32_t vec_mask_bits(vec_key mask) { return _mm512_movepi64_mask((__m512i)mask); }

INLINE uint32_t vec_less_bits(vec_key a, vec_key b)
{
    return _mm512_cmplt_epi64_mask((__m512i)a, (__m512i)b);
}

INLINE uint32_t vec_equal_bits(vec_key a, vec_key b)
{
    return _mm512_cmpeq_epi64_mask((__m512i)a, (__m512i)b);
}

INLINE vec_bits vec_compress(vec_bits v, uint32_t bits)
{
    return (vec_bits)_mm512_mask_compress_epi64((__m512i)v, (__mmask8)bits, (__m512i)v);
}

INLINE vec_bits vec_partition(vec_bits v, uint32_t bits)
{
    const __m512i from =
        _mm512_srlv_epi64(_mm512_set1_epi32((int)lane_orders[bits]), (__m512i)(4 * LANE_NUMBERS));
    return (vec_bits)_mm512_permutexvar_epi64(from, (__m512i)v);
}

INLINE wide_bits wide_load(const elem_bits *values) { return vec_load(values); }

INLINE vec_bits vec_keep(vec_bits v, vec_bits other, uint16_t bits, size_t first)
{
    return (vec_bits)_mm512_mask_blend_epi64((__mmask8)(bits >> first), (__m512i)other, (__m512i)v);
}

#endif

INLINE vec_key vec_reverse(vec_key v)
{
    return vec_permute(v, v, (elem_key)(LANES - 1) - LANE_NUMBERS);
}

INLINE void vec_exchange(vec_key *a, vec_key *b, size_t distance)
{
    const elem_key bit = (elem_key)distance;
    const vec_key in_b = ((LANE_NUMBERS & bit) != 0) & (elem_key)LANES;
    const vec_key lower = vec_permute(*a, *b, (LANE_NUMBERS & ~bit) | in_b);
    *b = vec_permute(*a, *b, LANE_NUMBERS | bit | in_b);
    *a = lower;
}

INLINE void vec_interleave(vec_key *a, vec_key *b)
{
    const vec_key from = LANE_NUMBERS / 2 + LANE_NUMBERS % 2 * (elem_key)LANES;
    const vec_key lower = vec_permute(*a, *b, from);
    *b = vec_permute(*a, *b, from + (elem_key)(LANES / 2));
    *a = lower;
}

INLINE uint32_t wide_sign_bits(wide_bits v) { return _mm512_movepi64_mask((__m512i)v); }
INLINE wide_real wide_min(wide_real a, wide_real b)
{
    return (wide_real)_mm512_min_pd((__m512d)a, (__m512d)b);
}
INLINE wide_real wide_max(wide_real a, wide_real b)
{
    return (wide_real)_mm512_max_pd((__m512d)a, (__m512d)b);
}
INLINE wide_real wide_sqrt(wide_real v) { return (wide_real)_mm512_sqrt_pd((__m512d)v); }

INLINE wide_real wide_product_error(wide_real a, wide_real b, wide_real product)
{
    return (wide_real)_mm512_fmsub_pd((__m512d)a, (__m512d)b, (__m512d)product);
}

/* Subtracts on the multipliers, for the reason given in avx2.h. */
#define wide_subtract_by_fma(a, b) wide_product_error(a, (wide_real)_mm512_set1_pd(1), b)

typedef int32_t upper_max __attribute__((vector_size(64)));

INLINE upper_max upper_max_with(upper_max so_far, wide_bits v)
{
    return (upper_max)_mm512_max_epu32((__m512i)so_far, (__m512i)v);
}

INLINE uint32_t upper_max_total(upper_max so_far)
{
    return _mm512_mask_reduce_max_epu32(0xAAAA, (__m512i)so_far);
}

#endif
