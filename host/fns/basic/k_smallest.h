/* Collects the k smallest keys, for top, bottom and unique. Once there are k, the k-th is a limit
 * that few later keys are below. Those keys are appended to the buffer, which is pruned back to k
 * when it fills. */
#ifndef SHEAF_FNS_BASIC_K_SMALLEST_H
#define SHEAF_FNS_BASIC_K_SMALLEST_H

#include "core/fn.h"
#include "sheaf/quantiles.h"

typedef struct k_smallest_fn {
    combiner base;
    size_t k;
    sheaf_type type; /* the type of the values given to k_smallest_add */
    /* For the k largest: the key of a number has all its bits flipped. */
    bool is_reversed;
    bool drops_copies;
    sheaf_compare *compare; /* for records, which are their own keys */
    void *user;
} k_smallest_fn;

typedef struct k_smallest {
    size_t held;
    bool has_limit; /* the key at index k - 1 is the limit */
    buffer keys;
} k_smallest;

/* Steps, for a combiner that is a k_smallest_fn. */
void k_smallest_reset(const combiner *self, void *state);
sheaf_status k_smallest_reserve(const combiner *self, void *state, uint64_t total);
sheaf_status k_smallest_merge(const combiner *self, void *state, const void *other);
sheaf_status k_smallest_compact(const combiner *self, void *state);
void k_smallest_destroy(const combiner *self, void *state);
sheaf_status k_smallest_encode(const combiner *self, const void *state, byte_writer *out);
sheaf_status k_smallest_decode(const combiner *self, void *state, uint64_t count, byte_reader *in);

void k_smallest_add(const k_smallest_fn *fn, k_smallest *l, isa set, const void *values,
                    size_t count);
/* Copies the k smallest keys, or all if there are fewer, to the buffer in ascending order. */
sheaf_status k_smallest_sorted(const k_smallest_fn *fn, const k_smallest *l, buffer *sorted,
                               size_t *count);

#endif
