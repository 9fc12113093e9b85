/* Resident data on a GPU, through each back end, against CUB. */
#include <stdio.h>

#include "data.h"
#include "device.h"

enum { GPU_VALUES = 1 << 28, DISTINCT_VALUES = 1 << 24, FEW_VALUES = 1000 };

static sheaf_view first_of(sheaf_view values, size_t count)
{
    values.shape[0] = count;
    return values;
}

static void reals(const holder *h, void *cubs, void *few_cubs)
{
    sheaf_ctx *ctx = h->context(NULL);
    timed *sum = cub_case("sum", cubs);
    char title[96];
    (void)snprintf(title, sizeof title, "%s, 2^28 resident f64 values", h->name);
    COMPARE(title, GPU_VALUES,
            {"min", sheaf_case("min", ctx, h->values), cub_case("min", cubs), 0.9, 0},
            {"max", sheaf_case("max", ctx, h->values), cub_case("max", cubs), 0.9, 0},
            {"exact sum", sheaf_case("sum", ctx, h->values), sum, 0.8, 1e-9},
            /* The answer is the middle part's. */
            {"six statistics", sheaf_case("count,min,max,sum,mean,variance", ctx, h->values), sum,
             0.5, 1e-9},
            {"quantiles, epsilon 0.01", sheaf_case("quantiles(101,epsilon=0.01)", ctx, h->values),
             cub_case("sort", cubs), 5, 0.03});
    (void)snprintf(title, sizeof title, "%s, a call on 1,000 resident values; the bar is 30,000 ns",
                   h->name);
    COMPARE(title, 1,
            {"exact sum", sheaf_case("sum", ctx, first_of(h->values, FEW_VALUES)),
             cub_case("sum", few_cubs), 0, 1e-9});
}

static void integers(const holder *h, void *cubs)
{
    char title[96];
    (void)snprintf(title, sizeof title, "%s, 2^28 resident i64 values", h->name);
    COMPARE(title, GPU_VALUES,
            {"integer sum", sheaf_case("sum", h->context(NULL), h->values),
             cub_case("integer sum", cubs), 0.9, 0});
}

void suite_gpu(void)
{
    for (int are_integers = 0; are_integers < 2; are_integers++) {
        const void *before = suite_mark();
        const sheaf_view x = repeated(are_integers ? random_integers(DISTINCT_VALUES, 1 << 30)
                                                   : normal_values(DISTINCT_VALUES),
                                      GPU_VALUES);
        void *cubs = cub_array(x);
        holder holders[MOST_HOLDERS];
        const size_t count = holders_of(x, cubs, holders);
        for (const holder *h = holders; h < holders + count; h++) {
            if (are_integers)
                integers(h, cubs);
            else
                reals(h, cubs, cub_array(first_of(x, FEW_VALUES)));
        }
        release_since(before);
    }
}
