/* A table's life: creating, adding and merging. */
#include "keyed/table.h"

#include <inttypes.h>

#include "dispatch/schedule.h"
#include "keyed/build.h"
#include "sheaf/builtin.h"
#include "sheaf/transport.h"
#include "simd/float_mode.h"

enum { LEDGER_RATIO = 4 };

sheaf_status table_create(const sheaf_fn *fn, sheaf_type key, windowing windows,
                          sheaf_table **table)
{
    REQUIRE(fn);
    REQUIRE(table);
    if (!is_number(key) && !is_record(key) && key != SHEAF_STRING &&
        (key != SHEAF_NO_KEY || windows.kind == WINDOWS_NONE))
        return FAIL(SHEAF_ERR_ARGUMENT, "keys are numbers, records or strings, not %s",
                    key == SHEAF_NO_KEY ? "SHEAF_NO_KEY, which is for windows"
                                        : label_of(key).text);
    sheaf_table *made = allocate(sizeof *made);
    if (!made)
        return SHEAF_ERR_MEMORY;
    made->schema = (schema){fn_retain(fn), key, windows};
    made->drained_until = INT64_MIN;
    *table = made;
    return SHEAF_OK;
}

sheaf_status sheaf_table_create(const sheaf_fn *fn, sheaf_type key, sheaf_table **table)
{
    return table_create(fn, key, (windowing){0}, table);
}

void sheaf_table_reset(sheaf_table *table)
{
    if (!table)
        return;
    while (table->ledger_count > 0)
        ledger_release(&table->schema, &table->ledgers[--table->ledger_count]);
    table->drained_until = INT64_MIN;
}

void sheaf_table_free(sheaf_table *table)
{
    sheaf_table_reset(table);
    if (table)
        sheaf_fn_free(table->schema.fn);
    release(table);
}

const sheaf_fn *sheaf_table_fn(const sheaf_table *table) { return table ? table->schema.fn : NULL; }
sheaf_type sheaf_table_key_type(const sheaf_table *table) { return table ? table->schema.key : 0; }

size_t sheaf_table_memory(const sheaf_table *table)
{
    size_t total = table ? sizeof *table : 0;
    for (size_t i = 0; table && i < table->ledger_count; i++)
        total += table->ledgers[i].bytes;
    return total;
}

/* Merges into `l` a ledger that stays as it is. */
static sheaf_status merge_copy(const schema *s, ledger *l, const ledger *other)
{
    ledger merged;
    TRY(ledger_merge(s, other, l, &merged));
    ledger_release(s, l);
    *l = merged;
    return SHEAF_OK;
}

/* The table takes the ledger, unless this fails. */
static sheaf_status take_ledger(sheaf_table *table, ledger *l)
{
    size_t kept = table->ledger_count;
    if (l->entries == 0)
        return SHEAF_OK;
    for (; kept > 0 && table->ledgers[kept - 1].bytes <= LEDGER_RATIO * l->bytes; kept--)
        TRY(merge_copy(&table->schema, l, &table->ledgers[kept - 1]));
    while (table->ledger_count > kept)
        ledger_release(&table->schema, &table->ledgers[--table->ledger_count]);
    table->ledgers[table->ledger_count++] = *l;
    *l = (ledger){0};
    return SHEAF_OK;
}

sheaf_status table_flatten(const sheaf_table *table, ledger *flat)
{
    *flat = (ledger){0};
    for (size_t i = table->ledger_count; i-- > 0;)
        TRY(merge_copy(&table->schema, flat, &table->ledgers[i]));
    return SHEAF_OK;
}

static sheaf_status check_keys(const schema *s, const sheaf_view *keys,
                               const sheaf_view *timestamps)
{
    if (is_timed(s) != (timestamps != NULL))
        return FAIL(SHEAF_ERR_ARGUMENT, "the table has %s",
                    is_timed(s) ? "windows: use sheaf_windows_add" : "no windows");
    if (timestamps && timestamps->type != SHEAF_I64)
        return FAIL(SHEAF_ERR_ARGUMENT, "timestamps are i64, not %s",
                    label_of(timestamps->type).text);
    if ((keys != NULL) != (s->key != SHEAF_NO_KEY))
        return FAIL(SHEAF_ERR_ARGUMENT, "%s",
                    keys ? "the table has no keys, and was given some" : "the keys are null");
    if (keys && keys->type != s->key)
        return FAIL(SHEAF_ERR_ARGUMENT, "the table's keys are %s, and these are %s",
                    label_of(s->key).text, label_of(keys->type).text);
    return SHEAF_OK;
}

static sheaf_status build(sheaf_ctx *ctx, row_source *source, ledger *built)
{
    return runs_on_cpu(ctx, source->in) ? build_on_cpu(ctx, source, built)
                                        : build_on_device(ctx, source->schema, source->in, built);
}

static sheaf_status write_empty_states(const schema *s, const ledger *keys, ledger *written)
{
    writer w;
    sheaf_status status = writer_begin(&w, s);
    for (cursor c = cursor_at_page(keys, 0); !cursor_done(&c) && status == SHEAF_OK;
         cursor_next(&c))
        status = write_any_state(&w, c.entry.key, (time_span){0, 0});
    return writer_end(&w, status, written);
}

