/* The state that sums and moments share: exact sums of x^i * y^j, for a few i and j. A function
 * lists the sums that it needs, and gives the formula that finishes them. */
#ifndef SHEAF_FNS_POWER_SUMS_H
#define SHEAF_FNS_POWER_SUMS_H

#include "core/exact.h"
#include "core/fn.h"

enum { MOST_SUMS = 3 };

typedef struct powers {
    int32_t x, y;
} powers;

/* A sum, ready for a formula. `special` is 0 if it is finite, and otherwise infinite or NaN. */
typedef struct total {
    exact value;
    double special;
} total;

typedef struct power_sums power_sums;

typedef sheaf_status formula(const power_sums *self, const total *sums, uint64_t count,
                             results *out);

struct power_sums {
    combiner base;
    powers terms[MOST_SUMS]; /* those unused are {0, 0} */
    formula *finish;
    uint64_t ddof;
    /* Set by power_sums_create. */
    size_t term_count;
    size_t first_cell[MOST_SUMS + 1];
    int32_t origins[MOST_SUMS];
};

/* The prototype needs the base's name, parameters, input and output. */
sheaf_status power_sums_create(power_sums prototype, sheaf_fn **fn);

#endif
