/* The argument that a job's kernels take after their buffers. Offsets are in bytes. */
#ifndef SHEAF_COMMON_PASS_H
#define SHEAF_COMMON_PASS_H

#include "base/portable.h"

enum {
    PASS_WORDS = 7,
    LARGEST_GROUP = 256,    /* the size of the kernels' local arrays */
    LONGEST_BATCH = 1 << 28 /* so that a batch's wide sums need no carrying */
};

typedef struct pass_header {
    uint64_t count;
    uint64_t values_at, extra_at, partials_at;
    uint64_t has_ranges;        /* the extra buffer has a begin and a count for each work-group */
    uint64_t words[PASS_WORDS]; /* their meaning is up to the function */
} pass_header;

#endif
