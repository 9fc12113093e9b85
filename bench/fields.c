/* Along axes and into grids, against NumPy. Its results are inexact, and Sheaf's are not. */
#include <math.h>
#include <stdio.h>

#include "python.h"
#include "results.h"

typedef enum spread { NORMAL, LOG_NORMAL, WIDE_RANGE } spread;

static const char *const spread_names[] = {"normal", "log-normal", "wide-range"};

static double over_200_binades(double normal)
{
    return ldexp(fabs(normal), (int)(random_bits() % 200) - 100);
}

static sheaf_view field_of(sheaf_type type, spread s, size_t rows, size_t columns)
{
    return random_field(type, rows, columns,
                        s == LOG_NORMAL   ? log_normal_of_sigma_4
                        : s == WIDE_RANGE ? over_200_binades
                                          : NULL);
}

typedef struct axis_work {
    sheaf_ctx *ctx;
    const sheaf_fn *fn;
    sheaf_view values;
    size_t axis;
    sheaf_output *results;
} axis_work;

static double combine_along(void *data)
{
    const axis_work *w = data;
    must(sheaf_combine_axes(w->ctx, w->fn, w->values, 1U << w->axis, NULL, w->results));
    return 0;
}

static void compare_along(sheaf_ctx *one, sheaf_view x, spread s, size_t axis)
{
    enum { SPECS = 3 };
    static const char *const specs[SPECS] = {"mean", "variance", "max"};
    static const double targets[SPECS] = {0.8, 1.5, 0};
    /* The spread of the values does not change the time of max. */
    const size_t count = s == NORMAL ? SPECS : SPECS - 1;
    const size_t cells = x.shape[1 - axis];
    comparison list[SPECS];
    char text[96];
    for (size_t i = 0; i < count; i++) {
        const axis_work w = {one, function(specs[i], x.type), x, axis, new_results(x.type, cells)};
        (void)snprintf(text, sizeof text, "%s%zu", specs[i], axis);
        list[i] = (comparison){specs[i],
                               with_results(w.results, new_case("", combine_along, &w, sizeof w)),
                               python_case_with_results("NumPy", text, &x, 1, x.type, cells),
                               s == NORMAL ? targets[i] : 0, x.type == SHEAF_F32 ? 1e-5 : 1e-9};
    }
    (void)snprintf(text, sizeof text, "One thread, %zu x %zu %s %s, along axis %zu", x.shape[0],
                   x.shape[1], spread_names[s], sheaf_type_name(x.type), axis);
    compare(text, (double)elements_of(x), list, count);
}

static void along_axes(sheaf_ctx *one)
{
    static const struct {
        sheaf_type type;
        spread spread;
        size_t rows, columns, axes;
    } fields[] = {{SHEAF_F64, NORMAL, 4000, 4000, 2},     {SHEAF_F64, NORMAL, 1000000, 16, 2},
                  {SHEAF_F64, NORMAL, 16, 1000000, 1},    {SHEAF_F32, NORMAL, 120, 129600, 1},
                  {SHEAF_F64, LOG_NORMAL, 4000, 4000, 2}, {SHEAF_F64, WIDE_RANGE, 4000, 4000, 2}};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        const void *mark = suite_mark();
        const sheaf_view x =
            field_of(fields[i].type, fields[i].spread, fields[i].rows, fields[i].columns);
        for (size_t axis = 0; axis < fields[i].axes; axis++)
            compare_along(one, x, fields[i].spread, axis);
        release_since(mark);
    }
}

enum { SIDE = 2000, CELLS = SIDE * SIDE, STEPS = 30, SHIFT = 8 };

/* Each step's field starts SHIFT values later in the same array, so that a cell's values vary. */
typedef struct grid_work {
    sheaf_ctx *ctx;
    sheaf_grid *grid;
    const double *values;
    const sheaf_add_options *options;
    size_t step;
} grid_work;

static double add_step(void *data)
{
    grid_work *w = data;
    const double *field = w->values + w->step++ % STEPS * SHIFT;
    must(sheaf_grid_add(w->ctx, w->grid,
                        sheaf_strided(SHEAF_F64, field, 2, (size_t[]){SIDE, SIDE}, NULL), 0,
                        w->options));
    return 0;
}

