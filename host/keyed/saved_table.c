/* A table as saved bytes; see docs/saved-state.md. */
#include "fns/saved.h"
#include "keyed/table.h"
#include "simd/float_mode.h"

typedef struct flat_table {
    const sheaf_table *table;
    ledger ledger;
} flat_table;

/* The entries are saved as they lie, so only encoding one again tells which format it needs. */
static sheaf_status note_format(const schema *s, const ledger *l, byte_writer *out)
{
    writer w;
    byte_writer again = {.needs_format_2 = needs_format_2(s->key)};
    sheaf_status status = writer_begin(&w, s);
    for (cursor c = cursor_at_page(l, 0); !cursor_done(&c) && status == SHEAF_OK; cursor_next(&c)) {
        again.needs_format_2 |= !is_timed(s) && *c.entry.payload.data == 0; /* a count of 0 */
        if (!s->fn->varies_in_format)
            continue;
        state_reset(w.state);
        status = writer_take(&w, c.entry);
        if (status == SHEAF_OK)
            status = state_encode(w.state, &again);
    }
    out->needs_format_2 |= again.needs_format_2;
    return writer_end(&w, status, NULL);
}

static sheaf_status write_table(const void *thing, byte_writer *out)
{
    const flat_table *flat = thing;
    const schema *s = &flat->table->schema;
    put_varint(out, s->key);
    put_varint(out, (uint64_t)s->windows.kind);
    if (is_timed(s)) {
        const int64_t numbers[] = {s->windows.size, s->windows.period, s->windows.offset,
                                   flat->table->drained_until};
        put_bytes(out, numbers, sizeof numbers);
    }
    put_varint(out, flat->ledger.entries);
    for (size_t i = 0; i < flat->ledger.page_count; i++)
        put_bytes(out, page_at(&flat->ledger, i)->data, page_at(&flat->ledger, i)->size);
    return out->bytes ? note_format(s, &flat->ledger, out) : SHEAF_OK;
}

sheaf_status sheaf_table_encode(const sheaf_table *table, void *bytes, size_t capacity,
                                size_t *size)
{
    REQUIRE(table);
    flat_table flat = {table};
    const float_mode callers = float_mode_enter();
    sheaf_status status = table_flatten(table, &flat.ledger);
    if (status == SHEAF_OK)
        status =
            saved_write(SAVED_TABLE, table->schema.fn, write_table, &flat, bytes, capacity, size);
    ledger_release(&table->schema, &flat.ledger);
    float_mode_leave(callers);
    return status;
}

static sheaf_status read_schema(const sheaf_fn *fn, byte_reader *in, sheaf_table **table)
{
    uint64_t key = 0;
    uint64_t kind = 0;
    int64_t numbers[] = {0, 0, 0, INT64_MIN};
    TRY(get_varint(in, SHEAF_RECORD(SHEAF_MAX_RECORD_SIZE), &key));
    TRY(get_varint(in, WINDOWS_SESSIONS, &kind));
    TRY(get_bytes(in, numbers, kind != WINDOWS_NONE ? sizeof numbers : 0));
    const windowing w = {(int64_t)kind, numbers[0], numbers[1], numbers[2]};
    if (kind != WINDOWS_NONE &&
        (windowing_check(&w) != SHEAF_OK || w.offset < 0 || w.offset >= w.period))
        return CORRUPT("its windows are not valid");
    const sheaf_status status = table_create(fn, (sheaf_type)key, w, table);
    TRY(status == SHEAF_ERR_ARGUMENT ? CORRUPT("its type of key is not valid") : status);
    (*table)->drained_until = numbers[3];
    return SHEAF_OK;
}

static sheaf_status check_payload(writer *w, entry e, bool may_be_empty)
{
    const schema *s = w->schema;
    byte_reader in = {e.payload.data, e.payload.size};
    time_span span = {0, 0};
    TRY(get_bytes(&in, &span, is_timed(s) ? sizeof span : 0));
    if (is_timed(s) &&
        (span.first > span.last || pane_of(&s->windows, span.first) != pane_in(e.key) ||
         pane_of(&s->windows, span.last) != pane_in(e.key)))
        return CORRUPT("a pane's timestamps lie outside it");
    state_reset(w->state);
    TRY(state_decode(w->state, &in));
    return w->state->count == 0 && !may_be_empty ? CORRUPT("a key has no values")
                                                 : require_end(&in);
}

static sheaf_status read_entries(writer *w, byte_reader *in)
{
    uint64_t count = 0;
    bytes previous = {0};
    TRY(get_varint(in, in->left, &count));
    for (uint64_t i = 0; i < count; i++) {
        uint64_t key_size = 0;
        uint64_t payload_size = 0;
        const void *key = NULL;
        const void *payload = NULL;
        TRY(get_varint(in, LONGEST_STORED_KEY, &key_size));
        TRY(get_varint(in, in->left, &payload_size));
        TRY(get_span(in, key_size, &key));
        TRY(get_span(in, payload_size, &payload));
        const entry e = {{key, key_size}, {payload, payload_size}};
        if (!is_stored_key(w->schema, e.key) ||
            (i > 0 && compare_stored(w->schema, previous, e.key) >= 0))
            return CORRUPT("a key is not valid, or is out of order");
        TRY(check_payload(w, e, in->has_format_2 && !is_timed(w->schema)));
        TRY(write_entry(w, e));
        previous = e.key;
    }
    return require_end(in);
}

static sheaf_status read_table(const sheaf_fn *fn, byte_reader *in, void *result)
{
    sheaf_table **made = result;
    writer w;
    TRY(read_schema(fn, in, made));
    sheaf_status status = writer_begin(&w, &(*made)->schema);
    if (status == SHEAF_OK)
        status = read_entries(&w, in);
    return writer_end(&w, status, &(*made)->ledgers[(*made)->ledger_count++]);
}

sheaf_status sheaf_table_decode(const sheaf_fn *fn, const void *bytes, size_t size,
                                sheaf_table **table)
{
    REQUIRE(table);
    sheaf_table *made = NULL;
    const sheaf_status status = saved_read(SAVED_TABLE, fn, read_table, &made, bytes, size);
    if (status == SHEAF_OK)
        *table = made;
    else
        sheaf_table_free(made);
    return status;
}
