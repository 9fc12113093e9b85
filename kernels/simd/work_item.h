/* A work-item is one lane, so on a GPU the vector types are plain numbers. */
#ifndef SHEAF_SIMD_WORK_ITEM_H
#define SHEAF_SIMD_WORK_ITEM_H

#include "base/element.h"

#define LANES 1
#define WIDE_LANES 1

#if ELEM_BITS == 64
#define vec_bits ulong
#define vec_key long
#define vec_real double
#else
#define vec_bits uint
#define vec_key int
#define vec_real float
#endif

#define wide_bits ulong
#define wide_real double
#define AS(type, v) PASTE(as_, type)(v)
#define MASK(type, comparison) ((type)0 - (type)(comparison))
#define ZERO_VECTOR 0
#define HAS_REAL (ELEM_BITS == 32 || HAS_WIDE_REAL)
#define HAS_FMA HAS_WIDE_REAL
#define wide_product_error(a, b, product) fma(a, b, -(product))
#define wide_sqrt sqrt

INLINE elem_bits vec_load_one(__global const elem_bits *value) { return *value; }
INLINE vec_bits vec_from_lanes(const elem_bits *lanes) { return *lanes; }
INLINE elem_bits vec_first(vec_bits v) { return v; }
INLINE void wide_to_lanes(wide_bits v, ulong *lanes) { *lanes = v; }
INLINE vec_key vec_min(vec_key a, vec_key b) { return min(a, b); }
INLINE vec_key vec_max(vec_key a, vec_key b) { return max(a, b); }
INLINE void vec_exchange(vec_key *a, vec_key *b, size_t distance) {}

#endif
