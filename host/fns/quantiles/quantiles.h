#ifndef SHEAF_FNS_QUANTILES_QUANTILES_H
#define SHEAF_FNS_QUANTILES_QUANTILES_H

#include "core/fn.h"
#include "fns/quantiles/aims.h"
#include "fns/quantiles/query.h"

typedef struct quantiles {
    combiner base;
    size_t q;
    sheaf_quantiles_options options; /* with the defaults filled in */
    sketch_kind kind;
} quantiles;

/* Null if it is some other function. */
const quantiles *as_quantiles(const combiner *c);

/* The first makes room for aims. The caller fills it, with indices that never fall, and the second
 * puts their values in the order of their places. */
sheaf_status reserve_aims(const quantiles *fn, const sketch *s, size_t count, results *out,
                          aim **aims);
sheaf_status put_aims(const quantiles *fn, const sketch *s, aim *aims, size_t count, results *out);

#endif
