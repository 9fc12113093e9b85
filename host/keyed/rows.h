/* Input as rows that can be moved about: a key's word, and a payload. The payload is the value
 * itself if a row has nothing else, and otherwise the row's place in a stash of all its streams. */
#ifndef SHEAF_KEYED_ROWS_H
#define SHEAF_KEYED_ROWS_H

#include "dispatch/cpu.h"
#include "keyed/ledger.h"

enum { ROWS_A_TILE = 1024, MOST_FANOUT = 256 };

/* One add to a table. */
typedef struct row_source {
    const schema *schema;
    const input *in;
    isa isa;
    strings strings; /* if the keys are */
    int64_t drained_until;
    bool stashes;
    buffer stash[ALL_STREAMS];
} row_source;

/* Decides whether to stash, and gives the bytes of working memory for each row. */
size_t rows_plan(row_source *source);
sheaf_status rows_reserve(row_source *source, size_t count);
void rows_release(row_source *source);

/* The first word of each row's key, or of its pane if there are no keys. This checks the rows. */
sheaf_status first_words(const row_source *source, const tile *t, uint64_t *words);

/* Stashed rows take the places from `first` on. The payloads lie in the tile, or else in `room`. */
const any_i64 *payloads_of(row_source *source, const tile *t, size_t first, int64_t *room);

/* Asks for some keys of the next tile, so that they arrive while this one is worked on. It is only
 * a hint, and may point past the input. */
INLINE void prefetch_rows(const row_source *source, const tile *t, size_t first, size_t count)
{
    const size_t width = width_of(source->schema->key);
    const uintptr_t ahead = (uintptr_t)t->keys + (ROWS_A_TILE + first) * width;
    for (size_t byte = 0; byte < count * width; byte += BLOCK_ALIGNMENT)
        __builtin_prefetch((const void *)(ahead + byte)); // NOLINT(*-no-int-to-ptr)
}

/* Of a stashed row. */
bytes key_at(const row_source *source, int64_t place);
int64_t time_at(const row_source *source, int64_t place);

/* Adds rows to a state, given their payloads. */
sheaf_status feed(const row_source *source, state *into, const any_i64 *payloads, size_t count,
                  uint64_t salt, buffer *room);

#endif
