/* From 1e2 values up to what memory holds: against peers, on more threads, and as the input
 * grows. */
#include <stdio.h>
#include <unistd.h>

#include "data.h"
#include "native.h"
#include "python.h"

enum {
    LEAST_CACHED = 10000,
    MOST_CACHED = 100000,
    MOST_FOR_SLOW_PEERS = 10000000,
    GROWN = 100000000,
    TENTHS = 10
};

static const char sketch[] = "quantiles(101)";

static void at_size(sheaf_ctx *one, sheaf_ctx *all, sheaf_view x)
{
    char title[96];
    const size_t count = x.shape[0];
    const double level = count >= LEAST_CACHED && count <= MOST_CACHED ? 1 : 0;
    timed *sum = sheaf_case("sum", one, x);
    timed *min = sheaf_case("min", one, x);
    timed *quantiles = sheaf_case(sketch, one, x);
    const comparison list[] = {
        {"min", min, new_case("OpenMP simd", native_min, &x, sizeof x), level, 0},
        {"max", sheaf_case("max", one, x), new_case("OpenMP simd", native_max, &x, sizeof x), level,
         0},
        {"exact sum", sum, new_case("OpenMP simd", native_sum, &x, sizeof x), 0, 1e-9},
        {"exact sum", sum, python_case("NumPy sum", "sum", &x, 1), 0, 1e-9},
        {"min, all threads", sheaf_case("min", all, x), named("one thread", min), 0, 0},
        {"exact sum, all threads", sheaf_case("sum", all, x), named("one thread", sum), 0, 0},
        {"quantiles, all threads", sheaf_case(sketch, all, x), named("one thread", quantiles), 0,
         0.06},
        {"quantiles", quantiles, python_case("KLL, k=269", "kll269", &x, 1), 0, 0.1}};
    (void)snprintf(title, sizeof title, "%.0e normal f64 values", (double)count);
    compare(title, (double)count, list, sizeof list / sizeof *list - (count > MOST_FOR_SLOW_PEERS));
}

static void integers_in_cache(sheaf_ctx *one)
{
    const sheaf_view x = random_integers(MOST_CACHED, 1 << 30);
    COMPARE("One thread, 1e5 i64 values", MOST_CACHED,
            {"i64 sum", sheaf_case("sum", one, x),
             new_case("OpenMP simd", native_integer_sum, &x, sizeof x), 1, 0});
}

/* Both sizes are past the caches. */
static void growth(sheaf_ctx *one, const double *values)
{
    static const char *const specs[] = {
        "min",     "argmax",   "product",     "sum",      "sum(mode=fast)", "variance",   sketch,
        "tdigest", "top(100)", "sample(100)", "distinct", "unique(4096)",   "frequencies"};
    comparison list[sizeof specs / sizeof *specs];
    for (size_t i = 0; i < sizeof specs / sizeof *specs; i++) {
        timed *tenths[TENTHS];
        for (size_t t = 0; t < TENTHS; t++)
            tenths[t] =
                sheaf_case(specs[i], one,
                           sheaf_array(SHEAF_F64, values + t * (GROWN / TENTHS), GROWN / TENTHS));
        list[i] =
            (comparison){specs[i], sheaf_case(specs[i], one, sheaf_array(SHEAF_F64, values, GROWN)),
                         in_sequence("each tenth by itself", tenths, TENTHS), 10.0 / 11, -1};
    }
    compare("Growth, one thread, 1e8 f64 values", GROWN, list, sizeof list / sizeof *list);
}

void suite_sizes(void)
{
    const size_t spare_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE) / 2;
    sheaf_ctx *one = context("cpu:threads=1");
    sheaf_ctx *all = context("cpu");
    integers_in_cache(one);
    for (size_t count = 100; count <= 1000000000 && count * sizeof(double) <= spare_bytes;
         count *= 10) {
        const void *before = suite_mark();
        const sheaf_view x = normal_values(count);
        at_size(one, all, x);
        if (count == GROWN)
            growth(one, x.data);
        release_since(before);
    }
}
