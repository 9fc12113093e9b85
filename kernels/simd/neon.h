/* AArch64's NEON. */
#ifndef SHEAF_SIMD_NEON_H
#define SHEAF_SIMD_NEON_H

#include <arm_neon.h>

#define LANES ((size_t)128 / ELEM_BITS)
#define WIDE_LANES ((size_t)2)
#define HAS_FMA 1

#include "simd/gnu_vectors.h"
#include "simd/lane_orders.h"

#if ELEM_BITS == 32

INLINE vec_key vec_min(vec_key a, vec_key b)
{
    return (vec_key)vminq_s32((int32x4_t)a, (int32x4_t)b);
}
INLINE vec_key vec_max(vec_key a, vec_key b)
{
    return (vec_key)vmaxq_s32((int32x4_t)a, (int32x4_t)b);
}
INLINE vec_key vec_reverse(vec_key v) { return (vec_key){v[3], v[2], v[1], v[0]}; }

INLINE uint32_t vec_mask_bits(vec_key mask)
{
    return vaddvq_u32((uint32x4_t)(mask & (vec_key){1, 2, 4, 8}));
}

INLINE vec_bits vec_partition(vec_bits v, uint32_t bits)
{
    const vec_bits lanes = (lane_orders[bits] + (vec_bits){0}) >> (vec_bits){0, 4, 8, 12} & 3;
    return (vec_bits)vqtbl1q_u8((uint8x16_t)v, (uint8x16_t)(lanes * 0x04040404 + 0x03020100));
}

INLINE wide_bits wide_load(const elem_bits *values)
{
    const uint8x8_t narrow = vld1_u8((const uint8_t *)values);
    return ELEM_FLOAT ? (wide_bits)vcvt_f64_f32((float32x2_t)narrow)
                      : (wide_bits)vmovl_s32((int32x2_t)narrow);
}

INLINE vec_bits vec_load_narrow(const void *values, size_t width, bool is_signed)
{
    uint64_t word = 0;
    memcpy(&word, values, LANES * width);
    if (is_signed)
        return (vec_bits)vmovl_s16(width == 1 ? vget_low_s16(vmovl_s8(vcreate_s8(word)))
                                              : vcreate_s16(word));
    return (vec_bits)vmovl_u16(width == 1 ? vget_low_u16(vmovl_u8(vcreate_u8(word)))
                                          : vcreate_u16(word));
}

INLINE vec_bits vec_keep(vec_bits v, vec_bits other, uint16_t bits, size_t first)
{
    const vec_bits own = (vec_bits){1, 2, 4, 8} << first;
    return (vec_bits)vbslq_u32(vtstq_u32(vdupq_n_u32(bits), (uint32x4_t)own), (uint32x4_t)v,
                               (uint32x4_t)other);
}

#else

/* NEON has no 64-bit minimum. Both use the same comparison, so that a pair of them shares it. */
INLINE vec_key vec_min(vec_key a, vec_key b)
{
    return (vec_key)vbslq_s64((uint64x2_t)(a > b), (int64x2_t)b, (int64x2_t)a);
}

INLINE vec_key vec_max(vec_key a, vec_key b)
{
    return (vec_key)vbslq_s64((uint64x2_t)(a > b), (int64x2_t)a, (int64x2_t)b);
}

INLINE vec_key vec_reverse(vec_key v) { return (vec_key){v[1], v[0]}; }
INLINE uint32_t vec_mask_bits(vec_key mask)
{
    return (uint32_t)vaddvq_u64((uint64x2_t)(mask & (vec_key){1, 2}));
}

INLINE vec_bits vec_partition(vec_bits v, uint32_t bits)
{
    return (vec_bits)vbslq_u64(vceqq_u64(vdupq_n_u64(bits), vdupq_n_u64(2)),
                               (uint64x2_t)vec_reverse((vec_key)v), (uint64x2_t)v);
}

INLINE wide_bits wide_load(const elem_bits *values) { return vec_load(values); }

INLINE vec_bits vec_keep(vec_bits v, vec_bits other, uint16_t bits, size_t first)
{
    const vec_bits own = (vec_bits){1, 2} << first;
    return (vec_bits)vbslq_u64(vtstq_u64(vdupq_n_u64(bits), (uint64x2_t)own), (uint64x2_t)v,
                               (uint64x2_t)other);
}

#endif

INLINE uint32_t vec_less_bits(vec_key a, vec_key b) { return vec_mask_bits(a < b); }
INLINE uint32_t vec_equal_bits(vec_key a, vec_key b) { return vec_mask_bits(a == b); }
INLINE vec_bits vec_compress(vec_bits v, uint32_t bits) { return vec_partition(v, bits); }

INLINE uint32_t nonzero_byte_bits(const uint8_t *bytes)
{
    const uint8x16_t v = vld1q_u8(bytes);
    const uint8x16_t bits = vtstq_u8(v, v) & (uint8x16_t)vdupq_n_u64(0x8040201008040201);
    return vaddv_u8(vget_low_u8(bits)) | (uint32_t)vaddv_u8(vget_high_u8(bits)) << 8;
}

INLINE void vec_exchange(vec_key *a, vec_key *b, size_t distance)
{
    const vec_key x = *a;
    const vec_key y = *b;
    if (distance * ELEM_BITS == 64) {
        *a = (vec_key)vtrn1q_u64((uint64x2_t)x, (uint64x2_t)y);
        *b = (vec_key)vtrn2q_u64((uint64x2_t)x, (uint64x2_t)y);
    } else {
        *a = (vec_key)vtrn1q_u32((uint32x4_t)x, (uint32x4_t)y);
        *b = (vec_key)vtrn2q_u32((uint32x4_t)x, (uint32x4_t)y);
    }
}

INLINE void vec_interleave(vec_key *a, vec_key *b)
{
    if (ELEM_BITS == 32)
        vec_exchange(a, b, 1);
    vec_exchange(a, b, LANES / 2);
}

INLINE uint32_t wide_sign_bits(wide_bits v) { return (uint32_t)(v[0] >> 63 | v[1] >> 63 << 1); }
INLINE wide_real wide_min(wide_real a, wide_real b)
{
    return (wide_real)vminnmq_f64((float64x2_t)a, (float64x2_t)b);
}
INLINE wide_real wide_max(wide_real a, wide_real b)
{
    return (wide_real)vmaxnmq_f64((float64x2_t)a, (float64x2_t)b);
}
INLINE wide_real wide_sqrt(wide_real v) { return (wide_real)vsqrtq_f64((float64x2_t)v); }

INLINE wide_real wide_product_error(wide_real a, wide_real b, wide_real product)
{
    return (wide_real)vfmaq_f64((float64x2_t)-product, (float64x2_t)a, (float64x2_t)b);
}

typedef uint32x4_t upper_max;

INLINE upper_max upper_max_with(upper_max so_far, wide_bits v)
{
    return vmaxq_u32(so_far, (uint32x4_t)v);
}
INLINE uint32_t upper_max_total(upper_max so_far) { return vmaxvq_u32(vuzp2q_u32(so_far, so_far)); }

#endif
