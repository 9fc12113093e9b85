/* Combines along axes in one call. Each strip is extracted while it is in the cache, so the states
 * of all the cells never exist at once. */
#include "cells/combine.h"
#include "grid/device_axes.h"
#include "simd/float_mode.h"

typedef struct along_axes {
    const cell_layout *layout;
    cell_output output;
} along_axes;

static sheaf_status extract_strip(void *shared, size_t worker, const strip *s)
{
    const along_axes *a = shared;
    extractor *x = &a->output.extractors[worker];
    for (size_t done = 0; done < s->count;) {
        const cell_numbers n =
            numbers_from(&a->layout->order, s->first + done, s->narrow ? s->count - done : 1);
        char *row = row_of(&a->output, n.first);
        TRY(s->narrow ? extract_narrow(x, s->narrow, done, n.count, row, n.step)
                      : extract_state(x, s->states[done], row));
        done += n.count;
    }
    return SHEAF_OK;
}

/* There is nothing to discard, since every row will be written again. */
static void restart(void *shared) {}

sheaf_status sheaf_combine_axes(sheaf_ctx *ctx, const sheaf_fn *fn, sheaf_view values,
                                uint32_t axes, const sheaf_add_options *options, sheaf_output *out)
{
    REQUIRE(fn);
    REQUIRE(out);
    cell_layout l = {fn};
    along_axes a = {&l};
    uint32_t kept = 0;
    TRY(ctx_resolve(&ctx));
    TRY(check_axes(&l, &values, axes, options, &kept));
    const bool in_device_cells = goes_to_device_cells(ctx, fn, &l.in);
    if (!in_device_cells)
        TRY(layout_of_axes(&l, ctx, kept, false));

    const bool is_direct =
        l.is_narrow && may_write_directly(out, l.cell_count) && !input_overlaps(&l.in, out);
    const float_mode callers = float_mode_enter();
    sheaf_status status = cell_output_begin(&a.output, ctx, fn, NULL, l.cell_count,
                                            workers_for(ctx, &l), is_direct, out);
    if (status == SHEAF_OK)
        status = in_device_cells
                     ? combine_axes_on_device(&(device_axes){ctx, &l, kept, &a.output})
                     : combine_cells(ctx, &l, a.output.workers,
                                     &(strip_sink){extract_strip, restart, &a, is_direct});
    float_mode_leave(callers);
    return cell_output_end(&a.output, ctx, status);
}
