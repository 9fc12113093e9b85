/* Scatters values to full states, for a function that has no narrow cells. Rows are held, and then
 * sorted by their cell numbers, so that each cell's go to the function's ordinary add together.
 *
 * While the cells are few, each keeps a *live* state, and rows are held only while they fit the
 * cache. Otherwise one state at a time is filled, and so memory does not follow the size of a
 * state. */
#ifndef SHEAF_CELLS_GATHER_H
#define SHEAF_CELLS_GATHER_H

#include "core/row_store.h"
#include "core/state.h"

/* Tells cells with the same values apart, for functions that draw at random. */
typedef uint64_t cell_salt(const void *shared, size_t cell);

/* All zeros is one that can be released. */
typedef struct gatherer {
    const sheaf_fn *fn;
    isa isa;
    size_t most_live;
    cell_salt *salt_of;
    const void *shared;

    row_store held, sorted;
    size_t held_count, cell_count;
    buffer numbers, room;
    buffer counts; /* of each cell's rows */
    buffer ends;   /* of each cell's sorted rows */
    buffer live;   /* a state or a null for each of the first `live_count` cells */
    size_t live_count;
} gatherer;

/* How many states, with all of that input in each, fit that much memory. */
sheaf_status live_states_that_fit(const sheaf_fn *fn, const input *in, size_t memory,
                                  size_t *count);

/* Its first five members must have been set. */
void gather_begin(gatherer *g, const input *in);
void gather_release(gatherer *g);

/* The memory that the held rows take, or will when they are sorted. */
size_t gather_memory(const gatherer *g);

/* Row i of a tile without gaps is for cell numbers[i], of `cell_count`. */
sheaf_status gather_tile(gatherer *g, const tile *t, const int64_t *numbers, size_t cell_count);

/* After sorting, each cell that has a count may be taken once: its state replaces an empty one.
 * Then a reset empties them all. */
sheaf_status gather_sort(gatherer *g, const uint64_t **counts);
sheaf_status gather_take(gatherer *g, size_t cell, state **empty);
void gather_reset(gatherer *g);

#endif
