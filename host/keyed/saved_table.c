/* A table as saved bytes; see docs/saved-state.md. */
#include "fns/saved.h"
#include "keyed/table.h"

enum { LONGEST_SAVED_KEY = SHEAF_MAX_RECORD_SIZE + sizeof(int64_t) };

/* Big-endian with the top bit flipped, so that the bytes order as the words do. */
static uint64_t saved_word(int64_t word) { return __builtin_bswap64((uint64_t)(word ^ INT64_MIN)); }

static int64_t word_saved_at(const char *bytes)
{
    return (int64_t)__builtin_bswap64(load_bits(bytes, sizeof(int64_t))) ^ INT64_MIN;
}

string_ref saved_key(const schema *s, entry_key key, uint64_t *room)
{
    *room = saved_word(key.word);
    return is_number(s->key) ? (string_ref){(const char *)room, sizeof *room} : key.text;
}

typedef struct saving {
    void *bytes;
    size_t capacity, *size;
    const sheaf_table *table;
    const block_list *entries;
    state *state;
    wide_room room;
    buffer encoded;
} saving;

/* A packed cell's bytes are saved unchanged. But if the function's format depends on its state, the
 * cell is encoded again to find the format. */
static sheaf_status encode_cell(saving *s, cursor c, byte_writer *out, string_ref *encoded)
{
    const cell_list *cells = &block_at(c)->cells;
    if (cells->is_packed && !cells->fn->varies_in_format) {
        const size_t begin = packed_bytes_before(cells, c.at);
        *encoded =
            (string_ref){cells->packed.bytes + begin, packed_bytes_before(cells, c.at + 1) - begin};
        return SHEAF_OK;
    }
    byte_writer measured = {0};
    size_t size = 0;
    TRY(cell_list_load(cells, c.at, s->state, &s->room));
    TRY(cells->fn->varies_in_format ? state_encode(s->state, &measured) : SHEAF_OK);
    TRY(state_append(s->state, &s->encoded, &size));
    out->needs_format_2 |= measured.needs_format_2;
    *encoded = (string_ref){s->encoded.bytes, size};
    return SHEAF_OK;
}

static sheaf_status save_entry(saving *s, cursor c, byte_writer *out)
{
    const bool timed = is_timed(&s->table->schema);
    const windowing *w = &s->table->schema.windows;
    const entry_key key = key_under(c);
    uint64_t room = 0;
    const string_ref name = saved_key(&s->table->schema, key, &room);
    string_ref cell;
    TRY(encode_cell(s, c, out, &cell));
    put_varint(out, name.size + timed * sizeof(int64_t));
    put_varint(out, cell.size + timed * sizeof key.times);
    put_bytes(out, name.bytes, name.size);
    if (timed) {
        const int64_t pane = pane_of(w, key.times.first);
        put_bytes(out, &(uint64_t){saved_word(pane)}, sizeof pane);
        put_bytes(out, &key.times, sizeof key.times);
        out->needs_format_2 |= pane_of(w, key.times.last) != pane;
    }
    put_bytes(out, cell.bytes, cell.size);
    out->needs_format_2 |= *cell.bytes == 0; /* a count of 0 */
    return SHEAF_OK;
}

static sheaf_status write_table(const void *thing, byte_writer *out)
{
    saving *own = (saving *)thing;
    const sheaf_table *table = own->table;
    const schema *s = &table->schema;
    put_varint(out, s->key);
    put_varint(out, (uint64_t)s->windows.kind);
    if (is_timed(s)) {
        const int64_t numbers[] = {s->windows.size, s->windows.period, s->windows.offset,
                                   table->drained_until};
        put_bytes(out, numbers, sizeof numbers);
    }
    put_varint(out, own->entries->entries);
    out->needs_format_2 |= needs_format_2(s->key);
    EACH_ENTRY (c, own->entries)
        TRY(save_entry(own, c, out));
    return SHEAF_OK;
}

