/* Combines groups and slices. Their results are rows with offsets, and so may differ in length. */
#include "sheaf/grouped.h"

#include <inttypes.h>

#include "cells/combine.h"
#include "cells/row_output.h"
#include "simd/float_mode.h"

static sheaf_status put_strip(void *shared, size_t worker, const strip *s)
{
    const row_output *all = shared;
    if (s->narrow)
        return row_buffer_put_narrow(all, &all->each[worker], s->narrow, s->count);
    for (size_t i = 0; i < s->count; i++)
        TRY(row_buffer_put_state(all, &all->each[worker], s->states[i]));
    return SHEAF_OK;
}

static void restart(void *shared) { row_buffer_clear(((row_output *)shared)->each); }

static sheaf_status run(sheaf_ctx *ctx, const cell_layout *l, sheaf_output *results,
                        sheaf_output *result_offsets)
{
    if (l->cell_count > INT32_MAX)
        return FAIL(SHEAF_ERR_ARGUMENT, "there are %zu groups, and the limit is %d", l->cell_count,
                    INT32_MAX);
    row_output all;
    const float_mode callers = float_mode_enter();
    sheaf_status status = row_output_begin(
        &all, ctx, l->fn, &(sheaf_rows){.results = results, .result_offsets = result_offsets},
        workers_for(ctx, l));
    if (status == SHEAF_OK && l->cell_count > 0)
        status = check_result_type(l->fn->parts, l->fn->part_count, results->type);
    if (status == SHEAF_OK)
        status = combine_cells(ctx, l, all.count, &(strip_sink){put_strip, restart, &all});
    float_mode_leave(callers);
    return row_output_end(&all, status);
}

static sheaf_status check_offsets(const sheaf_view *offsets, uint64_t values)
{
    if (!is_offsets(offsets) || offsets->shape[0] == 0)
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "the offsets must be a plain array of i32 or i64, one longer than the groups");
    for (size_t i = 0, before = 0; i < offsets->shape[0]; i++) {
        const int64_t offset = integer_at(offsets->data, width_of(offsets->type), i);
        if (offset < (int64_t)before)
            return FAIL(SHEAF_ERR_ARGUMENT, "offset %zu falls to %" PRId64 ", from %zu", i, offset,
                        before);
        if ((uint64_t)offset > values)
            return FAIL(SHEAF_ERR_ARGUMENT,
                        "offset %zu is %" PRId64 ", and overruns the %" PRIu64 " values", i, offset,
                        values);
        before = (size_t)offset;
    }
    return SHEAF_OK;
}

sheaf_status sheaf_combine_grouped(sheaf_ctx *ctx, const sheaf_fn *fn, sheaf_view values,
                                   sheaf_view offsets, const sheaf_add_options *options,
                                   sheaf_output *results, sheaf_output *result_offsets)
{
    REQUIRE(fn);
    REQUIRE(results);
    cell_layout l = {fn};
    TRY(input_prepare(&l.in, fn, &values, options, (input_extras){.keeps_order = true}));
    if (values.rank != 1)
        return FAIL(SHEAF_ERR_ARGUMENT, "offsets need values of rank 1, not %u", values.rank);
    TRY(check_offsets(&offsets, l.in.count));
    TRY(ctx_resolve(&ctx));
    layout_of_groups(&l, ctx, &offsets);
    return run(ctx, &l, results, result_offsets);
}

sheaf_status sheaf_combine_slices(sheaf_ctx *ctx, const sheaf_fn *fn, sheaf_view values,
                                  size_t axis, const sheaf_add_options *options,
                                  sheaf_output *results, sheaf_output *result_offsets)
{
    REQUIRE(fn);
    REQUIRE(results);
    cell_layout l = {fn};
    TRY(input_check(&l.in, fn, &values, options, (input_extras){0}));
    if (axis >= l.in.rank)
        return FAIL(SHEAF_ERR_ARGUMENT, "there is no axis %zu: the values have rank %zu", axis,
                    l.in.rank);
    TRY(ctx_resolve(&ctx));
    TRY(layout_of_axes(&l, ctx, 1U << axis, true));
    return run(ctx, &l, results, result_offsets);
}
