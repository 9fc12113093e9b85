/* Adds an array to a grid, with some of its axes combined away. */
#include "cells/combine.h"
#include "cells/in_place.h"
#include "cells/merge.h"
#include "grid/grid.h"
#include "simd/float_mode.h"

typedef struct narrow_add {
    const cell_layout *layout;
    narrow_cells *more;
    pthread_mutex_t lock; /* two workers' cells may share a page of spills */
    wide_room room;
} narrow_add;

static sheaf_status place_cells(narrow_add *add, const strip *s)
{
    for (size_t done = 0; done < s->count;) {
        const cell_numbers n = numbers_from(&add->layout->order, s->first + done, s->count - done);
        const size_t length = n.step == 1 && s->narrow ? n.count : 1;
        for (size_t i = 0; i < n.count; i += length, done += length) {
            const size_t cell = n.first + i * (size_t)n.step;
            TRY(s->narrow ? narrow_copy(add->more, s->narrow, (cell_transfer){cell, done, length})
                          : narrow_store(add->more, cell, s->states[done], &add->room));
        }
    }
    return SHEAF_OK;
}

static sheaf_status place_strip(void *shared, size_t worker, const strip *s)
{
    narrow_add *add = shared;
    pthread_mutex_lock(&add->lock);
    const sheaf_status status = place_cells(add, s);
    pthread_mutex_unlock(&add->lock);
    return status;
}

static void restart_narrow(void *shared)
{
    narrow_cells *more = ((narrow_add *)shared)->more;
    narrow_reset(more, more->count, true);
}

static sheaf_status add_to_narrow(sheaf_ctx *ctx, sheaf_grid *grid, const cell_layout *l)
{
    narrow_add add = {l, .lock = PTHREAD_MUTEX_INITIALIZER};
    sheaf_status status = narrow_create_scratch(grid->fn, grid->count, &add.more);
    if (status == SHEAF_OK)
        status = combine_cells(ctx, l, workers_for(ctx, l),
                               &(strip_sink){place_strip, restart_narrow, &add});
    if (status == SHEAF_OK)
        status = narrow_commit(grid->narrow, add.more, &(size_t){0}, grid->count, ctx->isa);
    narrow_free(add.more);
    return status;
}

typedef struct packed_add {
    packed_cells *cells;
    packer *packers;
} packed_add;

static sheaf_status stage_strip(void *shared, size_t worker, const strip *s)
{
    const packed_add *add = shared;
    return packed_stage(add->cells, s->first / PACKED_PAGE, s->states, s->count,
                        &add->packers[worker]);
}

static void restart_packed(void *shared)
{
    (void)packed_end_change(((packed_add *)shared)->cells, SHEAF_ERR_DEVICE);
}

static sheaf_status add_to_packed(sheaf_ctx *ctx, sheaf_grid *grid, const cell_layout *l)
{
    const size_t workers = workers_for(ctx, l);
    packed_add add = {grid->packed, allocate(workers * sizeof(packer))};
    if (!add.packers)
        return SHEAF_ERR_MEMORY;
    const sheaf_status status = combine_cells(
        ctx, l, workers,
        &(strip_sink){stage_strip, restart_packed, &add, .strip_length = PACKED_PAGE});
    for (size_t i = 0; i < workers; i++)
        packer_release(&add.packers[i]);
    release(add.packers);
    return packed_end_change(grid->packed, status);
}

static sheaf_status check_shape(const sheaf_grid *grid, const input *in, uint32_t kept)
{
    size_t shape[SHEAF_MAX_RANK];
    const size_t rank = kept_shape(in, kept, shape);
    if (rank != grid->rank)
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "the grid's shape has rank %zu, and what remains of the values has rank %zu",
                    grid->rank, rank);
    for (size_t axis = 0; axis < rank; axis++)
        if (shape[axis] != grid->shape[axis])
            return FAIL(SHEAF_ERR_ARGUMENT,
                        "the grid's shape has %zu cells along axis %zu, and what remains of the "
                        "values has %zu",
                        grid->shape[axis], axis, shape[axis]);
    return SHEAF_OK;
}

static sheaf_status add(sheaf_ctx *ctx, sheaf_grid *grid, cell_layout *l, uint32_t kept)
{
    /* With one value for each cell, the cells take more memory than the values. So they are visited
     * in their own order, and not in that of the values. */
    const bool is_field = l->in.count == grid->count;
    l->is_for_device_cells = goes_to_device_cells(ctx, grid->fn, &l->in);
    TRY(layout_of_axes(l, ctx, kept, is_field || grid->packed));
    if (l->is_for_device_cells)
        return grid_feed_on_device(ctx, grid, &l->in, l);
    TRY(grid_merge_device_share(grid));
    if (grid->packed)
        return add_to_packed(ctx, grid, l);
    if (is_field && l->on_cpu && grid->narrow->most_count < INT64_MAX)
        return add_in_place(ctx, grid->narrow, &l->in);
    return add_to_narrow(ctx, grid, l);
}

sheaf_status sheaf_grid_add(sheaf_ctx *ctx, sheaf_grid *grid, sheaf_view values, uint32_t axes,
                            const sheaf_add_options *options)
{
    REQUIRE(grid);
    cell_layout l = {grid->fn};
    uint32_t kept = 0;
    TRY(ctx_resolve(&ctx));
    TRY(check_axes(&l, &values, axes, options, &kept));
    TRY(check_shape(grid, &l.in, kept));
    if (l.in.count == 0)
        return SHEAF_OK;
    const float_mode callers = float_mode_enter();
    const sheaf_status status = add(ctx, grid, &l, kept);
    float_mode_leave(callers);
    return status;
}
