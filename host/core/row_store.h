/* Rows of an input in memory of their own, where they can be put in any order. */
#ifndef SHEAF_CORE_ROW_STORE_H
#define SHEAF_CORE_ROW_STORE_H

#include "core/input.h"

/* It begins with its input set, and the rest zeros. */
typedef struct row_store {
    const input *in;
    bool drops_keys; /* and times */
    buffer streams[ALL_STREAMS];
} row_store;

size_t bytes_a_row(const row_store *s);

/* It keeps the first `used` rows. */
sheaf_status rows_reserve(row_store *s, size_t count, size_t used);
void rows_release(row_store *s);

/* Row i of a tile without gaps goes to places[i]. Threads may fill different places. */
void rows_put(row_store *s, const tile *t, const uint32_t *places);

/* The same in order, after the first `used` rows. It makes the room. */
sheaf_status rows_append(row_store *s, const tile *t, size_t used);

tile rows_at(const row_store *s, isa set, size_t first, size_t count);

#endif
