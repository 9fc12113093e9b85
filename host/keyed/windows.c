/* The calls that apply only to tables with windows. */
#include "keyed/revise.h"
#include "keyed/table.h"
#include "simd/float_mode.h"

static sheaf_status create(const sheaf_fn *fn, sheaf_type key, windowing w, sheaf_table **table)
{
    TRY(windowing_check(&w));
    w.offset %= w.period;
    w.offset += w.offset < 0 ? w.period : 0;
    return table_create(fn, key, w, table);
}

sheaf_status sheaf_windows_fixed(const sheaf_fn *fn, sheaf_type key, int64_t size, int64_t offset,
                                 sheaf_table **table)
{
    return create(fn, key, (windowing){WINDOWS_SLIDING, size, size, offset}, table);
}

sheaf_status sheaf_windows_sliding(const sheaf_fn *fn, sheaf_type key, int64_t size, int64_t period,
                                   int64_t offset, sheaf_table **table)
{
    return create(fn, key, (windowing){WINDOWS_SLIDING, size, period, offset}, table);
}

sheaf_status sheaf_windows_sessions(const sheaf_fn *fn, sheaf_type key, int64_t gap,
                                    sheaf_table **table)
{
    return create(fn, key, (windowing){WINDOWS_SESSIONS, gap, gap, 0}, table);
}

int sheaf_table_has_windows(const sheaf_table *table) { return table && is_timed(&table->schema); }

sheaf_status sheaf_windows_add(sheaf_ctx *ctx, sheaf_table *table, const sheaf_view *keys,
                               sheaf_view timestamps, sheaf_view values,
                               const sheaf_add_options *options)
{
    return table_add(ctx, table, keys, &timestamps, &values, options);
}

/* Whether an entry whose times are no earlier than these can be in a window that closes. */
static bool may_close(const windowing *w, time_span earliest, int64_t drained, int64_t until)
{
    return w->kind == WINDOWS_SESSIONS
               ? clamped((instant)earliest.last + w->size) <= until
               : may_be_late(w, earliest.first > drained ? earliest.first : drained, until);
}

/* Whether the last window that holds this entry has closed. A pane between windows is in none, and
 * so is always finished. */
static bool is_finished(const windowing *w, time_span times, int64_t until)
{
    const instant end =
        (w->kind == WINDOWS_SESSIONS ? times.last : last_start(w, times.first)) + w->size;
    return clamped(end) <= until || end <= times.first;
}

/* Whether the list has only pieces of sessions that are still open. A long list gives false without
 * being searched. */
static bool has_only_open_sessions(const sheaf_table *table, const block_list *l, int64_t until)
{
    const windowing *w = &table->schema.windows;
    if (w->kind != WINDOWS_SESSIONS || table->entries.count == 1 || l->entries > BLOCK_WEIGHT / 8)
        return false;
    EACH_ENTRY (c, l)
        if (is_finished(w, whole_session(table, key_under(c)), until))
            return false;
    return true;
}

typedef struct draining {
    const sheaf_table *table;
    int64_t until;
    revision kept;
    block_writer closing; /* the sessions that close; or the panes that may be in such windows */
} draining;

static sheaf_status drain_block(draining *d, block *b)
{
    const windowing *w = &d->table->schema.windows;
    if (w->kind == WINDOWS_SLIDING)
        TRY(blocks_share(&d->closing.written, b));
    for (size_t begin = 0, end = 0; begin < b->keys.count; begin = end) {
        const bool finished = is_finished(w, times_in(&b->keys)[begin], d->until);
        while (end < b->keys.count && is_finished(w, times_in(&b->keys)[end], d->until) == finished)
            end++;
        if (!finished || w->kind == WINDOWS_SESSIONS)
            TRY(write_entries(finished ? &d->closing : &d->kept.writer, b, begin, end - begin));
    }
    return SHEAF_OK;
}

/* Consecutive blocks are rewritten together, so that they do not become many small ones. */
static sheaf_status drain_blocks(draining *d)
{
    const sheaf_table *t = d->table;
    const windowing *w = &t->schema.windows;
    block *const *blocks = blocks_in(t->entries.lists);
    for (size_t first = 0, end = 0; first < t->entries.lists->count; first = ++end) {
        for (; end < t->entries.lists->count &&
               may_close(w, blocks[end]->earliest, t->drained_until, d->until);
             end++)
            TRY(drain_block(d, blocks[end]));
        if (end > first)
            TRY(revision_replace(&d->kept, first, end));
    }
    return revision_prepare(&d->kept);
}

static sheaf_status drain(sheaf_ctx *ctx, sheaf_table *table, int64_t until, const sheaf_rows *rows)
{
    const schema *s = &table->schema;
    block_list *entries = table->entries.lists;
    bool any = false;
    EACH_LIST (l, &table->entries)
        any |= may_close(&s->windows, l->earliest, table->drained_until, until) &&
               !has_only_open_sessions(table, l, until);
    if (any)
        TRY(stack_compact(s, &table->entries));
    draining d = {table, until, {entries, writer_for(s)}, writer_for(s)};
    block_list closing = {0};
    sheaf_status status = writer_end(&d.closing, any ? drain_blocks(&d) : SHEAF_OK, &closing);
    if (status == SHEAF_OK)
        status = extract_entries(ctx, table, &closing, until, rows);
    blocks_release(&closing);
    TRY(revision_end(&d.kept, status));
    table->drained_until = until;
    if (any)
        blocks_find_earliest(entries);
    return SHEAF_OK;
}

sheaf_status sheaf_windows_drain(sheaf_ctx *ctx, sheaf_table *table, int64_t until,
                                 const sheaf_rows *rows)
{
    REQUIRE(table);
    REQUIRE(rows);
    if (!is_timed(&table->schema))
        return FAIL(SHEAF_ERR_ARGUMENT, "the table has no windows");
    const float_mode callers = float_mode_enter();
    const sheaf_status status =
        drain(ctx, table, until < table->drained_until ? table->drained_until : until, rows);
    float_mode_leave(callers);
    return status;
}
