#include "axes.h"

#include "output/print.h"
#include "output/save.h"

box cells_of(const axes_job *job, const box *values)
{
    box cells = {0};
    for (size_t axis = 0; axis < values->rank; axis++) {
        if (!has_axis(job->files->combined, axis)) {
            cells.start[cells.rank] = values->start[axis];
            cells.shape[cells.rank++] = values->shape[axis];
        }
    }
    return cells;
}

sheaf_grid *create_grid(const axes_job *job, const box *cells)
{
    sheaf_grid *grid = NULL;
    must_work(sheaf_grid_create(job->fn, cells->rank, cells->shape, &grid), NULL);
    return grid;
}

void count_reading(axes_job *job, const chunks *c)
{
    job->value_count = c->earlier_values;
    for (role role = ROLE_VALUES; role < ROLES; role++)
        job->missing[role] += c->missing[role];
}

static void prepare_results(axes_job *job)
{
    const layout *all = &job->files->layout;
    size_t axis_in_files[SHEAF_MAX_RANK] = {0};
    layout kept = {0};
    for (size_t axis = 0; axis < all->rank; axis++) {
        if (!has_axis(job->files->combined, axis)) {
            axis_in_files[kept.rank] = axis;
            memcpy(kept.names[kept.rank], all->names[axis], sizeof *kept.names);
            kept.shape[kept.rank++] = all->shape[axis];
        }
    }
    if (job->files->options->plot)
        check_plot(job->fn, kept.rank);
    results_for_cells(&job->results, job->fn, &kept);
    memcpy(job->results.axis_in_files, axis_in_files, sizeof axis_in_files);
    job->results.files = job->files;
}

static void merge_patch(sheaf_grid *whole, sheaf_grid *patch, const box *cells)
{
    if (patch)
        must_work(sheaf_grid_merge_box(whole, cells->start, patch, NULL, cells->shape), NULL);
    sheaf_grid_free(patch);
}

/* An add must reach every cell of a grid. So chunks that reach only some go to a patch, a grid of
 * just those cells, which is merged into the whole when the chunks move on. */
static void combine_in_one_pass(axes_job *job)
{
    const box all = whole_box(&job->results.layout);
    sheaf_grid *whole = create_grid(job, &all);
    sheaf_grid *patch = NULL;
    box patched = all;
    chunks c;
    chunks_open(&c, job->files, NULL, false);
    while (chunks_next(&c)) {
        const box cells = cells_of(job, &c.box);
        if (!same_box(&cells, &patched)) {
            merge_patch(whole, patch, &patched);
            patched = cells;
            patch = same_box(&cells, &all) ? NULL : create_grid(job, &cells);
        }
        must_work(sheaf_grid_add(job->ctx, patch ? patch : whole, c.views[ROLE_VALUES],
                                 (uint32_t)job->files->combined, &c.options),
                  NULL);
    }
    merge_patch(whole, patch, &patched);
    count_reading(job, &c);
    chunks_close(&c);
    if (job->files->options->save)
        save_state((state){.grid = whole}, job->files->options->save);
    take_grid(&job->results, job->ctx, whole, 0);
    sheaf_grid_free(whole);
}

void combine_along_axes(sheaf_ctx *ctx, const sheaf_fn *fn, value_files *files)
{
    axes_job job = {ctx, fn, files};
    prepare_results(&job);
    (files->options->exact && files->value_count > 0 ? combine_exactly : combine_in_one_pass)(&job);
    note_missing(files, job.missing, job.value_count);
    deliver_results(&job.results, NULL, ctx, files->options);
    results_free(&job.results);
}
