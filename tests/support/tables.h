/* Tables in tests. What these give is freed when the test ends. */
#ifndef SHEAF_TESTS_TABLES_H
#define SHEAF_TESTS_TABLES_H

#include "harness.h"

typedef struct table_rows {
    size_t count;
    sheaf_output keys, key_offsets, results, offsets, starts, ends;
} table_rows;

sheaf_table *kept_table(sheaf_table *table);
sheaf_table *empty_table(const sheaf_fn *fn, sheaf_type key);
saved encoded_table(const sheaf_table *table);
void assert_same_table(const sheaf_table *a, const sheaf_table *b);

/* Every column that the table has, with the results of one part. */
table_rows rows_of(const sheaf_table *table, size_t part);
void assert_column(sheaf_output column, sheaf_view expected);

#endif
