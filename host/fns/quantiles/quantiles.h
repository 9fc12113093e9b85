#ifndef SHEAF_FNS_QUANTILES_QUANTILES_H
#define SHEAF_FNS_QUANTILES_QUANTILES_H

#include "fns/quantiles/probabilities.h"
#include "fns/quantiles/query.h"

typedef struct quantiles {
    combiner base;
    sheaf_quantiles_options options; /* with the defaults filled in */
    sketch_kind kind;
} quantiles;

/* Null if it is some other function. */
const quantiles *as_quantiles(const combiner *c);

#endif
