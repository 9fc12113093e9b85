/* Creating a table, adding to it, and merging tables. */
#include "keyed/table.h"

#include <inttypes.h>

#include "dispatch/schedule.h"
#include "keyed/build.h"
#include "keyed/revise.h"
#include "sheaf/builtin.h"
#include "sheaf/transport.h"
#include "simd/float_mode.h"

enum { MOST_FANOUT = 256 };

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
    made->schema = (schema){fn_retain(fn), key, !is_number(key) && key != SHEAF_NO_KEY, windows};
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
    stack_release(&table->entries);
    table->most_values = 0;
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
    if (!table)
        return 0;
    size_t total = sizeof *table;
    EACH_LIST (l, &table->entries)
        total += l->bytes;
    return total;
}

/* Merges are usually put off, by pushing the entries on the stack. One that might fail is made at
 * once, so that reading the table later cannot fail that way. Sessions in narrow cells also merge
 * at once, since they are cheap to rewrite. */
static sheaf_status take_entries(sheaf_table *table, block_list *more, uint64_t values)
{
    const schema *s = &table->schema;
    const bool may_overflow = values > INT64_MAX - table->most_values;
    /* A sliding window sums the counts of several panes, so that total must not overflow either. */
    if (s->windows.size > s->windows.period)
        TRY(check_total(table->most_values, values));
    if (table->entries.count > 0 &&
        ((s->fn->fallible && s->fn->custom) || may_overflow ||
         (s->windows.kind == WINDOWS_SESSIONS && !s->fn->lacks_narrow_cells))) {
        TRY(stack_compact(s, &table->entries));
        TRY(blocks_merge(s, table->entries.lists, more));
    } else {
        TRY(stack_push(s, &table->entries, more));
    }
    table->most_values = may_overflow ? INT64_MAX : table->most_values + values;
    return SHEAF_OK;
}

sheaf_status table_read(const sheaf_table *table, table_reader *reader, void *own)
{
    const block_stack *all = &table->entries;
    block_list flat = {0};
    const float_mode callers = float_mode_enter();
    sheaf_status status = all->count > 1 ? stack_flatten(&table->schema, all, &flat) : SHEAF_OK;
    if (status == SHEAF_OK)
        status = reader(table, all->count > 1 ? &flat : all->lists, own);
    blocks_release(&flat);
    float_mode_leave(callers);
    return status;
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

static sheaf_status build(sheaf_ctx *ctx, const keyed_input *source, block_list *built)
{
    return (runs_on_cpu(ctx, source->in) ? build_on_cpu : build_on_device)(ctx, source, built);
}

static sheaf_status write_empty_states(block_writer *w, const block_list *keys)
{
    EACH_ENTRY (c, keys) {
        TRY(builder_empty_spare(&w->cells));
        TRY(write_spare(w, key_under(c)));
    }
    return SHEAF_OK;
}

/* For keep_keys: finds every key by counting the keys with no filters, and merges an empty state
 * into each. */
static sheaf_status add_every_key(sheaf_ctx *ctx, const schema *s, const sheaf_view *keys,
                                  block_list *built)
{
    schema counts = *s;
    input in;
    block_list found = {0};
    block_list empty = {0};
    block_writer w = writer_for(s);
    TRY(sheaf_fn_count(keys->type, &counts.fn));
    sheaf_status status = input_prepare(&in, counts.fn, keys, NULL, (input_extras){keys});
    if (status == SHEAF_OK)
        status = build(ctx, &(keyed_input){&counts, &in, ctx->isa, INT64_MIN}, &found);
    if (status == SHEAF_OK)
        status = write_empty_states(&w, &found);
    blocks_release(&found);
    sheaf_fn_free(counts.fn);
    TRY(writer_end(&w, status, &empty));
    return blocks_absorb(s, built, &empty);
}

sheaf_status table_add(sheaf_ctx *ctx, sheaf_table *table, const sheaf_view *keys,
                       const sheaf_view *timestamps, const sheaf_view *values,
                       const sheaf_add_options *options)
{
    REQUIRE(table);
    input in;
    TRY(ctx_resolve(&ctx));
    TRY(check_keys(&table->schema, keys, timestamps));
    TRY(input_prepare(&in, table->schema.fn, values, options, (input_extras){keys, timestamps}));
    if (in.fanout > MOST_FANOUT)
        return FAIL(SHEAF_ERR_ARGUMENT, "the fanout is %" PRIu64 ", and the limit is %d", in.fanout,
                    MOST_FANOUT);
    if (in.keeps_keys && is_timed(&table->schema))
        return FAIL(SHEAF_ERR_ARGUMENT, "keep_keys is for tables without windows");
    if (in.count == 0)
        return SHEAF_OK;

    block_list built = {0};
    const float_mode callers = float_mode_enter();
    sheaf_status status =
        build(ctx, &(keyed_input){&table->schema, &in, ctx->isa, table->drained_until}, &built);
    if (status == SHEAF_OK && in.keeps_keys && in.is_filtered)
        status = add_every_key(ctx, &table->schema, keys, &built);
    if (status == SHEAF_OK)
        status = take_entries(table, &built, in.count);
    blocks_release(&built);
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
    EACH_LIST (l, &table->entries) {
        if (table->drained_until >= until ||
            !may_be_late(&table->schema.windows, l->earliest.first, until))
            continue;
        EACH_ENTRY (c, l)
            if (is_late(&table->schema.windows, key_under(c).times.first, until))
                return FAIL(SHEAF_ERR_MISMATCH,
                            "one table was drained until %" PRId64
                            ", and the other has a value at %" PRId64,
                            until, key_under(c).times.first);
    }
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

    block_list flat = {0};
    const float_mode callers = float_mode_enter();
    sheaf_status status = stack_flatten(ours, &other->entries, &flat);
    if (status == SHEAF_OK)
        status = take_entries(table, &flat, other->most_values);
    blocks_release(&flat);
    float_mode_leave(callers);
    if (status == SHEAF_OK && other->drained_until > table->drained_until)
        table->drained_until = other->drained_until;
    return status;
}
