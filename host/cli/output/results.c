#include "results.h"

#include <math.h>

static void begin(results *r, const sheaf_fn *fn, const layout *cells)
{
    *r = (results){fn, sheaf_fn_part_count(fn), .layout = *cells};
    r->cells = count_of(cells->rank, cells->shape);
    r->counts = zeroed(r->cells, sizeof *r->counts);
    for (size_t axis = 0; axis < cells->rank; axis++)
        r->axis_in_files[axis] = axis;
    for (size_t part = 0; part < r->part_count; part++)
        r->parts[part] = (part_results){sheaf_fn_part_name(fn, part), sheaf_fn_part_type(fn, part)};
}

static sheaf_status extract(const sheaf_acc *acc, size_t part, const sheaf_selection *instead,
                            sheaf_output *out)
{
    return instead ? sheaf_selection_extract(instead, out) : sheaf_acc_extract_part(acc, part, out);
}

/* Lists may be far shorter than their limit, so their size is asked for rather than assumed. */
void results_of_acc(results *r, const sheaf_acc *acc, sheaf_selection *const *selections)
{
    begin(r, sheaf_acc_fn(acc), &(layout){0});
    r->counts[0] = (int64_t)sheaf_acc_count(acc);
    for (size_t part = 0; part < r->part_count; part++) {
        const sheaf_selection *instead = selections ? selections[part] : NULL;
        sheaf_output out = {r->parts[part].type};
        sheaf_status status = extract(acc, part, instead, &out);
        if (status == SHEAF_ERR_CAPACITY) {
            out = (sheaf_output){out.type, zeroed(out.count, sheaf_type_size(out.type)), out.count};
            status = extract(acc, part, instead, &out);
        }
        must_work(status, NULL);
        r->parts[part].values = out.data;
        r->parts[part].width = out.count;
    }
}

void results_for_cells(results *r, const sheaf_fn *fn, const layout *cells)
{
    begin(r, fn, cells);
    for (size_t part = 0; part < r->part_count; part++) {
        part_results *p = &r->parts[part];
        p->width = sheaf_fn_part_length(fn, part);
        p->values = zeroed(r->cells, p->width * sheaf_type_size(p->type));
    }
}

/* An absent integer is 0 or -1, which looks like a value. Asked for as a float, it is NaN. */
static void find_absent(results *r, sheaf_ctx *ctx, const sheaf_grid *grid, size_t part,
                        size_t first, size_t count)
{
    part_results *p = &r->parts[part];
    double *reals = zeroed(count, sizeof *reals);
    must_work(sheaf_grid_extract_part(ctx, grid, part, &(sheaf_output){SHEAF_F64, reals, count}),
              NULL);
    for (size_t i = 0; i < count; i++) {
        if (!isnan(reals[i]))
            continue;
        if (!p->is_absent)
            p->is_absent = zeroed(r->cells, p->width * sizeof(bool));
        p->is_absent[first + i] = true;
    }
    free(reals);
}

void take_grid(results *r, sheaf_ctx *ctx, const sheaf_grid *grid, size_t first_cell)
{
    const size_t cells = count_of(sheaf_grid_rank(grid), sheaf_grid_shape(grid));
    size_t fewest = SIZE_MAX;
    must_work(sheaf_grid_counts(grid, &(sheaf_output){SHEAF_I64, r->counts + first_cell, cells}),
              NULL);
    for (size_t cell = first_cell; cell < first_cell + cells; cell++)
        fewest = lesser(fewest, (size_t)r->counts[cell]);
    for (size_t part = 0; part < r->part_count; part++) {
        const part_results *p = &r->parts[part];
        sheaf_output out = {p->type, result_at(p, first_cell * p->width), cells * p->width};
        must_work(sheaf_grid_extract_part(ctx, grid, part, &out), NULL);
        if (is_number(p->type) && !is_float(p->type) && fewest < p->width)
            find_absent(r, ctx, grid, part, first_cell * p->width, out.capacity);
    }
}

void results_free(results *r)
{
    for (size_t part = 0; part < r->part_count; part++) {
        free(r->parts[part].values);
        free(r->parts[part].is_absent);
    }
    free(r->counts);
}

double result_as_real(const part_results *p, size_t i)
{
    return is_absent(p, i) ? NAN : (double)number_load(dtype_of(p->type), result_at(p, i));
}

number_text text_of_position(const results *r, size_t axis, size_t index)
{
    const coordinates *along = r->files ? &r->files->coordinates[r->axis_in_files[axis]] : NULL;
    if (!along || !along->values)
        return text_of(SHEAF_U64, &index);
    return along->is_f32 ? text_of(SHEAF_F32, &(float){(float)along->values[index]})
                         : text_of(SHEAF_F64, &along->values[index]);
}

name_text name_of_axis(const results *r, size_t axis)
{
    name_text t;
    memcpy(t.text, r->layout.names[axis], sizeof t.text);
    if (t.text[0] == '\0')
        (void)snprintf(t.text, sizeof t.text, "axis_%zu", r->axis_in_files[axis]);
    return t;
}

static double *list_of(sheaf_status (*get)(const sheaf_fn *, size_t, sheaf_output *),
                       const sheaf_fn *fn, size_t part, size_t *count)
{
    sheaf_output out = {SHEAF_F64};
    if (get(fn, part, &out) != SHEAF_ERR_CAPACITY)
        return NULL;
    out = (sheaf_output){SHEAF_F64, zeroed(out.count, sizeof(double)), out.count};
    must_work(get(fn, part, &out), NULL);
    *count = out.count;
    return out.data;
}

double *edges_of(const sheaf_fn *fn, size_t part, size_t *count)
{
    return list_of(sheaf_histogram_edges, fn, part, count);
}

double *probabilities_of(const sheaf_fn *fn, size_t part)
{
    return list_of(sheaf_quantiles_probabilities, fn, part, &(size_t){0});
}
