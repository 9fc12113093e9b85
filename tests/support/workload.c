#include "workload.h"

#include <float.h>

#include "samples.h"
#include "tables.h"

enum { LENGTH = 140000, ROOM = 2 * LENGTH };

static const char exact[] =
    "sum,mean,stddev,min,argmax,weighted_variance,distinct,frequencies(epsilon=0.07),"
    "norm2,max_abs,correlation,histogram(7,low=-0.3,high=0.9),binned_quantiles(at=0.07:0.5,bins="
    "99)";
static const char on_cpu[] =
    "quantiles(9,epsilon=0.007),tdigest,top(5),sample(5),unique(error=0.3),product,"
    "weighted_quantiles(4,bins=99),weighted_histogram(edges=0:1e-310:0.1)";

workload make_workload(void)
{
    double *values = samples(SHEAF_F64, ORDINARY, LENGTH);
    int64_t *keys = scratch(LENGTH * sizeof *keys);
    for (size_t i = 0; i < LENGTH; i++) {
        keys[i] = (int64_t)random_below(i % 2 ? 9 : 3000);
        values[i] = keys[i] == 7 ? (double)random_below(99) * DBL_TRUE_MIN : values[i];
    }
    workload w = {sheaf_array(SHEAF_F64, values, LENGTH), sheaf_array(SHEAF_I64, keys, LENGTH),
                  parsed(exact, SHEAF_F64)};
    sheaf_acc *acc = empty_acc(parsed(on_cpu, SHEAF_F64));
    sheaf_table *table = empty_table(parsed("mean", SHEAF_F64), SHEAF_I64);
    OK(sheaf_acc_add_with(NULL, acc, w.values,
                          &(sheaf_add_options){sizeof(sheaf_add_options), .second = &w.keys}));
    OK(sheaf_table_add(NULL, table, w.keys, w.values));
    w.shared_acc = acc;
    w.shared_table = table;
    return w;
}

typedef struct run {
    sheaf_ctx *on;
    const workload *w;
    uint64_t hash;
    sheaf_output out;
} run;

static void must(sheaf_status status)
{
    if (status != SHEAF_OK) {
        (void)fprintf(stderr, "%s\n", sheaf_last_error());
        abort();
    }
}

static void note(run *r, sheaf_status status)
{
    must(status);
    for (size_t i = 0; i < r->out.count * sheaf_type_size(r->out.type); i++)
        r->hash = (r->hash ^ ((const unsigned char *)r->out.data)[i]) * 0x100000001B3;
}

static void accumulate(run *r, const sheaf_fn *fn, const sheaf_acc *more)
{
    sheaf_acc *acc = NULL;
    sheaf_acc *copy = NULL;
    size_t size = 0;
    must(sheaf_acc_create(fn, &acc));
    must(
        sheaf_acc_add_with(r->on, acc, r->w->values,
                           &(sheaf_add_options){sizeof(sheaf_add_options), .second = &r->w->keys}));
    must(more ? sheaf_acc_merge(acc, more) : SHEAF_OK);
    must(sheaf_acc_encode(acc, r->out.data, ROOM, &size));
    must(sheaf_acc_decode(NULL, r->out.data, size, &copy));
    note(r, sheaf_acc_extract(copy, &r->out));
    sheaf_acc_free(acc);
    sheaf_acc_free(copy);
}

static void use_the_cpu(run *r)
{
    const workload *w = r->w;
    const sheaf_rows rows = {sizeof rows, .results = &r->out};
    sheaf_fn *fn = NULL;
    sheaf_table *tables[2] = {NULL};
    must(sheaf_fn_parse(on_cpu, SHEAF_F64, &fn));
    accumulate(r, fn, w->shared_acc);
    must(sheaf_table_create(sheaf_table_fn(w->shared_table), SHEAF_I64, &tables[0]));
    must(sheaf_table_add(r->on, tables[0], w->keys, w->values));
    must(sheaf_table_merge(tables[0], w->shared_table));
    must(sheaf_windows_sliding(sheaf_table_fn(w->shared_table), SHEAF_NO_KEY, 50, 20, 0,
                               &tables[1]));
    must(sheaf_windows_add(r->on, tables[1], NULL, w->keys, w->values, NULL));
    for (size_t i = 0; i < 2; i++) {
        note(r, sheaf_table_extract_rows(r->on, tables[i], &rows));
        sheaf_table_free(tables[i]);
    }
    note(r,
         sheaf_combine_grouped(r->on, fn, w->values, I32S(0, 2000, LENGTH),
                               &(sheaf_add_options){sizeof(sheaf_add_options), .second = &w->keys},
                               &r->out, NULL));
    note(r,
         sheaf_sets(r->on, SHEAF_UNION_DISTINCT, (sheaf_view[]){w->values, w->values}, 2, &r->out));
    sheaf_fn_free(fn);
}

