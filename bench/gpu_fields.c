/* Resident fields on a GPU: with gaps, along axes, into grids and by key. CUB has no exact peer for
 * these, so the measure is its plain sum of as many values, which runs at the speed of memory. */
#include <stdio.h>

#include "data.h"
#include "device.h"

enum { SIDE = 1 << 13, VALUES = SIDE * SIDE, DISTINCT_VALUES = 1 << 22, FEW = 16 };

typedef struct field_work {
    sheaf_ctx *ctx;
    const sheaf_fn *fn;
    sheaf_view values, keys, results;
    uint32_t axes;
    sheaf_grid *grid;
    sheaf_table *table;
} field_work;

/* The first rows and columns of a matrix whose rows have `pitch` values. */
static sheaf_view matrix(sheaf_view values, size_t rows, size_t columns, size_t pitch)
{
    const ptrdiff_t width = (ptrdiff_t)sheaf_type_size(values.type);
    values.rank = 2;
    values.shape[0] = rows;
    values.shape[1] = columns;
    values.strides[0] = (ptrdiff_t)pitch * width;
    values.strides[1] = width;
    return values;
}

static void with_gaps(const back_end *b, sheaf_ctx *ctx, timed *read)
{
    static const double fill = -999;
    const sheaf_view x = b->values;
    const sheaf_view flags = b->copy(random_flags(VALUES, 30));
    const sheaf_add_options masked = {.mask = keep_copy(&flags, sizeof flags)};
    const sheaf_add_options paired = {.second = keep_copy(&x, sizeof x)};
    char title[96];
    (void)snprintf(title, sizeof title, "%s, 2^26 resident f64 values", b->name);
    COMPARE(
        title, VALUES, {"exact sum", sheaf_case("sum", ctx, x), read, 0, 1e-9},
        {"under a mask", case_with_options("sum", ctx, x, masked), read, 0, OTHER_WORK},
        {"with a fill value", case_with_options("sum", ctx, x, (sheaf_add_options){.fill = &fill}),
         read, 0, 1e-9},
        {"inside a halo", sheaf_case("sum", ctx, matrix(x, SIDE - 2, SIDE - 2, SIDE)), read, 0,
         OTHER_WORK},
        {"six statistics under a mask",
         case_with_options("count,sum,min,max,mean,variance", ctx, x, masked), read, 0, OTHER_WORK},
        {"argmax", sheaf_case("argmax", ctx, x), read, 0, OTHER_WORK},
        {"weighted mean", case_with_options("weighted_mean", ctx, x, paired), read, 0, OTHER_WORK});
}

static double combine_along(void *data)
{
    const field_work *w = data;
    must(sheaf_combine_axes_to(w->ctx, w->fn, w->values, w->axes, NULL, w->results));
    return 0;
}

static timed *along(const back_end *b, sheaf_ctx *ctx, const char *spec, size_t rows, size_t axis)
{
    const size_t columns = VALUES / rows;
    const size_t cells = axis == 0 ? columns : rows;
    const field_work w = {
        ctx, function(spec, SHEAF_F64), matrix(b->values, rows, columns, columns),
        .results = b->copy(sheaf_array(SHEAF_F64, shared_array(cells * sizeof(double)), cells)),
        .axes = 1U << axis};
    return new_case(spec, combine_along, &w, sizeof w);
}

static double add_to_grid(void *data)
{
    const field_work *w = data;
    must(w->keys.rank > 0 ? sheaf_grid_scatter(w->ctx, w->grid, w->keys, w->values, NULL)
                          : sheaf_grid_add(w->ctx, w->grid, w->values, 0, NULL));
    return 0;
}

static sheaf_view keys_below(const back_end *b, size_t limit)
{
    return b->copy(repeated(random_integers(DISTINCT_VALUES, limit), VALUES));
}

/* With fewer cells than values, each value is scattered to a random cell. */
static timed *into_grid(const back_end *b, sheaf_ctx *ctx, const char *spec, size_t cells)
{
    field_work w = {ctx, .values = b->values};
    if (cells < VALUES)
        w.keys = keys_below(b, cells);
    w.grid = new_grid(spec, 1, &cells);
    return new_case(spec, add_to_grid, &w, sizeof w);
}

static double add_to_table(void *data)
{
    const field_work *w = data;
    sheaf_table_reset(w->table);
    must(sheaf_table_add(w->ctx, w->table, w->keys, w->values));
    return 0;
}

static timed *into_table(const back_end *b, sheaf_ctx *ctx, const char *spec, size_t keys)
{
    field_work w = {ctx, .values = b->values, keys_below(b, keys)};
    must(sheaf_table_create(function(spec, SHEAF_F64), SHEAF_I64, &w.table));
    keep_table(w.table);
    return new_case(spec, add_to_table, &w, sizeof w);
}

static void in_cells(const back_end *b, sheaf_ctx *ctx, timed *read)
{
    char title[96];
    (void)snprintf(title, sizeof title, "%s, 2^26 resident f64 values into cells", b->name);
    COMPARE(title, VALUES,
            {"mean of each of 8,192 columns", along(b, ctx, "mean", SIDE, 0), read, 0, OTHER_WORK},
            {"mean of each of 8,192 rows", along(b, ctx, "mean", SIDE, 1), read, 0, OTHER_WORK},
            {"variance of each column", along(b, ctx, "variance", SIDE, 0), read, 0, OTHER_WORK},
            {"mean of columns of 16", along(b, ctx, "mean", FEW, 0), read, 0, OTHER_WORK},
            {"mean of rows of 16", along(b, ctx, "mean", VALUES / FEW, 1), read, 0, OTHER_WORK},
            {"a step of a grid of means", into_grid(b, ctx, "mean", VALUES), read, 0, OTHER_WORK},
            {"sum scattered into 100 cells", into_grid(b, ctx, "sum", 100), read, 0, OTHER_WORK},
            {"sum scattered into 100,000", into_grid(b, ctx, "sum", 100000), read, 0, OTHER_WORK},
            {"sum by 100 keys", into_table(b, ctx, "sum", 100), read, 0, OTHER_WORK},
            {"sum by 100,000 keys", into_table(b, ctx, "sum", 100000), read, 0, OTHER_WORK});
}

void suite_gpu_fields(void)
{
    const sheaf_view x = repeated(normal_values(DISTINCT_VALUES), VALUES);
    void *cub_data = cub_array(x);
    back_end back_ends[MAX_BACK_ENDS];
    const size_t count = back_ends_with(x, cub_data, back_ends);
    for (const back_end *b = back_ends; b < back_ends + count; b++) {
        const void *before = suite_mark();
        sheaf_ctx *ctx = b->context(NULL);
        with_gaps(b, ctx, cub_case("sum", cub_data));
        in_cells(b, ctx, cub_case("sum", cub_data));
        release_since(before);
    }
}
