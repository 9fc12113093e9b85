/* A table's rows, by ascending key. Each thread takes an even share of the pages. */
#include "core/sized.h"
#include "dispatch/cpu.h"
#include "dispatch/team.h"
#include "keyed/sheet.h"
#include "keyed/table.h"
#include "simd/float_mode.h"

typedef struct extraction {
    const schema *schema;
    const ledger *ledger;
    sheets sheets;
} extraction;

static sheaf_status put_key(const extraction *x, sheet *own, bytes key)
{
    const sheaf_type type = x->schema->key;
    results *keys = &own->columns[COLUMN_KEYS];
    uint64_t number = 0;
    if (is_number(type)) {
        number_of_word(type, load_word(key.data), &number);
        return put_element(keys, type, &number);
    }
    TRY(put_verbatim(keys, key.data, type == SHEAF_STRING ? key.size : 1));
    return type == SHEAF_STRING ? put_integer(&own->columns[COLUMN_KEY_ENDS], (int64_t)keys->count)
                                : SHEAF_OK;
}

static sheaf_status put_row(const extraction *x, sheet *own, writer *w, entry e)
{
    sheaf_output *const *outputs = x->sheets.outputs;
    if (outputs[COLUMN_KEYS])
        TRY(put_key(x, own, without_pane(x->schema, e.key)));
    if (outputs[COLUMN_STARTS])
        TRY(put_integer(&own->columns[COLUMN_STARTS], span_in(e).first));
    if (outputs[COLUMN_ENDS])
        TRY(put_integer(&own->columns[COLUMN_ENDS], span_in(e).last));
    state_reset(w->state);
    if (outputs[COLUMN_RESULTS])
        TRY(writer_take(w, e));
    return sheet_put_results(&x->sheets, own, w->state);
}

/* Most rows have one key and one result, and room made once is not copied as it grows. */
static sheaf_status expect_rows(const extraction *x, sheet *own, size_t first_page, size_t end_page)
{
    size_t rows = 0;
    for (size_t number = first_page; number < end_page; number++)
        rows += page_at(x->ledger, number)->count;
    for (size_t column = 0; column < COLUMNS; column++)
        if (x->sheets.outputs[column])
            TRY(buffer_reserve(
                &own->columns[column].many,
                greater(rows * width_of(own->columns[column].type), sizeof own->columns->few), 0));
    return SHEAF_OK;
}

static sheaf_status put_share(void *shared, size_t number)
{
    const extraction *x = shared;
    const size_t first = x->ledger->page_count * number / x->sheets.count;
    const size_t end = x->ledger->page_count * (number + 1) / x->sheets.count;
    sheet *own = &x->sheets.each[number];
    writer w;
    TRY(expect_rows(x, own, first, end));
    sheaf_status status = writer_begin(&w, x->schema);
    for (cursor c = cursor_at_page(x->ledger, first); c.page < end && status == SHEAF_OK;
         cursor_next(&c))
        status = put_row(x, own, &w, c.entry);
    return writer_end(&w, status, NULL);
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

sheaf_status extract_ledger(sheaf_ctx *ctx, const schema *s, const ledger *l,
                            const sheaf_rows *rows)
{
    sheaf_rows wanted;
    extraction x = {s, l};
    TRY(ctx_resolve(&ctx));
    TRY(sized_read(&wanted, sizeof wanted, rows, "sheaf_rows"));
    TRY(check_wanted(s, &wanted));
    sheaf_status status = sheets_begin(&x.sheets, s->fn, &wanted, threads_for(ctx, l->bytes));
    if (status == SHEAF_OK)
        status = team_run(x.sheets.count, put_share, &x);
    return sheets_end(&x.sheets, status);
}

/* A ledger with an entry for each row, which is the caller's to release even after a failure. */
static sheaf_status rows_of(const sheaf_table *table, ledger *rows)
{
    TRY(table_flatten(table, rows));
    if (!is_timed(&table->schema))
        return SHEAF_OK;
    ledger panes = *rows;
    *rows = (ledger){0};
    const sheaf_status status =
        make_windows(&table->schema, &panes, table->drained_until, INT64_MAX, rows, NULL);
    ledger_release(&table->schema, &panes);
    return status;
}

sheaf_status sheaf_table_extract_rows(sheaf_ctx *ctx, const sheaf_table *table,
                                      const sheaf_rows *rows)
{
    REQUIRE(table);
    REQUIRE(rows);
    ledger l;
    const float_mode callers = float_mode_enter();
    sheaf_status status = rows_of(table, &l);
    if (status == SHEAF_OK)
        status = extract_ledger(ctx, &table->schema, &l, rows);
    ledger_release(&table->schema, &l);
    float_mode_leave(callers);
    return status;
}

sheaf_status sheaf_table_extract(sheaf_ctx *ctx, const sheaf_table *table, sheaf_output *keys,
                                 sheaf_output *results)
{
    REQUIRE(keys);
    REQUIRE(results);
    return sheaf_table_extract_rows(
        ctx, table, &(sheaf_rows){sizeof(sheaf_rows), .keys = keys, .results = results});
}

sheaf_status sheaf_table_row_count(const sheaf_table *table, size_t *rows)
{
    REQUIRE(table);
    REQUIRE(rows);
    ledger l;
    const float_mode callers = float_mode_enter();
    const sheaf_status status = rows_of(table, &l);
    if (status == SHEAF_OK)
        *rows = l.entries;
    ledger_release(&table->schema, &l);
    float_mode_leave(callers);
    return status;
}
