/* Exact quantiles along the first axis. The targets are against NumPy's function for the job; where
 * NumPy has a quicker way to the same answer, that is a second peer. */
#include <math.h>
#include <stdio.h>

#include "python.h"
#include "results.h"

typedef struct quantile_work {
    sheaf_ctx *ctx;
    sheaf_view values, weights;
    const double *probabilities;
    size_t count;
    bool skips_nan;
    sheaf_output *results;
} quantile_work;

/* The name that is printed, and the function in peers.py. */
typedef struct numpy_peer {
    const char *name, *function;
} numpy_peer;

static double select_quantiles(void *data)
{
    const quantile_work *w = data;
    const sheaf_add_options options = {
        sizeof options, .second = w->weights.data ? &w->weights : NULL, .skip_nan = w->skips_nan};
    must(sheaf_exact_quantiles_axes(
        w->ctx, w->values, 1, &options, w->probabilities, w->count,
        w->weights.data ? SHEAF_QUANTILE_INVERTED_CDF : SHEAF_QUANTILE_LINEAR, w->results));
    return 0;
}

static timed *numpy_case(numpy_peer peer, const quantile_work *w)
{
    const sheaf_view arrays[] = {w->values, w->weights};
    const size_t count = w->weights.data ? 2 : 1;
    if (w->results->count == 1 && count == 1)
        return python_case(peer.name, peer.function, arrays, count);
    return python_case_with_results(peer.name, peer.function, arrays, count, w->results->type,
                                    w->results->count);
}

/* The second peer may have no name, and is then left out. */
static void compare_with(const char *work, quantile_work w, double target,
                         const numpy_peer peers[2])
{
    const size_t columns = elements_of(w.values) / w.values.shape[0];
    comparison list[2];
    size_t count = 0;
    char title[96];
    w.results = new_results(w.values.type, columns * w.count);
    timed *ours = with_results(w.results, new_case(work, select_quantiles, &w, sizeof w));
    for (; count < 2 && peers[count].name; count++)
        list[count] =
            (comparison){work, ours, numpy_case(peers[count], &w), count == 0 ? target : 0,
                         w.values.type == SHEAF_F32 ? 1e-5 : 1e-9};
    (void)snprintf(title, sizeof title, "One thread, %zu x %zu normal %s, along axis 0",
                   w.values.shape[0], columns, sheaf_type_name(w.values.type));
    compare(title, (double)elements_of(w.values), list, count);
}

static void many_probabilities(quantile_work w)
{
    enum { MANY = 50001 };
    double *probabilities = shared_array(MANY * sizeof *probabilities);
    for (size_t i = 0; i < MANY; i++)
        probabilities[i] = (double)i / (MANY - 1);
    w.probabilities = probabilities;
    w.count = MANY;
    compare_with("50,001 quantiles", w, 0, (numpy_peer[2]){{"NumPy sort", "quantiles_by_sorting"}});
}

static void with_nans(quantile_work w)
{
    for (size_t i = 0; i < elements_of(w.values); i++)
        if (random_bits() % 100 < 30)
            ((float *)w.values.data)[i] = NAN;
    w.skips_nan = true;
    compare_with(
        "median, 30% NaN", w, 10,
        (numpy_peer[]){{"NumPy nanmedian", "nanmedian0"}, {"NumPy sort", "nanmedians_by_sorting"}});
}

void suite_exact_quantiles(void)
{
    static const double half = 0.5;
    static const struct {
        sheaf_type type;
        size_t rows, columns;
        double target;
    } fields[] = {{SHEAF_F32, 120, 129600, 5}, {SHEAF_F32, 3650, 2000}, {SHEAF_F64, 1 << 23, 1}};
    static const numpy_peer of_columns[] = {{"NumPy median", "median0"},
                                            {"NumPy sort", "medians_by_sorting"}};
    static const numpy_peer of_one_column[] = {{"NumPy median", "median"},
                                               {"NumPy partition", "median_by_partition"}};
    sheaf_ctx *one = context("cpu:threads=1");
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        const void *mark = suite_mark();
        const quantile_work plain = {
            one, random_field(fields[i].type, fields[i].rows, fields[i].columns, NULL),
            .probabilities = &half, 1};
        quantile_work weighted = plain;
        weighted.weights = random_field(SHEAF_F64, fields[i].rows, fields[i].columns, fabs);
        compare_with("median", plain, fields[i].target,
                     fields[i].columns > 1 ? of_columns : of_one_column);
        compare_with("weighted median", weighted, 10,
                     (numpy_peer[2]){{"NumPy quantile", "weighted_median"}});
        if (fields[i].columns == 1)
            many_probabilities(plain);
        if (i == 0)
            with_nans(plain);
        release_since(mark);
    }
}
