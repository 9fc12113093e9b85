/* The exact sum and the sketch on each kind of data, against xsum, NumPy and DataSketches. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "data.h"
#include "python.h"

enum { VALUES = 1 << 24 };

static double log_normal(double normal, size_t i) { return exp(2 * normal); }
static double ascending(double normal, size_t i) { return sqrt((double)i); }
static double few_valued(double normal, size_t i) { return round(2 * normal) / 10; }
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

/* Two sketches' medians may differ by the values that lie within their rank errors. */
static void measure(const char *name, sheaf_ctx *one, sheaf_view x)
{
    char title[96];
    double around[2];
    timed *sum = sheaf_case("sum", one, x);
    must(sheaf_exact_quantiles(one, x, NULL, (double[]){0.47, 0.53}, 2,
                               &(sheaf_output){SHEAF_F64, around, 2}));
    (void)snprintf(title, sizeof title, "One thread, 2^24 %s f64 values", name);
    COMPARE(title, VALUES, {"exact sum", sum, python_case("xsum", "xsum", &x, 1), 1, 0},
            {"exact sum", sum, python_case("NumPy sum", "sum", &x, 1), 0, 1e-9},
            {"quantiles, epsilon 0.01", sheaf_case("quantiles(101)", one, x),
             python_case("KLL, k=269", "kll269", &x, 1), 8, around[1] - around[0]});
}

void suite_distributions(void)
{
    static const struct {
        const char *name;
        double (*value)(double normal, size_t i);
    } kinds[] = {{"log-normal", log_normal}, {"sorted", ascending},    {"few-valued", few_valued},
                 {"wide-range", wide},       {"widest-range", widest}, {"clustered", clustered}};
    static const char *const files[][2] = {{"elevation", "etopo40_elevation"},
                                           {"flight-delay", "flights_arr_delay"}};
    sheaf_ctx *one = context("cpu:threads=1");
    const sheaf_view normal = normal_values(VALUES);
    double *values = shared_array(VALUES * sizeof *values);
    const sheaf_view x = sheaf_array(SHEAF_F64, values, VALUES);
    measure("normal", one, normal);
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++) {
        for (size_t i = 0; i < VALUES; i++)
            values[i] = kinds[k].value(((const double *)normal.data)[i], i);
        measure(kinds[k].name, one, x);
    }
    for (size_t f = 0; f < sizeof files / sizeof *files && getenv("SHEAF_DATA_DIR"); f++) {
        timed *load = python_case("", files[f][1], &x, 1);
        if (load) {
            load->run(load->data);
            measure(files[f][0], one, x);
        }
    }
}
