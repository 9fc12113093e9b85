/* The exact sum, the sketches and the histogram, on each kind of data. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "python.h"
#include "results.h"

enum { VALUES = 1 << 24 };

static double log_normal(double normal, size_t i) { return exp(2 * normal); }
static double ascending(double normal, size_t i) { return sqrt((double)i); }
static double few_valued(double normal, size_t i) { return round(2 * normal) / 10; }
static double half_zeros(double normal, size_t i) { return fmax(normal, 0); }
static double one_outlier(double normal, size_t i)
{
    return i == VALUES / 3 ? 1e300 : 280 + normal;
}
static double wide(double normal, size_t i)
{
    return ldexp(normal, (int)(random_bits() % 200) - 100);
}
static double widest(double normal, size_t i)
{
    return ldexp(normal, (int)(random_bits() % 2000) - 1000);
}
static double clustered(double normal, size_t i)
{
    return i % 100 == 0 ? -999 : 280 + normal / 100;
}

/* The greatest share of the values between the bounds on any percentile. Each pair of bounds
 * makes a bin that leaves them both out. */
static double widest_bounds(sheaf_ctx *one, sheaf_view x)
{
    enum { ASKED = 101 };
    double probabilities[ASKED];
    double low[ASKED];
    double high[ASKED];
    int64_t most = 0;
    sheaf_acc *acc = NULL;
    for (size_t i = 0; i < ASKED; i++)
        probabilities[i] = (double)i / (ASKED - 1);
    must(sheaf_acc_create(function("binned_quantiles(2)", x.type), &acc));
    must(sheaf_acc_add(one, acc, x));
    must(sheaf_quantiles_bounds(acc, 0, probabilities, ASKED,
                                &(sheaf_output){SHEAF_F64, low, ASKED},
                                &(sheaf_output){SHEAF_F64, high, ASKED}));
    sheaf_acc_free(acc);
    for (size_t i = 0; i < ASKED; i++) {
        const double edges[] = {nextafter(low[i], INFINITY), nextafter(high[i], -INFINITY)};
        int64_t between = 0;
        sheaf_fn *fn = NULL;
        if (edges[0] > edges[1])
            continue;
        must(sheaf_fn_histogram_of_edges(x.type, edges, 2, &fn));
        must(sheaf_combine(NULL, fn, x, &(sheaf_output){SHEAF_I64, &between, 1}));
        sheaf_fn_free(fn);
        most = between > most ? between : most;
    }
    return (double)most / VALUES;
}

/* Two sketches' medians may differ by the values that lie within their rank errors. */
static void measure(const char *name, sheaf_ctx *one, sheaf_view x, bool is_normal)
{
    char title[96];
    double around[2];
    timed *sum = sheaf_case("sum", one, x);
    must(sheaf_exact_quantiles(one, x, NULL, (double[]){0.47, 0.53}, 2,
                               &(sheaf_output){SHEAF_F64, around, 2}));
    timed *kll = python_case("KLL, k=269", "kll269", &x, 1);
    (void)snprintf(title, sizeof title, "One thread, 2^24 %s f64 values", name);
    COMPARE(title, VALUES, {"exact sum", sum, python_case("xsum", "xsum", &x, 1), 1, 0},
            {"exact sum", sum, python_case("NumPy sum", "sum", &x, 1), 0, 1e-9},
            {"quantiles, epsilon 0.01", sheaf_case("quantiles(101)", one, x), kll,
             is_normal ? 15 : 8, around[1] - around[0]},
            {"binned quantiles", sheaf_case("binned_quantiles(101)", one, x), kll,
             is_normal ? 20 : 8, around[1] - around[0]});
    printf("\nAt most %.2g%% of the values lie strictly between a pair of binned bounds.\n",
           100 * widest_bounds(one, x));
}

typedef struct counting {
    sheaf_ctx *ctx;
    const sheaf_fn *fn;
    sheaf_view values, results;
} counting;

static double count_bins(void *data)
{
    const counting *c = data;
    sheaf_output out = output_to(c->results);
    must(sheaf_combine(c->ctx, c->fn, c->values, &out));
    return result_at(c->results, 0);
}

static void measure_histogram(sheaf_ctx *one, sheaf_view x)
{
    const counting c = {one, function("histogram(256,low=-4,high=4)", x.type), x,
                        results_for(SHEAF_F64, 256)};
    const sheaf_view theirs = results_for(SHEAF_F64, 256);
    timed *peer = python_case("fast-histogram", "histogram", (sheaf_view[]){x, theirs}, 2);
    COMPARE("One thread, a histogram of 2^24 normal f64 values", VALUES,
            {"256 bins", new_case("histogram", count_bins, &c, sizeof c), peer, 1.2, 0});
    if (peer)
        check_all(c.results, theirs);
}

void suite_distributions(void)
{
    static const struct {
        const char *name;
        double (*value)(double normal, size_t i);
    } kinds[] = {{"log-normal", log_normal},   {"sorted", ascending},
                 {"few-valued", few_valued},   {"half-zero", half_zeros},
                 {"one-outlier", one_outlier}, {"wide-range", wide},
                 {"widest-range", widest},     {"clustered", clustered}};
    static const char *const files[][2] = {{"elevation", "etopo40_elevation"},
                                           {"flight-delay", "flights_arr_delay"}};
    sheaf_ctx *one = context("cpu:threads=1");
    const sheaf_view normal = normal_values(VALUES);
    double *values = shared_array(VALUES * sizeof *values);
    const sheaf_view x = sheaf_array(SHEAF_F64, values, VALUES);
    measure_histogram(one, normal);
    measure("normal", one, normal, true);
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++) {
        for (size_t i = 0; i < VALUES; i++)
            values[i] = kinds[k].value(((const double *)normal.data)[i], i);
        measure(kinds[k].name, one, x, false);
    }
    for (size_t f = 0; f < sizeof files / sizeof *files && getenv("SHEAF_DATA_DIR"); f++) {
        timed *load = python_case("", files[f][1], &x, 1);
        if (load) {
            load->run(load->data);
            measure(files[f][0], one, x, false);
        }
    }
}