/* Counting the keys, with nothing dropped, finds them all. */
static sheaf_status add_every_key(sheaf_ctx *ctx, const row_source *of, const sheaf_view *keys,
                                  ledger *built)
{
    schema counts = {NULL, of->schema->key};
    input in;
    ledger found = {0};
    ledger empty = {0};
    TRY(sheaf_fn_count(keys->type, &counts.fn));
    sheaf_status status = input_prepare(&in, counts.fn, keys, NULL, (grouping){keys});
    if (status == SHEAF_OK)
        status = build(ctx, &(row_source){&counts, &in, of->isa, of->strings, INT64_MIN}, &found);
    if (status == SHEAF_OK)
        status = write_empty_states(of->schema, &found, &empty);
    ledger_release(&counts, &found);
    sheaf_fn_free(counts.fn);
    return status == SHEAF_OK ? ledger_absorb(of->schema, built, &empty) : status;
}

sheaf_status table_add(sheaf_ctx *ctx, sheaf_table *table, const sheaf_view *keys,
                       const sheaf_view *timestamps, const sheaf_view *values,
                       const sheaf_add_options *options)
{
    REQUIRE(table);
    input in;
    row_source source = {&table->schema, &in, .drained_until = table->drained_until};
    TRY(ctx_resolve(&ctx));
    TRY(check_keys(&table->schema, keys, timestamps));
    if (table->schema.key == SHEAF_STRING) {
        TRY(view_of_strings(keys, &source.strings));
        keys = &source.strings.bounds;
    }
    TRY(input_prepare(&in, table->schema.fn, values, options, (grouping){keys, timestamps}));
    if (in.fanout > MOST_FANOUT)
        return FAIL(SHEAF_ERR_ARGUMENT, "the fanout is %" PRIu64 ", and the limit is %d", in.fanout,
                    MOST_FANOUT);
    if (in.keeps_keys && is_timed(&table->schema))
        return FAIL(SHEAF_ERR_ARGUMENT, "keep_keys is for tables without windows");
    if (in.count == 0)
        return SHEAF_OK;

    ledger built = {0};
    source.isa = ctx->isa;
    const float_mode callers = float_mode_enter();
    sheaf_status status = build(ctx, &source, &built);
    if (status == SHEAF_OK && in.keeps_keys && in.is_filtered)
        status = add_every_key(ctx, &source, keys, &built);
    if (status == SHEAF_OK)
        status = take_ledger(table, &built);
    ledger_release(&table->schema, &built);
    float_mode_leave(callers);
    return status;
}

sheaf_status sheaf_table_add(sheaf_ctx *ctx, sheaf_table *table, sheaf_view keys, sheaf_view values)
{
    return table_add(ctx, table, &keys, NULL, &values, NULL);
}

sheaf_status sheaf_table_add_with(sheaf_ctx *ctx, sheaf_table *table, sheaf_view keys,
                                  sheaf_view values, const sheaf_add_options *options)
{
    return table_add(ctx, table, &keys, NULL, &values, options);
}

static sheaf_status check_not_late(const sheaf_table *table, int64_t until)
{
    for (size_t i = 0; i < table->ledger_count && table->drained_until < until; i++)
        for (cursor c = cursor_at_page(&table->ledgers[i], 0); !cursor_done(&c); cursor_next(&c))
            if (is_late(&table->schema.windows, span_in(c.entry).first, until))
                return FAIL(SHEAF_ERR_MISMATCH,
                            "one table was drained until %" PRId64
                            ", and the other has a value at %" PRId64,
                            until, span_in(c.entry).first);
    return SHEAF_OK;
}

static sheaf_status check_alike(const schema *ours, const schema *theirs)
{
    if (!fn_equal(ours->fn, theirs->fn) || ours->key != theirs->key)
        return FAIL(SHEAF_ERR_MISMATCH,
                    "cannot merge %s of %s by %s into a different table, %s of %s by %s",
                    theirs->fn->description, label_of(theirs->fn->input).text,
                    label_of(theirs->key).text, ours->fn->description,
                    label_of(ours->fn->input).text, label_of(ours->key).text);
    if (memcmp(&ours->windows, &theirs->windows, sizeof ours->windows) != 0)
        return FAIL(SHEAF_ERR_MISMATCH, "cannot merge tables with different windows");
    return SHEAF_OK;
}

sheaf_status sheaf_table_swap(sheaf_table *a, sheaf_table *b)
{
    REQUIRE(a);
    REQUIRE(b);
    TRY(check_alike(&a->schema, &b->schema));
    sheaf_table held = *a;
    *a = *b;
    *b = held;
    b->schema.fn = a->schema.fn;
    a->schema.fn = held.schema.fn;
    return SHEAF_OK;
}

sheaf_status sheaf_table_merge(sheaf_table *table, const sheaf_table *other)
{
    REQUIRE(table);
    REQUIRE(other);
    const schema *ours = &table->schema;
    if (table == other)
        return FAIL(SHEAF_ERR_ARGUMENT, "cannot merge a table into itself");
    TRY(check_alike(ours, &other->schema));
    TRY(check_not_late(table, other->drained_until));
    TRY(check_not_late(other, table->drained_until));

    ledger flat;
    const float_mode callers = float_mode_enter();
    sheaf_status status = table_flatten(other, &flat);
    if (status == SHEAF_OK)
        status = take_ledger(table, &flat);
    ledger_release(ours, &flat);
    float_mode_leave(callers);
    if (status == SHEAF_OK && other->drained_until > table->drained_until)
        table->drained_until = other->drained_until;
    return status;
}
