/* A table's rows, by ascending key. Each thread takes an even share of the blocks. */
#include "cells/row_output.h"
#include "core/sized.h"
#include "dispatch/cpu.h"
#include "dispatch/team.h"
#include "keyed/table.h"

typedef struct extraction {
    const schema *schema;
    const block_list *entries;
    row_output row_output;
} extraction;

static sheaf_status put_keys(const schema *s, row_buffer *own, const key_list *keys)
{
    results *r = &own->columns[COLUMN_KEYS];
    const size_t before = r->count;
    if (s->key == SHEAF_I64 && r->type == SHEAF_I64)
        return put_verbatim(r, keys->words.bytes, keys->count);
    if (s->has_text)
        TRY(put_verbatim(r, keys->text.bytes, text_before(keys, keys->count) / width_of(r->type)));
    for (size_t i = 0; s->key == SHEAF_STRING && i < keys->count; i++)
        TRY(put_integer(&own->columns[COLUMN_KEY_ENDS], before + text_before(keys, i + 1)));
    for (size_t i = 0; !s->has_text && i < keys->count; i++) {
        uint64_t number = 0;
        number_of_word(s->key, key_at(keys, i).word, &number);
        TRY(put_element(r, s->key, &number));
    }
    return SHEAF_OK;
}

static sheaf_status put_block(const extraction *x, row_buffer *own, const block *b, state *scratch)
{
    sheaf_output *const *outputs = x->row_output.outputs;
    const windowing *w = &x->schema->windows;
    const instant gap = w->kind == WINDOWS_SESSIONS ? w->size : 0;
    if (outputs[COLUMN_KEYS])
        TRY(put_keys(x->schema, own, &b->keys));
    for (size_t i = 0; outputs[COLUMN_STARTS] && i < b->keys.count; i++)
        TRY(put_integer(&own->columns[COLUMN_STARTS], times_in(&b->keys)[i].first));
    for (size_t i = 0; outputs[COLUMN_ENDS] && i < b->keys.count; i++)
        TRY(put_integer(&own->columns[COLUMN_ENDS], clamped(times_in(&b->keys)[i].last + gap)));
    if (outputs[COLUMN_RESULTS] && !b->cells.is_packed)
        return row_buffer_put_narrow(&x->row_output, own, b->cells.narrow, b->cells.count);
    for (size_t i = 0; outputs[COLUMN_RESULTS] && i < b->cells.count; i++) {
        TRY(cell_list_load(&b->cells, i, scratch, NULL));
        TRY(row_buffer_put_state(&x->row_output, own, scratch));
    }
    return SHEAF_OK;
}

/* Reserves one element for each row in each column. That is usually enough, so the buffers seldom
 * have to grow. */
static sheaf_status expect_rows(const extraction *x, row_buffer *own, block *const *blocks,
                                size_t count)
{
    size_t rows = 0;
    for (size_t i = 0; i < count; i++)
        rows += blocks[i]->keys.count;
    for (size_t column = 0; column < COLUMNS; column++)
        if (x->row_output.outputs[column])
            TRY(buffer_reserve(
                &own->columns[column].many,
                greater(rows * width_of(own->columns[column].type), sizeof own->columns->few), 0));
    return SHEAF_OK;
}

static sheaf_status put_share(void *shared, size_t number)
{
    const extraction *x = shared;
    const span share = even_share(x->entries->count, number, x->row_output.count);
    if (share.count == 0)
        return SHEAF_OK;
    block *const *blocks = blocks_in(x->entries) + share.begin;
    row_buffer *own = &x->row_output.each[number];
    state *scratch = state_create(x->schema->fn);
    sheaf_status status = scratch ? expect_rows(x, own, blocks, share.count) : SHEAF_ERR_MEMORY;
    for (size_t i = 0; i < share.count && status == SHEAF_OK; i++)
        status = put_block(x, own, blocks[i], scratch);
    state_free(scratch);
    return status;
}

static sheaf_status check_wanted(const schema *s, const sheaf_rows *wanted)
{
    const bool strings = s->key == SHEAF_STRING;
    if ((wanted->starts || wanted->ends) && !is_timed(s))
        return FAIL(SHEAF_ERR_ARGUMENT, "starts or ends are wanted, and the table has no windows");
    if ((wanted->key_offsets != NULL) != (strings && wanted->keys))
        return FAIL(SHEAF_ERR_ARGUMENT, "keys that are strings, and only those, go with key "
                                        "offsets, in sheaf_table_extract_rows");
    if (!wanted->keys)
        return SHEAF_OK;
    if (s->key == SHEAF_NO_KEY)
        return FAIL(SHEAF_ERR_ARGUMENT, "keys are wanted, and the table has none");
    if (strings && wanted->keys->type != SHEAF_U8)
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "the bytes of strings are u8, and cannot be asked for as %s",
                    label_of(wanted->keys->type).text);
    results keys = {.type = wanted->keys->type};
    return results_expect(&keys, "the table's key", strings ? SHEAF_U8 : s->key);
}

sheaf_status extract_entries(sheaf_ctx *ctx, const sheaf_table *table, const block_list *entries,
                             int64_t until, const sheaf_rows *rows)
{
    const schema *s = &table->schema;
    sheaf_rows wanted;
    block_list windows = {0};
    extraction x = {s, s->windows.kind == WINDOWS_SLIDING ? &windows : entries};
    TRY(ctx_resolve(&ctx));
    TRY(sized_read(&wanted, sizeof wanted, rows, "sheaf_rows"));
    TRY(check_wanted(s, &wanted));
    if (s->windows.kind == WINDOWS_SLIDING)
        TRY(make_windows(s, entries, table->drained_until, until, &windows));
    sheaf_status status =
        row_output_begin(&x.row_output, ctx, s->fn, &wanted, threads_for(ctx, x.entries->bytes));
    if (status == SHEAF_OK)
        status = team_run(x.row_output.count, put_share, &x);
    blocks_release(&windows);
    return row_output_end(&x.row_output, status);
}

typedef struct request {
    sheaf_ctx *ctx;
    const sheaf_rows *rows;
} request;

static sheaf_status extract_table(const sheaf_table *table, const block_list *entries, void *own)
{
    const request *r = own;
    return extract_entries(r->ctx, table, entries, INT64_MAX, r->rows);
}

sheaf_status sheaf_table_extract_rows(sheaf_ctx *ctx, const sheaf_table *table,
                                      const sheaf_rows *rows)
{
    REQUIRE(table);
    REQUIRE(rows);
    return table_read(table, extract_table, &(request){ctx, rows});
}

sheaf_status sheaf_table_extract(sheaf_ctx *ctx, const sheaf_table *table, sheaf_output *keys,
                                 sheaf_output *results)
{
    REQUIRE(keys);
    REQUIRE(results);
    return sheaf_table_extract_rows(
        ctx, table, &(sheaf_rows){sizeof(sheaf_rows), .keys = keys, .results = results});
}

static sheaf_status count_rows(const sheaf_table *table, const block_list *entries, void *rows)
{
    *(size_t *)rows = table->schema.windows.kind == WINDOWS_SLIDING
                          ? count_windows(&table->schema, entries, table->drained_until)
                          : entries->entries;
    return SHEAF_OK;
}

sheaf_status sheaf_table_row_count(const sheaf_table *table, size_t *rows)
{
    REQUIRE(table);
    REQUIRE(rows);
    return table_read(table, count_rows, rows);
}
