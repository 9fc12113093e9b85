#include "keyed/blocks.h"

#include "cells/merge.h"

void block_release(block *b)
{
    if (!b || atomic_fetch_sub(&b->references, 1) > 1)
        return;
    keys_release(&b->keys);
    cell_list_release(&b->cells);
    sheaf_fn_free((sheaf_fn *)b->cells.fn);
    release(b);
}

void blocks_release(block_list *l)
{
    for (size_t i = 0; i < l->count; i++)
        block_release(blocks_in(l)[i]);
    buffer_release(&l->blocks);
    *l = (block_list){0};
}

static time_span earlier_of(time_span a, time_span b)
{
    return (time_span){a.first < b.first ? a.first : b.first, a.last < b.last ? a.last : b.last};
}

void blocks_note_times(block_list *l, time_span earliest)
{
    l->earliest = l->entries == 0 ? earliest : earlier_of(l->earliest, earliest);
}

void blocks_find_earliest(block_list *l)
{
    l->earliest = (time_span){INT64_MAX, INT64_MAX};
    for (size_t i = 0; i < l->count; i++)
        l->earliest = earlier_of(l->earliest, blocks_in(l)[i]->earliest);
}

sheaf_status blocks_share(block_list *l, block *b)
{
    TRY(buffer_append(&l->blocks, l->count * sizeof(block *), &b, sizeof(block *)));
    blocks_note_times(l, b->earliest);
    l->count++;
    l->entries += b->keys.count;
    l->bytes += b->bytes;
    atomic_fetch_add(&b->references, 1);
    return SHEAF_OK;
}

cursor cursor_near(const block_list *l, size_t first_block, entry_key key)
{
    cursor c = {l, first_block};
    for (size_t end = l->count; c.block + 1 < end;) {
        const size_t middle = (c.block + end) / 2;
        *(compare_keys(key_under((cursor){l, middle}), key) <= 0 ? &c.block : &end) = middle;
    }
    for (size_t end = cursor_done(c) ? 0 : block_at(c)->keys.count; c.at + 1 < end;) {
        const size_t middle = (c.at + end) / 2;
        *(compare_keys(key_at(&block_at(c)->keys, middle), key) <= 0 ? &c.at : &end) = middle;
    }
    return c;
}

static block *block_create(const schema *s)
{
    block *b = allocate(sizeof *b);
    if (b) {
        atomic_init(&b->references, 1);
        b->cells.fn = fn_retain(s->fn);
    }
    return b;
}

/* Appends a block that has just been filled. */
static sheaf_status add_block(block_writer *w, block *b)
{
    const key_list *keys = &b->keys;
    TRY(cell_list_shrink(&b->cells));
    b->bytes = sizeof *b + sizeof(block *) + keys->words.capacity + keys->text.capacity +
               keys->times.capacity + cell_list_memory(&b->cells);
    b->earliest = key_at(keys, 0).times;
    for (size_t i = 1; is_timed(w->schema) && i < keys->count; i++)
        b->earliest = earlier_of(b->earliest, times_in(keys)[i]);
    return blocks_share(&w->written, b);
}

static sheaf_status move_into(block_writer *w, block *b)
{
    TRY(keys_copy(w->schema, &b->keys, &w->keys, 0, w->keys.count));
    TRY(builder_finish(&w->cells, &b->cells));
    w->keys.count = 0;
    return add_block(w, b);
}

sheaf_status writer_end_block(block_writer *w)
{
    if (w->keys.count == 0)
        return SHEAF_OK;
    block *b = block_create(w->schema);
    const sheaf_status status = b ? move_into(w, b) : SHEAF_ERR_MEMORY;
    block_release(b);
    return status;
}

sheaf_status writer_end(block_writer *w, sheaf_status status, block_list *written)
{
    if (status == SHEAF_OK)
        status = writer_end_block(w);
    keys_release(&w->keys);
    builder_release(&w->cells);
    if (status == SHEAF_OK && written)
        *written = w->written;
    else
        blocks_release(&w->written);
    return status;
}

bool merges_into_last(const block_writer *w, entry_key key)
{
    return w->keys.count > 0 && !w->keeps_apart &&
           entries_merge(w->schema, last_key_in(&w->keys), key);
}

