/* One thread's share of an add. The index gives each key a cell, and rows are added to those cells.
 * When the cells fill their memory, or a partition of the input ends, they are *flushed*: written
 * to blocks in the order of their keys. */
#ifndef SHEAF_KEYED_COLLECTOR_H
#define SHEAF_KEYED_COLLECTOR_H

#include "cells/gather.h"
#include "cells/scatter.h"
#include "keyed/index.h"
#include "keyed/stack.h"

/* A zeroed struct is safe to release. */
typedef struct collector {
    _Alignas(BLOCK_ALIGNMENT) key_index index;
    size_t memory, most_keys;
    uint64_t salt;
    uint64_t allocated; /* bytes allocated for its cells since the last restart */
    scatterer scatterer;
    gatherer gatherer;
    block_stack flushed;
} collector;

/* The keys whose cells fit that much working memory. */
size_t keys_that_fit(const keyed_input *source, size_t memory);

/* The collector flushes at `most_keys`, or sooner if it would outgrow `memory`. `most_live` is the
 * limit on live states; see cells/gather.h. */
sheaf_status collector_begin(collector *c, const keyed_input *source, size_t memory,
                             size_t most_keys, size_t most_live);
void collector_release(collector *c);

/* Flushes, and then indexes that range directly. */
sheaf_status collector_restart(collector *c, word_range direct);

/* The tile has been checked, and has up to ROWS_PER_TILE rows. */
sheaf_status collector_take(collector *c, const tile *t);

/* Flushes, and merges all that was flushed into `flushed.lists[0]`. */
sheaf_status collector_finish(collector *c);

#endif
