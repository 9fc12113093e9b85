/* Keys that a sample shows to be frequent: all of them if there are few, or a hot one among many.
 * Functions that keyed/totals.h can serve go there instead.
 * Each share of the input finds them in a small table, and gathers their values for the vector
 * kernels into states of its own. That is the fan-out: the shares' states are merged afterwards. */
#ifndef SHEAF_KEYED_FREQUENT_H
#define SHEAF_KEYED_FREQUENT_H

#include "keyed/partitions.h"

enum { MOST_FREQUENT = 2048, FREQUENT_SLOT_BITS = 14 };

typedef struct frequent_keys {
    size_t count;
    uint64_t words[MOST_FREQUENT + 1]; /* ascending, from 1 */
    uint64_t multiplier;
    uint16_t slots[1 << FREQUENT_SLOT_BITS]; /* a word's number, or 0 */
} frequent_keys;

/* Fills the slots, once the words are set. */
void frequent_index(frequent_keys *f);

typedef struct shard {
    const frequent_keys *keys;
    const row_source *source;
    uint64_t salt;
    size_t capacity; /* payloads waiting for each key */
    buffer waiting, feeding;
    uint32_t filled[MOST_FREQUENT + 1];
    state *states[MOST_FREQUENT + 1];
} shard;

/* Null if there is no memory. */
shard *shard_create(const frequent_keys *keys, const row_source *source, uint64_t first_row);
void shard_free(shard *s);

/* Takes the rows of frequent keys, and spills the others. */
sheaf_status shard_take(shard *s, const uint64_t *words, const any_i64 *payloads, size_t count,
                        spill *others);
sheaf_status shard_write(shard *s, writer *w);

#endif
