/* Scatters values into a grid. Each thread fills narrow cells of its own, which are then merged. */
#include "grid/scatter.h"

#include "cells/merge.h"
#include "cells/scatter.h"
#include "dispatch/schedule.h"
#include "dispatch/team.h"
#include "simd/float_mode.h"

enum { CELLS_WORTH_A_SORTED_VALUE = 8 };

typedef struct worker {
    _Alignas(BLOCK_ALIGNMENT) scatterer scatterer;
} worker;

typedef struct scattering {
    const sheaf_grid *grid;
    const input *in;
    isa isa;
    size_t worker_count;
    worker *workers;
} scattering;

static sheaf_status scatter_share(void *shared, size_t number)
{
    const scattering *s = shared;
    const span own = even_share(s->in->count, number, s->worker_count);
    scatterer *w = &s->workers[number].scatterer;
    int64_t room[LONGEST_FEED];
    TRY(scatter_begin(w, s->isa, s->grid->fn, s->in));
    TRY(scatter_reserve(w, s->grid->count));
    for (uint64_t done = 0; done < own.count;) {
        const size_t count = feeder_piece(&w->feeder, own.begin + done, own.count - done);
        const tile t = feeder_read_packed(&w->feeder, own.begin + done, count);
        const int64_t *numbers = NULL;
        TRY(cell_numbers_of(s->grid, s->in, &t, room, &numbers));
        TRY(scatter_tile(w, &t, numbers));
        done += count;
    }
    return scatter_flush(w);
}

static sheaf_status scatter_into_all(sheaf_ctx *ctx, sheaf_grid *grid, const input *in)
{
    const size_t workers =
        lesser(threads_for(ctx, in->count), in->count / greater(4 * grid->count, 1) + 1);
    scattering s = {grid, in, ctx->isa, workers, allocate(workers * sizeof(worker))};
    if (!s.workers)
        return SHEAF_ERR_MEMORY;
    sheaf_status status = team_run(workers, scatter_share, &s);
    narrow_cells *all = s.workers->scatterer.cells;
    for (size_t i = 1; i < workers && status == SHEAF_OK; i++)
        status = narrow_merge(all, s.workers[i].scatterer.cells, (cell_transfer){0, 0, grid->count},
                              ctx->isa);
    if (status == SHEAF_OK)
        status = narrow_commit(grid->narrow, all, &(size_t){0}, grid->count, ctx->isa);
    for (worker *w = s.workers; w < s.workers + workers; w++) {
        if (status == SHEAF_OK)
            ctx_count_cells(ctx, &w->scatterer.feeder.report);
        scatter_release(&w->scatterer);
    }
    release(s.workers);
    return status;
}

sheaf_status sheaf_grid_scatter(sheaf_ctx *ctx, sheaf_grid *grid, sheaf_view cells,
                                sheaf_view values, const sheaf_add_options *options)
{
    REQUIRE(grid);
    input in;
    TRY(ctx_resolve(&ctx));
    if (!is_integer(cells.type))
        return FAIL(SHEAF_ERR_ARGUMENT, "cell numbers are integers, not %s",
                    label_of(cells.type).text);
    TRY(input_prepare(&in, grid->fn, &values, options,
                      (input_extras){&cells, .role_of_keys = "array of cell numbers"}));
    if (in.count == 0)
        return SHEAF_OK;
    if (!runs_on_cpu(ctx, &in))
        return grid->narrow ? grid_feed_on_device(ctx, grid, &in, NULL)
                            : FAIL(SHEAF_ERR_UNSUPPORTED,
                                   "a device scatters only into narrow cells, which %s lacks: it "
                                   "needs data in host memory, and a context with the CPU",
                                   grid->fn->description);
    TRY(grid_merge_device_share(grid));

    const bool are_few =
        in.count <= LONGEST_SORTED_BATCH && in.count < grid->count / CELLS_WORTH_A_SORTED_VALUE;
    const float_mode callers = float_mode_enter();
    const sheaf_status status = (grid->packed ? scatter_into_packed
                                 : are_few    ? scatter_into_few
                                              : scatter_into_all)(ctx, grid, &in);
    float_mode_leave(callers);
    if (status == SHEAF_OK)
        ctx_count_cpu(ctx, in.count);
    return status;
}
