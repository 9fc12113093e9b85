/* Sets against DuckDB and Highway's sort; the exact median against Polars and NumPy. */
#include "python.h"
#include "results.h"
#include "sort_peer.h"

enum { MEMBERS = 10000000, BOTH = 2 * MEMBERS };

typedef struct set_work {
    sheaf_ctx *ctx;
    sheaf_view sets[2];
    int64_t *scratch;
    sheaf_set_op op;
    sheaf_output *members;
} set_work;

static double by_sheaf(void *data)
{
    const set_work *w = data;
    must(sheaf_sets(w->ctx, w->op, w->sets, 2, w->members));
    return 0;
}

static double by_peer(void *data)
{
    const set_work *w = data;
    w->members->count = w->sets->type == SHEAF_I32
                            ? intersect_sorted_i32(w->sets, w->members->data)
                            : set_op_by_sorting(w->op, w->sets, w->scratch, w->members->data);
    return 0;
}

static timed *set_case(const char *name, double (*run)(void *data), set_work w, sheaf_set_op op)
{
    w.op = op;
    w.members = new_results(w.sets->type, BOTH);
    return with_results(w.members, new_case(name, run, &w, sizeof w));
}

static comparison against_peer(const char *work, set_work w, sheaf_set_op op, double target)
{
    const char *peer = w.sets->type == SHEAF_I32 ? "a branchless merge"
                       : op == SHEAF_UNION_ALL   ? "two copies"
                                                 : "vqsort and a branchless merge";
    return (comparison){work, set_case("", by_sheaf, w, op), set_case(peer, by_peer, w, op),
                        target};
}

static sheaf_view ascending_integers(void)
{
    int32_t *values = shared_array(MEMBERS * sizeof *values);
    for (size_t i = 1; i < MEMBERS; i++)
        values[i] = values[i - 1] + 1 + (int32_t)(random_bits() % 8);
    return sheaf_array(SHEAF_I32, values, MEMBERS);
}

static void set_operations(sheaf_ctx *all_threads)
{
    const set_work all = {all_threads,
                          {scattered_keys(MEMBERS, BOTH, 0), scattered_keys(MEMBERS, BOTH, 0)},
                          shared_array(BOTH * sizeof(int64_t))};
    set_work one = all;
    one.ctx = context("cpu:threads=1");
    const set_work sorted = {one.ctx, {ascending_integers(), ascending_integers()}};
    timed *threaded = set_case("", by_sheaf, all, SHEAF_INTERSECT_DISTINCT);
    timed *duckdb = python_case("DuckDB", "duckdb_intersection", all.sets, 2);
    COMPARE("Two sets of 1e7 scattered i64 with copies, one thread unless stated; ns an element",
            BOTH, {"intersect distinct, all threads", threaded, duckdb, 5, CHECKED_APART},
            against_peer("intersect distinct", one, SHEAF_INTERSECT_DISTINCT, 1.2),
            against_peer("intersect all", one, SHEAF_INTERSECT_ALL, 1.2),
            against_peer("except distinct", one, SHEAF_EXCEPT_DISTINCT, 1.2),
            against_peer("except all", one, SHEAF_EXCEPT_ALL, 1.2),
            against_peer("union distinct", one, SHEAF_UNION_DISTINCT, 1.2),
            against_peer("union all, which does not sort", one, SHEAF_UNION_ALL, 0),
            against_peer("intersect distinct of sorted i32", sorted, SHEAF_INTERSECT_DISTINCT, 3));
    const sheaf_view members = array_of(threaded->results);
    if (duckdb && python_answer("is_duckdb_intersection", &members, 1) == 0)
        must(sheaf_fail(SHEAF_ERR_MISMATCH, "DuckDB's members differ from Sheaf's"));
}

typedef struct median_work {
    sheaf_ctx *ctx;
    sheaf_view values;
} median_work;

/* Like the peers, this averages the two middle values; sheaf_exact_quantiles finds only one. */
static double exact_median(void *data)
{
    const median_work *w = data;
    double median = 0;
    must(sheaf_exact_quantiles_axes(w->ctx, w->values, 1, NULL, &(double){0.5}, 1,
                                    SHEAF_QUANTILE_LINEAR,
                                    &(sheaf_output){SHEAF_F64, &median, 1, 0}));
    return median;
}

void suite_sets(void)
{
    sheaf_ctx *all_threads = context("cpu");
    set_operations(all_threads);

    const sheaf_view x = normal_values(BOTH);
    timed *median = new_case("", exact_median, &(median_work){all_threads, x}, sizeof(median_work));
    COMPARE("All threads, 2e7 normal f64 values", BOTH,
            {"exact median", median, python_case("Polars", "polars_median", &x, 1), 1.5, 1e-15},
            {"exact median", median, python_case("NumPy", "median", &x, 1), 5, 1e-15},
            {"exact median", median, python_case("NumPy partition", "median_by_partition", &x, 1),
             0, 1e-15});
}
