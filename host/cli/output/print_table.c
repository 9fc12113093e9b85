#include <inttypes.h>

#include "print.h"

typedef struct list_column {
    sheaf_output items, offsets;
} list_column;

typedef struct columns {
    size_t rows;
    sheaf_type key; /* may be SHEAF_NO_KEY */
    list_column keys;
    bool has_windows;
    sheaf_output starts, ends;
    size_t part_count;
    list_column parts[SHEAF_MAX_PARTS];
} columns;

static sheaf_output room_for(sheaf_type type, size_t count)
{
    return (sheaf_output){type, zeroed(count, sheaf_type_size(type)), count};
}

/* Lists may be far shorter than their limit, so their size is asked for rather than assumed. */
static void extract(sheaf_ctx *ctx, const sheaf_table *table, const sheaf_rows *wanted,
                    sheaf_output *items)
{
    sheaf_status status = sheaf_table_extract_rows(ctx, table, wanted);
    if (status == SHEAF_ERR_CAPACITY) {
        free(items->data);
        *items = room_for(items->type, items->count);
        status = sheaf_table_extract_rows(ctx, table, wanted);
    }
    must_work(status, NULL);
}

static void extract_columns(columns *c, sheaf_ctx *ctx, const sheaf_table *table)
{
    sheaf_rows labels = {sizeof labels};
    must_work(sheaf_table_row_count(table, &c->rows), NULL);
    if (c->key != SHEAF_NO_KEY) {
        c->keys.items = room_for(c->key == SHEAF_STRING ? SHEAF_U8 : c->key, c->rows);
        labels.keys = &c->keys.items;
    }
    if (c->key == SHEAF_STRING) {
        c->keys.offsets = room_for(SHEAF_I64, c->rows + 1);
        labels.key_offsets = &c->keys.offsets;
    }
    if (c->has_windows) {
        c->starts = room_for(SHEAF_I64, c->rows);
        c->ends = room_for(SHEAF_I64, c->rows);
        labels.starts = &c->starts;
        labels.ends = &c->ends;
    }
    extract(ctx, table, &labels, &c->keys.items);
    for (size_t part = 0; part < c->part_count; part++) {
        list_column *p = &c->parts[part];
        *p = (list_column){room_for(sheaf_fn_part_type(sheaf_table_fn(table), part), c->rows),
                           room_for(SHEAF_I64, c->rows + 1)};
        extract(ctx, table,
                &(sheaf_rows){sizeof(sheaf_rows), .results = &p->items,
                              .result_offsets = &p->offsets, .part = &part},
                &p->items);
    }
}

static void print_key(const columns *c, size_t row, bool json)
{
    const char *items = c->keys.items.data;
    const size_t *offsets = c->keys.offsets.data;
    printf("%s", json ? "\"key\": " : "");
    if (c->key != SHEAF_STRING) {
        print_values(c->key, items + row * sheaf_type_size(c->key), 1, json);
    } else {
        printf("%s", json ? "\"" : "");
        put_escaped(stdout, items + offsets[row], offsets[row + 1] - offsets[row], json);
        printf("%s", json ? "\"" : "");
    }
    printf("%s", json ? ", " : "\t");
}

static void print_row(const columns *c, size_t row, bool json)
{
    printf("%s", !json ? "" : row == 0 ? "\n    {" : ",\n    {");
    if (c->key != SHEAF_NO_KEY)
        print_key(c, row, json);
    if (c->has_windows)
        printf(json ? "\"start\": %" PRId64 ", \"end\": %" PRId64 ", "
                    : "%" PRId64 "\t%" PRId64 "\t",
               ((int64_t *)c->starts.data)[row], ((int64_t *)c->ends.data)[row]);
    for (size_t part = 0; part < c->part_count; part++) {
        const sheaf_output *items = &c->parts[part].items;
        const size_t *offsets = c->parts[part].offsets.data;
        printf("%s", part == 0 ? (json ? "\"results\": [[" : "") : (json ? "], [" : "\t"));
        print_values(items->type,
                     (const char *)items->data + offsets[row] * sheaf_type_size(items->type),
                     offsets[row + 1] - offsets[row], json);
    }
    printf("%s", json ? "]]}" : "\n");
}

static void print_header(const columns *c, const sheaf_fn *fn, bool json)
{
    if (json) {
        printf("{\n  \"function\": ");
        print_json_string(sheaf_fn_describe(fn));
        printf(",\n  \"names\": [");
    } else {
        printf("%s%s", c->key != SHEAF_NO_KEY ? "key\t" : "", c->has_windows ? "start\tend\t" : "");
    }
    for (size_t part = 0; part < c->part_count; part++)
        printf(json ? "%s\"%s\"" : "%s%s",
               part == 0 ? ""
               : json    ? ", "
                         : "\t",
               sheaf_fn_part_name(fn, part));
    printf("%s", json ? "],\n  \"rows\": [" : "\n");
}

static void free_list(list_column *c)
{
    free(c->items.data);
    free(c->offsets.data);
}

void print_table(const sheaf_table *table, sheaf_ctx *ctx, const options *o)
{
    columns c = {.key = sheaf_table_key_type(table),
                 .has_windows = sheaf_table_has_windows(table),
                 .part_count = sheaf_fn_part_count(sheaf_table_fn(table))};
    extract_columns(&c, ctx, table);
    print_header(&c, sheaf_table_fn(table), o->json);
    for (size_t row = 0; row < c.rows; row++)
        print_row(&c, row, o->json);
    printf("%s", o->json ? "\n  ]" : "");
    if (ctx)
        print_report(ctx, o->report, o->json);
    printf("%s", o->json ? "\n}\n" : "");

    for (size_t part = 0; part < c.part_count; part++)
        free_list(&c.parts[part]);
    free_list(&c.keys);
    free(c.starts.data);
    free(c.ends.data);
}
