/* A user's binary operation. The prelude defines BODY, in terms of a and b, and the first word
 * of the pass holds the bits of the identity. Each group leaves one element. */
#include "device/batch.h"

#if ELEM_FLOAT && ELEM_BITS == 32
#define number float
#elif ELEM_FLOAT
#define number double
#elif ELEM_BITS == 32
#define number int
#else
#define number long
#endif

#if ELEM_BITS == 32 || !ELEM_FLOAT || HAS_WIDE_REAL

#ifndef BODY
#define BODY return a + b; /* lets the file be checked alone */
#endif

#ifdef __CUDACC_RTC__
/* What OpenCL C has built in, and CUDA's compiler has only in the C library's headers. */
#define INFINITY as_float(0x7F800000)
#define NAN as_float(0x7FC00000)
#define FLT_MAX 0x1.FFFFFEp127F
#define DBL_MAX 0x1.FFFFFFFFFFFFFp1023
#define INT_MAX 0x7FFFFFFF
#define INT_MIN (-INT_MAX - 1)
#define LONG_MAX 0x7FFFFFFFFFFFFFFF
#define LONG_MIN (-LONG_MAX - 1)
#else
/* C's names for what OpenCL C overloads. */
#define fabsf fabs
#define fminf fmin
#define fmaxf fmax
#define sqrtf sqrt

/* OpenCL C's own abs gives an unsigned result. */
INLINE int int_abs(int x) { return abs(x); }
INLINE long long_abs(long x) { return abs(x); }
#undef abs
#define abs int_abs
#define labs long_abs
#define llabs long_abs
#endif

INLINE number apply(number a, number b) { BODY }

#define OWN_RANGE own_range(header.count, header.has_ranges, extra_bytes + header.extra_at)
/* header.words[1] is set if another pass will merge the results, which then go to the scratch. */
#define RESULTS (header.words[1] ? (__global number *)scratch : PARTIALS(number))

#if CPU_SHAPE

enum { SLOTS = 256 / sizeof(number) };

/* Each slot is an independent running result, so the compiler can vectorise the loop without
 * reordering any operation. */
__kernel void fold_expression(PASS)
{
    const range own = OWN_RANGE;
    __global const number *values = (__global const number *)VALUES + own.begin;
    number slots[SLOTS];
    number result = AS(number, (elem_bits)header.words[0]);
    for (size_t s = 0; s < SLOTS; s++)
        slots[s] = result;
    size_t i = 0;
    for (; i + SLOTS <= own.count; i += SLOTS)
        for (size_t s = 0; s < SLOTS; s++)
            slots[s] = apply(slots[s], values[i + s]);
    for (; i < own.count; i++)
        result = apply(result, values[i]);
    for (size_t s = 0; s < SLOTS; s++)
        result = apply(result, slots[s]);
    RESULTS[get_group_id(0)] = result;
}

#else

__kernel void fold_expression(PASS)
{
    GROUP_SHARED number results[LARGEST_GROUP];
    const range share = OWN_RANGE;
    __global const number *values = (__global const number *)VALUES + share.begin;
    number own = AS(number, (elem_bits)header.words[0]);
#pragma unroll 4
    ACROSS_GROUP (i, share.count)
        own = apply(own, values[i]);

    for (uint live = get_local_size(0); live > 1;) {
        if (get_local_id(0) < live)
            results[get_local_id(0)] = own;
        const uint partner = tree_step(&live);
        if (partner)
            own = apply(own, results[partner]);
    }
    if (get_local_id(0) == 0)
        RESULTS[get_group_id(0)] = own;
}

#endif
#endif
