/* Chooses the method from a sample of the keys. The choice affects speed, and never an exact
 * result. */
#ifndef SHEAF_KEYED_SURVEY_H
#define SHEAF_KEYED_SURVEY_H

#include "keyed/frequent.h"

typedef struct survey {
    bool looks_sorted;
    frequent_keys frequent;
    partitioning partitioning; /* for the other keys */
} survey;

sheaf_status survey_keys(const row_source *source, span rows, survey *found);

#endif
