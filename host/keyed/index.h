/* Turns keys into cell numbers, a tile at a time. A word in the *direct range* is numbered by its
 * offset in that range. Any other key, or key and pane, goes through a hash table, and gets the
 * next number when it is first seen. */
#ifndef SHEAF_KEYED_INDEX_H
#define SHEAF_KEYED_INDEX_H

#include "dispatch/context.h"
#include "keyed/keys.h"

typedef struct word_range {
    int64_t first;
    size_t count; /* 0 for none */
} word_range;

/* To initialise one, set `source`, zero the rest, and call index_reset. */
typedef struct key_index {
    const keyed_input *source;
    key_list keys; /* by number */
    word_range direct;
    uint64_t seed;
    size_t slot_bits; /* 0 until a key is hashed */
    buffer slots, hashes, order;
    cell_report report;
} key_index;

/* A seed for a hash table; see common/key_slots.h. */
uint64_t unpredictable_seed(void);

void index_release(key_index *x);

/* Only a table of numbers with no windows may have a direct range. */
sheaf_status index_reset(key_index *x, word_range direct);

/* The tile has been checked, and has up to ROWS_PER_TILE rows. */
sheaf_status index_rows(key_index *x, const tile *t, int64_t *numbers);

/* Lists the cell numbers by ascending key, leaving out those of the direct range whose counts are
 * 0. The list is valid until the next call. */
sheaf_status index_order(key_index *x, const uint64_t *counts, const uint32_t **numbers,
                         size_t *count);

#endif