static void use_cells(run *r, const char *spec)
{
    const size_t shape[] = {70, LENGTH / 70};
    const sheaf_view field = sheaf_strided(SHEAF_F64, r->w->values.data, 2, shape, NULL);
    sheaf_fn *fn = NULL;
    sheaf_grid *grid = NULL;
    sheaf_grid *copy = NULL;
    size_t size = 0;
    must(sheaf_fn_parse(spec, SHEAF_F64, &fn));
    note(r, sheaf_combine_axes(r->on, fn, field, 2, NULL, &r->out));
    must(sheaf_grid_create(fn, 1, &(size_t){3000}, &grid));
    must(sheaf_grid_add(r->on, grid, sheaf_array(SHEAF_F64, field.data, 3000), 0, NULL));
    must(sheaf_grid_scatter(r->on, grid, r->w->keys, r->w->values, NULL));
    must(sheaf_grid_encode(grid, r->out.data, ROOM * sizeof(double), &size));
    must(sheaf_grid_decode(NULL, r->out.data, size, &copy));
    must(sheaf_grid_merge(copy, grid));
    note(r, sheaf_grid_extract(r->on, copy, &r->out));
    sheaf_grid_free(grid);
    sheaf_grid_free(copy);
    sheaf_fn_free(fn);
}

/* Some of the doubles' bits stand in for the halves, so there are subnormal ones and NaNs. */
static void use_fields_and_solvers(run *r)
{
    const double *x = r->w->values.data;
    const size_t shape[] = {70, 200};
    const sheaf_view field = sheaf_strided(SHEAF_F64, x, 2, shape, NULL);
    const sheaf_view halves = sheaf_strided(SHEAF_F16, x, 2, shape, NULL);
    const sheaf_view weights = sheaf_strided(SHEAF_I64, r->w->keys.data, 2, shape, NULL);
    sheaf_add_options missing = {sizeof missing, .skip_nan = 1, .fill = &(uint16_t){1}};
    sheaf_total total = {0};
    sheaf_fn *fn = NULL;
    must(sheaf_fn_parse("mean,norm2,min", SHEAF_F16, &fn));
    note(r, sheaf_combine_axes(r->on, fn, halves, 1, &missing, &r->out));
    sheaf_fn_free(fn);
    note(r, sheaf_exact_quantiles_axes(r->on, field, 1, NULL, &(double){0.07}, 1,
                                       SHEAF_QUANTILE_MEDIAN_UNBIASED, &r->out));
    note(r, sheaf_exact_quantiles_axes(r->on, field, 2,
                                       &(sheaf_add_options){sizeof missing, .second = &weights},
                                       &(double){0.07}, 1, SHEAF_QUANTILE_INVERTED_CDF, &r->out));

    double *results = r->out.data;
    for (size_t i = 0; i < 1000; i++)
        sheaf_total_add(&total, x[i]);
    results[0] = sheaf_total_value(&total);
    must(sheaf_dot_f64(x, x + 1, LENGTH - 1, results + 1));
    must(sheaf_norm1_f64(x, 1000, results + 2));
    must(sheaf_norm2_f64(x, LENGTH, results + 3));
    must(sheaf_max_abs_f64(x, 1000, results + 4));
    r->out.count = 7;
    note(r, sheaf_complex_dotc_f64(x, x + 2, 1000, results + 5));
}

uint64_t run_workload(sheaf_ctx *on, const workload *w)
{
    static const double probabilities[] = {0.07, 0.5, 0.93};
    run r = {on, w, 0, {SHEAF_F32, malloc(ROOM * sizeof(double)), ROOM}};
    accumulate(&r, w->shared_fn, NULL);
    note(&r, sheaf_acc_extract(w->shared_acc, &r.out));
    r.out.type = SHEAF_F64;
    note(&r, sheaf_exact_quantiles(on, w->values, NULL, probabilities, 3, &r.out));
    note(&r, sheaf_quantiles_at(w->shared_acc, 0, probabilities, 3, &r.out));
    note(&r, sheaf_tdigest_cdf(w->shared_acc, 1, probabilities, 3, &r.out));
    note(&r, sheaf_table_extract_rows(on, w->shared_table,
                                      &(sheaf_rows){sizeof(sheaf_rows), .results = &r.out}));
    if (has_cpu() && !strchr(ctx_spec, '+')) /* in company, sketches do not repeat */
        use_the_cpu(&r);
    if (has_cpu()) {
        use_cells(&r, "mean,stddev,argmax");
        use_cells(&r, "mean,top(2)");
        use_fields_and_solvers(&r);
    }
    free(r.out.data);
    return r.hash;
}
