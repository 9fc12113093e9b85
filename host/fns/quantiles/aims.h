/* Which sorted indices are wanted, of `values` inputs. Sketches and selections agree on them. */
#ifndef SHEAF_FNS_QUANTILES_AIMS_H
#define SHEAF_FNS_QUANTILES_AIMS_H

#include "core/status.h"

/* A wanted result: its index in the function's order, and its place in the output. */
typedef struct aim {
    uint64_t index;
    size_t place;
} aim;

/* These two need the default floating-point mode. */
sheaf_status check_probabilities(const double *probabilities, size_t count);
uint64_t index_at(double probability, uint64_t values);

/* Of result i of q, where i is below the lesser of q and the values. */
uint64_t even_index(size_t i, size_t q, uint64_t values);

void sort_aims(aim *aims, size_t count);

#endif
