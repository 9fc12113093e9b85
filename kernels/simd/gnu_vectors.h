/* What all CPU instruction sets share: GNU vector types of LANES and WIDE_LANES, and memory
 * access. */
#ifndef SHEAF_SIMD_GNU_VECTORS_H
#define SHEAF_SIMD_GNU_VECTORS_H

#include <string.h>

#include "base/element.h"

#if ELEM_BITS == 32
typedef float elem_real;
#else
typedef double elem_real;
#endif

typedef elem_bits vec_bits __attribute__((vector_size(LANES * sizeof(elem_bits))));
typedef elem_key vec_key __attribute__((vector_size(LANES * sizeof(elem_bits))));
typedef elem_real vec_real __attribute__((vector_size(LANES * sizeof(elem_bits))));
typedef uint64_t wide_bits __attribute__((vector_size(WIDE_LANES * sizeof(uint64_t))));
typedef double wide_real __attribute__((vector_size(WIDE_LANES * sizeof(uint64_t))));

#define AS(type, v) ((type)(v))
#define ZERO_VECTOR \
    {               \
        0           \
    }
#define HAS_REAL 1
#define HAS_WIDE_REAL 1

/* The caller's array may hold floats, so it is read by memcpy, which may alias anything. */
INLINE elem_bits vec_load_one(const elem_bits *value)
{
    elem_bits bits;
    memcpy(&bits, value, sizeof bits);
    return bits;
}

INLINE vec_bits vec_load(const elem_bits *values)
{
    vec_bits v;
    memcpy(&v, values, sizeof v);
    return v;
}

INLINE void vec_store(elem_bits *values, vec_bits v) { memcpy(values, &v, sizeof v); }
INLINE vec_bits vec_from_lanes(const elem_bits *lanes) { return vec_load(lanes); }
INLINE elem_bits vec_first(vec_bits v) { return v[0]; }
INLINE void wide_to_lanes(wide_bits v, uint64_t *lanes) { memcpy(lanes, &v, sizeof v); }

/* A hint, which cannot fault: the address may lie past the input, so it is an integer. */
INLINE void prefetch_address(uint64_t address)
{
    __builtin_prefetch((const void *)address); // NOLINT(*-no-int-to-ptr)
}

#endif
