/* Copies of an input's rows, which can be stored in any order. A row is one element of each
 * stream. */
#ifndef SHEAF_CORE_ROW_STORE_H
#define SHEAF_CORE_ROW_STORE_H

#include "core/input.h"

/* To start one, set `in` and zero the rest. */
typedef struct row_store {
    const input *in;
    bool drops_keys; /* neither the keys nor the timestamps are stored */
    buffer streams[ALL_STREAMS];
} row_store;

size_t bytes_per_row(const row_store *s);

/* Makes room for `count` rows, keeping the first `used`. */
sheaf_status rows_reserve(row_store *s, size_t count, size_t used);
void rows_release(row_store *s);

/* Row i of a tile without gaps goes to places[i]. Threads may fill different places. */
void rows_put(row_store *s, const tile *t, const uint32_t *places);

/* Stores a tile's rows in order after the first `used` rows, and reserves the room for them. */
sheaf_status rows_append(row_store *s, const tile *t, size_t used);

tile rows_at(const row_store *s, isa set, size_t first, size_t count);

#endif
