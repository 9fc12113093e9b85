/* OpenCL C's vector types, of 32 bytes, as the instruction set of a CPU device. */
#ifndef SHEAF_SIMD_OPENCL_VECTORS_H
#define SHEAF_SIMD_OPENCL_VECTORS_H

#include "base/element.h"

#define WIDE_LANES 4

#if ELEM_BITS == 64
#define LANES WIDE_LANES
#define vec_bits PASTE(ulong, LANES)
#define vec_key PASTE(long, LANES)
#define vec_real PASTE(double, LANES)
#else
#define LANES 8
#define vec_bits PASTE(uint, LANES)
#define vec_key PASTE(int, LANES)
#define vec_real PASTE(float, LANES)
#endif

#define wide_bits PASTE(ulong, WIDE_LANES)
#define wide_real PASTE(double, WIDE_LANES)
#define AS(type, v) PASTE(as_, type)(v)
#define ZERO_VECTOR 0
#define HAS_REAL 1
#define HAS_FMA 1

INLINE wide_real wide_product_error(wide_real a, wide_real b, wide_real product)
{
    return fma(a, b, -product);
}

/* Vectors are loaded lane by lane because compilers join such loads into one, whereas vload may
 * compile to a function call. */
#define EACH_2(p) (p)[0], (p)[1]
#define EACH_4(p) EACH_2(p), EACH_2((p) + 2)
#define EACH_8(p) EACH_4(p), EACH_4((p) + 4)

INLINE elem_bits vec_load_one(__global const elem_bits *value) { return *value; }

INLINE vec_bits vec_load(__global const elem_bits *values)
{
    return (vec_bits)(PASTE(EACH_, LANES)(values));
}

INLINE vec_bits vec_from_lanes(const elem_bits *lanes)
{
    return (vec_bits)(PASTE(EACH_, LANES)(lanes));
}

/* Only for the kernels' own buffers, where every row is aligned. */
INLINE void vec_store(__global elem_bits *values, vec_bits v) { *(__global vec_bits *)values = v; }

INLINE elem_bits vec_first(vec_bits v) { return v.s0; }
INLINE void wide_to_lanes(wide_bits v, ulong *lanes) { PASTE(vstore, WIDE_LANES)(v, 0, lanes); }
INLINE void prefetch_address(ulong address) {}
INLINE vec_key vec_min(vec_key a, vec_key b) { return a > b ? b : a; }
INLINE vec_key vec_max(vec_key a, vec_key b) { return a > b ? a : b; }

typedef uint8 upper_max;

INLINE upper_max upper_max_with(upper_max so_far, wide_bits v)
{
    return as_uint8(v) > so_far ? as_uint8(v) : so_far;
}

INLINE uint upper_max_total(upper_max m) { return max(max(m.s1, m.s3), max(m.s5, m.s7)); }

INLINE void vec_interleave(vec_key *a, vec_key *b)
{
    const vec_key x = *a;
    const vec_key y = *b;
    (*a).even = x.lo;
    (*a).odd = y.lo;
    (*b).even = x.hi;
    (*b).odd = y.hi;
}

INLINE vec_key vec_reverse(vec_key v)
{
#if LANES == 4
    return v.s3210;
#else
    return v.s76543210;
#endif
}

INLINE void vec_exchange(vec_key *a, vec_key *b, size_t distance)
{
    const vec_key x = *a;
    const vec_key y = *b;
    if (distance == LANES / 2) {
        (*a).hi = y.lo;
        (*b).lo = x.hi;
    } else if (distance == 1) {
        (*a).odd = y.even;
        (*b).even = x.odd;
    } else {
#if LANES == 8
        (*a).s2367 = y.s0145;
        (*b).s0145 = x.s2367;
#endif
    }
}

#if ELEM_BITS == 64
INLINE wide_bits wide_load(__global const elem_bits *values) { return vec_load(values); }
#elif !ELEM_FLOAT
INLINE wide_bits wide_load(__global const elem_bits *values)
{
    return (wide_bits)(PASTE(EACH_, WIDE_LANES)((__global const int *)values));
}
#else
INLINE wide_bits wide_load(__global const elem_bits *values)
{
    return AS(wide_bits, (wide_real)(PASTE(EACH_, WIDE_LANES)((__global const float *)values)));
}
#endif

#endif
