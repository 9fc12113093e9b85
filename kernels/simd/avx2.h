/* AVX2 with FMA. */
#ifndef SHEAF_SIMD_AVX2_H
#define SHEAF_SIMD_AVX2_H

#include "simd/x86.h"

#define LANES ((size_t)256 / ELEM_BITS)
#define WIDE_LANES ((size_t)4)
#define HAS_FMA 1
#include "simd/gnu_vectors.h"
#include "simd/lane_orders.h"

#if ELEM_BITS == 32

INLINE vec_key vec_min(vec_key a, vec_key b)
{
    return (vec_key)_mm256_min_epi32((__m256i)a, (__m256i)b);
}

INLINE vec_key vec_max(vec_key a, vec_key b)
{
    return (vec_key)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

INLINE vec_key vec_reverse(vec_key v)
{
    return (vec_key)_mm256_permutevar8x32_epi32((__m256i)v,
                                                _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0));
}

INLINE wide_bits wide_load(const elem_bits *values)
{
    const __m128i narrow = _mm_loadu_si128((const __m128i *)values);
    return ELEM_FLOAT ? (wide_bits)_mm256_cvtps_pd((__m128)narrow)
                      : (wide_bits)_mm256_cvtepi32_epi64(narrow);
}

INLINE vec_bits vec_load_narrow(const void *values, size_t width, bool is_signed)
{
    const __m128i v = width == 1 ? _mm_loadl_epi64(values) : _mm_loadu_si128(values);
    if (width == 1)
        return (vec_bits)(is_signed ? _mm256_cvtepi8_epi32(v) : _mm256_cvtepu8_epi32(v));
    return (vec_bits)(is_signed ? _mm256_cvtepi16_epi32(v) : _mm256_cvtepu16_epi32(v));
}

INLINE vec_bits vec_keep(vec_bits v, vec_bits other, uint16_t bits, size_t first)
{
    const vec_bits shifts = (vec_bits){31, 30, 29, 28, 27, 26, 25, 24} - (elem_bits)first;
    const vec_bits signs = (vec_bits)_mm256_set1_epi16((short)bits) << shifts;
    return (vec_bits)_mm256_blendv_ps((__m256)other, (__m256)v, (__m256)signs);
}

#else

/* AVX2 has no 64-bit minimum. Both use the same comparison, so that a pair of them shares it. */
INLINE vec_key vec_min(vec_key a, vec_key b)
{
    return (vec_key)_mm256_blendv_pd((__m256d)a, (__m256d)b, (__m256d)(a > b));
}

INLINE vec_key vec_max(vec_key a, vec_key b)
{
    return (vec_key)_mm256_blendv_pd((__m256d)b, (__m256d)a, (__m256d)(a > b));
}

INLINE vec_key vec_reverse(vec_key v)
{
    return (vec_key)_mm256_permute4x64_epi64((__m256i)v, 0x1B);
}

INLINE wide_bits wide_load(const elem_bits *values) { return vec_load(values); }

INLINE vec_bits vec_keep(vec_bits v, vec_bits other, uint16_t bits, size_t first)
{
    const vec_bits shifts = (vec_bits){63, 62, 61, 60} - first;
    const vec_bits signs = (vec_bits)_mm256_set1_epi16((short)bits) << shifts;
    return (vec_bits)_mm256_blendv_pd((__m256d)other, (__m256d)v, (__m256d)signs);
}

#endif

INLINE uint32_t vec_mask_bits(vec_key mask)
{
    return (uint32_t)(ELEM_BITS == 32 ? _mm256_movemask_ps((__m256)mask)
                                      : _mm256_movemask_pd((__m256d)mask));
}

INLINE uint32_t vec_less_bits(vec_key a, vec_key b) { return vec_mask_bits(a < b); }
INLINE uint32_t vec_equal_bits(vec_key a, vec_key b) { return vec_mask_bits(a == b); }

