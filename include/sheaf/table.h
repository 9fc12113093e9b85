/* Combine per key. A table has an accumulator for each key, and works with every function.
 * Like an accumulator, it has one writer or any number of readers. */
#ifndef SHEAF_TABLE_H
#define SHEAF_TABLE_H

#include "sheaf/acc.h"

typedef struct sheaf_table sheaf_table;

/* Keys are numbers, records or SHEAF_STRING. Records and strings order by their bytes, so a record
 * must have no stray padding. As keys the two zeros are one, +0, and so are all NaNs, which come
 * last. */
SHEAF_API sheaf_status sheaf_table_create(const sheaf_fn *fn, sheaf_type key, sheaf_table **table);
SHEAF_API void sheaf_table_free(sheaf_table *table);
SHEAF_API void sheaf_table_reset(sheaf_table *table);

/* The keys have the shape of the values, and need no order. A context without the CPU takes integer
 * keys, for counts, sums, moments, extremes, the binary operations and users' expressions; but not
 * for weighted_variance or correlation. */
SHEAF_API sheaf_status sheaf_table_add(sheaf_ctx *ctx, sheaf_table *table, sheaf_view keys,
                                       sheaf_view values);
SHEAF_API sheaf_status sheaf_table_add_with(sheaf_ctx *ctx, sheaf_table *table, sheaf_view keys,
                                            sheaf_view values, const sheaf_add_options *options);

/* Their functions, keys and windows must be equal, or this gives SHEAF_ERR_MISMATCH. */
SHEAF_API sheaf_status sheaf_table_merge(sheaf_table *table, const sheaf_table *other);

/* Its function, which lives as long as it does, and its type of key. */
SHEAF_API const sheaf_fn *sheaf_table_fn(const sheaf_table *table);
SHEAF_API sheaf_type sheaf_table_key_type(const sheaf_table *table);

/* The rows that an extract would give, and the bytes that the table holds, not counting the states
 * of users' functions. */
SHEAF_API sheaf_status sheaf_table_row_count(const sheaf_table *table, size_t *rows);
SHEAF_API size_t sheaf_table_memory(const sheaf_table *table);

/* A row for each key that has values or was kept by keep_keys, by ascending key. Every row must
 * have as many results. */
SHEAF_API sheaf_status sheaf_table_extract(sheaf_ctx *ctx, const sheaf_table *table,
                                           sheaf_output *keys, sheaf_output *results);

/* Start from {.size = sizeof(sheaf_rows)}, and leave out what is not wanted. If any output is too
 * small, none is written and each gets the count that it needs. */
typedef struct sheaf_rows {
    size_t size;
    sheaf_output *keys;        /* of strings, their bytes end to end, as SHEAF_U8 */
    sheaf_output *key_offsets; /* of strings: row i is from offset i to offset i + 1 */
    sheaf_output *results;
    sheaf_output *result_offsets; /* likewise; needed if rows differ in length */
    sheaf_output *starts, *ends;  /* of windows */
    const size_t *part;           /* the one part to extract; null for all */
} sheaf_rows;

SHEAF_API sheaf_status sheaf_table_extract_rows(sheaf_ctx *ctx, const sheaf_table *table,
                                                const sheaf_rows *rows);

/* Makes a copy of one key's accumulator, which is empty if the key has no values, and is the
 * caller's to free. `key` is an element of `key_size` bytes, or a string. */
SHEAF_API sheaf_status sheaf_table_lookup(const sheaf_table *table, const void *key,
                                          size_t key_size, sheaf_acc **acc);

/* As sheaf_acc_encode and sheaf_acc_decode. The bytes of another kind give SHEAF_ERR_MISMATCH. */
SHEAF_API sheaf_status sheaf_table_encode(const sheaf_table *table, void *bytes, size_t capacity,
                                          size_t *size);
SHEAF_API sheaf_status sheaf_table_decode(const sheaf_fn *fn, const void *bytes, size_t size,
                                          sheaf_table **table);

#endif
