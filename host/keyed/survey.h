/* What a sample says of an add's keys. Only speed depends on it. */
#ifndef SHEAF_KEYED_SURVEY_H
#define SHEAF_KEYED_SURVEY_H

#include "keyed/index.h"

/* All zeros is one that can be released. */
typedef struct survey {
    size_t distinct; /* about how many keys there are, or keys and panes */
    bool looks_sorted;
    word_range usual; /* that holds most words, if it is short enough to count */

    key_index sample;
    string_ref prefix;
    buffer leads; /* of the sample's rows, ascending; see keyed/order.h */
    size_t lead_count;
} survey;

sheaf_status survey_keys(const keyed_input *source, survey *s);
void survey_release(survey *s);

#endif
