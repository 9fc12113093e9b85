/* Results that go to device memory. Those of a device's narrow cells are rounded there if they can
 * be. All others are made on the host, and sent. */
#include "core/last_error.h"
#include "dispatch/schedule.h"
#include "grid/device_axes.h"
#include "simd/float_mode.h"

typedef struct device_output {
    stream view;
    size_t count; /* of the results */
    device *device;
} device_output;

static sheaf_status check_output(sheaf_ctx *ctx, const sheaf_fn *fn, size_t cells,
                                 const sheaf_view *results, device_output *out)
{
    TRY(stream_of_view(results, "results", &out->view));
    if (!is_number(results->type) || results->data || results->rank != 1 ||
        results->strides[0] != (ptrdiff_t)width_of(results->type) ||
        !is_aligned(results->type, results->offset))
        return FAIL(SHEAF_ERR_ARGUMENT, "the results need an aligned array of numbers, from "
                                        "sheaf_cuda_array or sheaf_cl_array");
    TRY(count_cell_results(fn->parts, fn->part_count, cells,
                           &(sheaf_output){results->type, NULL, results->shape[0]}, &out->count));
    return out->count > 0 ? device_for_output(ctx, &out->view, &out->device) : SHEAF_OK;
}

/* The data is null if there is no memory. */
static sheaf_output room_on_host(const device_output *out)
{
    return (sheaf_output){out->view.type, allocate(out->count * width_of(out->view.type)),
                          out->count};
}

/* Sends the results if the status is SHEAF_OK, and releases them. */
static sheaf_status send(const device_output *out, sheaf_output results, sheaf_status status)
{
    if (status == SHEAF_OK) {
        status = device_begin_after_caller(out->device);
        if (status == SHEAF_OK)
            status = device_write(out->device, &out->view, 0, results.data,
                                  out->count * width_of(results.type));
        device_end(out->device);
    }
    release(results.data);
    return status;
}

static sheaf_status refuse_overlap(const input *in, const stream *results)
{
    const uintptr_t begin = (uintptr_t)results->buffer + (uintptr_t)results->covered.begin;
    const uintptr_t end = (uintptr_t)results->buffer + (uintptr_t)results->covered.end;
    for (const stream *s = in->streams; s < in->streams + STREAMS; s++) {
        const bool is_comparable = s->buffer && s->api == results->api &&
                                   (s->api == API_CUDA || s->buffer == results->buffer);
        if (is_comparable && (uintptr_t)s->buffer + (uintptr_t)s->covered.begin < end &&
            begin < (uintptr_t)s->buffer + (uintptr_t)s->covered.end)
            return FAIL(SHEAF_ERR_ARGUMENT, "the results overlap the %s", s->role);
    }
    return SHEAF_OK;
}

sheaf_status sheaf_combine_axes_to(sheaf_ctx *ctx, const sheaf_fn *fn, sheaf_view values,
                                   uint32_t axes, const sheaf_add_options *options,
                                   sheaf_view results)
{
    REQUIRE(fn);
    cell_layout l = {fn};
    device_output out;
    uint32_t kept = 0;
    TRY(ctx_resolve(&ctx));
    TRY(check_axes(&l, &values, axes, options, &kept));
    TRY(check_output(ctx, fn, l.cell_count, &results, &out));
    if (out.count == 0)
        return SHEAF_OK;
    TRY(refuse_overlap(&l.in, &out.view));
    if (goes_to_device_cells(ctx, fn, &l.in) && device_holds_cells(out.device) &&
        QUIETLY(device_accepts(out.device, fn, &l.in)) == SHEAF_OK) {
        const float_mode callers = float_mode_enter();
        const sheaf_status status =
            combine_axes_on_device(&(device_axes){ctx, &l, kept, NULL, &out.view, out.device});
        float_mode_leave(callers);
        return status;
    }
    sheaf_output on_host = room_on_host(&out);
    const sheaf_status status = on_host.data
                                    ? sheaf_combine_axes(ctx, fn, values, axes, options, &on_host)
                                    : SHEAF_ERR_MEMORY;
    return send(&out, on_host, status);
}

static bool lies_wholly_on(const sheaf_grid *grid, const device *d)
{
    return grid->on_device && grid->on_device->resident.device == d &&
           grid->narrow->most_count == 0;
}

static sheaf_status write_from_device(isa set, const resident_cells *cells,
                                      const device_output *out)
{
    const float_mode callers = float_mode_enter();
    sheaf_status status = device_begin_after_caller(out->device);
    if (status == SHEAF_OK)
        status = resident_write(cells, set, &out->view, 0);
    device_end(out->device);
    float_mode_leave(callers);
    return status;
}

sheaf_status sheaf_grid_extract_to(sheaf_ctx *ctx, const sheaf_grid *grid, sheaf_view results)
{
    REQUIRE(grid);
    device_output out;
    TRY(ctx_resolve(&ctx));
    TRY(check_output(ctx, grid->fn, grid->count, &results, &out));
    if (out.count == 0)
        return SHEAF_OK;
    pthread_mutex_lock((pthread_mutex_t *)&grid->lock);
    const bool is_there = lies_wholly_on(grid, out.device);
    sheaf_status status =
        is_there ? write_from_device(ctx->isa, &grid->on_device->resident, &out) : SHEAF_OK;
    pthread_mutex_unlock((pthread_mutex_t *)&grid->lock);
    if (is_there)
        return status;
    sheaf_output on_host = room_on_host(&out);
    status = on_host.data ? sheaf_grid_extract(ctx, grid, &on_host) : SHEAF_ERR_MEMORY;
    return send(&out, on_host, status);
}
