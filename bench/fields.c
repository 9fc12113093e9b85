/* Along axes and into grids, against NumPy. Its results are inexact, and Sheaf's are not. */
#include <math.h>
#include <stdio.h>

#include "python.h"
#include "results.h"

typedef enum spread { NORMAL, LOG_NORMAL, WIDE_RANGE } spread;

static const char *const spread_names[] = {"normal", "log-normal", "wide-range"};

/* Log-normal values have a sigma of 4, and wide-range ones span 200 binades. */
static sheaf_view field_of(sheaf_type type, spread s, size_t rows, size_t columns)
{
    double *x = (double *)normal_values(rows * columns).data;
    float *narrow = type == SHEAF_F32 ? shared_array(rows * columns * sizeof *narrow) : NULL;
    for (size_t i = 0; i < rows * columns; i++) {
        x[i] = s == LOG_NORMAL   ? exp(4 * x[i])
               : s == WIDE_RANGE ? ldexp(fabs(x[i]), (int)(random_bits() % 200) - 100)
                                 : x[i];
        if (narrow)
            narrow[i] = (float)x[i];
    }
    return sheaf_strided(type, narrow ? (void *)narrow : x, 2, (size_t[]){rows, columns}, NULL);
}

typedef struct along {
    sheaf_ctx *ctx;
    const sheaf_fn *fn;
    sheaf_view values, results;
    size_t axis;
} along;

static double combine_along(void *data)
{
    const along *a = data;
    sheaf_output out = output_to(a->results);
    must(sheaf_combine_axes(a->ctx, a->fn, a->values, 1U << a->axis, NULL, &out));
    return result_at(a->results, 0);
}

static void compare_along(sheaf_ctx *one, sheaf_view x, spread s, size_t axis)
{
    enum { WORKS = 3 };
    static const char *const works[WORKS] = {"mean", "variance", "max"};
    static const double bars[WORKS] = {0.8, 1.5, 0};
    comparison list[WORKS];
    sheaf_view ours[WORKS];
    sheaf_view theirs[WORKS];
    char text[96];
    for (size_t i = 0; i < WORKS; i++) {
        ours[i] = results_for(x.type, x.shape[1 - axis]);
        theirs[i] = results_for(x.type, x.shape[1 - axis]);
        const along a = {one, function(works[i], x.type), x, ours[i], axis};
        (void)snprintf(text, sizeof text, "%s%zu", works[i], axis);
        list[i] = (comparison){works[i], new_case(works[i], combine_along, &a, sizeof a),
                               python_case("NumPy", text, (sheaf_view[]){x, theirs[i]}, 2),
                               s == NORMAL ? bars[i] : 0, 1e-5};
    }
    (void)snprintf(text, sizeof text, "One thread, %zu x %zu %s %s, along axis %zu", x.shape[0],
                   x.shape[1], spread_names[s], sheaf_type_name(x.type), axis);
    compare(text, (double)elements_of(x), list, s == NORMAL ? WORKS : WORKS - 1);
    for (size_t i = 0; list->peer && i < (s == NORMAL ? WORKS : WORKS - 1); i++)
        check_all(ours[i], theirs[i]);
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

enum { SIDE = 2000, STEPS = 30 };

/* Each step's field is the same memory from another place on, so that a cell's values vary. */
typedef struct stepping {
    sheaf_ctx *ctx;
    sheaf_grid *grid;
    const double *values;
    const sheaf_add_options *options;
    size_t step;
} stepping;

static double add_step(void *data)
{
    stepping *s = data;
    const double *field = s->values + s->step++ % STEPS * 8;
    must(sheaf_grid_add(s->ctx, s->grid,
                        sheaf_strided(SHEAF_F64, field, 2, (size_t[]){SIDE, SIDE}, NULL), 0,
                        s->options));
    return 0;
}

static void free_grid(void *grid) { sheaf_grid_free(grid); }

static sheaf_grid *new_grid(const char *spec, size_t rank, const size_t *shape)
{
    sheaf_grid *grid = NULL;
    must(sheaf_grid_create(function(spec, SHEAF_F64), rank, shape, &grid));
    return keep(grid, free_grid);
}

/* The grid has had a month of steps before it is timed. */
static timed *grid_case(const char *spec, sheaf_ctx *one, sheaf_view x,
                        const sheaf_add_options *options)
{
    stepping s = {one, new_grid(spec, 2, (size_t[]){SIDE, SIDE}), x.data, options};
    while (s.step < STEPS)
        add_step(&s);
    printf("%s%s: %.1f bytes a cell after %d steps\n", spec, options ? ", masked" : "",
           (double)sheaf_grid_memory(s.grid) / SIDE / SIDE, STEPS);
    return new_case(spec, add_step, &s, sizeof s);
}

static void into_grids(sheaf_ctx *one, spread s)
{
    const void *mark = suite_mark();
    const sheaf_view x = field_of(SHEAF_F64, s, SIDE + 1, SIDE);
    const sheaf_view sums =
        sheaf_strided(SHEAF_F64, shared_array(elements_of(x) * sizeof(double)), 2, x.shape, NULL);
    const sheaf_view mask = sheaf_strided(SHEAF_U8, random_flags(elements_of(x), 30).data, 2,
                                          (size_t[]){SIDE, SIDE}, NULL);
    const sheaf_add_options masked = {sizeof masked, &mask};
    timed *numpy = python_case("NumPy +=", "add_field", (sheaf_view[]){x, sums}, 2);
    char title[96];
    (void)snprintf(title, sizeof title, "One thread, a %d x %d %s field added to a grid", SIDE,
                   SIDE, spread_names[s]);
    printf("\nGrids of %s values\n\n", spread_names[s]);
    COMPARE(
        title, SIDE * SIDE,
        {"mean", grid_case("mean", one, x, NULL), numpy, s == NORMAL ? 0.5 : 0, -1},
        {"mean,variance", grid_case("mean,variance", one, x, NULL), numpy, 0, -1},
        {"mean,variance under a mask", grid_case("mean,variance", one, x, &masked), numpy, 0, -1});
    release_since(mark);
}

typedef struct scattering {
    sheaf_ctx *ctx;
    sheaf_grid *grid;
    sheaf_view values, cells, sums;
} scattering;

static double scatter(void *data)
{
    const scattering *s = data;
    sheaf_output out = output_to(s->sums);
    sheaf_grid_reset(s->grid);
    must(sheaf_grid_scatter(s->ctx, s->grid, s->cells, s->values, NULL));
    must(sheaf_grid_extract(s->ctx, s->grid, &out));
    return result_at(s->sums, 0);
}

static void scattered(sheaf_ctx *one)
{
    enum { VALUES = 1 << 24, CELLS = 10000 };
    const scattering s = {one, new_grid("sum", 1, &(size_t){CELLS}), normal_values(VALUES),
                          random_integers(VALUES, CELLS), results_for(SHEAF_F64, CELLS)};
    const sheaf_view theirs = results_for(SHEAF_F64, CELLS);
    timed *numpy =
        python_case("NumPy bincount", "scatter", (sheaf_view[]){s.values, s.cells, theirs}, 3);
    COMPARE("One thread, 2^24 normal values scattered into 10,000 cells", VALUES,
            {"sum", new_case("sum", scatter, &s, sizeof s), numpy, 0, 1e-9});
    if (numpy)
        check_all(s.sums, theirs);
}

void suite_fields(void)
{
    sheaf_ctx *one = context("cpu:threads=1");
    along_axes(one);
    for (spread s = NORMAL; s <= WIDE_RANGE; s++)
        into_grids(one, s);
    scattered(one);
}
