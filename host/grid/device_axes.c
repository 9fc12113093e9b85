/* The input is cut along its first kept axes into *slabs*, whose cells follow one another. */
#include "grid/device_axes.h"

#include "dispatch/schedule.h"

typedef struct slabs {
    const device_axes *job;
    device *device;
    size_t most_cells;
    size_t done; /* the cells that have been finished */
} slabs;

static sheaf_status give_results(const slabs *s, const resident_cells *r)
{
    const device_axes *job = s->job;
    return job->output ? resident_extract(r, job->output->extractors, row_of(job->output, s->done))
                       : resident_write(r, job->ctx->isa, job->to, s->done);
}

static sheaf_status combine_slab(slabs *s, cell_layout *l)
{
    l->is_for_device_cells = true;
    TRY(layout_of_axes(l, s->job->ctx, s->job->kept, false));
    resident_cells r = {l->fn, s->device,
                        device_temporary_cells(s->device, wanted_in_cells(l->fn), l->cell_count)};
    sheaf_status status = resident_feed(&r, &l->in, l);
    if (status == SHEAF_OK)
        status = give_results(s, &r);
    resident_release_spills(&r);
    s->done += l->cell_count;
    return status;
}

/* Cuts the layout, which has `cells` cells, into slabs that fit the device. Each kept axis before
 * `axis` has already been cut to an extent of 1. */
static sheaf_status combine_slabs(slabs *s, cell_layout *l, size_t axis, size_t cells)
{
    if (cells <= s->most_cells)
        return combine_slab(s, l);
    while (!(s->job->kept >> axis & 1))
        axis++;
    const uint64_t extent = l->in.shape[axis];
    const size_t thickness = greater(s->most_cells / (cells / extent), 1);
    for (uint64_t begin = 0; begin < extent; begin += thickness) {
        cell_layout slab = *l;
        input_slice(&slab.in, axis, begin, lesser(thickness, extent - begin));
        TRY(combine_slabs(s, &slab, axis + 1, cells / extent * slab.in.shape[axis]));
    }
    return SHEAF_OK;
}

static sheaf_status combine(void *shared, device *d)
{
    const device_axes *job = shared;
    cell_layout whole = *job->layout;
    slabs s = {job, d, device_most_temporary_cells(d, wanted_in_cells(whole.fn))};
    return combine_slabs(&s, &whole, 0, whole.cell_count);
}

sheaf_status combine_axes_on_device(const device_axes *a)
{
    return schedule(a->ctx,
                    (work){a->layout->fn, &a->layout->in, .task = combine, .shared = (void *)a,
                           .accepts = device_accepts_cells, .only = a->writer});
}
