/* The state of binned and weighted quantiles: a hash table of the occupied bins; see common/bins.h.
 *
 * A key's bin is the key without its lowest `shift` bits. The table is *settled* when its shift is
 * the smallest that leaves at most `bins` bins occupied. The shift rises only when the values so
 * far require it, so the settled shift does not depend on their order. docs/quantiles.md has the
 * argument. */
#ifndef SHEAF_FNS_QUANTILES_BIN_TABLE_H
#define SHEAF_FNS_QUANTILES_BIN_TABLE_H

#include "core/sum_rows.h"
#include "fns/quantiles/wide_keys.h"

/* An *amount* is a count or, with weights, one more than the number of a row. It is 0 for none. */
typedef struct bin_slot {
    /* The greatest key of the bin. An empty slot has the key of zero, which is the top of no
     * bin. */
    int64_t top;
    uint64_t amount;
} bin_slot;

_Static_assert(sizeof(bin_slot) == BIN_SLOT_BYTES, "the kernel finds slots by their offsets");

typedef struct bin_rules {
    size_t bins;
    key_kind keys;
    bool has_weights;
} bin_rules;

/* All zeros is an empty one. */
typedef struct bin_table {
    uint32_t shift;
    uint32_t slot_bits; /* 0 until it has slots */
    uint32_t rehashes;  /* how many multipliers have been tried at this shift */
    uint64_t multiplier;
    size_t occupied;
    uint64_t collisions; /* since the slots were last filled */
    key_span extremes;   /* of the keys in bins */
    uint64_t special[SPECIAL_KINDS];
    sum_rows weights;
    buffer slots, scratch;
    buffer taken; /* the numbers of the occupied slots */
} bin_table;

void bin_table_reset(bin_table *t);
void bin_table_release(bin_table *t);

static inline bin_hash hash_of(const bin_table *t)
{
    return (bin_hash){t->shift, t->slot_bits, t->multiplier};
}

/* Makes room for `total` values, unless their weights need many digits. The calls below stay within
 * that room. */
sheaf_status bin_table_reserve(const bin_rules *rules, bin_table *t, uint64_t total);

/* Must be called before looking up `more` bins, which is at most BIN_BLOCK, or at most `bins` if
 * the table is settled. It may change the shift and move the slots. */
void bin_table_prepare_inserts(const bin_rules *rules, bin_table *t, size_t more);

/* Returns the slot of a bin, inserting the bin if it is new. The caller must then give it an
 * amount. */
bin_slot *bin_table_slot(const bin_rules *rules, bin_table *t, int64_t top);

/* Extends the table's extremes to these keys. It must be called before they are put in their
 * bins. */
void bin_table_extend_extremes(bin_table *t, key_span keys);

/* bin_table_coarsen raises the shift to at least `shift`. bin_table_settle raises it until at most
 * `bins` bins are occupied. */
void bin_table_coarsen(const bin_rules *rules, bin_table *t, uint32_t shift);
void bin_table_settle(const bin_rules *rules, bin_table *t);

/* The amount of a key's bin, for a caller that has one key at a time. */
uint64_t *bin_table_amount(const bin_rules *rules, bin_table *t, int64_t key);

/* For a table with weights: returns the amount's row, first allocating one if it has none. */
static inline size_t row_for(bin_table *t, uint64_t *amount)
{
    if (*amount == 0)
        *amount = sum_rows_take(&t->weights) + 1;
    return *amount - 1;
}

void bin_table_merge(const bin_rules *rules, bin_table *t, const bin_table *other);

/* Copies the occupied slots, in the order of their bins. */
void bin_table_sort(const bin_rules *rules, const bin_table *t, bin_slot *sorted);

/* The keys of a bin, clipped to the table's extremes; or a zero, infinity or NaN, which is counted
 * outside the bins. */
typedef struct listed_bin {
    key_span keys;
    uint64_t amount;
} listed_bin;

/* Lists the bins in ascending order, at the start of `work`. */
sheaf_status bin_table_list(const bin_rules *rules, const bin_table *t, buffer *work,
                            size_t *count);

#endif
