/* Tests that a function obeys the laws of a CombineFn. */
#ifndef SHEAF_CHECK_H
#define SHEAF_CHECK_H

#include "sheaf/fn.h"

/* Start from {.size = sizeof(sheaf_check_options)}. */
typedef struct sheaf_check_options {
    size_t size;
    /* The relative difference allowed between float results; by default they must be equal. */
    double tolerance;
    /* For approximate functions: nonzero if the two lists of results of that part agree. */
    int (*agree)(void *user, size_t part, const sheaf_output *expected, const sheaf_output *actual);
    void *user;
    /* A second operand for each sample, for functions that take one. */
    const void *second;
    sheaf_type second_type;
    uint32_t seed; /* for the shuffles */
} sheaf_check_options;

/* Combines the samples, from 1 to 2^31 - 1 of them, in one accumulator, and then again in 1, 2,
 * sqrt(n) and n/2 even shards and in geometric ones: merged in several ways, with empty
 * accumulators, compacted, saved and shuffled.
 *
 * If a result differs, this gives SHEAF_ERR_LAW, and the last error starts with the law that broke:
 * "identity", "associativity", "commutativity", "compact", "extract" or "coder". A function with no
 * coder passes that law. The function `quantiles` is exact, and so passes, for up to 1,024
 * samples. */
SHEAF_API sheaf_status sheaf_fn_check(const sheaf_fn *fn, const void *samples, size_t count,
                                      const sheaf_check_options *options);

#endif
