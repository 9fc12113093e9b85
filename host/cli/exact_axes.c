/* --exact along axes. A cell's exact quantiles need all its values together, so the files are read
 * once for each slab of cells that fits in memory. */
#include "axes.h"
#include "exact.h"

enum { SLAB_BYTES = 1 << 25 };

/* The values of some cells, dense and in C order. */
typedef struct slab {
    box region;
    buffer values, second, kept;
    sheaf_view views[ROLES];
    sheaf_add_options options;
} slab;

static void copy_into(slab *s, buffer *to, const chunks *c, sheaf_type type, const void *from)
{
    const size_t size = sheaf_type_size(type);
    const strides ours = dense_strides(s->region.rank, s->region.shape, false);
    const strides theirs = dense_strides(c->box.rank, c->box.shape, c->file->layout.fortran_order);
    char *first = reserve(to, count_of(s->region.rank, s->region.shape) * size);
    copy_box(&c->box, size,
             first + (offset_of(&c->box, &ours) - offset_of(&s->region, &ours)) * size, &ours, from,
             &theirs);
}

static void gather(axes_job *job, slab *s, bool quiet)
{
    const box *region = &s->region;
    const size_t count = count_of(region->rank, region->shape);
    chunks c;
    s->options =
        (sheaf_add_options){.size = sizeof s->options, .skip_nan = job->files->options->skip_nan};
    memset(reserve(&s->kept, count), 1, count);
    chunks_open(&c, job->files, region, quiet);
    const companion *second = &c.companions[ROLE_SECOND];
    while (chunks_next(&c)) {
        copy_into(s, &s->values, &c, job->files->type, c.values.elements.bytes);
        if (second->source)
            copy_into(s, &s->second, &c, second->source->type, second->elements->elements.bytes);
        if (second->source && s->options.skip_nan)
            drop_nan_seconds(&c);
        if (kept_flags(&c)) {
            copy_into(s, &s->kept, &c, SHEAF_U8, kept_flags(&c));
            s->options.mask = &s->views[ROLE_MASK];
        }
    }
    s->views[ROLE_VALUES] =
        sheaf_strided(job->files->type, s->values.bytes, region->rank, region->shape, NULL);
    s->views[ROLE_MASK] = sheaf_strided(SHEAF_U8, s->kept.bytes, region->rank, region->shape, NULL);
    if (second->source) {
        s->views[ROLE_SECOND] =
            sheaf_strided(second->source->type, s->second.bytes, region->rank, region->shape, NULL);
        s->options.second = &s->views[ROLE_SECOND];
    }
    count_reading(job, &c);
    chunks_close(&c);
}

/* Every cell that has values gets a result at each probability, however few they are. */
static void select_in_slab(axes_job *job, const slab *s, size_t part, size_t first_cell,
                           size_t cells)
{
    part_results *p = &job->results.parts[part];
    double *probabilities = probabilities_of(job->fn, part);
    sheaf_output out = {p->type, result_at(p, first_cell * p->width), cells * p->width};
    sheaf_add_options unweighted = s->options;
    unweighted.second = NULL;
    must_work(sheaf_exact_quantiles_axes(job->ctx, s->views[ROLE_VALUES],
                                         (uint32_t)job->files->combined, &unweighted, probabilities,
                                         p->width, SHEAF_QUANTILE_INVERTED_CDF, &out),
              NULL);
    for (size_t cell = first_cell; p->is_absent && cell < first_cell + cells; cell++)
        memset(p->is_absent + cell * p->width, job->results.counts[cell] == 0, p->width);
    free(probabilities);
}

static void combine_slab(axes_job *job, slab *s, sheaf_grid *grid, size_t first_cell)
{
    const size_t cells = count_of(sheaf_grid_rank(grid), sheaf_grid_shape(grid));
    gather(job, s, first_cell > 0);
    must_work(sheaf_grid_add(job->ctx, grid, s->views[ROLE_VALUES], (uint32_t)job->files->combined,
                             &s->options),
              NULL);
    take_grid(&job->results, job->ctx, grid, first_cell);
    for (size_t part = 0; part < job->results.part_count; part++)
        if (can_be_exact(job->fn, part))
            select_in_slab(job, s, part, first_cell, cells);
}

/* One cell's values are too many to hold, so it is selected in passes, as a whole array is. */
static void combine_long_cell(axes_job *job, const box *region, sheaf_grid *grid, size_t cell)
{
    exact_parts exact = {0};
    chunks c;
    exact_begin(&exact, job->fn);
    chunks_open(&c, job->files, region, cell > 0);
    while (chunks_next(&c)) {
        must_work(sheaf_grid_add(job->ctx, grid, c.views[ROLE_VALUES],
                                 (uint32_t)job->files->combined, &c.options),
                  NULL);
        exact_add(&exact, job->ctx, &c);
    }
    count_reading(job, &c);
    chunks_close(&c);
    exact_finish(&exact, job->ctx, &c);
    take_grid(&job->results, job->ctx, grid, cell);
    for (size_t part = 0; part < exact.count; part++) {
        const part_results *p = &job->results.parts[part];
        sheaf_output out = {p->type, result_at(p, cell * p->width), p->width};
        if (exact.selections[part])
            must_work(sheaf_selection_extract(exact.selections[part], &out), NULL);
    }
    exact_free(&exact);
}

void combine_exactly(axes_job *job)
{
    const results *r = &job->results;
    const size_t bytes_per_value =
        sheaf_type_size(job->files->type) + (job->files->options->with ? sizeof(double) : 0);
    const size_t cells_per_slab =
        SLAB_BYTES / bytes_per_value / (job->files->value_count / r->cells);
    slab s = {whole_box(&job->files->layout)};
    box cells = whole_box(&r->layout);
    tiling slabs;
    tiling_begin(&slabs, &r->layout, &cells, greater(cells_per_slab, 1), 0);
    for (size_t first = 0; tiling_next(&slabs, &cells);
         first += count_of(cells.rank, cells.shape)) {
        sheaf_grid *grid = create_grid(job, &cells);
        for (size_t axis = 0; axis < cells.rank; axis++) {
            s.region.start[r->axis_in_files[axis]] = cells.start[axis];
            s.region.shape[r->axis_in_files[axis]] = cells.shape[axis];
        }
        if (cells_per_slab > 0)
            combine_slab(job, &s, grid, first);
        else
            combine_long_cell(job, &s.region, grid, first);
        sheaf_grid_free(grid);
    }
    free(s.values.bytes);
    free(s.second.bytes);
    free(s.kept.bytes);
}
