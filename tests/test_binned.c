/* Binned and weighted quantiles, lists of probabilities, and bounds. */
#include <float.h>

#include "support/cells.h"
#include "support/distributions.h"
#include "support/oracle.h"
#include "support/samples.h"
#include "support/tables.h"

enum { ASKED = 12, DENOMINATOR = 1000 };
static const size_t thousandths[ASKED] = {500, 0, 1000, 1, 999, 280, 250, 750, 100, 900, 70, 500};

static const double *probabilities(void)
{
    double *list = scratch(ASKED * sizeof *list);
    for (size_t i = 0; i < ASKED; i++)
        list[i] = (double)thousandths[i] / DENOMINATOR;
    return list;
}

static number *true_quantiles(sheaf_view x, bool descending)
{
    const number *sorted = sorted_numbers(x);
    const size_t n = x.shape[0];
    number *found = scratch(ASKED * sizeof *found);
    for (size_t i = 0; i < ASKED; i++) {
        const size_t index = thousandths[i] == 0 ? 0 : (thousandths[i] * n - 1) / DENOMINATOR;
        found[i] = sorted[descending ? n - 1 - index : index];
    }
    return found;
}

typedef struct bounds {
    double low[ASKED], high[ASKED], estimates[ASKED];
} bounds;

static bounds checked_bounds(const sheaf_acc *acc, const number *truth)
{
    bounds b;
    OK(sheaf_quantiles_bounds(acc, 0, probabilities(), ASKED,
                              &(sheaf_output){SHEAF_F64, b.low, ASKED},
                              &(sheaf_output){SHEAF_F64, b.high, ASKED}));
    OK(sheaf_quantiles_at(acc, 0, probabilities(), ASKED,
                          &(sheaf_output){SHEAF_F64, b.estimates, ASKED}));
    for (size_t i = 0; i < ASKED; i++) {
        SAME(compare_numbers(b.low[i], truth[i]) <= 0 && compare_numbers(truth[i], b.high[i]) <= 0,
             true);
        SAME(compare_numbers(b.low[i], b.estimates[i]) <= 0 &&
                 compare_numbers(b.estimates[i], b.high[i]) <= 0,
             true);
        if (thousandths[i] % DENOMINATOR == 0)
            SAME(b.estimates[i], (double)truth[i]);
    }
    return b;
}

static size_t random_count(void)
{
    return 1 + random_below((size_t)1 << random_below(has_cpu() ? 16 : 13));
}

static void no_split_changes_the_saved_bytes(void **state)
{
    static const size_t bins[] = {2, 3, 17, 300, 4096};
    sheaf_ctx *plain = context("cpu:threads=1,isa=scalar");
    for (size_t round = 0; round < 70; round++) {
        const sheaf_view x =
            random_view(nth_type(round), (distribution)random_below(DISTRIBUTIONS), random_count());
        const sheaf_view weights = random_weights(x.shape[0]);
        char spec[64];
        (void)snprintf(spec, sizeof spec, "%s_quantiles(9,bins=%zu)",
                       round % 2 ? "binned" : "weighted", bins[random_below(COUNT(bins))]);
        trying("%s of %zu %s, with %s", spec, x.shape[0], sheaf_type_name(x.type),
               sheaf_type_name(weights.type));
        const sheaf_acc *whole = weighed_on(plain, spec, x, weights);
        assert_same_state(weighed_in_pieces(spec, x, weights), whole);
        const number *truth = round % 2
                                  ? true_quantiles(x, false)
                                  : oracle_weighted_quantiles(x, weights, probabilities(), ASKED);
        if (truth)
            checked_bounds(whole, truth);
        else
            SAME(extracted(whole, 0).count, 0);
    }
}

