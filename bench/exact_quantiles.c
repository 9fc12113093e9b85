/* Exact quantiles along the first axis, against NumPy. */
#include <math.h>
#include <stdio.h>

#include "python.h"
#include "results.h"

typedef struct asking {
    sheaf_ctx *ctx;
    sheaf_view values, weights, results;
    const double *probabilities;
    size_t count;
    bool skips_nan;
} asking;

static double ask(void *data)
{
    const asking *a = data;
    const sheaf_add_options options = {
        sizeof options, .second = a->weights.data ? &a->weights : NULL, .skip_nan = a->skips_nan};
    sheaf_output out = output_to(a->results);
    must(sheaf_exact_quantiles_axes(
        a->ctx, a->values, 1, &options, a->probabilities, a->count,
        a->weights.data ? SHEAF_QUANTILE_INVERTED_CDF : SHEAF_QUANTILE_LINEAR, &out));
    return result_at(a->results, 0);
}

static void compare_with(const char *peer_name, const char *peer, const char *work, asking a,
                         double bar)
{
    const size_t results = elements_of(a.values) / a.values.shape[0] * a.count;
    const sheaf_view theirs = results_for(a.values.type, results);
    char title[96];
    a.results = results_for(a.values.type, results);
    timed *other =
        a.weights.data
            ? python_case(peer_name, peer, (sheaf_view[]){a.values, a.weights, theirs}, 3)
            : python_case(peer_name, peer, (sheaf_view[]){a.values, theirs}, 2);
    (void)snprintf(title, sizeof title, "One thread, %zu x %zu normal %s, along axis 0",
                   a.values.shape[0], results / a.count, sheaf_type_name(a.values.type));
    COMPARE(title, (double)elements_of(a.values),
            {work, new_case(work, ask, &a, sizeof a), other, bar, 1e-5});
    if (other)
        check_all(a.results, theirs);
}

static sheaf_view normal_field(sheaf_type type, size_t rows, size_t columns, bool is_positive)
{
    double *x = (double *)normal_values(rows * columns).data;
    float *narrow = type == SHEAF_F32 ? shared_array(rows * columns * sizeof *narrow) : NULL;
    for (size_t i = 0; i < rows * columns; i++) {
        x[i] = is_positive ? fabs(x[i]) : x[i];
        if (narrow)
            narrow[i] = (float)x[i];
    }
    return sheaf_strided(type, narrow ? (void *)narrow : x, columns > 1 ? 2 : 1,
                         (size_t[]){rows, columns}, NULL);
}

static void many_probabilities(asking a)
{
    enum { MANY = 50001 };
    double *probabilities = shared_array(MANY * sizeof *probabilities);
    for (size_t i = 0; i < MANY; i++)
        probabilities[i] = (double)i / (MANY - 1);
    a.probabilities = probabilities;
    a.count = MANY;
    compare_with("NumPy sort", "sorted_quantiles", "50,001 quantiles", a, 0);
}

static void with_nans(asking a)
{
    for (size_t i = 0; i < elements_of(a.values); i++)
        if (random_bits() % 100 < 30)
            ((float *)a.values.data)[i] = NAN;
    a.skips_nan = true;
    compare_with("NumPy nanmedian", "nanmedian0", "median, 30% NaN", a, 10);
}

void suite_exact_quantiles(void)
{
    static const double half = 0.5;
    static const struct {
        sheaf_type type;
        size_t rows, columns;
        double bar, weighted_bar;
    } fields[] = {
        {SHEAF_F32, 120, 129600, 5, 10}, {SHEAF_F32, 3650, 2000}, {SHEAF_F64, 1 << 23, 1, 0, 10}};
    sheaf_ctx *one = context("cpu:threads=1");
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        const void *mark = suite_mark();
        const asking plain = {
            one, normal_field(fields[i].type, fields[i].rows, fields[i].columns, false),
            .probabilities = &half, 1};
        asking weighted = plain;
        weighted.weights = normal_field(SHEAF_F64, fields[i].rows, fields[i].columns, true);
        compare_with("NumPy median", fields[i].columns > 1 ? "median0" : "whole_median", "median",
                     plain, fields[i].bar);
        compare_with("NumPy quantile", "weighted_median", "weighted median", weighted,
                     fields[i].weighted_bar);
        if (fields[i].columns == 1)
            many_probabilities(plain);
        if (i == 0)
            with_nans(plain);
        release_since(mark);
    }
}
