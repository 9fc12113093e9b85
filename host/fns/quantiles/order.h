/* How the sketch sorts: numbers as integer keys with the kernels, records with their comparator. */
#ifndef SHEAF_FNS_QUANTILES_ORDER_H
#define SHEAF_FNS_QUANTILES_ORDER_H

#include "core/isa.h"
#include "sheaf/quantiles.h"

typedef struct order {
    size_t width;
    const cpu_kernels *kernels; /* null for records, which are their own keys */
    const cpu_kernels *key_kernels;
    sheaf_compare *compare;
    void *user;
} order;

static inline order order_of_numbers(isa set, sheaf_type type)
{
    return (order){width_of(type), kernels_for(set, type), key_kernels_for(set, type)};
}

int order_compare(const order *o, const void *a, const void *b);

/* The keys of memory that sorting `count` values needs for `run`, and again for `work`. */
size_t order_room(size_t count);
void order_sort(const order *o, const void *values, size_t count, void *run, void *work);

/* `out` has room for both runs, and overlaps neither. */
void order_merge(const order *o, const void *a, const void *b, size_t length, keep kept, void *out);

/* These convert a value to its key, and a key to its value. A record is returned as it is, and a
 * number is written to `room`. */
const void *order_key(const order *o, const void *value, uint64_t *room);
const void *order_value(const order *o, const void *key, uint64_t *room);

#endif
