/* Feeds narrow cells along axes or by scatter. It is built once, for f64, and takes every type.
 *
 * The cells `before` are only read, unless they are also those `after`. So the host can drop a
 * change that fails. */
#include "device/batch.h"

#if ELEM_FLOAT && ELEM_BITS == 64 && HAS_WIDE_REAL
#include "device/cell.h"

#define CELLS                                                                           \
    INPUT, __global const ulong *before, __global ulong *after, __global ulong *pieces, \
        __global ulong *key_slots, __global cell_status *status, const cells_header header

/* The constant mask lets the compiler drop the code for reductions that cells never have. */
INLINE uint wanted_by(const cells_header *h) { return h->wanted & (CELL_EXTREMES | CELL_SUMS); }
INLINE size_t pieces_in_all(const cells_header *h)
{
    return (size_t)h->outer * h->pieces * h->columns;
}

INLINE ulong number_of(const cell_order *order, ulong visited)
{
    ulong number = order->rank == 0 ? visited : order->origin;
    UNROLL
    for (int axis = MOST_AXES - 1; axis >= 0; axis--) {
        if (axis >= (int)order->rank)
            continue;
        number += visited % order->shape[axis] * order->strides[axis];
        visited /= order->shape[axis];
    }
    return number;
}

/* What one work-item makes: a piece of a cell, or the cell if it has only one. */
typedef struct piece {
    uint block, turn, column;
    ulong cell_number;
} piece;

INLINE piece piece_of(const cells_header *h, uint item)
{
    piece p = {item / h->columns / h->pieces_after, item / h->columns % h->pieces_after,
               item % h->columns};
    p.cell_number = number_of(&h->order, h->first_visited + p.block * h->columns + p.column);
    return p;
}

INLINE size_t piece_at(const cells_header *h, piece p, uint turn)
{
    return (p.block * h->pieces + turn) * h->columns + p.column;
}

INLINE cell cell_to_begin(const cells_header *h, piece p, __global const ulong *before)
{
    return h->pieces_after > 1 || h->begins_empty
               ? empty_cell()
               : load_cell(wanted_by(h), before + p.cell_number, h->cell_count);
}

INLINE void finish_cell(const cells_header *h, piece p, const cell *c, __global ulong *pieces,
                        __global ulong *after)
{
    const bool is_piece = h->pieces_after > 1;
    store_cell(wanted_by(h), is_piece ? pieces + piece_at(h, p, p.turn) : after + p.cell_number,
               is_piece ? pieces_in_all(h) : h->cell_count, c);
}

__kernel void add_to_cells(CELLS)
{
    const input_buffers in = INPUT_BUFFERS;
    ACROSS_BATCH (item, pieces_in_all(&header)) {
        const piece p = piece_of(&header, item);
        const spill_log log = {status, header.spill_room, p.cell_number};
        cell c = cell_to_begin(&header, p, before);
        for (uint row = p.turn; row < header.rows; row += header.pieces) {
            const element e = element_at(&header.layout, &in,
                                         (p.block * header.rows + row) * header.columns + p.column);
            if (e.is_kept)
                add_element(&c, wanted_by(&header), &e, index_of(&header.layout, &in, &e), log);
        }
        finish_cell(&header, p, &c, pieces, after);
    }
}

/* Merges each cell's pieces into fewer. If pieces_before is 0, it only copies the cells, or empties
 * the pieces. */
__kernel void merge_pieces(CELLS)
{
    ACROSS_BATCH (item, (size_t)header.outer * header.pieces_after * header.columns) {
        const piece p = piece_of(&header, item);
        const spill_log log = {status, header.spill_room, p.cell_number};
        cell c = cell_to_begin(&header, p, before);
        for (uint turn = p.turn; turn < header.pieces_before; turn += header.pieces_after) {
            const cell other = load_cell(wanted_by(&header), pieces + piece_at(&header, p, turn),
                                         pieces_in_all(&header));
            merge_cell(&c, wanted_by(&header), &other, log);
        }
        finish_cell(&header, p, &c, pieces, after);
    }
}

__kernel void clear_status(__global cell_status *status, const cell_status cleared)
{
    if (get_global_id(0) == 0)
        *status = cleared;
}

#if HAS_WIDE_ATOMICS
#include "device/scatter.h"
#endif
#include "device/round_cells.h"
#endif
