/* The values that stand for a missing one. */
#ifndef SHEAF_COMMON_MISSING_H
#define SHEAF_COMMON_MISSING_H

#include "base/portable.h"

typedef struct missing_test {
    uint64_t fill; /* an element, in the low bits; never a NaN */
    uint32_t has_fill, drops_nan;
} missing_test;

#endif
