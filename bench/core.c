/* The reductions and the sketch, against a plain read, NumPy and DataSketches. */
#include <string.h>

#include "data.h"
#include "plain.h"
#include "python.h"

void suite_core(void)
{
    const sheaf_view x = normal_values(LARGE);
    const sheaf_view integers = random_integers(LARGE, 1 << 30);
    sheaf_ctx *one = context("cpu:threads=1");
    timed *read = new_case("a plain vector read", plain_read, &x, sizeof x);
    timed *read_integers = new_case("a plain vector read", plain_read, &integers, sizeof integers);
    timed *min = sheaf_case("min", one, x);
    timed *max = sheaf_case("max", one, x);
    timed *fast_sum = sheaf_case("sum(mode=fast)", one, x);
    timed *integer_sum = sheaf_case("sum", one, integers);
    timed *numpy_sum = python_case("NumPy sum", "sum", &x, 1);
    timed *kll = python_quantiles("KLL, k=269", "kll269", x);
    timed *coarse = sheaf_case("quantiles(101,epsilon=0.01)", one, x);
    const bool has_avx512 = strcmp(sheaf_cpu_isa(), "avx512") == 0;

    /* KLL's bound holds only with high probability, so ranks may be off by twice epsilon. */
    const comparison list[] = {
        {"min", min, read, 0.95, OTHER_WORK},
        {"min", min, python_case("NumPy min", "min", &x, 1), 0.9, 0},
        {"max", max, read, 0.95, OTHER_WORK},
        {"max", max, python_case("NumPy max", "max", &x, 1), 0.9, 0},
        {"fast sum", fast_sum, read, 0.9, OTHER_WORK},
        {"fast sum", fast_sum, numpy_sum, 0.9, 1e-9},
        {"i64 sum", integer_sum, read_integers, 0.95, OTHER_WORK},
        {"i64 sum", integer_sum, python_case("NumPy sum", "sum", &integers, 1), 0.9, 0},
        {"exact sum", sheaf_case("sum", one, x), numpy_sum, 0.9, 1e-9},
        {"quantiles, epsilon 0.01", coarse, kll, 15, 0.02, &x},
        {"quantiles, epsilon 0.001", sheaf_case("quantiles(101,epsilon=0.001)", one, x),
         python_quantiles("KLL, k=2900", "kll2900", x), 12, 0.002, &x},
        {"quantiles on two threads", sheaf_case(coarse->name, context("cpu:threads=2"), x), coarse,
         1.8, 0.01, &x},
        /* Without AVX-512 this last row would repeat an earlier one, so it is left out. */
        {"quantiles, epsilon 0.01, isa=avx2",
         has_avx512 ? sheaf_case(coarse->name, context("cpu:threads=1,isa=avx2"), x) : NULL, kll, 6,
         0.02, &x}};
    compare("One thread, 2^25 normal f64 values", LARGE, list,
            sizeof list / sizeof *list - !has_avx512);
}
