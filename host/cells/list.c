#include "cells/list.h"

#include "cells/merge.h"

enum {
    INITIAL_CAPACITY = 384
}; /* narrow cells that a builder starts with, so that it seldom grows */

/* In place of its bytes, a cell of a function with no coder has a pointer to one of these. */
typedef struct shared_state {
    atomic_size_t references;
    state *state;
    sheaf_fn *fn; /* the state may outlive the list that it was made for */
} shared_state;

static shared_state *shared_in(const cell_list *l, size_t cell)
{
    return ((shared_state **)l->packed.bytes)[cell];
}

static void drop_cells_from(cell_list *l, size_t first)
{
    for (size_t i = first; l->fn->lacks_coder && i < l->count; i++) {
        shared_state *shared = shared_in(l, i);
        if (atomic_fetch_sub(&shared->references, 1) == 1) {
            state_free(shared->state);
            sheaf_fn_free(shared->fn);
            release(shared);
        }
    }
    l->count = first;
}

void cell_list_release(cell_list *l)
{
    drop_cells_from(l, 0);
    narrow_free(l->narrow);
    buffer_release(&l->ends);
    buffer_release(&l->packed);
}

size_t cell_list_memory(const cell_list *l)
{
    return (l->narrow ? narrow_memory(l->narrow) : 0) + l->ends.capacity + l->packed.capacity;
}

static byte_reader bytes_of(const cell_list *l, size_t cell)
{
    const size_t begin = packed_bytes_before(l, cell);
    return (byte_reader){(const unsigned char *)l->packed.bytes + begin,
                         packed_bytes_before(l, cell + 1) - begin};
}

uint64_t cell_list_count(const cell_list *l, size_t cell)
{
    if (!l->is_packed || l->fn->lacks_coder)
        return l->is_packed ? shared_in(l, cell)->state->count : count_of(l->narrow, cell);
    byte_reader in = bytes_of(l, cell);
    uint64_t count = 0;
    (void)get_varint(&in, INT64_MAX, &count);
    return count;
}

sheaf_status cell_list_load(const cell_list *l, size_t cell, state *into, wide_room *room)
{
    if (!l->is_packed) {
        narrow_load(l->narrow, cell, into, room);
        return SHEAF_OK;
    }
    state_reset(into);
    if (l->fn->lacks_coder)
        return state_merge(into, shared_in(l, cell)->state);
    byte_reader in = bytes_of(l, cell);
    return state_decode(into, &in);
}

void builder_release(cell_builder *b)
{
    cell_list_release(&b->list);
    state_free(b->last);
    state_free(b->spare);
}

void builder_clear(cell_builder *b)
{
    if (b->list.narrow && !b->list.is_packed)
        narrow_reset(b->list.narrow, b->list.count, true);
    drop_cells_from(&b->list, 0);
    b->is_merging = b->list.is_packed = false;
}

static sheaf_status reserve(cell_list *l, size_t more)
{
    if (l->is_packed)
        return buffer_reserve(&l->ends, (l->count + more) * sizeof(size_t),
                              l->count * sizeof(size_t));
    return narrow_reserve(&l->narrow, l->fn, greater(l->count + more, INITIAL_CAPACITY), l->count);
}

/* If the function has no coder, the list takes over the state and sets `*s` to null. */
static sheaf_status append_packed(cell_list *l, state **s)
{
    size_t size = packed_bytes_before(l, l->count);
    TRY(reserve(l, 1));
    if (l->fn->lacks_coder) {
        TRY(buffer_reserve(&l->packed, size + sizeof(shared_state *), size));
        shared_state *shared = allocate(sizeof *shared);
        if (!shared)
            return SHEAF_ERR_MEMORY;
        *shared = (shared_state){1, *s, fn_retain((*s)->fn)};
        *s = NULL;
        ((shared_state **)l->packed.bytes)[l->count] = shared;
        size += sizeof(shared_state *);
    } else {
        TRY(state_append(*s, &l->packed, &size));
    }
    ((size_t *)l->ends.bytes)[l->count++] = size;
    return SHEAF_OK;
}

sheaf_status builder_seal(cell_builder *b)
{
    const bool was_merging = b->is_merging;
    b->is_merging = false;
    return was_merging ? append_packed(&b->list, &b->last) : SHEAF_OK;
}

static sheaf_status copy_packed(cell_list *l, const cell_list *from, size_t at, size_t count)
{
    const size_t used = packed_bytes_before(l, l->count);
    const size_t begin = packed_bytes_before(from, at);
    const size_t size = packed_bytes_before(from, at + count) - begin;
    TRY(buffer_reserve(&l->packed, used + size, used));
    /* With that room made, the bytes stay where they are even if the lists are one. */
    TRY(buffer_append(&l->packed, used, from->packed.bytes + begin, size));
    for (size_t i = 0; i < count; i++) {
        ((size_t *)l->ends.bytes)[l->count + i] =
            used + packed_bytes_before(from, at + i + 1) - begin;
        if (l->fn->lacks_coder)
            atomic_fetch_add(&shared_in(from, at + i)->references, 1);
    }
    return SHEAF_OK;
}

