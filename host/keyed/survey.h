/* Estimates about an add's keys, from a sample of them. They affect only speed, and never a
 * result. */
#ifndef SHEAF_KEYED_SURVEY_H
#define SHEAF_KEYED_SURVEY_H

#include "keyed/index.h"

/* A zeroed struct is safe to release. */
typedef struct survey {
    size_t distinct; /* about how many keys there are, or keys and panes */
    bool looks_sorted;
    word_range usual; /* a range that holds most of the words, or empty if that is too long */

    key_index sample;
    string_ref prefix;
    buffer abbreviations; /* of the sampled rows, ascending; see keyed/order.h */
    size_t abbreviation_count;
} survey;

sheaf_status survey_keys(const keyed_input *source, survey *s);
void survey_release(survey *s);

#endif
