/* The formulas that can be estimated in lanes, and the sums that each takes, in order. */
#ifndef SHEAF_COMMON_FORMULA_H
#define SHEAF_COMMON_FORMULA_H

#include "base/portable.h"

typedef enum formula_kind {
    FORMULA_SUM,           /* S */
    FORMULA_MEAN,          /* Sx */
    FORMULA_WEIGHTED_MEAN, /* Sxw, Sw */
    FORMULA_VARIANCE,      /* Sxx, Sx */
    FORMULA_STDDEV,        /* Sxx, Sx */
    FORMULA_COVARIANCE     /* Sxy, Sx, Sy */
} formula_kind;

typedef struct formula {
    formula_kind kind;
    uint64_t ddof;
} formula;

#endif
