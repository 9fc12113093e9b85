#ifndef SHEAF_COMMON_SPLIT_WINDOW_H
#define SHEAF_COMMON_SPLIT_WINDOW_H

#include "base/portable.h"

/* The bits that the exact sum expects the next values to occupy; see cpu/splitter.h. It is only a
 * guess, which affects speed and never the result. All zeros is no guess. */
typedef struct split_window {
    int32_t lowest; /* the position of its least bit, for the origin F64_ORIGIN */
    int32_t splits;
} split_window;

#endif
