/* A grid's cells, for a function that has no narrow cells. Each state is stored as the bytes that
 * the function's encoder writes, so a cell with few values takes little memory.
 *
 * Cells lie in pages. A change is *staged*: it writes new pages, and keeps the old ones until
 * packed_end_change. All that follows needs the default floating-point mode. */
#ifndef SHEAF_CELLS_PACKED_H
#define SHEAF_CELLS_PACKED_H

#include "core/state.h"

enum { PACKED_PAGE = 16 };

typedef struct packed_cells packed_cells;

/* The function must outlive them. */
sheaf_status packed_create(const sheaf_fn *fn, size_t count, packed_cells **cells);
void packed_free(packed_cells *cells);
void packed_reset(packed_cells *cells);
size_t packed_memory(const packed_cells *cells);

uint64_t packed_count(const packed_cells *cells, size_t cell);

/* Replaces what the state held. */
sheaf_status packed_load(const packed_cells *cells, size_t cell, state *into);

/* Writes the bytes that state_encode would. The function must have a coder. */
void packed_encode(const packed_cells *cells, size_t cell, byte_writer *out);

/* One thread's working memory. A zeroed struct is ready to use. */
typedef struct packer {
    _Alignas(BLOCK_ALIGNMENT) state *merged;
    buffer bytes;
} packer;

void packer_release(packer *p);

/* Merges a state into each of that page's first `count` cells. Threads may stage different
 * pages. */
sheaf_status packed_stage(packed_cells *cells, size_t number, state *const *states, size_t count,
                          packer *p);

/* Keeps the staged pages if the status is SHEAF_OK, and otherwise the old ones. It passes the
 * status on. */
sheaf_status packed_end_change(packed_cells *cells, sheaf_status status);

#endif