/* The sample that a device takes shows few bins, and the rare values overflow them. */
static void threads_and_rare_outliers_change_nothing(void **state)
{
    const size_t count = has_cpu() ? 300000 : 30000;
    double *x = scratch(count * sizeof *x);
    for (size_t i = 0; i < count; i++)
        x[i] = i % 293 == 0 ? ldexp((double)random_bits(), (int)random_below(600) - 300)
                            : (double)(i % 3) + 0.5;
    const sheaf_view all = sheaf_array(SHEAF_F64, x, count);
    static const char spec[] =
        "binned_quantiles(5,bins=8),weighted_quantiles(5,bins=8),binned_quantiles(5)";
    assert_same_state(weighed_on(ctx, spec, all, all),
                      weighed_on(context("cpu:threads=1"), spec, all, all));
}

static void the_shift_is_the_least_that_fits(void **state)
{
    for (size_t round = 0; round < 20; round++) {
        const size_t bins = 2 + random_below(100);
        const size_t count = 1 + random_below(3000);
        int64_t *x = scratch(count * sizeof *x);
        char spec[64];
        for (size_t i = 0, bits = random_below(45); i < count; i++)
            x[i] = 1 + (int64_t)random_below((size_t)2 << bits);
        const sheaf_view all = sheaf_array(SHEAF_I64, x, count);
        const number *sorted = sorted_numbers(all);
        int shift = 0;
        for (;; shift++) {
            size_t occupied = 1;
            for (size_t i = 1; i < count; i++)
                occupied += (int64_t)sorted[i] >> shift != (int64_t)sorted[i - 1] >> shift;
            if (occupied <= bins)
                break;
        }
        (void)snprintf(spec, sizeof spec, "binned_quantiles(3,bins=%zu)", bins);
        const number *truth = true_quantiles(all, false);
        const bounds b = checked_bounds(acc_of(spec, all), truth);
        const int64_t bottom = (int64_t)truth[0] >> shift << shift;
        if (count > 2) {
            SAME(b.low[0], fmaxl((number)bottom, sorted[0]));
            SAME(b.high[0], fminl((number)(bottom + ((int64_t)1 << shift) - 1), sorted[count - 1]));
        }
    }
}

static void few_distinct_values_are_exact(void **state)
{
    EACH_NUMBER (type) {
        const sheaf_view x =
            random_view(type, type % 2 ? SPECIALS : ANY_FINITE, 1 + random_below(300));
        const sheaf_view weights = random_weights(x.shape[0]);
        const number *truths[] = {true_quantiles(x, false),
                                  oracle_weighted_quantiles(x, weights, probabilities(), ASKED)};
        for (size_t k = 0; k < 2 && truths[k]; k++) {
            const char *spec =
                k ? "weighted_quantiles(2,bins=300)" : "binned_quantiles(2,bins=300)";
            const bounds b = checked_bounds(weighed_on(ctx, spec, x, weights), truths[k]);
            for (size_t i = 0; i < ASKED; i++)
                SAME(b.estimates[i], (double)truths[k][i]);
        }
    }
    assert_results(acc_of("binned_quantiles(9)", F32S(NAN, 0, -0.0F, 2, -INFINITY)), 0,
                   F64S(-INFINITY, -0.0, 0, 2, NAN));
}

static void bounds_that_f64_cannot_hold_round_outwards(void **state)
{
    const sheaf_view x = I64S((1LL << 53) + 1, (1LL << 53) + 3, (1LL << 53) + 5);
    for (size_t i = 0; i < 2; i++) {
        const bounds b = checked_bounds(acc_of(i ? "quantiles(2)" : "binned_quantiles(2)", x),
                                        true_quantiles(x, false));
        SAME(b.low[0], 0x1p53 + 2);
        SAME(b.high[0], 0x1p53 + 4);
    }
}

