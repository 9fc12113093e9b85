/* Turns keys into cell numbers, a tile at a time. The words of one range index the first cells
 * directly. Any other key, or key and pane, gets the next number when it is first hashed. */
#ifndef SHEAF_KEYED_INDEX_H
#define SHEAF_KEYED_INDEX_H

#include "dispatch/context.h"
#include "keyed/keys.h"

typedef struct word_range {
    int64_t first;
    size_t count; /* 0 for none */
} word_range;

/* It begins with its source set and the rest zeros, and is then reset. */
typedef struct key_index {
    const keyed_input *source;
    key_list keys; /* by number */
    word_range direct;
    uint64_t seed;
    size_t slot_bits; /* 0 until a key is hashed */
    buffer slots, hashes, order;
    cell_report report;
} key_index;

/* For a hash table; see common/key_slots.h. */
uint64_t unforeseen_seed(void);

void index_release(key_index *x);

/* Only a table of numbers with no windows may have a direct range. */
sheaf_status index_reset(key_index *x, word_range direct);

/* The tile has been checked, and has up to ROWS_A_TILE rows. */
sheaf_status index_rows(key_index *x, const tile *t, int64_t *numbers);

/* Lists the numbers by ascending key, but for direct ones whose counts are 0. The list lasts until
 * the next call. */
sheaf_status index_order(key_index *x, const uint64_t *counts, const uint32_t **numbers,
                         size_t *count);

#endif
