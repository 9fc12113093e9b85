/* Merges a box of one grid into another, a row of the box at a time. */
#include "cells/merge.h"
#include "cells/strip.h"
#include "grid/grid.h"
#include "simd/float_mode.h"

typedef struct box {
    const sheaf_grid *grid;
    const size_t *origin; /* null for the first cell */
    const size_t *shape;
} box;

static size_t corner_of(box b, size_t axis) { return b.origin ? b.origin[axis] : 0; }
static size_t row_length_of(box b) { return b.grid->rank > 0 ? b.shape[b.grid->rank - 1] : 1; }

/* The grid's number for a cell of the box, which counts in C order. */
static size_t cell_in(box b, size_t position)
{
    size_t cell = 0;
    for (size_t axis = b.grid->rank, stride = 1; axis-- > 0; stride *= b.grid->shape[axis]) {
        cell += (corner_of(b, axis) + position % b.shape[axis]) * stride;
        position /= b.shape[axis];
    }
    return cell;
}

static sheaf_status merge_narrow(sheaf_grid *grid, box to, box from, size_t count, size_t length)
{
    narrow_cells *more = NULL;
    size_t *starts = allocate(count / length * sizeof *starts);
    sheaf_status status = starts ? narrow_create_scratch(grid->fn, count, &more) : SHEAF_ERR_MEMORY;
    for (size_t at = 0; at < count && status == SHEAF_OK; at += length) {
        starts[at / length] = cell_in(to, at);
        status =
            narrow_copy(more, from.grid->narrow, (cell_transfer){at, cell_in(from, at), length});
    }
    if (status == SHEAF_OK)
        status = narrow_commit(grid->narrow, more, starts, length, grid->fn->isa);
    narrow_free(more);
    release(starts);
    return status;
}

static sheaf_status stage_box(sheaf_grid *grid, box to, box from, size_t count, strip *page,
                              packer *p)
{
    TRY(strip_begin(page, grid->fn, false, PACKED_PAGE));
    for (size_t at = 0; at < count;) {
        const size_t number = cell_in(to, at) / PACKED_PAGE;
        strip_move_to(page, number * PACKED_PAGE, PACKED_PAGE);
        for (; at < count && cell_in(to, at) / PACKED_PAGE == number; at++)
            TRY(packed_load(from.grid->packed, cell_in(from, at),
                            page->states[cell_in(to, at) % PACKED_PAGE]));
        TRY(packed_stage(grid->packed, number, page->states, PACKED_PAGE, p));
    }
    return SHEAF_OK;
}

static sheaf_status merge_packed(sheaf_grid *grid, box to, box from, size_t count)
{
    strip page = {0};
    packer p = {0};
    const sheaf_status status = stage_box(grid, to, from, count, &page, &p);
    strip_release(&page);
    packer_release(&p);
    return packed_end_change(grid->packed, status);
}

static sheaf_status check_box(box b, const char *whose)
{
    for (size_t axis = 0; axis < b.grid->rank; axis++)
        if (b.shape[axis] > b.grid->shape[axis] ||
            corner_of(b, axis) > b.grid->shape[axis] - b.shape[axis])
            return FAIL(SHEAF_ERR_ARGUMENT,
                        "the box has %zu cells from %zu along axis %zu, and %s has %zu",
                        b.shape[axis], corner_of(b, axis), axis, whose, b.grid->shape[axis]);
    return SHEAF_OK;
}

static sheaf_status check_alike(const sheaf_grid *grid, const sheaf_grid *other)
{
    REQUIRE(grid);
    REQUIRE(other);
    if (grid == other)
        return FAIL(SHEAF_ERR_ARGUMENT, "cannot merge a grid into itself");
    TRY(fn_check_mergeable(grid->fn, other->fn));
    if (grid->rank != other->rank)
        return FAIL(SHEAF_ERR_MISMATCH,
                    "cannot merge a grid whose shape has rank %zu into one of rank %zu",
                    other->rank, grid->rank);
    return SHEAF_OK;
}

sheaf_status sheaf_grid_merge_box(sheaf_grid *grid, const size_t *origin, const sheaf_grid *other,
                                  const size_t *other_origin, const size_t *shape)
{
    const box to = {grid, origin, shape};
    const box from = {other, other_origin, shape};
    size_t count = 0;
    TRY(check_alike(grid, other));
    if (grid->rank > 0)
        REQUIRE(shape);
    TRY(check_box(to, "the grid"));
    TRY(check_box(from, "the other grid"));
    TRY(count_cells(grid->rank, shape, &count));
    if (count == 0)
        return SHEAF_OK;
    TRY(grid_merge_device_share(grid));
    TRY(grid_merge_device_share(other));
    const size_t length = count == grid->count && count == other->count ? count : row_length_of(to);
    const float_mode callers = float_mode_enter();
    const sheaf_status status = grid->narrow ? merge_narrow(grid, to, from, count, length)
                                             : merge_packed(grid, to, from, count);
    float_mode_leave(callers);
    return status;
}

sheaf_status sheaf_grid_merge(sheaf_grid *grid, const sheaf_grid *other)
{
    TRY(check_alike(grid, other));
    for (size_t axis = 0; axis < grid->rank; axis++)
        if (grid->shape[axis] != other->shape[axis])
            return FAIL(
                SHEAF_ERR_MISMATCH,
                "cannot merge a grid whose shape has %zu cells along axis %zu into one with %zu",
                other->shape[axis], axis, grid->shape[axis]);
    return sheaf_grid_merge_box(grid, NULL, other, NULL, grid->shape);
}