static void a_sketch_bounds_its_quantiles(void **state)
{
    for (size_t round = 0; round < 16; round++) {
        const sheaf_view x = random_view(nth_type(round), (distribution)random_below(DISTRIBUTIONS),
                                         1 + random_below(20000));
        const char *spec = round % 3 ? "quantiles(2,epsilon=0.3)" : "quantiles(2,order=descending)";
        checked_bounds(weighed_in_pieces(spec, x, x), true_quantiles(x, round % 3 == 0));
    }
    double low = 7;
    sheaf_output lows = {SHEAF_F64, &low, 1};
    sheaf_output none = {SHEAF_F64};
    FAILS(SHEAF_ERR_CAPACITY, "needs 1",
          sheaf_quantiles_bounds(acc_of("quantiles(2)", F64S(1)), 0, &(double){0.5}, 1, &lows,
                                 &none));
    SAME(low, 7);
    FAILS(SHEAF_ERR_ARGUMENT, "not a quantile sketch",
          sheaf_quantiles_bounds(acc_of("sum", F64S(1)), 0, &low, 1, &lows, &lows));
    FAILS(SHEAF_ERR_ARGUMENT, "bounds are f64",
          sheaf_quantiles_bounds(acc_of("quantiles(2)", F64S(1)), 0, &low, 1,
                                 &(sheaf_output){SHEAF_F32}, &lows));
}

static void weights_are_summed_exactly(void **state)
{
    static const char thirds[] = "weighted_quantiles(at=0:0.5:1)";
    assert_results(weighed_on(ctx, thirds, F64S(1, 2, 3, 4), F64S(0, 1, 1, 6)), 0, F64S(2, 4, 4));
    assert_results(weighed_on(ctx, thirds, F64S(1, 2, 3), F64S(DBL_MAX, DBL_MAX, -0.0)), 0,
                   F64S(1, 1, 2));
    assert_results(weighed_on(ctx, thirds, F64S(1, 2), F64S(1, 0x1p-1074)), 0, F64S(1, 1, 2));
    /* A share of 1/2 - 2^-55 is halfway to the double below, and rounds up to even. */
    assert_results(weighed_on(ctx, thirds, F64S(1, 2), I64S((1LL << 54) - 1, (1LL << 54) + 1)), 0,
                   F64S(1, 1, 2));
    assert_results(weighed_on(ctx, thirds, F64S(1, 2), I64S((1LL << 55) - 3, (1LL << 55) + 3)), 0,
                   F64S(1, 2, 2));
    const sheaf_acc *weightless = weighed_on(ctx, thirds, F64S(1, NAN), F64S(0, 0));
    SAME(sheaf_acc_count(weightless), 2);
    SAME(extracted(weightless, 0).count, 0);
}

/* By key, a device takes no sketch. */
static sheaf_ctx *ctx_for_keys(void) { return has_cpu() ? ctx : context("cpu"); }

static void a_bad_weight_changes_nothing(void **state)
{
    enum { LENGTH = 5000 };
    static const double bad[] = {-0x1p-1074, INFINITY, NAN};
    static const char *const causes[] = {"is negative", "is infinite", "is NaN"};
    static const char spec[] = "sum,weighted_quantiles(3,bins=4)";
    const sheaf_view x = random_view(SHEAF_F64, ORDINARY, LENGTH);
    double *weights = scratch(LENGTH * sizeof *weights);
    const sheaf_view second = sheaf_array(SHEAF_F64, weights, LENGTH);
    const sheaf_add_options options = {sizeof options, .second = &second};
    sheaf_acc *acc = weighed_on(ctx, spec, F64S(1, 2), F64S(1, 1));
    sheaf_grid *grid = empty_grid(sheaf_acc_fn(acc), 1, &(size_t){LENGTH});
    sheaf_table *table = empty_table(sheaf_acc_fn(acc), SHEAF_I32);
    const saved before = encoded_grid(grid);
    for (size_t i = 0; i < LENGTH; i++)
        weights[i] = 1;
    for (size_t i = 0; i < COUNT(bad); i++) {
        weights[LENGTH - 3] = bad[i];
        FAILS(SHEAF_ERR_ARGUMENT, causes[i], sheaf_acc_add_with(ctx, acc, x, &options));
        assert_same_state(acc, weighed_on(ctx, spec, F64S(1, 2), F64S(1, 1)));
        FAILS(SHEAF_ERR_ARGUMENT, causes[i],
              sheaf_table_add_with(ctx_for_keys(), table,
                                   random_view(SHEAF_I32, FEW_VALUES, LENGTH), x, &options));
        SAME(rows_of(table, 0).count, 0);
        if (has_cpu())
            FAILS(SHEAF_ERR_ARGUMENT, causes[i], sheaf_grid_add(ctx, grid, x, 0, &options));
        assert_grid_is(grid, before);
    }
    OK(sheaf_acc_add_with(ctx, acc, x,
                          &(sheaf_add_options){sizeof options, .second = &second, .skip_nan = 1}));
    SAME(sheaf_acc_count(acc), LENGTH + 1);
}

