/* A list of cells of any function, built by appending. Either all are narrow, or all are *packed*:
 * stored as the bytes that the function's encoder writes. A narrow list becomes packed when it
 * takes a packed cell or a full state, or when spills are most of its memory.
 *
 * All of this needs the default floating-point mode. After a failure, a builder can only be
 * released. */
#ifndef SHEAF_CELLS_LIST_H
#define SHEAF_CELLS_LIST_H

#include "cells/narrow.h"

/* To initialise one, set `fn` and zero the rest. The function must outlive it. */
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

/* To initialise one, set `list.fn` and zero the rest. */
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

/* Merges those cells into the builder's last `count` cells. `count` must be 1 unless both lists are
 * narrow. */
sheaf_status builder_merge(cell_builder *b, const cell_list *from, size_t at, size_t count);

/* builder_empty_spare makes `spare` an empty state for the caller to fill. builder_take_spare then
 * appends it, or merges it into the last cell. */
sheaf_status builder_empty_spare(cell_builder *b);
sheaf_status builder_take_spare(cell_builder *b, bool merges);

/* Packs the last cell if it is still being merged. Call this before reading the list. */
sheaf_status builder_seal(cell_builder *b);

/* Moves the cells into an empty list, which is allocated with no spare room. */
sheaf_status builder_finish(cell_builder *b, cell_list *into);

#endif
