/* What a sample says of an add's keys. Only speed depends on it. */
#ifndef SHEAF_KEYED_SURVEY_H
#define SHEAF_KEYED_SURVEY_H

#include "keyed/index.h"

enum { MOST_PARTS = 512, LEAD_BUCKETS = 4096 };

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

/* Ranges of leads that have about as many rows. Part p is from bounds[p - 1] to below bounds[p]. */
typedef struct partitioning {
    size_t count;
    int64_t bounds[MOST_PARTS];
    size_t shift;
    struct {
        uint16_t first, last;
    } parts_in[LEAD_BUCKETS]; /* even buckets of leads, from the first bound on */
} partitioning;

void plan_parts(const survey *s, size_t wanted, partitioning *p);

INLINE size_t part_of(const partitioning *p, int64_t lead)
{
    const size_t bucket =
        lesser(((uint64_t)lead - (uint64_t)*p->bounds) >> p->shift, LEAD_BUCKETS - 1);
    size_t part = p->parts_in[bucket].first;
    for (size_t last = p->parts_in[bucket].last; part < last;) {
        const size_t middle = (part + last) / 2;
        if (lead < p->bounds[middle])
            last = middle;
        else
            part = middle + 1;
    }
    return lead < *p->bounds ? 0 : part;
}

#endif