static void a_decimal_probability_means_that_decimal(void **state)
{
    int32_t x[25];
    for (int32_t i = 0; i < 25; i++)
        x[i] = i * 7 % 25 + 1;
    const sheaf_view all = sheaf_array(SHEAF_I32, x, 25);
    const sheaf_view tenths =
        sheaf_strided(SHEAF_F64, &(double){0.1}, 1, &(size_t){25}, &(ptrdiff_t){0});
    const sheaf_acc *acc = weighed_on(
        ctx,
        "quantiles(at=0.28:1:0:0.28),binned_quantiles(at=0.28),weighted_quantiles(at=0.56:0.28),"
        "quantiles(at=0.28,order=descending)",
        all, tenths);
    assert_results(acc, 0, I32S(7, 25, 1, 7));
    assert_results(acc, 1, F64S(7));
    assert_results(acc, 2, F64S(14, 7));
    assert_results(acc, 3, I32S(19));
    SAME(encoded(acc_of("quantiles(at=0.5)", all)).bytes[5], 2);
    assert_results(weighed_on(context("cpu"), "tdigest(at=0.75:0.125)", all, all), 0, F64S(19, 4));

    sheaf_selection *exact = NULL;
    sheaf_output out = room_for(SHEAF_I32, 1);
    OK(sheaf_selection_like(sheaf_acc_fn(acc), 3, &exact));
    for (sheaf_acc *pass = NULL; sheaf_selection_next(exact, &pass) == SHEAF_OK && pass;)
        OK(sheaf_acc_add(ctx, pass, all));
    OK(sheaf_selection_extract(exact, &out));
    sheaf_selection_free(exact);
    assert_column(out, I32S(19));
}

static void the_text_forms_are_checked(void **state)
{
    static const char *const described[][2] = {
        {"quantiles(at=0.5:0.999)", "quantiles(at=0.5:0.999,epsilon=0.0001,max_input=1000000000)"},
        {"quantiles( at = 0 : 1 )", "quantiles(at=0:1,epsilon=0.01,max_input=1000000000)"},
        {"quantiles(at=1e-20)", "quantiles(at=1e-20,epsilon=1e-07,max_input=1000000000)"},
        {"tdigest(50,at=.5)", "tdigest(compression=50,at=0.5)"},
        {"binned_quantiles(q=5)", "binned_quantiles(5,bins=4096)"}};
    static const char *const refused[][2] = {
        {"quantiles(5,at=0.5)", "not both"},
        {"tdigest(q=5,at=0.5)", "not both"},
        {"binned_quantiles", "say how many"},
        {"quantiles(at=0.5:)", "colons"},
        {"quantiles(at=0.5:x)", "'x'"},
        {"quantiles(at=nan)", "colons"},
        {"weighted_quantiles(at=0.5:99)", "probability 1 is 99"},
        {"binned_quantiles(3,bins=1)", "from 2 to"}};
    static const double many[40000];
    sheaf_fn *fn = NULL;
    for (size_t i = 0; i < COUNT(described); i++) {
        assert_string_equal(sheaf_fn_describe(parsed(described[i][0], SHEAF_F32)), described[i][1]);
        assert_string_equal(sheaf_fn_describe(parsed(described[i][1], SHEAF_F32)), described[i][1]);
    }
    for (size_t i = 0; i < COUNT(refused); i++)
        FAILS(SHEAF_ERR_ARGUMENT, refused[i][1], sheaf_fn_parse(refused[i][0], SHEAF_F32, &fn));
    FAILS(SHEAF_ERR_ARGUMENT, "number of probabilities",
          sheaf_fn_quantiles_at(SHEAF_F32, many, COUNT(many), NULL, &fn));
    FAILS(SHEAF_ERR_ARGUMENT, "as text", sheaf_fn_binned_quantiles(SHEAF_F32, many, 32760, 9, &fn));
    OK(sheaf_fn_weighted_quantiles(SHEAF_F32, (double[]){0.25}, 1, 9, &fn));
    assert_string_equal(sheaf_fn_describe(kept_fn(fn)), "weighted_quantiles(at=0.25,bins=9)");
    OK(sheaf_fn_tdigest_at(SHEAF_F32, 20, (double[]){0.25}, 1, &fn));
    assert_string_equal(sheaf_fn_describe(kept_fn(fn)), "tdigest(compression=20,at=0.25)");
}

