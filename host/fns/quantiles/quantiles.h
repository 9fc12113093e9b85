#ifndef SHEAF_FNS_QUANTILES_QUANTILES_H
#define SHEAF_FNS_QUANTILES_QUANTILES_H

#include "core/fn.h"
#include "fns/quantiles/query.h"

typedef struct quantiles {
    combiner base;
    size_t q;
    sheaf_quantiles_options options; /* with the defaults filled in */
    sketch_kind kind;
} quantiles;

/* Null if it is some other function. */
const quantiles *as_quantiles(const combiner *c);

/* A wanted result: its index in the function's order, and its place in the output. */
typedef struct aim {
    uint64_t index;
    size_t place;
} aim;

/* Puts the values for aims whose indices never fall, in the order of their places. */
sheaf_status put_aims(const quantiles *fn, const sketch *s, const aim *aims, size_t count,
                      results *out);

#endif
