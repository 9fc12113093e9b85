#ifndef SHEAF_COMMON_MATCHING_H
#define SHEAF_COMMON_MATCHING_H

#include "base/portable.h"

/* Which of the sorted keys on the left to keep, going by those on the right. */
typedef struct matching {
    const void *left, *right;
    size_t left_count, right_count;
    bool keeps_partnered; /* or else those that have no partner */
    bool keeps_copies;    /* or else only the first of each key */
} matching;

#endif
