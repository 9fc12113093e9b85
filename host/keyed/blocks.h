/* A table's entries, by ascending key, in *blocks* of a few hundred keys and their cells.
 *
 * A block never changes once written, and lists may share it. A change writes new blocks for those
 * that it touches, and swaps them in when nothing more can fail. All of this needs the default
 * floating-point mode. */
#ifndef SHEAF_KEYED_BLOCKS_H
#define SHEAF_KEYED_BLOCKS_H

#include "cells/list.h"
#include "keyed/keys.h"

typedef struct block {
    atomic_size_t references;
    key_list keys;
    cell_list cells;
    size_t bytes;
    time_span earliest; /* the earliest `first` and the earliest `last` of its entries */
} block;

/* Blocks are sized by *weight*. An entry weighs 1, and more if its text or its packed state is
 * long. */
enum { BLOCK_WEIGHT = 256, GREATEST_WEIGHT = 2 * BLOCK_WEIGHT, BYTES_PER_WEIGHT = 64 };

static inline size_t weight_of(const key_list *keys, const cell_list *cells)
{
    return keys->count +
           (text_before(keys, keys->count) + packed_bytes_before(cells, cells->count)) /
               BYTES_PER_WEIGHT;
}

static inline entry_key last_key_in(const key_list *keys) { return key_at(keys, keys->count - 1); }

/* A zeroed struct is an empty list. No two of its entries would merge; see entries_merge. */
typedef struct block_list {
    buffer blocks;
    size_t count, entries, bytes;
    time_span earliest; /* if it has entries, no later than that of any block */
} block_list;

static inline block **blocks_in(const block_list *l) { return (block **)l->blocks.bytes; }

void block_release(block *b);
void blocks_release(block_list *l);

/* Appends a reference to the block. */
sheaf_status blocks_share(block_list *l, block *b);

/* blocks_note_times lowers the list's earliest times to include these. blocks_find_earliest
 * recomputes them from the blocks. */
void blocks_note_times(block_list *l, time_span earliest);
void blocks_find_earliest(block_list *l);

typedef struct cursor {
    const block_list *list;
    size_t block, at;
} cursor;

static inline bool cursor_done(cursor c) { return c.block >= c.list->count; }
static inline block *block_at(cursor c) { return blocks_in(c.list)[c.block]; }
INLINE entry_key key_under(cursor c) { return key_at(&block_at(c)->keys, c.at); }

/* `count` must not exceed the entries that are left in the block. */
static inline void cursor_advance(cursor *c, size_t count)
{
    c->at += count;
    if (c->at == block_at(*c)->keys.count)
        *c = (cursor){c->list, c->block + 1};
}

#define EACH_ENTRY(c, list) for (cursor(c) = {list}; !cursor_done(c); cursor_advance(&(c), 1))

/* A cursor at the last entry that is not after the key, searching from `first_block` on. If there
 * is none, it is at the first entry of that block. */
cursor cursor_near(const block_list *l, size_t first_block, entry_key key);

/* Appends entries in order. An entry is merged into the last one if entries_merge says so, unless
 * `keeps_apart` is set. */
typedef struct block_writer {
    const schema *schema;
    bool keeps_apart;
    block_list written;
    key_list keys;
    cell_builder cells;
} block_writer;

static inline block_writer writer_for(const schema *s)
{
    return (block_writer){s, .cells.list.fn = s->fn};
}

/* Finishes and releases the writer, and returns the status. On success it moves the list to
 * `written`, unless that is null. */
sheaf_status writer_end(block_writer *w, sheaf_status status, block_list *written);

/* Ends the block that is being written, if there is one. */
sheaf_status writer_end_block(block_writer *w);

bool merges_into_last(const block_writer *w, entry_key key);

/* Writes some of a block's entries, which must not merge with one another. */
sheaf_status write_entries(block_writer *w, const block *from, size_t at, size_t count);

/* Writes the narrow cells that have these numbers, which are in the order of their keys. Nothing
 * else may be written before them. */
sheaf_status write_numbered(block_writer *w, const key_list *keys, const narrow_cells *cells,
                            const uint32_t *numbers, size_t count);

/* These write an entry whose cell is a copy of one in a list, or the spare state of the writer's
 * cells. */
sheaf_status write_cell(block_writer *w, entry_key key, const cell_list *from, size_t at);
sheaf_status write_spare(block_writer *w, entry_key key);

#endif