INLINE vec_bits vec_partition(vec_bits v, uint32_t bits)
{
    static const uint8_t each_twice[16] = {0x00, 0x03, 0x0C, 0x0F, 0x30, 0x33, 0x3C, 0x3F,
                                           0xC0, 0xC3, 0xCC, 0xCF, 0xF0, 0xF3, 0xFC, 0xFF};
    const uint32_t order = lane_orders[ELEM_BITS == 32 ? bits : each_twice[bits]];
    const __m256i from = _mm256_srlv_epi32(_mm256_set1_epi32((int)order),
                                           _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
    return (vec_bits)_mm256_permutevar8x32_epi32((__m256i)v, from);
}

INLINE vec_bits vec_compress(vec_bits v, uint32_t bits) { return vec_partition(v, bits); }

INLINE void vec_exchange(vec_key *a, vec_key *b, size_t distance)
{
    const __m256i x = (__m256i)*a;
    const __m256i y = (__m256i)*b;
    switch (distance * ELEM_BITS) {
    case 128:
        *a = (vec_key)_mm256_permute2x128_si256(x, y, 0x20);
        *b = (vec_key)_mm256_permute2x128_si256(x, y, 0x31);
        break;
    case 64:
        *a = (vec_key)_mm256_unpacklo_epi64(x, y);
        *b = (vec_key)_mm256_unpackhi_epi64(x, y);
        break;
    default:
        *a = (vec_key)_mm256_blend_epi32(x, _mm256_slli_epi64(y, 32), 0xAA);
        *b = (vec_key)_mm256_blend_epi32(_mm256_srli_epi64(x, 32), y, 0xAA);
    }
}

INLINE void vec_interleave(vec_key *a, vec_key *b)
{
    const __m256i x = (__m256i)*a;
    const __m256i y = (__m256i)*b;
    *a = (vec_key)(ELEM_BITS == 32 ? _mm256_unpacklo_epi32(x, y) : _mm256_unpacklo_epi64(x, y));
    *b = (vec_key)(ELEM_BITS == 32 ? _mm256_unpackhi_epi32(x, y) : _mm256_unpackhi_epi64(x, y));
    vec_exchange(a, b, LANES / 2);
}

INLINE uint32_t wide_sign_bits(wide_bits v) { return (uint32_t)_mm256_movemask_pd((__m256d)v); }
INLINE wide_real wide_min(wide_real a, wide_real b)
{
    return (wide_real)_mm256_min_pd((__m256d)a, (__m256d)b);
}
INLINE wide_real wide_max(wide_real a, wide_real b)
{
    return (wide_real)_mm256_max_pd((__m256d)a, (__m256d)b);
}
INLINE wide_real wide_sqrt(wide_real v) { return (wide_real)_mm256_sqrt_pd((__m256d)v); }

INLINE wide_real wide_product_error(wide_real a, wide_real b, wide_real product)
{
    return (wide_real)_mm256_fmsub_pd((__m256d)a, (__m256d)b, (__m256d)product);
}

/* AMD's processors have two adders and two multipliers. A subtraction written as a fused a * 1 - b
 * runs on the multipliers, which leaves the adders free. */
#define wide_subtract_by_fma(a, b) wide_product_error(a, (wide_real){1, 1, 1, 1}, b)

typedef int32_t upper_max __attribute__((vector_size(32)));

INLINE upper_max upper_max_with(upper_max so_far, wide_bits v)
{
    return (upper_max)_mm256_max_epu32((__m256i)so_far, (__m256i)v);
}

INLINE uint32_t upper_max_total(upper_max so_far)
{
    const __m128i two = _mm_max_epu32(_mm256_castsi256_si128((__m256i)so_far),
                                      _mm256_extracti128_si256((__m256i)so_far, 1));
    return (uint32_t)_mm_extract_epi32(_mm_max_epu32(two, _mm_unpackhi_epi64(two, two)), 1);
}

#endif
