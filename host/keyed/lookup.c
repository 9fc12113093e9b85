/* Looking up one key, or one window. */
#include <inttypes.h>

#include "core/acc.h"
#include "keyed/table.h"
#include "simd/float_mode.h"

/* Merges in the key's entries that begin by `last`, and end no earlier than the key's first time.
 */
static sheaf_status merge_entries(const block_list *l, entry_key key, int64_t last, state *into,
                                  state *spare)
{
    wide_room room = {0};
    const int64_t first = key.times.first;
    cursor c = cursor_near(l, 0, key);
    for (key.times.first = last; !cursor_done(c) && compare_keys(key_under(c), key) <= 0;
         cursor_advance(&c, 1)) {
        if (compare_names(key_under(c), key) != 0 || key_under(c).times.last < first)
            continue;
        const bool is_first = into->count == 0;
        TRY(cell_list_load(&block_at(c)->cells, c.at, is_first ? into : spare, &room));
        TRY(is_first ? SHEAF_OK : state_merge(into, spare));
    }
    return SHEAF_OK;
}

static sheaf_status find(const sheaf_table *table, entry_key key, int64_t time, state *into)
{
    const windowing *w = &table->schema.windows;
    int64_t last = time;
    if (w->kind == WINDOWS_SESSIONS) {
        /* A session whose end is given as the last timestamp holds that one too. */
        key.times.first = clamped((instant)time - w->size + (time < INT64_MAX));
    } else if (w->kind == WINDOWS_SLIDING) {
        const instant start = last_start(w, time);
        if (time >= start + w->size)
            return SHEAF_OK;
        if (clamped(start + w->size) <= table->drained_until)
            return FAIL(SHEAF_ERR_ARGUMENT, "the window at %" PRId64 " has been drained", time);
        key.times.first = clamped(start);
        last = clamped(start + w->size - 1);
    }
    state *spare = state_create(into->fn);
    sheaf_status status = spare ? SHEAF_OK : SHEAF_ERR_MEMORY;
    for (size_t i = 0; i < table->entries.count && status == SHEAF_OK; i++)
        status = merge_entries(&table->entries.lists[i], key, last, into, spare);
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