static sheaf_status save(const sheaf_table *table, const block_list *entries, void *own)
{
    saving *s = own;
    s->entries = entries;
    if (!(s->state = state_create(table->schema.fn)))
        return SHEAF_ERR_MEMORY;
    const sheaf_status status =
        saved_write(SAVED_TABLE, table->schema.fn, write_table, s, s->bytes, s->capacity, s->size);
    state_free(s->state);
    buffer_release(&s->encoded);
    return status;
}

sheaf_status sheaf_table_encode(const sheaf_table *table, void *bytes, size_t capacity,
                                size_t *size)
{
    REQUIRE(table);
    return table_read(table, save, &(saving){bytes, capacity, size, table});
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

/* Returns false if the bytes are not a valid saved key. It sets `key->times.first` to the key's
 * pane. */
static bool read_key(const schema *s, string_ref saved, entry_key *key)
{
    *key = (entry_key){0};
    if (is_timed(s)) {
        if (saved.size < sizeof(int64_t))
            return false;
        saved.size -= sizeof(int64_t);
        key->times.first = word_saved_at(saved.bytes + saved.size);
    }
    if (!is_number(s->key)) {
        key->text = saved;
        return s->key == SHEAF_STRING ? saved.size <= SHEAF_MAX_RECORD_SIZE
                                      : saved.size == width_of(s->key);
    }
    int64_t number = 0;
    if (saved.size != sizeof number)
        return false;
    key->word = word_saved_at(saved.bytes);
    number_of_word(s->key, key->word, &number);
    return *words_of_numbers(s->key, &number, 1, &(int64_t){0}) == key->word;
}

/* Format 1 has an entry for each pane of a session, and these merge as they are written. */
static sheaf_status read_payload(sheaf_table *table, block_writer *w, entry_key key, byte_reader in)
{
    const schema *s = w->schema;
    const int64_t pane = key.times.first;
    const bool may_go_on = in.has_format_2 && s->windows.kind == WINDOWS_SESSIONS;
    const bool may_be_empty = in.has_format_2 && !is_timed(s);
    TRY(get_bytes(&in, &key.times, is_timed(s) ? sizeof key.times : 0));
    if (is_timed(s) &&
        (key.times.first > key.times.last || pane_of(&s->windows, key.times.first) != pane ||
         (!may_go_on && pane_of(&s->windows, key.times.last) != pane)))
        return CORRUPT("a pane's timestamps lie outside it");
    TRY(builder_empty_spare(&w->cells));
    state *own = w->cells.spare;
    TRY(state_decode(own, &in));
    TRY(own->count == 0 && !may_be_empty ? CORRUPT("a key has no values") : require_end(&in));
    table->most_values = lesser(table->most_values + own->count, INT64_MAX);
    return write_spare(w, key);
}

static sheaf_status read_entries(sheaf_table *table, block_writer *w, byte_reader *in)
{
    uint64_t count = 0;
    entry_key previous = {0};
    TRY(get_varint(in, in->left, &count));
    for (uint64_t i = 0; i < count; i++) {
        uint64_t key_size = 0;
        uint64_t payload_size = 0;
        const void *saved = NULL;
        const void *payload = NULL;
        entry_key key;
        TRY(get_varint(in, LONGEST_SAVED_KEY, &key_size));
        TRY(get_varint(in, in->left, &payload_size));
        TRY(get_span(in, key_size, &saved));
        TRY(get_span(in, payload_size, &payload));
        if (!read_key(w->schema, (string_ref){saved, key_size}, &key) ||
            (i > 0 && compare_keys(previous, key) >= 0))
            return CORRUPT("a key is not valid, or is out of order");
        TRY(read_payload(table, w, key, (byte_reader){payload, payload_size, in->has_format_2}));
        previous = key;
    }
    return require_end(in);
}

static sheaf_status read_table(const sheaf_fn *fn, byte_reader *in, void *result)
{
    sheaf_table **made = result;
    TRY(read_schema(fn, in, made));
    (*made)->entries.count = 1;
    block_writer w = writer_for(&(*made)->schema);
    return writer_end(&w, read_entries(*made, &w, in), (*made)->entries.lists);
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
