/* Splits a table into pieces, by the hashes of its keys. */
#include "core/checksum.h"
#include "keyed/table.h"
#include "sheaf/transport.h"

typedef struct splitting {
    const sheaf_table *table;
    size_t count;
    size_t *ends;    /* of each piece, among the entries */
    cursor *entries; /* by piece, and then by key */
    sheaf_table **pieces;
} splitting;

static size_t piece_of(const splitting *d, cursor c)
{
    const string_ref name = saved_key(&d->table->schema, key_under(c), &(uint64_t){0});
    return mul_hi(checksum_of(name.bytes, name.size), d->count);
}

static void sort_by_piece(splitting *d, const block_list *entries)
{
    EACH_ENTRY (c, entries)
        d->ends[piece_of(d, c)]++;
    for (size_t piece = 0, before = 0; piece < d->count; piece++) {
        before += d->ends[piece];
        d->ends[piece] = before - d->ends[piece];
    }
    EACH_ENTRY (c, entries)
        d->entries[d->ends[piece_of(d, c)]++] = c;
}

static sheaf_status make_piece(const splitting *d, size_t piece)
{
    const schema *s = &d->table->schema;
    TRY(table_create(s->fn, s->key, s->windows, &d->pieces[piece]));
    sheaf_table *made = d->pieces[piece];
    made->drained_until = d->table->drained_until;
    block_writer w = writer_for(&made->schema);
    sheaf_status status = SHEAF_OK;
    for (size_t i = piece > 0 ? d->ends[piece - 1] : 0; i < d->ends[piece] && status == SHEAF_OK;
         i++) {
        const cursor c = d->entries[i];
        made->most_values =
            lesser(made->most_values + cell_list_count(&block_at(c)->cells, c.at), INT64_MAX);
        status = write_cell(&w, key_under(c), &block_at(c)->cells, c.at);
    }
    made->entries.count = 1;
    return writer_end(&w, status, made->entries.lists);
}

static sheaf_status split_entries(const sheaf_table *table, const block_list *entries, void *own)
{
    splitting *d = own;
    d->ends = allocate(d->count * sizeof *d->ends);
    d->entries = allocate(entries->entries * sizeof *d->entries);
    d->pieces = allocate(d->count * sizeof(sheaf_table *));
    if (!d->ends || !d->entries || !d->pieces)
        return SHEAF_ERR_MEMORY;
    sort_by_piece(d, entries);
    for (size_t piece = 0; piece < d->count; piece++)
        TRY(make_piece(d, piece));
    return SHEAF_OK;
}

sheaf_status sheaf_table_split(const sheaf_table *table, size_t count, sheaf_table **pieces)
{
    REQUIRE(table);
    REQUIRE(pieces);
    if (count == 0 || count > INT32_MAX)
        return FAIL(SHEAF_ERR_ARGUMENT, "a table splits into 1 to %d pieces, not %zu", INT32_MAX,
                    count);
    splitting d = {table, count};
    const sheaf_status status = table_read(table, split_entries, &d);
    for (size_t piece = 0; d.pieces && piece < count; piece++) {
        if (status == SHEAF_OK)
            pieces[piece] = d.pieces[piece];
        else
            sheaf_table_free(d.pieces[piece]);
    }
    release(d.pieces);
    release(d.entries);
    release(d.ends);
    return status;
}
