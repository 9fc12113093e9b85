/* Looking up one key, or one window. */
#include <inttypes.h>

#include "core/acc.h"
#include "keyed/table.h"
#include "simd/float_mode.h"

typedef struct lookup {
    const sheaf_table *table;
    bytes key;
    buffer room;
    writer writer;
    ledger panes, sessions;
} lookup;

/* Gives the key's entries in one ledger to `take`, if their panes lie from `first` to `last`. */
static sheaf_status take_entries(lookup *l, const ledger *from, int64_t first, int64_t last,
                                 sheaf_status (*take)(writer *, entry), writer *w)
{
    const schema *s = &l->table->schema;
    bytes stored;
    TRY(stored_key(s, l->key, first, &l->room, &stored));
    cursor c = cursor_at_key(s, from, stored);
    TRY(stored_key(s, l->key, last, &l->room, &stored));
    for (; !cursor_done(&c) && compare_stored(s, c.entry.key, stored) <= 0; cursor_next(&c))
        TRY(take(w, c.entry));
    return SHEAF_OK;
}

static sheaf_status find_between(lookup *l, int64_t first, int64_t last)
{
    for (size_t i = 0; i < l->table->ledger_count; i++)
        TRY(take_entries(l, &l->table->ledgers[i], first, last, writer_take, &l->writer));
    return SHEAF_OK;
}

static sheaf_status find_session(lookup *l, int64_t time)
{
    const schema *s = &l->table->schema;
    for (size_t i = 0; i < l->table->ledger_count; i++) {
        writer w;
        ledger more;
        sheaf_status status = writer_begin(&w, s);
        if (status == SHEAF_OK)
            status = take_entries(l, &l->table->ledgers[i], INT64_MIN, INT64_MAX, write_entry, &w);
        TRY(writer_end(&w, status, &more));
        TRY(ledger_absorb(s, &l->panes, &more));
    }
    TRY(make_windows(s, &l->panes, INT64_MIN, INT64_MAX, &l->sessions, NULL));
    entry last_begun = {0};
    for (cursor c = cursor_at_page(&l->sessions, 0);
         !cursor_done(&c) && span_in(c.entry).first <= time; cursor_next(&c))
        last_begun = c.entry;
    const bool holds = last_begun.payload.data &&
                       (time < span_in(last_begun).last || span_in(last_begun).last == INT64_MAX);
    return holds ? writer_take(&l->writer, last_begun) : SHEAF_OK;
}

static sheaf_status find(lookup *l, int64_t time)
{
    const windowing *w = &l->table->schema.windows;
    TRY(writer_begin(&l->writer, &l->table->schema));
    if (w->kind != WINDOWS_SLIDING)
        return w->kind == WINDOWS_NONE ? find_between(l, 0, 0) : find_session(l, time);
    const instant start = last_start(w, time);
    if (time >= start + w->size)
        return SHEAF_OK;
    if (clamped(start + w->size) <= l->table->drained_until)
        return FAIL(SHEAF_ERR_ARGUMENT, "the window at %" PRId64 " has been drained", time);
    return find_between(l, clamped(start), clamped(start + w->size - 1));
}

static sheaf_status look_up(const sheaf_table *table, const void *key, size_t key_size,
                            int64_t time, sheaf_acc **acc)
{
    const schema *s = &table->schema;
    REQUIRE(acc);
    if (key_size > 0)
        REQUIRE(key);
    if (s->key == SHEAF_STRING ? key_size > SHEAF_MAX_RECORD_SIZE : key_size != width_of(s->key))
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "the key has %zu bytes, which does not suit the table's keys", key_size);

    lookup l = {table, {key, key_size}};
    const float_mode callers = float_mode_enter();
    sheaf_status status = find(&l, time);
    if (status == SHEAF_OK)
        status = sheaf_acc_create(s->fn, acc);
    if (status == SHEAF_OK) {
        state *empty = (*acc)->state;
        (*acc)->state = l.writer.state;
        l.writer.state = empty;
    }
    ledger_release(s, &l.panes);
    ledger_release(s, &l.sessions);
    buffer_release(&l.room);
    float_mode_leave(callers);
    return writer_end(&l.writer, status, NULL);
}

sheaf_status sheaf_table_lookup(const sheaf_table *table, const void *key, size_t key_size,
                                sheaf_acc **acc)
{
    REQUIRE(table);
    if (is_timed(&table->schema))
        return FAIL(SHEAF_ERR_ARGUMENT, "the table has windows: use sheaf_windows_lookup");
    return look_up(table, key, key_size, 0, acc);
}

sheaf_status sheaf_windows_lookup(const sheaf_table *table, const void *key, size_t key_size,
                                  int64_t time, sheaf_acc **acc)
{
    REQUIRE(table);
    if (!is_timed(&table->schema))
        return FAIL(SHEAF_ERR_ARGUMENT, "the table has no windows");
    return look_up(table, key, key_size, time, acc);
}
