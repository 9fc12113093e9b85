/* How an input's values map to cells, and the order in which the cells are visited.
 *
 * The input is arranged as three axes: [outer cells][values of a cell][inner cells]. With one inner
 * cell, each cell's values are contiguous positions: a *run*. With more, the values form *rows*,
 * each of which has one value for every inner cell. */
#ifndef SHEAF_CELLS_LAYOUT_H
#define SHEAF_CELLS_LAYOUT_H

#include "common/device_cells.h"
#include "dispatch/cpu.h"

#define MOST_CELLS ((size_t)1 << 40)

typedef struct cell_layout {
    const sheaf_fn *fn;
    input in;
    size_t cell_count;
    uint64_t length;           /* the values of each cell, unless there are offsets */
    const sheaf_view *offsets; /* of groups, or null */
    size_t inner;
    bool on_cpu, is_narrow;
    bool is_for_device_cells, wants_runs; /* the caller sets these before the layout is made */
    bool interleaves;                     /* the cells of neighbouring runs share cache lines */
    cell_order order;
} cell_layout;

/* Counts the cells of a shape, and refuses too many. */
sheaf_status count_cells(size_t rank, const size_t *shape, size_t *count);

/* The error for a cell number of that type, given as 64 bits. */
sheaf_status refuse_cell_number(sheaf_type type, uint64_t number, size_t cell_count);

/* Writes the extents of the kept axes, and returns how many they are. */
size_t kept_shape(const input *in, uint32_t kept, size_t *shape);

/* Checks an input whose `axes` are to be combined. It sets `kept` to the other axes, and counts the
 * cells. */
sheaf_status check_axes(cell_layout *l, const sheaf_view *values, uint32_t axes,
                        const sheaf_add_options *options, uint32_t *kept);

/* For an input that has been checked and not yet arranged. The `kept` axes make the cells. Unless
 * `keeps_order`, those are visited in the order of memory. */
sheaf_status layout_of_axes(cell_layout *l, const sheaf_ctx *ctx, uint32_t kept, bool keeps_order);

/* For an input of one axis, and offsets that have been checked. */
void layout_of_groups(cell_layout *l, const sheaf_ctx *ctx, const sheaf_view *offsets);

/* The first position of a run. */
static inline uint64_t run_begin(const cell_layout *l, size_t cell)
{
    return l->offsets ? (uint64_t)integer_at(l->offsets->data, width_of(l->offsets->type), cell)
                      : l->length * cell;
}

/* Cells that are visited one after another, and whose numbers are evenly spaced. */
typedef struct cell_numbers {
    size_t first;
    ptrdiff_t step;
    size_t count;
} cell_numbers;

/* The numbers of up to `most` cells, starting with the one that is visited `visited`-th. */
cell_numbers numbers_from(const cell_order *order, size_t visited, size_t most);

#endif
