/* A grid's results and counts. Each thread takes an even share of the cells. */
#include "dispatch/team.h"
#include "grid/cell_output.h"
#include "grid/grid.h"
#include "simd/float_mode.h"

enum { NARROW_RESULT_COST = 4, PACKED_RESULT_COST = 256 }; /* of a cell, in values added */

typedef struct extraction {
    const sheaf_grid *grid;
    cell_output output;
} extraction;

static sheaf_status extract_share(void *shared, size_t worker)
{
    const extraction *e = shared;
    const span own = even_share(e->grid->count, worker, e->output.workers);
    extractor *x = &e->output.extractors[worker];
    if (e->grid->narrow)
        return extract_narrow(x, e->grid->narrow, own.begin, own.count,
                              row_of(&e->output, own.begin), 1);
    for (size_t cell = own.begin; cell < own.begin + own.count; cell++) {
        TRY(packed_load(e->grid->packed, cell, x->scratch));
        TRY(extract_state(x, x->scratch, row_of(&e->output, cell)));
    }
    return SHEAF_OK;
}

static sheaf_status extract(sheaf_ctx *ctx, const sheaf_grid *grid, const part *only,
                            sheaf_output *out)
{
    REQUIRE(out);
    TRY(ctx_resolve(&ctx));
    TRY(grid_merge_device_share(grid));
    extraction e = {grid};
    const size_t workers =
        threads_for(ctx, grid->count * (grid->narrow ? NARROW_RESULT_COST : PACKED_RESULT_COST));
    sheaf_status status =
        cell_output_begin(&e.output, ctx, grid->fn, only, grid->count, workers,
                          grid->narrow && may_write_directly(out, grid->count), out);
    if (status == SHEAF_OK)
        status = team_run(workers, extract_share, &e);
    return cell_output_end(&e.output, ctx, status);
}

sheaf_status sheaf_grid_extract(sheaf_ctx *ctx, const sheaf_grid *grid, sheaf_output *out)
{
    REQUIRE(grid);
    return extract(ctx, grid, NULL, out);
}

sheaf_status sheaf_grid_extract_part(sheaf_ctx *ctx, const sheaf_grid *grid, size_t part,
                                     sheaf_output *out)
{
    REQUIRE(grid);
    const struct part *found = NULL;
    TRY(fn_part(grid->fn, part, &found));
    return extract(ctx, grid, found, out);
}

static sheaf_status put_counts(const sheaf_grid *grid, results *r)
{
    TRY(results_expect(r, "a count", SHEAF_I64));
    for (size_t cell = 0; cell < grid->count; cell++)
        TRY(put_integer(r, grid->narrow ? count_of(grid->narrow, cell)
                                        : packed_count(grid->packed, cell)));
    return SHEAF_OK;
}

sheaf_status sheaf_grid_counts(const sheaf_grid *grid, sheaf_output *out)
{
    REQUIRE(grid);
    REQUIRE(out);
    results r;
    TRY(results_begin(&r, out));
    if (grid->count > out->capacity)
        return output_expect(out, grid->count, "counts");
    TRY(grid_merge_device_share(grid));
    const float_mode callers = float_mode_enter();
    const sheaf_status status = put_counts(grid, &r);
    float_mode_leave(callers);
    return results_end(&r, status, out);
}
