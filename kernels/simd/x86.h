/* What AVX2 and AVX-512 share. */
#ifndef SHEAF_SIMD_X86_H
#define SHEAF_SIMD_X86_H

#include <immintrin.h>

#include "base/portable.h"

INLINE uint32_t nonzero_byte_bits(const uint8_t *bytes)
{
    const __m128i zeros =
        _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)bytes), _mm_setzero_si128());
    return (uint32_t)_mm_movemask_epi8(zeros) ^ 0xFFFF;
}

#endif
