/* Sets against DuckDB and Highway's sort; the exact median against Polars and NumPy. */
#include "data.h"
#include "python.h"
#include "sort_peer.h"

enum { MEMBERS = 10000000, BOTH = 2 * MEMBERS };

typedef struct operation {
    sheaf_ctx *ctx;
    sheaf_set_op op;
    sheaf_view sets[2];
    void *work, *out;
} operation;

static double by_sheaf(void *data)
{
    const operation *o = data;
    sheaf_output out = {o->sets->type, o->out, BOTH, 0};
    must(sheaf_sets(o->ctx, o->op, o->sets, 2, &out));
    return (double)out.count;
}

static double by_sorting(void *data)
{
    const operation *o = data;
    return (double)(o->sets->type == SHEAF_I32 ? std_intersection_i32(o->sets, o->out)
                                               : sorted_set_op(o->op, o->sets, o->work, o->out));
}

static comparison against_sorting(const char *work, operation o, sheaf_set_op op, double bar)
{
    o.op = op;
    return (comparison){
        work, new_case("", by_sheaf, &o, sizeof o),
        new_case(o.sets->type == SHEAF_I32 ? "std::set_intersection" : "vqsort and std::set_*",
                 by_sorting, &o, sizeof o),
        bar, 0};
}

static sheaf_view ascending_integers(void)
{
    int32_t *values = shared_array(MEMBERS * sizeof *values);
    for (size_t i = 1; i < MEMBERS; i++)
        values[i] = values[i - 1] + 1 + (int32_t)(random_bits() % 8);
    return sheaf_array(SHEAF_I32, values, MEMBERS);
}

static double exact_median(void *data)
{
    const operation *o = data;
    double median = 0;
    must(sheaf_exact_quantiles(o->ctx, o->sets[0], NULL, &(double){0.5}, 1,
                               &(sheaf_output){SHEAF_F64, &median, 1, 0}));
    return median;
}

void suite_sets(void)
{
    const operation all = {context("cpu"),
                           SHEAF_INTERSECT_DISTINCT,
                           {scattered_keys(MEMBERS, BOTH, 0), scattered_keys(MEMBERS, BOTH, 0)},
                           shared_array(BOTH * sizeof(int64_t)),
                           shared_array(BOTH * sizeof(int64_t))};
    operation one = all;
    one.ctx = context("cpu:threads=1");
    operation sorted = {
        one.ctx, one.op, {ascending_integers(), ascending_integers()}, NULL, one.out};
    COMPARE(
        "Two sets of 1e7 scattered i64 with copies, one thread unless stated; ns an element", BOTH,
        {"intersect distinct, all threads", new_case("", by_sheaf, &all, sizeof all),
         python_case("DuckDB", "intersect", all.sets, 2), 5, 0},
        against_sorting("intersect distinct", one, SHEAF_INTERSECT_DISTINCT, 1.2),
        against_sorting("intersect all", one, SHEAF_INTERSECT_ALL, 1.2),
        against_sorting("except distinct", one, SHEAF_EXCEPT_DISTINCT, 1.2),
        against_sorting("except all", one, SHEAF_EXCEPT_ALL, 1.2),
        against_sorting("union distinct", one, SHEAF_UNION_DISTINCT, 1.2),
        against_sorting("union all, which Sheaf does not sort", one, SHEAF_UNION_ALL, 1.2),
        against_sorting("intersect distinct of sorted i32", sorted, SHEAF_INTERSECT_DISTINCT, 3));

    const operation values = {all.ctx, .sets = {normal_values(BOTH)}};
    timed *median = new_case("", exact_median, &values, sizeof values);
    COMPARE(
        "All threads, 2e7 normal f64 values", BOTH,
        {"exact median", median, python_case("Polars", "polars_median", values.sets, 1), 1.5, 1e-5},
        {"exact median", median, python_case("NumPy", "median", values.sets, 1), 5, 1e-5});
}
