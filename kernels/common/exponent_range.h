#ifndef SHEAF_COMMON_EXPONENT_RANGE_H
#define SHEAF_COMMON_EXPONENT_RANGE_H

#include "base/portable.h"

/* An *exponent range*: the bit positions that the exact sum expects the next values to occupy; see
 * cpu/splitter.h. It is only a guess, which affects speed and never the result. A zeroed struct
 * means that there is no guess yet. */
typedef struct exponent_range {
    int32_t lowest; /* the position of its least bit, for the origin F64_ORIGIN */
    int32_t splits;
} exponent_range;

#endif