static const char every_distribution[] =
    "binned_quantiles(at=0.3:0.9,bins=5),weighted_quantiles(3,bins=5),quantiles(at=0.5),"
    "histogram(3,low=-1,high=2,outside=yes),weighted_histogram(edges=-inf:0:9)";

static void each_cell_and_key_is_as_an_accumulator(void **state)
{
    enum { ROWS = 40, CELLS = 7, LENGTH = ROWS * CELLS };
    const sheaf_view x = random_view(SHEAF_F32, ORDINARY, LENGTH);
    const sheaf_view weights = random_view(SHEAF_U8, ANY_FINITE, LENGTH);
    const sheaf_fn *fn = parsed(every_distribution, SHEAF_F32);
    const size_t results = results_a_cell(fn);
    int32_t keys[LENGTH];
    for (size_t i = 0; i < LENGTH; i++)
        keys[i] = (int32_t)(i % CELLS);
    const sheaf_view second = matrix(weights, ROWS, CELLS);
    sheaf_grid *grid = empty_grid(fn, 1, &(size_t){CELLS});
    sheaf_table *table = empty_table(fn, SHEAF_I32);
    for (size_t twice = 0; twice < 2; twice++) {
        OK(sheaf_grid_add(ctx, grid, matrix(x, ROWS, CELLS), 1,
                          &(sheaf_add_options){sizeof(sheaf_add_options), .second = &second}));
        OK(sheaf_table_add_with(
            ctx_for_keys(), table, sheaf_array(SHEAF_I32, keys, LENGTH), x,
            &(sheaf_add_options){sizeof(sheaf_add_options), .second = &weights}));
    }
    const double *of_grid = grid_results(decoded_grid(encoded_grid(grid)), SHEAF_F64).data;
    for (int32_t cell = 0; cell < CELLS; cell++) {
        const size_t shape[] = {2, ROWS};
        sheaf_acc *expected = weighed_on(ctx, every_distribution,
                                         sheaf_strided(SHEAF_F32, (const float *)x.data + cell, 2,
                                                       shape, (ptrdiff_t[]){0, 4L * CELLS}),
                                         sheaf_strided(SHEAF_U8, (const char *)weights.data + cell,
                                                       2, shape, (ptrdiff_t[]){0, CELLS}));
        sheaf_output out = room_for(SHEAF_F64, results);
        sheaf_acc *found = NULL;
        OK(sheaf_acc_extract(expected, &out));
        assert_memory_equal(of_grid + (size_t)cell * results, out.data, results * sizeof(double));
        OK(sheaf_table_lookup(table, &cell, sizeof cell, &found));
        assert_same_state(kept_acc(found), expected);
    }
}

RUN_TESTS(TEST(no_split_changes_the_saved_bytes), TEST(threads_and_rare_outliers_change_nothing),
          TEST(the_shift_is_the_least_that_fits), TEST(few_distinct_values_are_exact),
          TEST(bounds_that_f64_cannot_hold_round_outwards), TEST(a_sketch_bounds_its_quantiles),
          TEST(weights_are_summed_exactly), TEST(a_bad_weight_changes_nothing),
          TEST(a_decimal_probability_means_that_decimal), TEST(the_text_forms_are_checked),
          TEST(each_cell_and_key_is_as_an_accumulator))
