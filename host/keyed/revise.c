#include "keyed/revise.h"

typedef struct edit {
    size_t first, end;
    size_t written_end;
} edit;

static edit *edits_in(const revision *r) { return (edit *)r->edits.bytes; }

sheaf_status revision_replace(revision *r, size_t first, size_t end)
{
    TRY(writer_end_block(&r->writer));
    const edit e = {first, end, r->writer.written.count};
    TRY(buffer_append(&r->edits, r->edit_count * sizeof e, &e, sizeof e));
    r->edit_count++;
    return SHEAF_OK;
}

sheaf_status revision_prepare(revision *r)
{
    const size_t most = r->edit_count > 0 ? r->list->count + r->writer.written.count : 0;
    return buffer_reserve(&r->blocks, most * sizeof(block *), 0);
}

static void release_range(block_list *l, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        block *b = blocks_in(l)[i];
        l->entries -= b ? b->keys.count : 0;
        l->bytes -= b ? b->bytes : 0;
        block_release(b);
        blocks_in(l)[i] = NULL;
    }
}

static size_t copy_blocks(block **to, const block_list *from, size_t first, size_t end)
{
    if (end > first)
        memcpy(to, blocks_in(from) + first, (end - first) * sizeof(block *));
    return end - first;
}

static void apply(revision *r, const block_list *written)
{
    block_list *l = r->list;
    block **blocks = (block **)r->blocks.bytes;
    size_t count = 0;
    edit last = {0};
    for (const edit *e = edits_in(r); e < edits_in(r) + r->edit_count; last = *e++) {
        count += copy_blocks(blocks + count, l, last.end, e->first);
        count += copy_blocks(blocks + count, written, last.written_end, e->written_end);
        release_range(l, e->first, e->end);
    }
    count += copy_blocks(blocks + count, l, last.end, l->count);
    if (written->count > 0)
        blocks_note_times(l, written->earliest);
    buffer_release(&l->blocks);
    *l = (block_list){r->blocks, count, l->entries + written->entries, l->bytes + written->bytes,
                      l->earliest};
    r->blocks = (buffer){0};
}

sheaf_status revision_end(revision *r, sheaf_status status)
{
    block_list written = {0};
    status = writer_end(&r->writer, status == SHEAF_OK ? revision_prepare(r) : status, &written);
    if (status == SHEAF_OK && r->edit_count > 0)
        apply(r, &written);
    buffer_release(&written.blocks);
    buffer_release(&r->edits);
    buffer_release(&r->blocks);
    return status;
}

typedef struct merging {
    revision revision;
    cursor ours, theirs;
    block_list *scratch; /* their list, if both lists' blocks may be freed once read; or null */
} merging;

/* Counts the entries from `c` to the end of its block that sort before the entry at `other`. The
 * count is at least 1. */
static size_t entries_before(cursor c, cursor other)
{
    const key_list *keys = &block_at(c)->keys;
    if (cursor_done(other))
        return keys->count - c.at;
    const entry_key limit = key_under(other);
    size_t last = c.at;
    size_t end = last + 1;
    for (size_t step = 2; end < keys->count && compare_keys(key_at(keys, end), limit) < 0;
         step *= 2) {
        last = end;
        end = lesser(end + step, keys->count);
    }
    while (last + 1 < end) {
        const size_t middle = (last + end) / 2;
        *(compare_keys(key_at(keys, middle), limit) < 0 ? &last : &end) = middle;
    }
    return end - c.at;
}

/* A whole block is shared rather than copied, unless that would leave a small block or an entry
 * must merge with it. */
static bool can_share(const block_writer *w, const block *b, cursor other)
{
    return weight_of(&b->keys, &b->cells) >= BLOCK_WEIGHT / 2 &&
           (w->keys.count == 0 || weight_of(&w->keys, &w->cells.list) >= BLOCK_WEIGHT / 2) &&
           !merges_into_last(w, key_at(&b->keys, 0)) &&
           (cursor_done(other) ||
            !entries_merge(w->schema, last_key_in(&b->keys), key_under(other)));
}

