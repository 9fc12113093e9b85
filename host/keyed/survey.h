/* Chooses the method from a sample of the keys. The choice affects speed, and never an exact
 * result. */
#ifndef SHEAF_KEYED_SURVEY_H
#define SHEAF_KEYED_SURVEY_H

#include "keyed/frequent.h"
#include "keyed/totals.h"

typedef struct survey {
    bool looks_sorted;
    totals_plan totals;
    frequent_keys frequent;    /* if there are to be no totals */
    partitioning partitioning; /* for the other keys */
} survey;

sheaf_status survey_keys(const row_source *source, span rows, size_t shares, survey *found);

#endif
