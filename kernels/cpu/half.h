/* f16 as f32, which holds every one exactly. For 32-bit elements. */
#ifndef SHEAF_CPU_HALF_H
#define SHEAF_CPU_HALF_H

#include "simd/simd.h"

/* A subnormal is made normal by a subtraction whose operands and result are all normal, so
 * that flush-to-zero cannot matter. */
INLINE vec_bits half_to_float(vec_bits halves)
{
    const vec_bits rebias = vec_splat((127 - 15) << 23);
    const vec_bits least_normal = rebias + (1 << 23);
    const vec_bits moved = (halves & 0x7FFF) << 13;
    const vec_bits field = halves & 0x7C00;
    const vec_real subnormal = AS(vec_real, moved + least_normal) - AS(vec_real, least_normal);
    const vec_bits others = moved + rebias + (AS(vec_bits, field == 0x7C00) & rebias);
    return vec_select(field == 0, AS(vec_bits, subnormal), others) | (halves & 0x8000) << 16;
}

#endif
