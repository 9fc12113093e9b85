/* Known answers: Beam's cases, and inputs that have broken other libraries of this kind. */
#include "support/harness.h"

static sheaf_view range(int64_t first, int64_t end)
{
    int64_t *values = scratch((end - first) * sizeof *values);
    for (int64_t i = first; i < end; i++)
        values[i - first] = i;
    return sheaf_array(SHEAF_I64, values, end - first);
}

/* From Beam Python 2.60.0, except that few inputs are not repeated and ranks are integers. */
static void beams_quantiles(void **state)
{
    assert_results(acc_of("quantiles(5)", range(0, 0)), 0, range(0, 0));
    assert_results(acc_of("quantiles(2)", I64S(7)), 0, I64S(7));
    assert_results(acc_of("quantiles(5)", I64S(389)), 0, I64S(389));
    assert_results(acc_of("quantiles(5)", I64S(30, 10, 20)), 0, I64S(10, 20, 30));
    assert_results(acc_of("quantiles(11)", range(0, 3)), 0, I64S(0, 1, 2));
    assert_results(acc_of("quantiles(21)", range(0, 10)), 0, range(0, 10));
    assert_results(acc_of("quantiles(21)", range(0, 21)), 0, range(0, 21));
    assert_results(acc_of("quantiles(5)", range(0, 6)), 0, I64S(0, 1, 2, 4, 5));
    assert_results(acc_of("quantiles(2)", I64S(10, 100, 1, 10)), 0, I64S(1, 100));
    assert_results(acc_of("quantiles(3)", range(0, 7)), 0, I64S(0, 3, 6));
    assert_results(acc_of("quantiles(5)", range(0, 100)), 0, I64S(0, 24, 49, 74, 99));
    assert_results(acc_of("quantiles(5)", range(0, 101)), 0, I64S(0, 25, 50, 75, 100));
    assert_results(acc_of("quantiles(5,order=descending)", range(0, 101)), 0,
                   I64S(100, 75, 50, 25, 0));
    assert_results(acc_of("quantiles(4,order=descending)", range(0, 10)), 0, I64S(9, 6, 3, 0));
    assert_results(acc_of("quantiles(11)", range(-100, 100)), 0,
                   I64S(-100, -81, -61, -41, -21, -1, 19, 39, 59, 79, 99));
    assert_results(acc_of("quantiles(6)", range(0, 14)), 0, I64S(0, 2, 5, 8, 11, 13));
    assert_results(acc_of("quantiles(10)", range(0, 148)), 0,
                   I64S(0, 16, 32, 49, 65, 82, 98, 115, 131, 147));
    assert_results(acc_of("quantiles(4)", I64S(5, 5, 5, 5, 5, 5, 5)), 0, I64S(5, 5, 5, 5));
    assert_results(acc_of("quantiles(7)", I64S(1, -5, 3, -8, -7, 8, -6, 2, 9, -8, 7, -3, -8, -7, 4,
                                               4, -7, -2, -7, 8, 4, -8, 9, -6, -2, 9, -8, 9, 9, 3,
                                               -8, -2, -8, 8, -5, 0, 4, -5, 8, -6)),
                   0, I64S(-8, -8, -6, -2, 4, 8, 9));
    assert_results(acc_of("quantiles(3)", I64S(INT64_MAX, INT64_MIN, 9007199254740993,
                                               9007199254740992, 9007199254740994)),
                   0, I64S(INT64_MIN, 9007199254740993, INT64_MAX));
    assert_results(acc_of("quantiles(5)", F64S(1.5, -INFINITY, INFINITY, -2.25, 0.5, 8.0)), 0,
                   F64S(-INFINITY, -2.25, 0.5, 8.0, INFINITY));
}

static void no_input_gives_the_defaults(void **state)
{
    const sheaf_acc *integers = acc_of("count,sum,min,max,product,and,or,xor", range(0, 0));
    const sheaf_acc *reals = acc_of(
        "sum,min,max,product,mean,variance,weighted_sum,weighted_mean,argmin,sum(defaults=no)",
        sheaf_array(SHEAF_F64, NULL, 0));
    const number of_integers[] = {0, 0, INT64_MAX, INT64_MIN, 1, -1, 0, 0};
    const number of_reals[] = {0, INFINITY, -INFINITY, 1, NAN, NAN, 0, NAN};
    for (size_t part = 0; part < 8; part++) {
        SAME(result(integers, part), of_integers[part]);
        SAME(result(reals, part), of_reals[part]);
    }
    SAME(extracted(reals, 8).count, 0);
    SAME(extracted(reals, 9).count, 0);
    SAME(combined("sum(defaults=no)", F64S(0)), 0);
}

static void narrow_types_do_not_limit_sums(void **state)
{
    const sheaf_acc *acc = acc_of("sum", I32S(1500000000, 1500000000, 7));
    float narrow = 0;
    SAME(result(acc, 0), 3000000007);
    FAILS(SHEAF_ERR_OVERFLOW, "3000000007",
          sheaf_acc_extract(acc, &(sheaf_output){SHEAF_I32, scratch(4), 1, 0}));
    const sheaf_view stalling = F32S(0x1p24F, 1, 1, 1, 1, 1, 1, 1, 1);
    OK(sheaf_combine(ctx, parsed("sum", SHEAF_F32), stalling,
                     &(sheaf_output){SHEAF_F32, &narrow, 1, 0}));
    SAME(narrow, 16777224);
    SAME(combined("sum(mode=fast)", stalling), 16777224);
    SAME(combined("sum", I64S(INT64_MAX, 1, -1)), INT64_MAX);
    SAME(combined("sum", I64S(INT64_MIN, -1, 1)), INT64_MIN);
    SAME(combined("mean", I64S(INT64_MAX, INT64_MAX)), 0x1p63);
}

