/* A product of floats with its exponent kept apart, so that it never leaves the range. */
#ifndef SHEAF_COMMON_SCALED_H
#define SHEAF_COMMON_SCALED_H

#include "base/portable.h"

/* The significand is an element, in the low bits: from 1 to 2 in size, or zero, infinite or NaN. */
typedef struct scaled {
    uint64_t significand;
    int64_t exponent;
} scaled;

#endif
