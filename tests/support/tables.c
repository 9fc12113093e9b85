#include "tables.h"

static void free_table(void *table) { sheaf_table_free(table); }
sheaf_table *kept_table(sheaf_table *table) { return own(table, free_table); }

sheaf_table *empty_table(const sheaf_fn *fn, sheaf_type key)
{
    sheaf_table *table = NULL;
    OK(sheaf_table_create(fn, key, &table));
    return kept_table(table);
}

saved encoded_table(const sheaf_table *table)
{
    saved s = {NULL, 0};
    FAILS(SHEAF_ERR_CAPACITY, "takes", sheaf_table_encode(table, NULL, 0, &s.size));
    s.bytes = scratch(s.size);
    OK(sheaf_table_encode(table, s.bytes, s.size, &s.size));
    return s;
}

void assert_same_table(const sheaf_table *a, const sheaf_table *b)
{
    const saved ours = encoded_table(a);
    const saved theirs = encoded_table(b);
    SAME(ours.size, theirs.size);
    SAME(memcmp(ours.bytes, theirs.bytes, ours.size) == 0, true);
}

table_rows rows_of(const sheaf_table *table, size_t part)
{
    const sheaf_type key = sheaf_table_key_type(table);
    const bool timed = sheaf_table_has_windows(table);
    table_rows r = {0,           {key == SHEAF_STRING ? SHEAF_U8 : key},
                    {SHEAF_I32}, {sheaf_fn_part_type(sheaf_table_fn(table), part)},
                    {SHEAF_I64}, {SHEAF_I64},
                    {SHEAF_I64}};
    const sheaf_rows wanted = {sizeof wanted,
                               key ? &r.keys : NULL,
                               key == SHEAF_STRING ? &r.key_offsets : NULL,
                               &r.results,
                               &r.offsets,
                               timed ? &r.starts : NULL,
                               timed ? &r.ends : NULL,
                               &part};
    sheaf_output *const columns[] = {&r.keys,    &r.key_offsets, &r.results,
                                     &r.offsets, &r.starts,      &r.ends};
    FAILS(SHEAF_ERR_CAPACITY, "needed", sheaf_table_extract_rows(ctx, table, &wanted));
    for (size_t i = 0; i < 6; i++) {
        columns[i]->capacity = columns[i]->count;
        columns[i]->data = scratch(columns[i]->count * sheaf_type_size(columns[i]->type));
    }
    OK(sheaf_table_extract_rows(ctx, table, &wanted));
    OK(sheaf_table_row_count(table, &r.count));
    SAME(r.offsets.count, r.count + 1);
    return r;
}

void assert_column(sheaf_output column, sheaf_view expected)
{
    SAME(column.count, expected.shape[0]);
    for (size_t i = 0; i < column.count; i++)
        SAME(element(column.type, column.data, i), element(expected.type, expected.data, i));
}