static sheaf_status take_lesser(block_writer *w, cursor *c, cursor other)
{
    block *b = block_at(*c);
    const size_t count = entries_before(*c, other);
    if (count == b->keys.count && can_share(w, b, other)) {
        TRY(writer_end_block(w));
        TRY(blocks_share(&w->written, b));
    } else {
        TRY(write_entries(w, b, c->at, count));
    }
    cursor_advance(c, count);
    return SHEAF_OK;
}

/* Merges a run of equal keys at once, since the lists mostly have the same keys and narrow cells
 * merge in vectors. */
static sheaf_status take_equal(block_writer *w, cursor *a, cursor *b)
{
    const key_list *ours = &block_at(*a)->keys;
    const key_list *theirs = &block_at(*b)->keys;
    const size_t most = lesser(lesser(ours->count - a->at, theirs->count - b->at),
                               GREATEST_WEIGHT - lesser(w->keys.count, GREATEST_WEIGHT - 1));
    size_t count = 1;
    while (count < most &&
           compare_untimed(key_at(ours, a->at + count), key_at(theirs, b->at + count)) == 0)
        count++;
    if (w->keys.count >= BLOCK_WEIGHT && ours->count - a->at >= BLOCK_WEIGHT / 2)
        TRY(writer_end_block(w));
    TRY(keys_copy(w->schema, &w->keys, ours, a->at, count));
    TRY(builder_append(&w->cells, &block_at(*a)->cells, a->at, count));
    TRY(builder_merge(&w->cells, &block_at(*b)->cells, b->at, count));
    cursor_advance(a, count);
    cursor_advance(b, count);
    return SHEAF_OK;
}

static bool can_merge_in_lanes(const merging *m)
{
    const block_writer *w = &m->revision.writer;
    return !is_timed(w->schema) && !w->cells.list.is_packed &&
           !block_at(m->ours)->cells.is_packed && !block_at(m->theirs)->cells.is_packed;
}

/* Rewrites the block of `ours` in which the next entry of `theirs` falls, and any later blocks that
 * a session joins to it. */
static sheaf_status merge_region(merging *m)
{
    block_writer *w = &m->revision.writer;
    const size_t their_first = m->theirs.block;
    const size_t first = cursor_near(m->ours.list, m->ours.block, key_under(m->theirs)).block;
    m->ours.block = first;
    while (!cursor_done(m->ours) || !cursor_done(m->theirs)) {
        const int order = cursor_done(m->ours) ? 1
                          : cursor_done(m->theirs)
                              ? -1
                              : compare_keys(key_under(m->ours), key_under(m->theirs));
        if (order <= 0 && m->ours.at == 0 && m->ours.block > first &&
            !merges_into_last(w, key_under(m->ours)))
            break;
        TRY(order == 0 && can_merge_in_lanes(m) ? take_equal(w, &m->ours, &m->theirs)
            : order <= 0                        ? take_lesser(w, &m->ours, m->theirs)
                                                : take_lesser(w, &m->theirs, m->ours));
    }
    if (m->scratch) {
        release_range(m->revision.list, first, m->ours.block);
        release_range(m->scratch, their_first, m->theirs.block);
    }
    return revision_replace(&m->revision, first, m->ours.block);
}

static sheaf_status merge(const schema *s, block_list *l, const block_list *more,
                          block_list *scratch)
{
    merging m = {{l, writer_for(s)}, {l}, {more}, scratch};
    sheaf_status status = SHEAF_OK;
    while (status == SHEAF_OK && !cursor_done(m.theirs))
        status = merge_region(&m);
    return revision_end(&m.revision, status);
}

sheaf_status blocks_merge(const schema *s, block_list *l, const block_list *more)
{
    return merge(s, l, more, NULL);
}

sheaf_status blocks_absorb(const schema *s, block_list *l, block_list *more)
{
    sheaf_status status = SHEAF_OK;
    if (l->count == 0) {
        const block_list empty = *l;
        *l = *more;
        *more = empty;
    } else {
        status = merge(s, l, more, more);
    }
    blocks_release(more);
    return status;
}
