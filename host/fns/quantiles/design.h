/* The sizes of a sketch, which follow from its parameters alone. They are part of the saved format.
 * docs/quantiles.md has the proof of the bound. */
#ifndef SHEAF_FNS_QUANTILES_DESIGN_H
#define SHEAF_FNS_QUANTILES_DESIGN_H

#include "common/runs.h"

enum { LEVELS = 63, ALWAYS_EXACT = 1024 };

typedef struct design {
    uint64_t collapses;   /* see common/runs.h */
    size_t first_level;   /* input is sorted in units of 2^first_level */
    uint64_t exact_limit; /* up to this many inputs are all kept */
} design;

design design_for(size_t q, double epsilon, uint64_t max_input);

/* The total length of one run on each level below this one. */
static inline size_t keys_below(const design *d, size_t level)
{
    size_t keys = 0;
    size_t length = (size_t)1 << d->first_level;
    for (size_t below = d->first_level; below < level; below++) {
        keys += length;
        length <<= !collapses_at(d->collapses, below);
    }
    return keys;
}

/* How many of `count` inputs are in runs. Bit r of it says whether level r has one. */
static inline uint64_t sorted_part(const design *d, uint64_t count)
{
    return count <= d->exact_limit ? 0 : count >> d->first_level << d->first_level;
}

/* The total weight of the collapses in a sketch of `count` inputs. It does not depend on the order
 * of merges. */
uint64_t total_collapsed(const design *d, uint64_t count);

/* 2^level values may be turned into a run by bucket counting instead of sorting, if each key of the
 * run is off by fewer ranks than this. */
size_t counting_slack(const design *d, size_t level);

/* The most values that one bucket may hold for bucket counting on the CPU to stay within that
 * slack. It is 0 on the levels where counting would be no quicker, or would seldom succeed. */
enum { FIRST_COUNTED_LEVEL = 16, LAST_COUNTED_LEVEL = 20 };
size_t fullest_bucket(const design *d, size_t level);

#endif
