/* Collects the k least keys. Once it has k, they set a limit that few others pass; those that do
 * pile up behind them, and are pruned now and then. */
#ifndef SHEAF_FNS_BASIC_LEAST_H
#define SHEAF_FNS_BASIC_LEAST_H

#include "core/fn.h"
#include "sheaf/quantiles.h"

typedef struct least_fn {
    combiner base;
    size_t k;
    sheaf_type type;  /* of what is offered */
    bool is_reversed; /* the key of a number then has all its bits flipped */
    bool drops_copies;
    sheaf_compare *compare; /* for records, which are their own keys */
    void *user;
} least_fn;

typedef struct least {
    size_t held;
    bool has_limit; /* in place k - 1 */
    buffer keys;
} least;

/* Steps, for a combiner that is a least_fn. */
void least_reset(const combiner *self, void *state);
sheaf_status least_reserve(const combiner *self, void *state, uint64_t total);
sheaf_status least_merge(const combiner *self, void *state, const void *other);
sheaf_status least_compact(const combiner *self, void *state);
void least_destroy(const combiner *self, void *state);
sheaf_status least_encode(const combiner *self, const void *state, byte_writer *out);
sheaf_status least_decode(const combiner *self, void *state, uint64_t count, byte_reader *in);

void least_offer(const least_fn *fn, least *l, isa set, const void *values, size_t count);
/* Puts the k least in the buffer, or all if there are fewer, in order. */
sheaf_status least_sorted(const least_fn *fn, const least *l, buffer *sorted, size_t *count);

#endif
