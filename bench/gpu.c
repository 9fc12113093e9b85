/* Resident data on a GPU, through each back end, against CUB. */
#include <stdio.h>

#include "device.h"
#include "results.h"

enum { GPU_VALUES = 1 << 28, DISTINCT_VALUES = 1 << 24, FEW_VALUES = 1000 };

static sheaf_view first_of(sheaf_view values, size_t count)
{
    values.shape[0] = count;
    return values;
}

static void reals(const back_end *b, sheaf_view on_host, void *cub_data, void *few_cub_data)
{
    sheaf_ctx *ctx = b->context(NULL);
    timed *sum = cub_case("sum", cub_data);
    timed *six = sheaf_case("count,sum,min,max,mean,variance", ctx, b->values);
    timed *six_on_cpu = named("cpu", sheaf_case(six->name, NULL, on_host));
    const sheaf_view distinct_values = first_of(on_host, DISTINCT_VALUES);
    char title[96];
    (void)snprintf(title, sizeof title, "%s, 2^28 resident f64 values", b->name);
    COMPARE(title, GPU_VALUES,
            {"min", sheaf_case("min", ctx, b->values), cub_case("min", cub_data), 0.9, 0},
            {"max", sheaf_case("max", ctx, b->values), cub_case("max", cub_data), 0.9, 0},
            {"exact sum", sheaf_case("sum", ctx, b->values), sum, 0.8, 1e-9},
            {"six statistics", six, sum, 0.5, CHECKED_APART},
            {"quantiles, epsilon 0.01", sheaf_case("quantiles(101,epsilon=0.01)", ctx, b->values),
             cub_case("sort", cub_data), 5, 0.01, &distinct_values});
    six_on_cpu->run(six_on_cpu->data);
    check_answers(&(comparison){"six statistics", six, six_on_cpu});
    (void)snprintf(title, sizeof title,
                   "%s, a call on 1,000 resident values; the target is 30,000 ns", b->name);
    COMPARE(title, 1,
            {"exact sum", sheaf_case("sum", ctx, first_of(b->values, FEW_VALUES)),
             cub_case("sum", few_cub_data), 0, 1e-9});
}

static void integers(const back_end *b, void *cub_data)
{
    char title[96];
    (void)snprintf(title, sizeof title, "%s, 2^28 resident i64 values", b->name);
    COMPARE(title, GPU_VALUES,
            {"integer sum", sheaf_case("sum", b->context(NULL), b->values),
             cub_case("integer sum", cub_data), 0.9, 0});
}

void suite_gpu(void)
{
    for (int are_integers = 0; are_integers < 2; are_integers++) {
        const void *before = suite_mark();
        const sheaf_view x = repeated(are_integers ? random_integers(DISTINCT_VALUES, 1 << 30)
                                                   : normal_values(DISTINCT_VALUES),
                                      GPU_VALUES);
        void *cub_data = cub_array(x);
        back_end back_ends[MAX_BACK_ENDS];
        const size_t count = back_ends_with(x, cub_data, back_ends);
        for (const back_end *b = back_ends; b < back_ends + count; b++) {
            if (are_integers)
                integers(b, cub_data);
            else
                reals(b, x, cub_data, cub_array(first_of(x, FEW_VALUES)));
        }
        release_since(before);
    }
}
