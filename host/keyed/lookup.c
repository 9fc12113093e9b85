/* Looking up one key, or one window. */
#include <inttypes.h>

#include "core/acc.h"
#include "keyed/table.h"
#include "simd/float_mode.h"

/* Finds the key's last entry that begins by that time. */
static bool entry_before(const block_list *l, entry_key key, int64_t time, time_span *found)
{
    key.times.first = time;
    const cursor c = cursor_near(l, 0, key);
    if (cursor_done(c) || compare_untimed(key_under(c), key) != 0)
        return false;
    *found = key_under(c).times;
    return found->first <= time;
}

time_span whole_session(const sheaf_table *table, entry_key piece)
{
    const instant gap = table->schema.windows.size;
    time_span all = piece.times;
    for (time_span was = {1, 0}, t; was.first != all.first || was.last != all.last;) {
        was = all;
        EACH_LIST (l, &table->entries) {
            if (entry_before(l, piece, all.first, &t) && t.last + gap > all.first)
                all.first = t.first;
            if (entry_before(l, piece, clamped(all.last + gap - 1), &t) && t.last > all.last)
                all.last = t.last;
        }
    }
    return all;
}

/* The times of the session that holds `time`, or an empty span. A session that ends at INT64_MAX
 * includes that timestamp. */
static time_span session_at(const sheaf_table *table, entry_key key, int64_t time)
{
    const instant gap = table->schema.windows.size;
    bool is_found = false;
    time_span t;
    EACH_LIST (l, &table->entries) {
        if (entry_before(l, key, time, &t) && (time < t.last + gap || t.last + gap == INT64_MAX) &&
            (!is_found || t.first > key.times.first)) {
            key.times = t;
            is_found = true;
        }
    }
    return is_found ? whole_session(table, key) : (time_span){1, 0};
}

/* Merges the key's entries that begin within its times. */
static sheaf_status merge_entries(const sheaf_table *table, entry_key key, state *into,
                                  state *spare)
{
    wide_room room = {0};
    const entry_key last = {key.word, key.text, {key.times.last}};
    EACH_LIST (l, &table->entries) {
        for (cursor c = cursor_near(l, 0, key);
             !cursor_done(c) && compare_keys(key_under(c), last) <= 0; cursor_advance(&c, 1)) {
            const bool is_first = into->count == 0;
            if (compare_keys(key_under(c), key) < 0)
                continue;
            TRY(cell_list_load(&block_at(c)->cells, c.at, is_first ? into : spare, &room));
            TRY(is_first ? SHEAF_OK : state_merge(into, spare));
        }
    }
    return SHEAF_OK;
}

static sheaf_status find(const sheaf_table *table, entry_key key, int64_t time, state *into)
{
    const windowing *w = &table->schema.windows;
    if (w->kind == WINDOWS_SESSIONS) {
        key.times = session_at(table, key, time);
    } else if (w->kind == WINDOWS_SLIDING) {
        const instant start = last_start(w, time);
        if (time >= start + w->size)
            return SHEAF_OK;
        if (clamped(start + w->size) <= table->drained_until)
            return FAIL(SHEAF_ERR_ARGUMENT, "the window at %" PRId64 " has been drained", time);
        key.times = (time_span){clamped(start), clamped(start + w->size - 1)};
    }
    state *spare = state_create(into->fn);
    const sheaf_status status = spare ? merge_entries(table, key, into, spare) : SHEAF_ERR_MEMORY;
    state_free(spare);
    return status;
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

    int64_t number = 0;
    int64_t word = 0;
    sheaf_acc *made = NULL;
    if (is_number(s->key))
        word = *words_of_numbers(s->key, memcpy(&number, key, key_size), 1, &word);
    TRY(sheaf_acc_create(s->fn, &made));
    const float_mode callers = float_mode_enter();
    const sheaf_status status =
        find(table, (entry_key){word, {key, s->has_text ? key_size : 0}}, time, made->state);
    float_mode_leave(callers);
    if (status == SHEAF_OK)
        *acc = made;
    else
        sheaf_acc_free(made);
    return status;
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
