/* One thread's share of an add. Rows gather in cells that the index numbers. When those fill their
 * memory, or a part of the input ends, they are *flushed*: written to blocks in the order of their
 * keys. */
#ifndef SHEAF_KEYED_COLLECTOR_H
#define SHEAF_KEYED_COLLECTOR_H

#include "cells/gather.h"
#include "cells/scatter.h"
#include "keyed/index.h"
#include "keyed/stack.h"

/* All zeros is one that can be released. */
typedef struct collector {
    _Alignas(BLOCK_ALIGNMENT) key_index index;
    size_t memory, most_keys;
    uint64_t salt;
    uint64_t allocated; /* for its cells, since it last restarted */
    scatterer scatterer;
    gatherer gatherer;
    block_stack flushed;
} collector;

/* The keys whose cells fit that much working memory. */
size_t keys_that_fit(const keyed_input *source, size_t memory);

/* It flushes at `most_keys`, or sooner if it would outgrow `memory`. See cells/gather.h for the
 * last. */
sheaf_status collector_begin(collector *c, const keyed_input *source, size_t memory,
                             size_t most_keys, size_t most_live);
void collector_release(collector *c);

/* Flushes, and then indexes that range directly. */
sheaf_status collector_restart(collector *c, word_range direct);

/* The tile has been checked, and has up to ROWS_A_TILE rows. */
sheaf_status collector_take(collector *c, const tile *t);

/* Leaves all that it has taken in its first list. */
sheaf_status collector_finish(collector *c);

#endif
