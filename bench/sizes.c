/* From 1e2 values up to what memory holds: against peers, on more threads, and as the input
 * grows. */
#include <stdio.h>

#include "data.h"
#include "native.h"
#include "python.h"

enum {
    MIN_CACHED = 10000,
    MAX_CACHED = 100000,
    MAX_FOR_KLL = 10000000,
    MAX_DRAWN = 100000000, /* a longer array repeats these values */
    TENTHS = 10
};

static const char sketch[] = "quantiles(101)";

/* `x` is one or more copies of `drawn`, so they have the same quantiles. */
static void at_size(sheaf_ctx *one, sheaf_ctx *all, sheaf_view x, sheaf_view drawn)
{
    char title[96];
    const size_t count = x.shape[0];
    const double target = count >= MIN_CACHED && count <= MAX_CACHED ? 1 : 0;
    timed *sum = sheaf_case("sum", one, x);
    timed *min = sheaf_case("min", one, x);
    timed *quantiles = sheaf_case(sketch, one, x);
    const comparison list[] = {
        {"min", min, new_case("a vector loop", native_min, &x, sizeof x), target, 0},
        {"max", sheaf_case("max", one, x), new_case("a vector loop", native_max, &x, sizeof x),
         target, 0},
        {"exact sum", sum, new_case("a vector loop", native_sum, &x, sizeof x), 0, 1e-9},
        {"exact sum", sum, python_case("NumPy sum", "sum", &x, 1), 0, 1e-9},
        {"min, all threads", sheaf_case("min", all, x), named("one thread", min), 0, 0},
        {"exact sum, all threads", sheaf_case("sum", all, x), named("one thread", sum), 0, 0},
        {"quantiles, all threads", sheaf_case(sketch, all, x), named("one thread", quantiles), 0,
         0.01, &drawn},
        {"quantiles", quantiles, python_quantiles("KLL, k=269", "kll269", x), 0, 0.02, &drawn}};
    (void)snprintf(title, sizeof title, "%.0e normal f64 values", (double)count);
    compare(title, (double)count, list, sizeof list / sizeof *list - (count > MAX_FOR_KLL));
}

static void integers_in_cache(sheaf_ctx *one)
{
    const sheaf_view x = random_integers(MAX_CACHED, 1 << 30);
    COMPARE("One thread, 1e5 i64 values", MAX_CACHED,
            {"i64 sum", sheaf_case("sum", one, x),
             new_case("a vector loop", native_integer_sum, &x, sizeof x), 1, 0});
}

/* Time should grow no faster than the input. A tenth too is larger than the caches. */
static void whole_against_tenths(sheaf_ctx *one, const double *values)
{
    static const char *const specs[] = {
        "min",     "argmax",   "product",     "sum",      "sum(mode=fast)", "variance",   sketch,
        "tdigest", "top(100)", "sample(100)", "distinct", "unique(4096)",   "frequencies"};
    comparison list[sizeof specs / sizeof *specs];
    for (size_t i = 0; i < sizeof specs / sizeof *specs; i++) {
        timed *tenths[TENTHS];
        for (size_t t = 0; t < TENTHS; t++)
            tenths[t] = sheaf_case(
                specs[i], one,
                sheaf_array(SHEAF_F64, values + t * (MAX_DRAWN / TENTHS), MAX_DRAWN / TENTHS));
        list[i] = (comparison){
            specs[i], sheaf_case(specs[i], one, sheaf_array(SHEAF_F64, values, MAX_DRAWN)),
            in_sequence("each tenth by itself", tenths, TENTHS), 10.0 / 11, OTHER_WORK};
    }
    compare("Growth, one thread, 1e8 f64 values", MAX_DRAWN, list, sizeof list / sizeof *list);
}

void suite_sizes(void)
{
    const size_t max_count = physical_memory() / 2 / sizeof(double);
    sheaf_ctx *one = context("cpu:threads=1");
    sheaf_ctx *all = context("cpu");
    integers_in_cache(one);
    const sheaf_view values = normal_values(max_count < MAX_DRAWN ? max_count : MAX_DRAWN);
    for (size_t count = 100; count <= 1000000000 && count <= max_count; count *= 10) {
        const void *before = suite_mark();
        const sheaf_view drawn =
            sheaf_array(SHEAF_F64, values.data, count < MAX_DRAWN ? count : MAX_DRAWN);
        at_size(one, all, count > MAX_DRAWN ? repeated(drawn, count) : drawn, drawn);
        if (count == MAX_DRAWN)
            whole_against_tenths(one, drawn.data);
        release_since(before);
    }
}
