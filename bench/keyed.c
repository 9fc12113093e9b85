/* Per key against Arrow, DuckDB and Polars, whose sums are inexact and unordered; and groups. */
#include <stdio.h>

#include "python.h"
#include "results.h"

enum { ROWS = 20000000, MAX_KEYS = 5000000, GROUP = 1000, ENGINES = 3, LONGEST_NAME = 16 };

typedef struct keyed_work {
    sheaf_ctx *ctx;
    const sheaf_fn *fn;
    sheaf_view keys, values;  /* for groups, the keys are the offsets */
    sheaf_view offsets, text; /* of keys that are strings */
    sheaf_output *found_keys, *found_offsets, *results;
} keyed_work;

static double combine_per_key(void *data)
{
    const keyed_work *k = data;
    sheaf_table *table = NULL;
    const sheaf_rows rows = {sizeof rows, k->found_keys,
                             k->keys.type == SHEAF_STRING ? k->found_offsets : NULL, k->results};
    must(sheaf_table_create(k->fn, k->keys.type, &table));
    must(sheaf_table_add(k->ctx, table, k->keys, k->values));
    must(sheaf_table_extract_rows(k->ctx, table, &rows));
    sheaf_table_free(table);
    return 0;
}

static double sum_per_group(void *data)
{
    const keyed_work *k = data;
    must(sheaf_combine_grouped(k->ctx, k->fn, k->values, k->keys, NULL, k->results, NULL));
    return 0;
}

static void check_rows(const keyed_work *k)
{
    const bool has_text = k->keys.type == SHEAF_STRING;
    const sheaf_view arrays[] = {array_of(k->results),
                                 array_of(has_text ? k->found_offsets : k->found_keys),
                                 array_of(k->found_keys)};
    if (python_answer("count_agreeing", arrays, 2 + has_text) != ENGINES)
        must(sheaf_fail(SHEAF_ERR_MISMATCH, "an engine's rows differ from Sheaf's"));
}

/* The target is against the fastest engine, and so against each. Their rows are in no order, so
 * check_rows() compares them after the timing. */
static void against_engines(keyed_work k, const char *spec, const char *keys, double target)
{
    static const char *const engines[ENGINES] = {"Arrow", "DuckDB", "Polars"};
    const void *before = suite_mark();
    const bool has_text = k.keys.type == SHEAF_STRING;
    const sheaf_view arrays[] = {k.values, has_text ? k.offsets : k.keys, k.text};
    comparison list[ENGINES];
    char work[64];
    k.fn = function(spec, SHEAF_F64);
    timed *ours = new_case("", combine_per_key, &k, sizeof k);
    (void)snprintf(work, sizeof work, "%s, %s", spec, keys);
    for (size_t i = 0; i < ENGINES; i++) {
        char peer[32];
        (void)snprintf(peer, sizeof peer, "%s_%s", engines[i], spec);
        list[i] = (comparison){work, ours, python_case(engines[i], peer, arrays, 2 + has_text),
                               target, CHECKED_APART};
    }
    compare("All threads, 2e7 rows of f64, extraction included", ROWS, list, ENGINES);
    if (list->peer)
        check_rows(&k);
    release_since(before);
}

static void by_integers(keyed_work k)
{
    static const struct {
        uint64_t keys;
        double dense_target, random_target;
    } sizes[] = {{100, 4, 2.5}, {100000, 5, 2.2}, {MAX_KEYS, 4, 3.5}};
    for (size_t i = 0; i < 2 * sizeof sizes / sizeof *sizes; i++) {
        const void *before = suite_mark();
        const uint64_t count = sizes[i / 2].keys;
        char keys[48];
        k.keys = i % 2 ? scattered_keys(ROWS, count, 0) : random_integers(ROWS, count);
        (void)snprintf(keys, sizeof keys, "%zu %s keys", (size_t)count, i % 2 ? "random" : "dense");
        against_engines(k, "sum", keys,
                        i % 2 ? sizes[i / 2].random_target : sizes[i / 2].dense_target);
        release_since(before);
    }
}

static void of_log_normal_values(keyed_work k)
{
    const void *before = suite_mark();
    k.values = random_field(SHEAF_F64, ROWS, 1, log_normal_of_sigma_4);
    for (int is_random = 0; is_random < 2; is_random++) {
        const char *keys =
            is_random ? "log-normal, 100000 random keys" : "log-normal, 100000 dense keys";
        k.keys = is_random ? scattered_keys(ROWS, 100000, 0) : random_integers(ROWS, 100000);
        against_engines(k, "min", keys, 2.5);
        against_engines(k, "variance", keys, 2.5);
    }
    release_since(before);
}

static void by_strings(keyed_work k)
{
    const void *before = suite_mark();
    int32_t *offsets = shared_array((ROWS + 1) * sizeof *offsets);
    char *text = shared_array((size_t)ROWS * LONGEST_NAME);
    for (size_t i = 0; i < ROWS; i++)
        offsets[i + 1] = offsets[i] + snprintf(text + offsets[i], LONGEST_NAME, "station %d",
                                               (int)(random_bits() % 1000));
    k.offsets = sheaf_array(SHEAF_I32, offsets, ROWS + 1);
    k.text = sheaf_array(SHEAF_U8, text, (size_t)offsets[ROWS]);
    k.keys = sheaf_strings(text, (size_t)offsets[ROWS], k.offsets);
    k.found_keys = new_results(SHEAF_U8, MAX_KEYS);
    against_engines(k, "sum", "1000 strings", 1);
    release_since(before);
}

void suite_keyed(void)
{
    keyed_work k = {context("cpu"),
                    function("sum", SHEAF_F64),
                    .values = normal_values(ROWS),
                    .found_keys = new_results(SHEAF_I64, MAX_KEYS),
                    new_results(SHEAF_I32, MAX_KEYS),
                    new_results(SHEAF_F64, MAX_KEYS)};
    by_integers(k);
    of_log_normal_values(k);
    by_strings(k);

    keyed_work hot = k;
    keyed_work groups = k;
    int64_t *offsets = shared_array((ROWS / GROUP + 1) * sizeof *offsets);
    for (int64_t i = 0; i <= ROWS / GROUP; i++)
        offsets[i] = i * GROUP;
    k.keys = scattered_keys(ROWS, 100000, 0);
    hot.keys = scattered_keys(ROWS, 100000, 90);
    groups.keys = sheaf_array(SHEAF_I64, offsets, ROWS / GROUP + 1);
    COMPARE(
        "All threads, 2e7 rows, exact sum", ROWS,
        {"one key of 100,000 has 90% of the rows", new_case("", combine_per_key, &hot, sizeof k),
         new_case("uniform keys", combine_per_key, &k, sizeof k), 1, OTHER_WORK},
        {"groups of 1,000", new_case("", sum_per_group, &groups, sizeof k),
         named("the sum of one plain array", sheaf_case("sum", k.ctx, k.values)), 0.6, OTHER_WORK});
}
