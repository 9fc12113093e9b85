#ifndef SHEAF_COMMON_MATCHING_H
#define SHEAF_COMMON_MATCHING_H

#include "base/portable.h"

/* A set operation as a filter: it keeps or drops each sorted key on the left, by whether it has a
 * *partner*, an equal key on the right. */
typedef struct matching {
    const void *left, *right;
    size_t left_count, right_count;
    bool keeps_partnered; /* or else those that have no partner */
    bool keeps_copies;    /* or else only the first of each key */
} matching;

#endif
