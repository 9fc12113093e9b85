/* A *ledger* is a list of entries by ascending key, each with its state packed by the function's
 * own coder. So a key costs about what its values are worth, whatever the function.
 *
 * Entries lie in pages that never change once written, and that ledgers share. Every change makes a
 * new ledger, which is why a table that meets a failure is still as it was. */
#ifndef SHEAF_KEYED_LEDGER_H
#define SHEAF_KEYED_LEDGER_H

#include "core/state.h"
#include "keyed/schema.h"

typedef struct entry {
    bytes key;
    bytes payload; /* with windows, a time_span; then the packed state */
} entry;

/* Of a pane, its first and last timestamps. Of a window, its start and end. */
typedef struct time_span {
    int64_t first, last;
} time_span;

static inline time_span span_in(entry e)
{
    time_span span;
    memcpy(&span, e.payload.data, sizeof span);
    return span;
}

/* Each entry is the sizes of its key and payload, as varints, and then both. */
typedef struct page {
    atomic_size_t references;
    size_t capacity, size, count, last_at;
    unsigned char data[];
} page;

/* All zeros is an empty one. */
typedef struct ledger {
    buffer pages;
    size_t page_count, entries, bytes;
} ledger;

static inline page *page_at(const ledger *l, size_t number)
{
    return ((page **)l->pages.bytes)[number];
}

void ledger_release(const schema *s, ledger *l);

typedef struct cursor {
    const ledger *ledger;
    size_t page, at;
    entry entry; /* unless it is done */
} cursor;

cursor cursor_at_page(const ledger *l, size_t number);
/* At the first entry whose key is not below this one. */
cursor cursor_at_key(const schema *s, const ledger *l, bytes key);
void cursor_next(cursor *c);
static inline bool cursor_done(const cursor *c) { return c->page >= c->ledger->page_count; }

/* Appends entries in order. All that follows needs the default floating-point mode. */
typedef struct writer {
    const schema *schema;
    ledger ledger;
    page *open;
    state *state; /* for the caller to fill, and then to write */
    state *spare;
    buffer packed;
} writer;

/* End is due even if begin fails. It gives the ledger if the status is SHEAF_OK, and passes that
 * on. */
sheaf_status writer_begin(writer *w, const schema *s);
sheaf_status writer_end(writer *w, sheaf_status status, ledger *written);

/* Merges an entry's state into the writer's. */
sheaf_status writer_take(writer *w, entry e);

/* Writes the writer's state, if it has any values, and empties it. */
sheaf_status write_state(writer *w, bytes key, time_span span);
/* The same, even if it has none. */
sheaf_status write_any_state(writer *w, bytes key, time_span span);
sheaf_status write_entry(writer *w, entry e);

sheaf_status ledger_merge(const schema *s, const ledger *a, const ledger *b, ledger *merged);

/* Merges `more` into the ledger, and releases `more` even if that fails. */
sheaf_status ledger_absorb(const schema *s, ledger *l, ledger *more);

#endif
