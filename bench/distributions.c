/* The exact sum, the sketches and the histogram, on each kind of data. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "data.h"
#include "python.h"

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

/* The greatest fraction of the values that lies strictly between the bounds on a percentile. The
 * bounds are the ends of a bin, so two pairs are either the same or do not overlap. */
static double widest_bounds(sheaf_ctx *one, sheaf_view x)
{
    enum { PERCENTILES = 101 };
    double probabilities[PERCENTILES];
    double low[PERCENTILES];
    double high[PERCENTILES];
    size_t between[PERCENTILES] = {0};
    size_t greatest = 0;
    sheaf_acc *acc = new_acc(function("binned_quantiles(2)", x.type));
    for (size_t i = 0; i < PERCENTILES; i++)
        probabilities[i] = (double)i / (PERCENTILES - 1);
    must(sheaf_acc_add(one, acc, x));
    must(sheaf_quantiles_bounds(acc, 0, probabilities, PERCENTILES,
                                &(sheaf_output){SHEAF_F64, low, PERCENTILES},
                                &(sheaf_output){SHEAF_F64, high, PERCENTILES}));
    for (size_t i = 0; i < VALUES; i++) {
        const double value = ((const double *)x.data)[i];
        size_t pair = 0; /* the last one whose low bound is below the value, by binary search */
        for (size_t left = PERCENTILES; left > 1; left -= left / 2)
            pair += low[pair + left / 2] < value ? left / 2 : 0;
        between[pair] += low[pair] < value && value < high[pair];
    }
    for (size_t i = 0; i < PERCENTILES; i++)
        greatest = between[i] > greatest ? between[i] : greatest;
    return (double)greatest / VALUES;
}

/* KLL's ranks may be off by twice its epsilon, and a binned quantile's by the values in its bin. */
static void measure(const char *name, sheaf_ctx *one, sheaf_view x, bool is_normal)
{
    char title[96];
    const void *mark = suite_mark();
    const double widest_bin = widest_bounds(one, x);
    timed *sum = sheaf_case("sum", one, x);
    timed *kll = python_quantiles("KLL, k=269", "kll269", x);
    (void)snprintf(title, sizeof title, "One thread, 2^24 %s f64 values", name);
    COMPARE(title, VALUES, {"exact sum", sum, python_case("xsum", "xsum", &x, 1), 1, 0},
            {"exact sum", sum, python_case("NumPy sum", "sum", &x, 1), 0, 1e-9},
            {"quantiles, epsilon 0.01", sheaf_case("quantiles(101)", one, x), kll,
             is_normal ? 15 : 8, 0.02, &x},
            {"binned quantiles", sheaf_case("binned_quantiles(101)", one, x), kll,
             is_normal ? 20 : 8, fmax(0.02, widest_bin), &x});
    printf("\nAt most %.2g%% of the values lie strictly between a pair of binned bounds.\n",
           100 * widest_bin);
    release_since(mark);
}

static void measure_histogram(sheaf_ctx *one, sheaf_view x)
{
    COMPARE("One thread, a histogram of 2^24 normal f64 values", VALUES,
            {"256 bins", sheaf_case("histogram(256,low=-4,high=4)", one, x),
             python_case_with_results("fast-histogram", "histogram", &x, 1, SHEAF_F64, 256), 1.2,
             0});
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
    const bool has_real_data = getenv("SHEAF_DATA_DIR") && getenv("SHEAF_PEERS");
    for (size_t f = 0; has_real_data && f < sizeof files / sizeof *files; f++) {
        python_answer(files[f][1], &x, 1);
        measure(files[f][0], one, x, false);
    }
}
