/* The sizes of a sketch, which follow from its parameters alone. They are part of the saved format.
 * docs/quantiles.md has the proof of the bound. */
#ifndef SHEAF_FNS_QUANTILES_DESIGN_H
#define SHEAF_FNS_QUANTILES_DESIGN_H

#include "common/runs.h"

enum { RUNGS = 63, ALWAYS_EXACT = 1024 };

typedef struct design {
    uint64_t collapses;   /* see common/runs.h */
    size_t first_rung;    /* input is sorted in units of 2^first_rung */
    uint64_t exact_limit; /* up to this many inputs are all kept */
} design;

design design_for(size_t q, double epsilon, uint64_t max_input);

/* The keys of a run on every rung below this one. */
static inline size_t keys_below(const design *d, size_t rung)
{
    size_t keys = 0;
    size_t length = (size_t)1 << d->first_rung;
    for (size_t below = d->first_rung; below < rung; below++) {
        keys += length;
        length <<= !collapses_at(d->collapses, below);
    }
    return keys;
}

/* How many of `count` inputs are in runs. Bit r of it says whether rung r has one. */
static inline uint64_t sorted_part(const design *d, uint64_t count)
{
    return count <= d->exact_limit ? 0 : count >> d->first_rung << d->first_rung;
}

/* The weights of all the collapses that `count` inputs take, whatever the order of merges. */
uint64_t total_collapsed(const design *d, uint64_t count);

/* 2^rung values can become a run by counting, if each key errs by fewer ranks than this. */
size_t counting_slack(const design *d, size_t rung);

/* On the CPU, that means that no bucket is fuller than this.
 * It is 0 on the rungs where that would not pay, or would seldom work. */
enum { FIRST_COUNTED_RUNG = 16, LAST_COUNTED_RUNG = 20 };
size_t fullest_bucket(const design *d, size_t rung);

#endif
