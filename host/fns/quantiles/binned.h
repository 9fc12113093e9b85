/* What binned_quantiles and weighted_quantiles share. Their state is a bin_table. */
#ifndef SHEAF_FNS_QUANTILES_BINNED_H
#define SHEAF_FNS_QUANTILES_BINNED_H

#include "fns/quantiles/bin_table.h"
#include "fns/quantiles/probabilities.h"

typedef struct binned {
    combiner base;
    bin_rules rules;
} binned;

static inline const bin_rules *rules_of(const combiner *self)
{
    return &((const binned *)self)->rules;
}

/* Steps, in binned.c. */
void binned_reset(const combiner *self, void *state);
void binned_destroy(const combiner *self, void *state);
sheaf_status binned_reserve(const combiner *self, void *state, uint64_t total);
sheaf_status binned_merge(const combiner *self, void *state, const void *other);
sheaf_status binned_compact(const combiner *self, void *state);
/* In saved_bins.c. */
sheaf_status binned_encode(const combiner *self, const void *state, byte_writer *out);
sheaf_status binned_decode(const combiner *self, void *state, uint64_t count, byte_reader *in);
/* In device_bins.c. */
device_job binned_plan(const combiner *self, const device_batch *batch);
sheaf_status binned_absorb(const combiner *self, void *state, const device_batch *batch,
                           const void *partials);

/* Puts a bound on the values of a bin, or else the estimate that lies that fraction through it. */
sheaf_status put_from_bin(const combiner *self, key_span keys, double fraction, quantile_side side,
                          results *out);

/* The prototype has its steps, its name and its flags. */
sheaf_status binned_create(const combiner *prototype, sheaf_type input, quantile_request asked,
                           size_t bins, sheaf_fn **fn);
sheaf_status binned_parse(const combiner *prototype, arguments *args, sheaf_type input,
                          sheaf_fn **fn);

#endif
