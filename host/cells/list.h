/* A list of cells of any function, built by appending. They are all narrow, or else all *packed*:
 * each a state as the function's own coder writes it. Narrow cells stay so until they meet a packed
 * cell or a full state, or until they spill much.
 *
 * All of this needs the default floating-point mode. A failure spoils a builder. */
#ifndef SHEAF_CELLS_LIST_H
#define SHEAF_CELLS_LIST_H

#include "cells/narrow.h"

/* It begins with the function set, and the rest zeros. The function must outlive it. */
typedef struct cell_list {
    const sheaf_fn *fn;
    size_t count;
    bool is_packed;
    narrow_cells *narrow;
    buffer ends, packed; /* where each cell's bytes end, and those bytes */
} cell_list;

void cell_list_release(cell_list *l);
size_t cell_list_memory(const cell_list *l);

static inline size_t packed_bytes_before(const cell_list *l, size_t cell)
{
    return cell > 0 && l->is_packed ? ((const size_t *)l->ends.bytes)[cell - 1] : 0;
}

uint64_t cell_list_count(const cell_list *l, size_t cell);

/* Replaces what the state held. `room` has been zeroed once. */
sheaf_status cell_list_load(const cell_list *l, size_t cell, state *into, wide_room *room);

/* Packs a finished list of narrow cells if spills are most of its memory. */
sheaf_status cell_list_shrink(cell_list *l);

/* It begins with its list's function set, and the rest zeros. */
typedef struct cell_builder {
    cell_list list;
    state *last, *spare;
    bool is_merging; /* the last cell is in `last`, and has no bytes yet */
    wide_room room;
} cell_builder;

void builder_release(cell_builder *b);
void builder_clear(cell_builder *b);

/* `from` may be the builder's own list, if that has been sealed. */
sheaf_status builder_append(cell_builder *b, const cell_list *from, size_t at, size_t count);

/* Merges those cells into the last `count`. Unless all are narrow, they go one at a time. */
sheaf_status builder_merge(cell_builder *b, const cell_list *from, size_t at, size_t count);

/* The first readies `spare` for the caller to fill. The second appends that, or merges it into the
 * last cell. */
sheaf_status builder_empty_spare(cell_builder *b);
sheaf_status builder_take_spare(cell_builder *b, bool merges);

/* It is due before the list is read. */
sheaf_status builder_seal(cell_builder *b);

/* Moves the cells into an empty list, which gets no more memory than they need. */
sheaf_status builder_finish(cell_builder *b, cell_list *into);

#endif
