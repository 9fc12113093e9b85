/* The element type of this compilation. The build sets ELEM_BITS (32, 64) and ELEM_FLOAT (0, 1). */
#ifndef SHEAF_BASE_ELEMENT_H
#define SHEAF_BASE_ELEMENT_H

#include "base/portable.h"

/* Kernels take elements as their raw bits, so only float arithmetic needs float hardware. */
#if ELEM_BITS == 32
typedef uint32_t elem_bits;
typedef int32_t elem_key;
#define MANTISSA_BITS 23
#else
typedef uint64_t elem_bits;
typedef int64_t elem_key;
#define MANTISSA_BITS 52
#endif

#define SIGN_BIT ((elem_bits)1 << (ELEM_BITS - 1))
#define MANTISSA_MASK (((elem_bits)1 << MANTISSA_BITS) - 1)
#define INFINITY_BITS (~SIGN_BIT & ~MANTISSA_MASK)
#define QUIET_NAN_BITS (INFINITY_BITS | (elem_bits)1 << (MANTISSA_BITS - 1))
#define ONE_BITS (INFINITY_BITS >> 1 & INFINITY_BITS)
#define TOP_KEY ((elem_key)~SIGN_BIT)

#endif
