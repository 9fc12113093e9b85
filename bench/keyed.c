/* Per-key sums against DuckDB, Polars and Arrow, whose sums are inexact and unordered; and
 * groups. */
#include <stdio.h>

#include "data.h"
#include "python.h"

enum { ROWS = 20000000, GROUP = 1000 };

typedef struct keyed {
    sheaf_ctx *ctx;
    sheaf_fn *fn;
    sheaf_view keys, values; /* for groups, the keys are the offsets */
    sheaf_output found_keys, results;
} keyed;

/* Its answer is the number of keys. */
static double sum_per_key(void *data)
{
    keyed *k = data;
    sheaf_table *table = NULL;
    must(sheaf_table_create(k->fn, SHEAF_I64, &table));
    must(sheaf_table_add(k->ctx, table, k->keys, k->values));
    must(sheaf_table_extract(k->ctx, table, &k->found_keys, &k->results));
    sheaf_table_free(table);
    return (double)k->results.count;
}

static double sum_per_group(void *data)
{
    keyed *k = data;
    must(sheaf_combine_grouped(k->ctx, k->fn, k->values, k->keys, NULL, &k->results, NULL));
    return (double)k->results.count;
}

static void against_peers(keyed k, uint64_t distinct, double bar)
{
    const void *before = suite_mark();
    char work[64];
    k.keys = scattered_keys(ROWS, distinct, 0);
    const sheaf_view arrays[] = {k.keys, k.values};
    timed *ours = new_case("", sum_per_key, &k, sizeof k);
    (void)snprintf(work, sizeof work, "exact sum, %llu keys", (unsigned long long)distinct);
    COMPARE("All threads, 2e7 rows, scattered i64 keys, extraction included", ROWS,
            {work, ours, python_case("DuckDB", "duckdb", arrays, 2), bar, 0},
            {work, ours, python_case("Polars", "polars", arrays, 2), bar, 0},
            {work, ours, python_case("Arrow", "arrow", arrays, 2), bar, 0});
    release_since(before);
}

void suite_keyed(void)
{
    keyed k = {context("cpu"), NULL, .values = normal_values(ROWS),
               .found_keys = {SHEAF_I64, shared_array(ROWS * sizeof(int64_t)), ROWS, 0},
               .results = {SHEAF_F64, shared_array(ROWS * sizeof(double)), ROWS, 0}};
    must(sheaf_fn_sum(SHEAF_F64, &k.fn));
    against_peers(k, 100, 2);
    against_peers(k, 100000, 2);
    against_peers(k, 5000000, 3);

    keyed hot = k;
    keyed groups = k;
    int64_t *offsets = shared_array((ROWS / GROUP + 1) * sizeof *offsets);
    for (int64_t i = 0; i <= ROWS / GROUP; i++)
        offsets[i] = i * GROUP;
    k.keys = scattered_keys(ROWS, 100000, 0);
    hot.keys = scattered_keys(ROWS, 100000, 90);
    groups.keys = sheaf_array(SHEAF_I64, offsets, ROWS / GROUP + 1);
    COMPARE("All threads, 2e7 rows, exact sum", ROWS,
            {"one key of 100,000 has 90% of the rows", new_case("", sum_per_key, &hot, sizeof k),
             new_case("uniform keys", sum_per_key, &k, sizeof k), 1, -1},
            {"groups of 1,000", new_case("", sum_per_group, &groups, sizeof k),
             sheaf_case("sum", k.ctx, k.values), 0.6, -1});
    sheaf_fn_free(k.fn);
}
