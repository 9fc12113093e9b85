#include "cells/packed.h"

/* Each cell has some bytes: none if it is empty, and otherwise its state. A function without a
 * coder has instead a pointer to its state, which the page owns. */
typedef struct page {
    uint32_t ends[PACKED_PAGE];
    unsigned char bytes[];
} page;

typedef struct slot {
    page *now;
    page *before;             /* the old page, while a change is staged */
    struct slot *next_staged; /* null unless it is staged; the last points to itself */
} slot;

struct packed_cells {
    const sheaf_fn *fn;
    size_t page_count;
    slot *_Atomic staged;
    slot slots[];
};

static byte_reader bytes_in(const page *p, size_t cell)
{
    const size_t i = cell % PACKED_PAGE;
    const size_t begin = p && i > 0 ? p->ends[i - 1] : 0;
    return p ? (byte_reader){p->bytes + begin, p->ends[i] - begin} : (byte_reader){0};
}

static byte_reader bytes_of(const packed_cells *cells, size_t cell)
{
    return bytes_in(cells->slots[cell / PACKED_PAGE].now, cell);
}

static state *state_in(byte_reader bytes)
{
    state *held = NULL;
    if (bytes.left > 0)
        memcpy(&held, bytes.next, sizeof(state *));
    return held;
}

static void free_states(const sheaf_fn *fn, const page *p, size_t count)
{
    for (size_t i = 0; fn->lacks_coder && i < count; i++)
        state_free(state_in(bytes_in(p, i)));
}

static void free_page(const sheaf_fn *fn, page *p)
{
    free_states(fn, p, PACKED_PAGE);
    release(p);
}

sheaf_status packed_create(const sheaf_fn *fn, size_t count, packed_cells **cells)
{
    const size_t pages = divide_up(count, PACKED_PAGE);
    *cells = allocate(sizeof **cells + pages * sizeof(slot));
    if (!*cells)
        return SHEAF_ERR_MEMORY;
    (*cells)->fn = fn;
    (*cells)->page_count = pages;
    return SHEAF_OK;
}

void packed_reset(packed_cells *cells)
{
    for (slot *s = cells->slots; s < cells->slots + cells->page_count; s++) {
        free_page(cells->fn, s->now);
        s->now = NULL;
    }
}

void packed_free(packed_cells *cells)
{
    if (cells)
        packed_reset(cells);
    release(cells);
}

size_t packed_memory(const packed_cells *cells)
{
    size_t bytes = sizeof *cells + cells->page_count * sizeof(slot);
    for (const slot *s = cells->slots; s < cells->slots + cells->page_count; s++)
        bytes += s->now ? BLOCK_ALIGNMENT + sizeof(page) + s->now->ends[PACKED_PAGE - 1] : 0;
    return bytes;
}

uint64_t packed_count(const packed_cells *cells, size_t cell)
{
    byte_reader in = bytes_of(cells, cell);
    uint64_t count = 0;
    if (in.left > 0 && cells->fn->lacks_coder)
        count = state_in(in)->count;
    else if (in.left > 0)
        (void)get_varint(&in, INT64_MAX, &count);
    return count;
}

static sheaf_status load(const sheaf_fn *fn, byte_reader in, state *into)
{
    state_reset(into);
    if (in.left == 0)
        return SHEAF_OK;
    return fn->lacks_coder ? state_merge(into, state_in(in)) : state_decode(into, &in);
}

sheaf_status packed_load(const packed_cells *cells, size_t cell, state *into)
{
    return load(cells->fn, bytes_of(cells, cell), into);
}

void packed_encode(const packed_cells *cells, size_t cell, byte_writer *out)
{
    const byte_reader bytes = bytes_of(cells, cell);
    if (bytes.left == 0)
        put_varint(out, 0);
    else
        put_bytes(out, bytes.next, bytes.left);
}

void packer_release(packer *p)
{
    state_free(p->merged);
    buffer_release(&p->bytes);
}

/* Appends to the page that is being built, of which `size` bytes are in use. */
static sheaf_status append_bytes(packer *p, size_t *size, const void *bytes, size_t count)
{
    TRY(buffer_append(&p->bytes, *size, bytes, count));
    *size += count;
    return SHEAF_OK;
}

/* A state that goes to an empty cell is packed without a merge, so that decoding a saved grid
 * restores it bit for bit. */
static sheaf_status append_cell(const sheaf_fn *fn, packer *p, size_t *size, byte_reader old,
                                const state *more)
{
    const bool changes = more && more->count > 0;
    if (!changes && (old.left == 0 || !fn->lacks_coder))
        return append_bytes(p, size, old.next, old.left);
    if (old.left == 0 && !fn->lacks_coder)
        return state_append(more, &p->bytes, size);
    if (!p->merged && !(p->merged = state_create(fn)))
        return SHEAF_ERR_MEMORY;
    TRY(load(fn, old, p->merged));
    if (changes)
        TRY(state_merge(p->merged, more));
    if (!fn->lacks_coder)
        return state_append(p->merged, &p->bytes, size);
    TRY(append_bytes(p, size, &p->merged, sizeof(state *)));
    p->merged = NULL;
    return SHEAF_OK;
}

static sheaf_status make_page(const sheaf_fn *fn, const page *old, state *const *states,
                              size_t count, packer *p, page **made)
{
    size_t size = sizeof(page);
    size_t done = 0;
    TRY(buffer_reserve(&p->bytes, size, 0));
    sheaf_status status = SHEAF_OK;
    for (; done < PACKED_PAGE && status == SHEAF_OK; done++) {
        status = append_cell(fn, p, &size, bytes_in(old, done), done < count ? states[done] : NULL);
        ((page *)p->bytes.bytes)->ends[done] = (uint32_t)(size - sizeof(page));
        if (size > UINT32_MAX)
            status = FAIL(SHEAF_ERR_MEMORY, "the states of %d cells in a row take more than 4 GiB",
                          PACKED_PAGE);
    }
    *made = status == SHEAF_OK ? allocate(size) : NULL;
    if (*made) {
        memcpy(*made, p->bytes.bytes, size);
        return SHEAF_OK;
    }
    free_states(fn, (const page *)p->bytes.bytes, done);
    return status == SHEAF_OK ? SHEAF_ERR_MEMORY : status;
}

sheaf_status packed_stage(packed_cells *cells, size_t number, state *const *states, size_t count,
                          packer *p)
{
    slot *s = &cells->slots[number];
    page *made = NULL;
    while (count > 0 && states[count - 1]->count == 0)
        count--;
    if (count == 0)
        return SHEAF_OK;
    TRY(make_page(cells->fn, s->now, states, count, p, &made));
    if (s->next_staged) {
        free_page(cells->fn, s->now);
    } else {
        slot *next = atomic_exchange(&cells->staged, s);
        s->next_staged = next ? next : s;
        s->before = s->now;
    }
    s->now = made;
    return SHEAF_OK;
}

sheaf_status packed_end_change(packed_cells *cells, sheaf_status status)
{
    for (slot *s = atomic_exchange(&cells->staged, NULL); s;) {
        slot *next = s->next_staged == s ? NULL : s->next_staged;
        free_page(cells->fn, status == SHEAF_OK ? s->before : s->now);
        *s = (slot){status == SHEAF_OK ? s->now : s->before};
        s = next;
    }
    return status;
}
