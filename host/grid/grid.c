/* Creating, freeing, swapping and describing a grid. */
#include "grid/grid.h"

#include "sheaf/transport.h"

sheaf_status sheaf_grid_create(const sheaf_fn *fn, size_t rank, const size_t *shape,
                               sheaf_grid **grid)
{
    REQUIRE(fn);
    REQUIRE(grid);
    if (rank > SHEAF_MAX_RANK)
        return FAIL(SHEAF_ERR_ARGUMENT, "the rank of the grid is %zu, and the limit is %d", rank,
                    SHEAF_MAX_RANK);
    if (rank > 0)
        REQUIRE(shape);
    size_t count = 0;
    TRY(count_cells(rank, shape, &count));
    sheaf_grid *made = allocate(sizeof *made);
    if (!made)
        return SHEAF_ERR_MEMORY;
    *made = (sheaf_grid){fn_retain(fn), rank, count, .lock = PTHREAD_MUTEX_INITIALIZER};
    for (size_t axis = 0; axis < rank; axis++)
        made->shape[axis] = shape[axis];
    const sheaf_status status = fn->lacks_narrow_cells ? packed_create(fn, count, &made->packed)
                                                       : narrow_create(fn, count, &made->narrow);
    if (status == SHEAF_OK)
        *grid = made;
    else
        sheaf_grid_free(made);
    return status;
}

void sheaf_grid_free(sheaf_grid *grid)
{
    if (!grid)
        return;
    grid_drop_device_share(grid);
    narrow_free(grid->narrow);
    packed_free(grid->packed);
    sheaf_fn_free(grid->fn);
    release(grid);
}

/* Cells point to their function, so the functions are swapped too. */
sheaf_status sheaf_grid_swap(sheaf_grid *a, sheaf_grid *b)
{
    REQUIRE(a);
    REQUIRE(b);
    TRY(fn_check_mergeable(a->fn, b->fn));
    if (a->rank != b->rank || memcmp(a->shape, b->shape, a->rank * sizeof *a->shape) != 0)
        return FAIL(SHEAF_ERR_MISMATCH, "the grids have different shapes");
    const sheaf_grid held = {
        .fn = a->fn, .narrow = a->narrow, .packed = a->packed, .on_device = a->on_device};
    a->fn = b->fn;
    a->narrow = b->narrow;
    a->packed = b->packed;
    a->on_device = b->on_device;
    b->fn = held.fn;
    b->narrow = held.narrow;
    b->packed = held.packed;
    b->on_device = held.on_device;
    return SHEAF_OK;
}

void sheaf_grid_reset(sheaf_grid *grid)
{
    if (!grid)
        return;
    grid_drop_device_share(grid);
    if (grid->narrow)
        narrow_reset(grid->narrow, grid->count, false);
    else
        packed_reset(grid->packed);
}

const sheaf_fn *sheaf_grid_fn(const sheaf_grid *grid) { return grid ? grid->fn : NULL; }
size_t sheaf_grid_rank(const sheaf_grid *grid) { return grid ? grid->rank : 0; }
const size_t *sheaf_grid_shape(const sheaf_grid *grid) { return grid ? grid->shape : NULL; }

size_t sheaf_grid_memory(const sheaf_grid *grid)
{
    if (!grid)
        return 0;
    pthread_mutex_lock((pthread_mutex_t *)&grid->lock);
    const device_share *share = grid->on_device;
    size_t bytes =
        sizeof *grid + (grid->narrow ? narrow_memory(grid->narrow) : packed_memory(grid->packed));
    bytes += share ? sizeof *share + share->cells.now.capacity + share->cells.next.capacity : 0;
    for (size_t i = 0; share && i < CELL_SUM_COUNT; i++)
        bytes += spills_memory(&share->resident.spills[i]);
    pthread_mutex_unlock((pthread_mutex_t *)&grid->lock);
    return bytes;
}
