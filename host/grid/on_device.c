/* A grid that is fed on a device. The host's cells keep what they had, and the device's start
 * empty, so nothing is ever sent to it. The grid's state is the two merged. */
#include "cells/merge.h"
#include "core/last_error.h"
#include "dispatch/schedule.h"
#include "grid/grid.h"
#include "simd/float_mode.h"

/* The device must have been begun. */
static void free_share(device_share *share)
{
    device_release_cells(share->resident.device, &share->cells);
    resident_release_spills(&share->resident);
    release(share);
}

void grid_drop_device_share(sheaf_grid *grid)
{
    if (!grid->on_device)
        return;
    device *d = grid->on_device->resident.device;
    (void)QUIETLY(device_begin(d));
    free_share(grid->on_device);
    device_end(d);
    device_release(d);
    grid->on_device = NULL;
}

static sheaf_status load_share(const device_share *share, narrow_cells *into)
{
    device *d = share->resident.device;
    sheaf_status status = device_begin(d);
    if (status == SHEAF_OK)
        status = resident_load(&share->resident, into);
    device_end(d);
    if (status != SHEAF_ERR_DEVICE)
        return status;
    return FAIL(status,
                "%s holds what was added to the grid since it was last read, and that is lost "
                "unless the device recovers: %s",
                device_name(d), sheaf_last_error());
}

static sheaf_status merge_share(sheaf_grid *grid)
{
    narrow_cells *more = NULL;
    const float_mode callers = float_mode_enter();
    sheaf_status status = narrow_create_scratch(grid->fn, grid->count, &more);
    if (status == SHEAF_OK)
        status = load_share(grid->on_device, more);
    if (status == SHEAF_OK)
        status = narrow_commit(grid->narrow, more, &(size_t){0}, grid->count, grid->fn->isa);
    float_mode_leave(callers);
    narrow_free(more);
    if (status == SHEAF_OK)
        grid_drop_device_share(grid);
    return status;
}

sheaf_status grid_merge_device_share(const sheaf_grid *grid)
{
    sheaf_grid *own = (sheaf_grid *)grid;
    pthread_mutex_lock(&own->lock);
    const sheaf_status status = own->on_device ? merge_share(own) : SHEAF_OK;
    pthread_mutex_unlock(&own->lock);
    return status;
}

typedef struct feeding {
    sheaf_grid *grid;
    const input *in;
    const cell_layout *layout;
    uint64_t most_added; /* to one cell */
} feeding;

static sheaf_status feed_share(const feeding *f, device_share *share)
{
    TRY(resident_feed(&share->resident, f->in, f->layout));
    share->most_count += f->most_added;
    return SHEAF_OK;
}

static sheaf_status feed(void *shared, device *d)
{
    const feeding *f = shared;
    sheaf_grid *grid = f->grid;
    if (grid->on_device)
        return feed_share(f, grid->on_device);
    device_share *share = allocate(sizeof *share);
    if (!share)
        return SHEAF_ERR_MEMORY;
    *share = (device_share){{grid->fn, d, &share->cells}, {wanted_in_cells(grid->fn), grid->count}};
    const sheaf_status status = feed_share(f, share);
    if (status != SHEAF_OK) {
        free_share(share);
        return status;
    }
    device_retain(d);
    grid->on_device = share;
    return SHEAF_OK;
}

static bool can_feed(const sheaf_ctx *ctx, const device *d, const work *w)
{
    bool is_member = false;
    for (size_t i = 0; i < ctx->device_count; i++)
        is_member |= ctx->devices[i] == d;
    return is_member &&
           (ctx->device_count == 1 || (QUIETLY(device_accepts(d, w->fn, w->in)) == SHEAF_OK &&
                                       QUIETLY(w->accepts(d)) == SHEAF_OK));
}

/* If a count might overflow, this add is merged into the host's cells at once and on its own, so
 * that a refusal discards nothing else. */
sheaf_status grid_feed_on_device(sheaf_ctx *ctx, sheaf_grid *grid, const input *in,
                                 const cell_layout *l)
{
    const uint64_t most_added = l ? l->length : in->count;
    const uint64_t most_so_far =
        grid->narrow->most_count + (grid->on_device ? grid->on_device->most_count : 0);
    const bool may_overflow = most_added > INT64_MAX - most_so_far;
    work w = {grid->fn, in, .task = feed, .shared = &(feeding){grid, in, l, most_added},
              .accepts = l ? device_accepts_cells : device_accepts_scatter};
    if (grid->on_device && (may_overflow || !can_feed(ctx, grid->on_device->resident.device, &w)))
        TRY(grid_merge_device_share(grid));
    w.only = grid->on_device ? grid->on_device->resident.device : NULL;
    TRY(schedule(ctx, w));
    if (!may_overflow)
        return SHEAF_OK;
    const sheaf_status status = grid_merge_device_share(grid);
    grid_drop_device_share(grid);
    return status;
}