static sheaf_status copy_cells(cell_list *l, const cell_list *from, size_t at, size_t count)
{
    TRY(l->is_packed ? copy_packed(l, from, at, count)
                     : narrow_copy(l->narrow, from->narrow, (cell_transfer){l->count, at, count}));
    l->count += count;
    return SHEAF_OK;
}

static sheaf_status make_state(const sheaf_fn *fn, state **s)
{
    return *s || (*s = state_create(fn)) ? SHEAF_OK : SHEAF_ERR_MEMORY;
}

static sheaf_status append_narrow_as_packed(cell_builder *b, const narrow_cells *from, size_t at,
                                            size_t count)
{
    for (size_t i = at; i < at + count; i++) {
        TRY(make_state(b->list.fn, &b->last));
        narrow_load(from, i, b->last, &b->room);
        TRY(append_packed(&b->list, &b->last));
    }
    return SHEAF_OK;
}

static sheaf_status become_packed(cell_builder *b)
{
    cell_list *l = &b->list;
    const size_t count = l->count;
    if (l->is_packed)
        return SHEAF_OK;
    l->is_packed = true;
    l->count = 0;
    TRY(append_narrow_as_packed(b, l->narrow, 0, count));
    if (count > 0)
        narrow_reset(l->narrow, count, true);
    return SHEAF_OK;
}

sheaf_status builder_append(cell_builder *b, const cell_list *from, size_t at, size_t count)
{
    TRY(builder_seal(b));
    if (from->is_packed)
        TRY(become_packed(b));
    else if (b->list.is_packed)
        return append_narrow_as_packed(b, from->narrow, at, count);
    TRY(reserve(&b->list, count));
    return copy_cells(&b->list, from, at, count);
}

sheaf_status builder_empty_spare(cell_builder *b)
{
    TRY(make_state(b->list.fn, &b->spare));
    state_reset(b->spare);
    return SHEAF_OK;
}

/* The last cell stays unpacked until the next is begun, since more may be merged into it. */
static sheaf_status merge_spare(cell_builder *b)
{
    TRY(become_packed(b));
    if (!b->is_merging) {
        TRY(make_state(b->list.fn, &b->last));
        TRY(cell_list_load(&b->list, b->list.count - 1, b->last, &b->room));
        drop_cells_from(&b->list, b->list.count - 1);
        b->is_merging = true;
    }
    return state_merge(b->last, b->spare);
}

sheaf_status builder_merge(cell_builder *b, const cell_list *from, size_t at, size_t count)
{
    if (!from->is_packed && !b->list.is_packed)
        return narrow_merge(b->list.narrow, from->narrow,
                            (cell_transfer){b->list.count - count, at, count},
                            count == 1 ? ISA_SCALAR : b->list.fn->isa);
    TRY(make_state(b->list.fn, &b->spare));
    TRY(cell_list_load(from, at, b->spare, &b->room));
    return merge_spare(b);
}

sheaf_status builder_take_spare(cell_builder *b, bool merges)
{
    cell_list *l = &b->list;
    if (merges)
        return merge_spare(b);
    if (b->spare->count == 0 && !l->is_packed && !l->fn->lacks_narrow_cells) {
        TRY(reserve(l, 1));
        l->count++;
        return SHEAF_OK;
    }
    TRY(builder_seal(b));
    TRY(become_packed(b));
    return append_packed(l, &b->spare);
}

sheaf_status builder_finish(cell_builder *b, cell_list *into)
{
    TRY(builder_seal(b));
    const size_t count = b->list.count;
    into->is_packed = b->list.is_packed;
    TRY(into->is_packed ? reserve(into, count)
                        : narrow_create_scratch(into->fn, count, &into->narrow));
    TRY(copy_cells(into, &b->list, 0, count));
    builder_clear(b);
    return SHEAF_OK;
}

sheaf_status cell_list_shrink(cell_list *l)
{
    size_t spilled = 0;
    if (l->is_packed)
        return SHEAF_OK;
    EACH_COLUMN (c, l->narrow)
        spilled += spills_memory(&c->spills);
    if (spilled <= narrow_memory(l->narrow) / 2)
        return SHEAF_OK;
    cell_builder b = {{l->fn, .is_packed = true}};
    cell_list packed = {l->fn};
    sheaf_status status = builder_append(&b, l, 0, l->count);
    if (status == SHEAF_OK)
        status = builder_finish(&b, &packed);
    builder_release(&b);
    cell_list_release(l);
    *l = packed;
    return status;
}
