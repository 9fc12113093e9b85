/* Seeded data. SHEAF_SEED changes the seed, and every test starts from it. */
#ifndef SHEAF_TESTS_SAMPLES_H
#define SHEAF_TESTS_SAMPLES_H

#include "harness.h"

uint64_t test_seed(void);
void restart_random(void);
uint64_t random_bits(void);
size_t random_below(size_t limit);

typedef enum distribution {
    ORDINARY,
    FEW_VALUES,
    DRIFTING,   /* the scale changes from stretch to stretch */
    ANY_FINITE, /* uniform bits */
    FAR_ENDS,   /* the largest and smallest magnitudes */
    CANCELLING, /* pairs of opposites, among small values */
    SPECIALS,   /* rich in infinities, zeros and NaNs of both signs */
    DISTRIBUTIONS
} distribution;

void fill(sheaf_type type, distribution d, void *data, size_t count);
void *samples(sheaf_type type, distribution d, size_t count);
sheaf_view random_view(sheaf_type type, distribution d, size_t count);

/* Room for up to GUARDED_BYTES that lies right after, or right before, a page that faults. */
enum { GUARDED_BYTES = 1 << 18 };
void *guarded(size_t bytes, bool at_end);

#endif