/* Whether the key merges into the last entry. If so, this extends that entry's times to include the
 * key's. */
static bool joins_last(block_writer *w, entry_key key)
{
    if (!merges_into_last(w, key))
        return false;
    if (key.times.last > last_key_in(&w->keys).times.last)
        times_in(&w->keys)[w->keys.count - 1].last = key.times.last;
    return true;
}

/* Ends the block if it is full, and sets `room` to the weight that can still be written. A block
 * grows to twice the usual weight rather than leave a small one after it. */
static sheaf_status make_room(block_writer *w, size_t to_come, size_t *room)
{
    const size_t weight = weight_of(&w->keys, &w->cells.list);
    const bool takes_all = weight + to_come < BLOCK_WEIGHT * 3 / 2;
    const size_t limit = takes_all || to_come < BLOCK_WEIGHT / 2 ? GREATEST_WEIGHT : BLOCK_WEIGHT;
    *room = weight < limit ? limit - weight : BLOCK_WEIGHT;
    return weight < limit ? SHEAF_OK : writer_end_block(w);
}

sheaf_status write_entries(block_writer *w, const block *from, size_t at, size_t count)
{
    const size_t each = weight_of(&from->keys, &from->cells) / from->keys.count;
    for (const size_t end = at + count; at < end;) {
        size_t room = 0;
        if (joins_last(w, key_at(&from->keys, at))) {
            TRY(builder_merge(&w->cells, &from->cells, at++, 1));
            continue;
        }
        TRY(make_room(w, (from->keys.count - at) * each, &room));
        const size_t taken = lesser(end - at, divide_up(room, each));
        TRY(keys_copy(w->schema, &w->keys, &from->keys, at, taken));
        TRY(builder_append(&w->cells, &from->cells, at, taken));
        at += taken;
    }
    return SHEAF_OK;
}

/* Writes the cells with these numbers as one block. The panes of a session must merge, so those are
 * written one by one. */
static sheaf_status write_gathered_block(block_writer *w, block *b, const key_list *keys,
                                         const narrow_cells *cells, const uint32_t *numbers)
{
    const size_t count = b->cells.count;
    TRY(keys_gather(w->schema, &b->keys, keys, numbers, count));
    TRY(narrow_create_scratch(b->cells.fn, count, &b->cells.narrow));
    TRY(narrow_gather(b->cells.narrow, cells, numbers, count));
    if (w->schema->windows.kind != WINDOWS_SESSIONS)
        return add_block(w, b);
    for (size_t i = 0; i < count; i++)
        TRY(write_entries(w, b, i, 1));
    return SHEAF_OK;
}

sheaf_status write_numbered(block_writer *w, const key_list *keys, const narrow_cells *cells,
                            const uint32_t *numbers, size_t count)
{
    sheaf_status status = SHEAF_OK;
    for (size_t done = 0, length = 0; done < count && status == SHEAF_OK; done += length) {
        block *b = block_create(w->schema);
        if (!b)
            return SHEAF_ERR_MEMORY;
        length = b->cells.count = (count - done) / greater((count - done) / BLOCK_WEIGHT, 1);
        status = write_gathered_block(w, b, keys, cells, numbers + done);
        block_release(b);
    }
    return status;
}

/* Appends the key, unless it joins the last. */
static sheaf_status write_key(block_writer *w, entry_key key, bool *joins)
{
    *joins = joins_last(w, key);
    if (*joins)
        return SHEAF_OK;
    TRY(make_room(w, BLOCK_WEIGHT, &(size_t){0}));
    return keys_append(w->schema, &w->keys, key);
}

sheaf_status write_cell(block_writer *w, entry_key key, const cell_list *from, size_t at)
{
    bool joins = false;
    TRY(write_key(w, key, &joins));
    return (joins ? builder_merge : builder_append)(&w->cells, from, at, 1);
}

sheaf_status write_spare(block_writer *w, entry_key key)
{
    bool joins = false;
    TRY(write_key(w, key, &joins));
    return builder_take_spare(&w->cells, joins);
}