/* The timed steps have no answer to compare, so the means are checked after the first STEPS. */
static void check_means(const grid_work *w)
{
    const void *mark = suite_mark();
    const uint8_t *mask = w->options ? w->options->mask->data : NULL;
    sheaf_output *out = new_results(SHEAF_F64, CELLS);
    must(sheaf_grid_extract_part(NULL, w->grid, 0, out));
    for (size_t cell = 0; cell < CELLS; cell++) {
        const double mean = ((const double *)out->data)[cell];
        double sum = 0;
        for (size_t step = 0; step < STEPS; step++)
            sum += w->values[cell + step * SHIFT];
        if (mask && !mask[cell] ? !isnan(mean)
                                : !(fabs(mean - sum / STEPS) <= 1e-9 * fmax(1, fabs(mean))))
            must(sheaf_fail(SHEAF_ERR_MISMATCH, "a cell's mean differs from a plain loop's"));
    }
    release_since(mark);
}

/* The grid takes STEPS steps before it is timed, so that its cells have grown to their full size.
 */
static timed *grid_case(const char *spec, sheaf_ctx *one, sheaf_view x,
                        const sheaf_add_options *options)
{
    grid_work w = {one, new_grid(spec, 2, (size_t[]){SIDE, SIDE}), x.data, options};
    while (w.step < STEPS)
        add_step(&w);
    printf("%s%s: %.1f bytes a cell after %d steps\n", spec, options ? ", masked" : "",
           (double)sheaf_grid_memory(w.grid) / CELLS, STEPS);
    check_means(&w);
    return new_case(spec, add_step, &w, sizeof w);
}

static void into_grids(sheaf_ctx *one, spread s)
{
    const void *mark = suite_mark();
    const sheaf_view x = sheaf_array(SHEAF_F64, field_of(SHEAF_F64, s, SIDE + 1, SIDE).data, CELLS);
    const sheaf_view mask =
        sheaf_strided(SHEAF_U8, random_flags(CELLS, 30).data, 2, (size_t[]){SIDE, SIDE}, NULL);
    const sheaf_add_options masked = {sizeof masked, &mask};
    timed *numpy = python_case_with_results("NumPy +=", "add_field", &x, 1, SHEAF_F64, CELLS);
    comparison list[3];
    size_t count = 0;
    char title[96];
    (void)snprintf(title, sizeof title, "One thread, a %d x %d %s field added to a grid", SIDE,
                   SIDE, spread_names[s]);
    printf("\nGrids of %s values\n\n", spread_names[s]);
    list[count++] = (comparison){"mean", grid_case("mean", one, x, NULL), numpy,
                                 s == NORMAL ? 0.5 : 0, OTHER_WORK};
    if (s != LOG_NORMAL)
        list[count++] = (comparison){"mean,variance", grid_case("mean,variance", one, x, NULL),
                                     numpy, 0, OTHER_WORK};
    if (s == NORMAL)
        list[count++] =
            (comparison){"mean,variance under a mask", grid_case("mean,variance", one, x, &masked),
                         numpy, 0, OTHER_WORK};
    compare(title, CELLS, list, count);
    release_since(mark);
}

typedef struct scatter_work {
    sheaf_ctx *ctx;
    sheaf_grid *grid;
    sheaf_view values, cells;
    sheaf_output *sums;
} scatter_work;

static double scatter(void *data)
{
    const scatter_work *w = data;
    sheaf_grid_reset(w->grid);
    must(sheaf_grid_scatter(w->ctx, w->grid, w->cells, w->values, NULL));
    must(sheaf_grid_extract(w->ctx, w->grid, w->sums));
    return 0;
}

static void scattered(sheaf_ctx *one)
{
    enum { VALUES = 1 << 24, SUMS = 10000 };
    const scatter_work w = {one, new_grid("sum", 1, &(size_t){SUMS}), normal_values(VALUES),
                            random_integers(VALUES, SUMS), new_results(SHEAF_F64, SUMS)};
    timed *numpy = python_case_with_results("NumPy bincount", "scatter",
                                            (sheaf_view[]){w.values, w.cells}, 2, SHEAF_F64, SUMS);
    COMPARE("One thread, 2^24 normal values scattered into 10,000 cells", VALUES,
            {"sum", with_results(w.sums, new_case("sum", scatter, &w, sizeof w)), numpy, 0, 1e-9});
}

void suite_fields(void)
{
    sheaf_ctx *one = context("cpu:threads=1");
    along_axes(one);
    for (spread s = NORMAL; s <= WIDE_RANGE; s++)
        into_grids(one, s);
    scattered(one);
}
