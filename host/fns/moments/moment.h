/* A function of exact sums of x^i * y^j. It lists the sums that it needs, and gives the formula
 * that finishes them. The parts of a composition share the sums. */
#ifndef SHEAF_FNS_MOMENTS_MOMENT_H
#define SHEAF_FNS_MOMENTS_MOMENT_H

#include "core/fn.h"

/* An exact sum, as a formula gets it. `special` is 0 if the sum is finite, and otherwise its
 * infinity or NaN. */
typedef struct total {
    exact value;
    double special;
} total;

typedef struct moment moment;

typedef sheaf_status finisher(const moment *self, const total *sums, uint64_t count, results *out);

struct moment {
    combiner base;
    powers terms[MOST_SOURCES]; /* those unused are {0, 0} */
    finisher *finish;
    /* Set by moment_create. */
    size_t term_count;
    combiner sums[MOST_SOURCES];
};

/* The prototype needs the base's name, parameters, input, output and cell. */
sheaf_status moment_create(moment *prototype, sheaf_fn **fn);

#endif
