/* Doubles taken apart, a vector at a time. */
#ifndef SHEAF_CPU_TERMS_H
#define SHEAF_CPU_TERMS_H

#include "simd/simd.h"

/* A finite lane is magnitude * 2^(position - F64_ORIGIN). `flip` is all ones if it is negative. */
typedef struct wide_terms {
    wide_bits magnitude, position, flip;
} wide_terms;

INLINE wide_terms terms_of(wide_bits bits)
{
    const wide_bits field = bits << 1 >> 53;
    const wide_bits is_normal = (field + 0x7FF) >> 11;
    const wide_terms t = {bits << 12 >> 12 | is_normal << 52, field - is_normal, -(bits >> 63)};
    return t;
}

#endif
