/* One pass of a selection, as a combine function, so that it runs wherever any other does. It
 * counts the values in the classes between some cuts, and keeps a sample of those in the wanted
 * classes: all of them, while there is room. */
#ifndef SHEAF_SELECTION_CENSUS_H
#define SHEAF_SELECTION_CENSUS_H

#include "core/fn.h"

typedef struct census_plan {
    size_t pass; /* from 0 */
    size_t least_room, most_room;
    size_t cut_count;
    const void *cuts;      /* ascending keys; a class begins at each */
    const uint8_t *wanted; /* a flag for each class */
} census_plan;

typedef struct census_state {
    uint64_t stride; /* a power of two: the values that each key of the sample stands for */
    uint64_t random;
    uint64_t reserved;
    size_t kept;
    buffer sample, work;
    uint64_t counts[];
} census_state;

sheaf_status census_create(sheaf_type input, const census_plan *plan, sheaf_fn **fn);
census_plan census_plan_of(const sheaf_fn *fn);

/* The keys that a sample of that much input may have. */
size_t census_room(const census_plan *plan, uint64_t values);

#endif
