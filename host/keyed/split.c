/* Deals a table's keys out among pieces, by their hashes. */
#include "core/checksum.h"
#include "keyed/table.h"
#include "sheaf/transport.h"
#include "simd/float_mode.h"

typedef struct dealing {
    const sheaf_table *table;
    size_t count;
    ledger flat;
    size_t *ends;   /* of each piece, among the entries */
    entry *entries; /* by piece, and then by key */
    sheaf_table **pieces;
} dealing;

static size_t piece_of(const dealing *d, entry e)
{
    const bytes key = without_pane(&d->table->schema, e.key);
    return mul_hi(checksum_of(key.data, key.size), d->count);
}

static void sort_by_piece(dealing *d)
{
    for (cursor c = cursor_at_page(&d->flat, 0); !cursor_done(&c); cursor_next(&c))
        d->ends[piece_of(d, c.entry)]++;
    for (size_t piece = 0, before = 0; piece < d->count; piece++) {
        before += d->ends[piece];
        d->ends[piece] = before - d->ends[piece];
    }
    for (cursor c = cursor_at_page(&d->flat, 0); !cursor_done(&c); cursor_next(&c))
        d->entries[d->ends[piece_of(d, c.entry)]++] = c.entry;
}

static sheaf_status make_piece(const dealing *d, size_t piece)
{
    const schema *s = &d->table->schema;
    TRY(table_create(s->fn, s->key, s->windows, &d->pieces[piece]));
    sheaf_table *made = d->pieces[piece];
    made->drained_until = d->table->drained_until;
    writer w;
    sheaf_status status = writer_begin(&w, &made->schema);
    for (size_t i = piece > 0 ? d->ends[piece - 1] : 0; i < d->ends[piece] && status == SHEAF_OK;
         i++)
        status = write_entry(&w, d->entries[i]);
    return writer_end(&w, status, &made->ledgers[made->ledger_count++]);
}

static sheaf_status deal(dealing *d)
{
    TRY(table_flatten(d->table, &d->flat));
    d->ends = allocate(d->count * sizeof *d->ends);
    d->entries = allocate(d->flat.entries * sizeof *d->entries);
    d->pieces = allocate(d->count * sizeof(sheaf_table *));
    if (!d->ends || !d->entries || !d->pieces)
        return SHEAF_ERR_MEMORY;
    sort_by_piece(d);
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
    dealing d = {table, count};
    const float_mode callers = float_mode_enter();
    const sheaf_status status = deal(&d);
    for (size_t piece = 0; d.pieces && piece < count; piece++) {
        if (status == SHEAF_OK)
            pieces[piece] = d.pieces[piece];
        else
            sheaf_table_free(d.pieces[piece]);
    }
    release(d.pieces);
    release(d.entries);
    release(d.ends);
    ledger_release(&table->schema, &d.flat);
    float_mode_leave(callers);
    return status;
}
