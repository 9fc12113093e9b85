/* top, distinct, frequencies and tdigest. DataSketches takes one value at a time from Python for
 * its HyperLogLog and count-min, so the peers for those are DuckDB and tuned C loops. */
#include "data.h"
#include "native.h"
#include "python.h"

enum { VALUES = 1 << 24 };

void suite_summaries(void)
{
    const sheaf_view x = normal_values(VALUES);
    const sheaf_view keys = scattered_keys(VALUES, 1000000, 10);
    double *rising = shared_array(VALUES * sizeof *rising);
    for (size_t i = 0; i < VALUES; i++)
        rising[i] = (double)i;
    sheaf_ctx *one = context("cpu:threads=1");
    timed *max = sheaf_case("max", one, x);
    timed *distinct = sheaf_case("distinct", one, keys);
    COMPARE(
        "One thread, 2^24 values", VALUES,
        {"top(10)", sheaf_case("top(10)", one, x), max, 0.7, OTHER_WORK},
        {"top(1000)", sheaf_case("top(1000)", one, x), max, 0.7, OTHER_WORK},
        {"top(10), ascending input",
         sheaf_case("top(10)", one, sheaf_array(SHEAF_F64, rising, VALUES)), max, 0, OTHER_WORK},
        {"top(1000), ascending input",
         sheaf_case("top(1000)", one, sheaf_array(SHEAF_F64, rising, VALUES)), max, 0, OTHER_WORK},
        {"sample(1000)", sheaf_case("sample(1000)", one, x), max, 0, OTHER_WORK},
        {"distinct", distinct,
         python_case("DuckDB approx_count_distinct", "duckdb_distinct", &keys, 1), 4, 0.4},
        {"distinct", distinct, new_case("a C loop", native_hyperloglog, &keys, sizeof keys), 0,
         0.1},
        {"unique(4096)", sheaf_case("unique(4096)", one, keys), distinct, 0, 0.1},
        {"frequencies", sheaf_case("frequencies", one, keys),
         new_case("a C loop", native_count_min, &keys, sizeof keys), 3, 0.01},
        {"tdigest", sheaf_case("tdigest", one, x),
         python_quantiles("Arrow tdigest", "arrow_tdigest", x), 5, 0.01, &x});
}
