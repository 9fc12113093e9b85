#include <stdlib.h>

#include "number.h"
#include "print.h"

typedef struct part_column {
    sheaf_output results, offsets;
} part_column;

/* Lists may be far shorter than their limit, so their size is asked for rather than assumed. */
static part_column extracted(sheaf_ctx *ctx, const sheaf_table *table, size_t part, size_t rows)
{
    const sheaf_type type = sheaf_fn_part_type(sheaf_table_fn(table), part);
    part_column c = {{type, zeroed(rows, sheaf_type_size(type)), rows, 0},
                     {SHEAF_I64, zeroed(rows + 1, sizeof(int64_t)), rows + 1, 0}};
    const sheaf_rows wanted = {sizeof wanted, .results = &c.results, .result_offsets = &c.offsets,
                               .part = &part};
    sheaf_status status = sheaf_table_extract_rows(ctx, table, &wanted);
    if (status == SHEAF_ERR_CAPACITY) {
        c.results =
            (sheaf_output){type, resized(c.results.data, c.results.count * sheaf_type_size(type)),
                           c.results.count, 0};
        status = sheaf_table_extract_rows(ctx, table, &wanted);
    }
    must_work(status, NULL);
    return c;
}

static void print_row(const sheaf_output *keys, const part_column *columns, size_t parts,
                      size_t row, bool json)
{
    printf("%s", !json ? "" : row == 0 ? "\n    {\"key\": " : ",\n    {\"key\": ");
    print_values(keys->type, (const char *)keys->data + row * sheaf_type_size(keys->type), 1, json);
    for (size_t part = 0; part < parts; part++) {
        const sheaf_output *results = &columns[part].results;
        const int64_t *offsets = columns[part].offsets.data;
        printf("%s", !json ? "\t" : part == 0 ? ", \"results\": [[" : "], [");
        print_values(results->type,
                     (const char *)results->data +
                         (size_t)offsets[row] * sheaf_type_size(results->type),
                     (size_t)(offsets[row + 1] - offsets[row]), json);
    }
    printf("%s", json ? "]]}" : "\n");
}

static void print_header(const sheaf_fn *fn, bool json)
{
    printf("%s", json ? "{\n  \"function\": " : "key");
    if (json)
        print_json_string(sheaf_fn_describe(fn));
    for (size_t part = 0; part < sheaf_fn_part_count(fn); part++)
        printf(json ? "%s\"%s\"" : "%s%s",
               !json       ? "\t"
               : part == 0 ? ",\n  \"names\": ["
                           : ", ",
               sheaf_fn_part_name(fn, part));
    printf("%s", json ? "],\n  \"rows\": [" : "\n");
}

void print_table(const sheaf_table *table, sheaf_ctx *ctx, const options *o)
{
    const sheaf_type key = sheaf_table_key_type(table);
    const size_t parts = sheaf_fn_part_count(sheaf_table_fn(table));
    size_t rows = 0;
    if (!is_number(key) || sheaf_table_has_windows(table))
        die(EXIT_BAD_INPUT,
            "the command prints only tables that have numbers as keys, and no windows");
    must_work(sheaf_table_row_count(table, &rows), NULL);
    sheaf_output keys = {key, zeroed(rows, sheaf_type_size(key)), rows, 0};
    must_work(
        sheaf_table_extract_rows(ctx, table, &(sheaf_rows){sizeof(sheaf_rows), .keys = &keys}),
        NULL);
    part_column *columns = zeroed(parts, sizeof *columns);
    for (size_t part = 0; part < parts; part++)
        columns[part] = extracted(ctx, table, part, rows);

    print_header(sheaf_table_fn(table), o->json);
    for (size_t row = 0; row < rows; row++)
        print_row(&keys, columns, parts, row, o->json);
    printf("%s", o->json ? "\n  ]" : "");
    if (ctx)
        print_report(ctx, o->report, o->json);
    printf("%s", o->json ? "\n}\n" : "");

    for (size_t part = 0; part < parts; part++) {
        free(columns[part].results.data);
        free(columns[part].offsets.data);
    }
    free(columns);
    free(keys.data);
}
