/* A grid as saved bytes; see docs/saved-state.md. */
#include "cells/strip.h"
#include "fns/saved.h"
#include "grid/grid.h"

static sheaf_status write_narrow(const narrow_cells *cells, byte_writer *out)
{
    wide_room room = {0};
    state *scratch = state_create(cells->fn);
    if (!scratch)
        return SHEAF_ERR_MEMORY;
    for (size_t cell = 0; cell < cells->count; cell++) {
        narrow_load(cells, cell, scratch, &room);
        (void)state_encode(scratch, out); /* the states of narrow cells always encode */
    }
    state_free(scratch);
    return SHEAF_OK;
}

static sheaf_status write_grid(const void *thing, byte_writer *out)
{
    const sheaf_grid *grid = thing;
    put_varint(out, grid->rank);
    for (size_t axis = 0; axis < grid->rank; axis++)
        put_varint(out, grid->shape[axis]);
    if (grid->narrow)
        return write_narrow(grid->narrow, out);
    for (size_t cell = 0; cell < grid->count; cell++)
        packed_encode(grid->packed, cell, out);
    return SHEAF_OK;
}

sheaf_status sheaf_grid_encode(const sheaf_grid *grid, void *bytes, size_t capacity, size_t *size)
{
    REQUIRE(grid);
    TRY(grid_merge_device_share(grid));
    return saved_write(SAVED_GRID, grid->fn, write_grid, grid, bytes, capacity, size);
}

static sheaf_status read_cells(sheaf_grid *grid, byte_reader *in, strip *page, packer *p)
{
    wide_room room = {0};
    TRY(strip_begin(page, grid->fn, false, lesser(PACKED_PAGE, grid->count)));
    if (grid->narrow)
        TRY(narrow_separate_counts(grid->narrow));
    for (size_t first = 0; first < grid->count; first += PACKED_PAGE) {
        strip_move_to(page, first, lesser(PACKED_PAGE, grid->count - first));
        for (size_t i = 0; i < page->count; i++) {
            TRY(state_decode(page->states[i], in));
            if (grid->narrow)
                TRY(narrow_store(grid->narrow, first + i, page->states[i], &room));
        }
        if (grid->packed)
            TRY(packed_stage(grid->packed, first / PACKED_PAGE, page->states, page->count, p));
    }
    return require_end(in);
}

static sheaf_status read_grid(const sheaf_fn *fn, byte_reader *in, void *result)
{
    sheaf_grid **made = result;
    uint64_t rank = 0;
    size_t shape[SHEAF_MAX_RANK];
    size_t count = 0;
    TRY(get_varint(in, SHEAF_MAX_RANK, &rank));
    for (size_t axis = 0; axis < rank; axis++)
        TRY(get_varint(in, SIZE_MAX, &shape[axis]));
    if (count_cells(rank, shape, &count) != SHEAF_OK || count > in->left)
        return CORRUPT("a grid has too few bytes for its cells");
    TRY(sheaf_grid_create(fn, rank, shape, made));

    strip page = {0};
    packer p = {0};
    const sheaf_status status = read_cells(*made, in, &page, &p);
    strip_release(&page);
    packer_release(&p);
    return (*made)->packed ? packed_end_change((*made)->packed, status) : status;
}

sheaf_status sheaf_grid_decode(const sheaf_fn *fn, const void *bytes, size_t size,
                               sheaf_grid **grid)
{
    REQUIRE(grid);
    sheaf_grid *made = NULL;
    const sheaf_status status = saved_read(SAVED_GRID, fn, read_grid, &made, bytes, size);
    if (status == SHEAF_OK)
        *grid = made;
    else
        sheaf_grid_free(made);
    return status;
}