static void the_order_of_additions_does_not_matter(void **state)
{
    enum { APART = 70001 };
    double *spread = scratch(4 * sizeof *spread * APART);
    for (size_t i = 0; i < 4; i++)
        spread[i * APART] = (double[]){0x1p60, 3, -0x1p60, 5}[i];
    SAME(combined("sum", sheaf_array(SHEAF_F64, spread, 4 * (size_t)APART)), 8);

    sheaf_acc *ranks = acc_of("sum", F64S(0x1p53));
    OK(sheaf_acc_merge(ranks, acc_of("sum", F64S(1))));
    OK(sheaf_acc_merge(ranks, acc_of("sum", F64S(1))));
    SAME(result(ranks, 0), 9007199254740994);
}

static void infinities_stay_infinite(void **state)
{
    SAME(combined("sum", F64S(3, INFINITY, 4)), INFINITY);
    SAME(combined("sum", F64S(INFINITY, -INFINITY)), NAN);
    SAME(combined("sum(mode=fast)", F64S(INFINITY, -INFINITY)), NAN);
    SAME(combined("product", F32S(INFINITY, 0)), NAN);
    SAME(combined("min", F64S(INFINITY, INFINITY)), INFINITY);
    SAME(combined("argmin", F64S(INFINITY, INFINITY)), 0);
}

static void variance_does_not_cancel(void **state)
{
    SAME(combined("variance", F64S(4e9 + 1, 4e9 + 2, 4e9 + 3)), 1);
}

static void an_empty_state_merges_either_way(void **state)
{
    sheaf_acc *full = acc_of("mean,variance", F64S(0x1p600, 0x1p600));
    sheaf_acc *empty = empty_acc(sheaf_acc_fn(full));
    OK(sheaf_acc_merge(full, empty));
    OK(sheaf_acc_merge(empty, full));
    SAME(result(empty, 0), 0x1p600);
    SAME(result(empty, 1), 0);
    assert_same_results(empty, full);
}

static void nan_wins_wherever_it_is(void **state)
{
    const sheaf_add_options skipping = {.size = sizeof skipping, .skip_nan = 1};
    for (size_t order = 0; order < 6; order++) {
        double x[3];
        x[order % 3] = order < 3 ? NAN : -NAN;
        x[(order + 1) % 3] = order < 3 ? 4 : -2;
        x[(order + 2) % 3] = order < 3 ? -2 : 4;
        SAME(combined("min", sheaf_array(SHEAF_F64, x, 3)), NAN);
        SAME(combined("max", sheaf_array(SHEAF_F64, x, 3)), NAN);
        SAME(result(acc_with("min", sheaf_array(SHEAF_F64, x, 3), &skipping), 0), -2);
    }
    assert_results(acc_of("quantiles(3)", F64S(1, -INFINITY, -NAN)), 0, F64S(-INFINITY, 1, NAN));
}

static void the_two_zeros_are_ordered(void **state)
{
    SAME(combined("min", F64S(0.0, -0.0)), -0.0);
    SAME(combined("max", F32S(-0.0F, 0.0F)), 0.0);
    assert_results(acc_of("quantiles(2)", F64S(0.0, -0.0)), 0, F64S(-0.0, 0.0));
}

static void integers_do_not_pass_through_doubles(void **state)
{
    const int64_t base = 1LL << 53;
    assert_results(acc_of("quantiles(3)", I64S(base + 1, base + 3, base + 5)), 0,
                   I64S(base + 1, 9007199254740995, base + 5));
}

static void ranks_do_not_pass_through_doubles(void **state)
{
    const sheaf_acc *acc = acc_of("quantiles(26)", range(1, 26));
    int64_t seventh = 0;
    assert_results(acc, 0, range(1, 26));
    OK(sheaf_quantiles_at(acc, 0, &(double){7.0 / 25}, 1,
                          &(sheaf_output){SHEAF_I64, &seventh, 1, 0}));
    SAME(seventh, 7);
}

static void the_lowest_index_wins_a_tie(void **state)
{
    SAME(combined("argmax", F64S(2, 9, 4, 9, 9)), 1);
}

RUN_TESTS(TEST(beams_quantiles), TEST(no_input_gives_the_defaults),
          TEST(narrow_types_do_not_limit_sums), TEST(the_order_of_additions_does_not_matter),
          TEST(infinities_stay_infinite), TEST(variance_does_not_cancel),
          TEST(an_empty_state_merges_either_way), TEST(nan_wins_wherever_it_is),
          TEST(the_two_zeros_are_ordered), TEST(integers_do_not_pass_through_doubles),
          TEST(ranks_do_not_pass_through_doubles), TEST(the_lowest_index_wins_a_tie))
