/* The vector layer. The build names one instruction set's header in SIMD_HEADER; each provides:
 *
 *   LANES, WIDE_LANES          elements, and 64-bit numbers, in one vector
 *   vec_bits vec_key vec_real  LANES unsigned, signed and floating-point elements
 *   wide_bits wide_real        WIDE_LANES uint64_t and double
 *   AS(type, v)                the same bits as another vector type
 *   vec_load, vec_store        LANES elements, and vec_load_one for one; gnu_vectors.h has these
 *   vec_min, vec_max           of keys, lane by lane
 *   vec_reverse                the lanes in the opposite order
 *   vec_exchange(a, b, d)      swaps lane i + d of a with lane i of b, for each i with bit d clear
 *   vec_interleave(a, b)       makes them a[0] b[0] a[1] b[1] ..., the first half in a
 *   vec_mask_bits              a bit for each lane of a comparison; not on devices
 *   vec_compress(v, bits)      moves the lanes with a set bit to the front; not on devices
 *   vec_partition(v, bits)     the same, with the other lanes after them; not on devices
 *   vec_less_bits(a, b)        a bit for each lane of a < b, and vec_equal_bits; not on devices
 *   vec_keep(v, other, bits, k) lane i of v if bit k + i is set, else of other; not on devices
 *   vec_load_narrow            LANES integers of 1 or 2 bytes; for 32-bit elements, not on devices
 *   nonzero_byte_bits          a bit for each of 16 bytes that is not zero; not on devices
 *   wide_load                  WIDE_LANES elements, as the bits of int64_t or double
 *   wide_sign_bits, wide_sqrt  a bit for the sign of each wide lane; square roots; not on devices
 *   wide_min, wide_max         of doubles; b where a is a quiet NaN; not on devices
 *   upper_max                  a running maximum of the upper halves of wide_bits, unsigned, with
 *                              upper_max_with and upper_max_total
 *   wide_product_error         a * b - product, rounded once; only if HAS_FMA
 *   wide_subtract_by_fma       optional: a - b on the multipliers, where they are not the adders
 *   PREFETCH_SLOWS_READS       optional: whether prefetch hints would only slow a light loop
 *
 * Arithmetic, logic and comparison are C's operators. Loads and stores need element alignment only,
 * and none touches memory past the elements it is given. */
#ifndef SHEAF_SIMD_SIMD_H
#define SHEAF_SIMD_SIMD_H

#include "base/portable.h"

#ifndef ON_DEVICE
#include SIMD_HEADER
#elif defined(USES_VECTORS) && CPU_SHAPE
#include "simd/opencl_vectors.h"
#else
#include "simd/work_item.h"
#endif

/* All ones in the lanes where a comparison holds, as a vector of that type. */
#ifndef MASK
#define MASK(type, comparison) AS(type, comparison)
#endif

#ifndef PREFETCH_SLOWS_READS
#define PREFETCH_SLOWS_READS false
#endif

#ifndef wide_subtract_by_fma
#define wide_subtract_by_fma(a, b) ((a) - (b))
#endif

INLINE vec_bits vec_splat(elem_bits value)
{
    const vec_bits zero = ZERO_VECTOR;
    return zero + value;
}

INLINE wide_bits wide_splat(uint64_t value)
{
    const wide_bits zero = ZERO_VECTOR;
    return zero + value;
}

/* Takes each lane from `yes` where the comparison that made `mask` held, else from `no`. */
INLINE vec_bits vec_select(vec_key mask, vec_bits yes, vec_bits no)
{
    return (yes & AS(vec_bits, mask)) | (no & ~AS(vec_bits, mask));
}

/* Loads count <= LANES elements, and fills the other lanes with `padding`. */
INLINE vec_bits vec_load_some(GLOBAL const elem_bits *values, size_t count, elem_bits padding)
{
    elem_bits lanes[LANES];
    for (size_t lane = 0; lane < LANES; lane++)
        lanes[lane] = lane < count ? vec_load_one(values + lane) : padding;
    return vec_from_lanes(lanes);
}

#ifndef ON_DEVICE
/* As wide_load, for count <= WIDE_LANES elements. The other lanes are zero. */
INLINE wide_bits wide_load_some(const elem_bits *values, size_t count)
{
    elem_bits lanes[WIDE_LANES];
    for (size_t lane = 0; lane < WIDE_LANES; lane++)
        lanes[lane] = lane < count ? vec_load_one(values + lane) : 0;
    return wide_load(lanes);
}
#endif

/* The lanes' sum, modulo 2^64. */
INLINE uint64_t wide_total(wide_bits v)
{
    uint64_t lanes[WIDE_LANES];
    uint64_t total = 0;
    wide_to_lanes(v, lanes);
    for (size_t lane = 0; lane < WIDE_LANES; lane++)
        total += lanes[lane];
    return total;
}

#endif
