/* Macros and helpers that let one header compile both as C and for a device. */
#ifndef SHEAF_BASE_PORTABLE_H
#define SHEAF_BASE_PORTABLE_H

#if defined(__OPENCL_C_VERSION__) || defined(__CUDACC__)
#define ON_DEVICE
#include "base/dialect.h"
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#define GLOBAL
#endif

/* For bodies that are specialised by constant arguments, or keep arrays in registers. */
#ifndef INLINE
#define INLINE static inline __attribute__((always_inline))
#endif

/* For a kernel in a header that some files include only for its helpers. */
#define MAY_BE_UNUSED __attribute__((unused))

#if defined(ON_DEVICE) || defined(__clang__)
#define UNROLL _Pragma("unroll")
#else
#define UNROLL _Pragma("GCC unroll 16")
#endif

/* For reading the bits of a caller's floats. */
typedef uint32_t __attribute__((may_alias)) any_u32;
typedef int64_t __attribute__((may_alias)) any_i64;

#define PASTE_EXPANDED(a, b) a##b
#define PASTE(a, b) PASTE_EXPANDED(a, b)

#ifndef ON_DEVICE
/* A device has these three built in. */
INLINE uint64_t mul_hi(uint64_t a, uint64_t b)
{
    return (uint64_t)(__extension__(unsigned __int128) a * b >> 64);
}

INLINE uint64_t popcount(uint64_t bits) { return (uint64_t)__builtin_popcountll(bits); }

INLINE uint64_t clz(uint64_t nonzero) { return (uint64_t)__builtin_clzll(nonzero); }

INLINE unsigned bits_in(uint64_t value)
{
    return value == 0 ? 0 : 64 - (unsigned)__builtin_clzll(value);
}
#endif

/* 2^64 divided by the golden ratio. Its multiples spread evenly modulo 2^64, so samples placed by
 * them do not follow a period in the data. */
#define GOLDEN ((uint64_t)0x9E3779B97F4A7C15)

INLINE size_t lesser(size_t a, size_t b) { return a < b ? a : b; }
INLINE size_t greater(size_t a, size_t b) { return a > b ? a : b; }
INLINE size_t divide_up(size_t a, size_t b) { return a / b + (a % b != 0); }

#endif
