/* Counts, sums and means of up to a few hundred thousand keys. Each share of the input has a hash
 * table of 128-bit totals, and spills the rows whose key finds no slot, or whose value does not
 * fit. */
#ifndef SHEAF_KEYED_TOTALS_H
#define SHEAF_KEYED_TOTALS_H

#include "keyed/partitions.h"

typedef struct totals_plan {
    size_t slots;  /* a power of two; 0 if totals are not to be used */
    bool is_dense; /* keys index the slots directly */
    int32_t unit;
} totals_plan;

typedef struct key_total {
    uint64_t word;
    uint32_t count;
    bool is_taken;
    uint128 total;
} key_total;

typedef struct totals {
    key_total *list; /* the slots; once sorted, just those in use */
    size_t count;
} totals;

sheaf_status totals_begin(totals *t, totals_plan plan);
void totals_take(totals *t, totals_plan plan, const row_source *source, const tile *rows,
                 const uint64_t *words, const any_i64 *payloads, spill *others);
sheaf_status totals_sort(totals *t, totals_plan plan, isa set);
/* Merges and writes one of `ranges` ranges of the keys, from all the shares. */
sheaf_status totals_write(const totals *shares, size_t share_count, int32_t unit, size_t range,
                          size_t ranges, writer *w);

#endif
