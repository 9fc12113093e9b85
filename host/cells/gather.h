/* Adds values to full states by cell number, for a function that has no narrow cells. Rows are
 * buffered and then sorted by cell number, so that each cell's rows reach the function's ordinary
 * add together.
 *
 * While the cells are few, each keeps a *live* state, and rows are buffered only while they fit the
 * cache. Otherwise all the rows are buffered and one state is filled at a time, so the memory does
 * not depend on the size of a state. */
#ifndef SHEAF_CELLS_GATHER_H
#define SHEAF_CELLS_GATHER_H

#include "core/row_store.h"
#include "core/state.h"

/* Gives each cell its own seed, so that randomised functions choose differently in cells with the
 * same values. */
typedef uint64_t cell_salt(const void *shared, size_t cell);

/* A zeroed struct is safe to release. */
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

/* How many states fit in that much memory, if each has room for the whole input. */
sheaf_status live_states_that_fit(const sheaf_fn *fn, const input *in, size_t memory,
                                  size_t *count);

/* The members from `fn` to `shared` must have been set. */
void gather_begin(gatherer *g, const input *in);
void gather_release(gatherer *g);

/* The memory that the held rows take, or will when they are sorted. */
size_t gather_memory(const gatherer *g);

/* Row i of a tile without gaps is for cell numbers[i], of `cell_count`. */
sheaf_status gather_tile(gatherer *g, const tile *t, const int64_t *numbers, size_t cell_count);

/* After gather_sort, gather_take may be called once for each cell whose count is not 0. It fills or
 * replaces the empty state with the cell's. Then gather_reset empties all the cells. */
sheaf_status gather_sort(gatherer *g, const uint64_t **counts);
sheaf_status gather_take(gatherer *g, size_t cell, state **empty);
void gather_reset(gatherer *g);

#endif
