#include <float.h>

#include "support/distributions.h"
#include "support/oracle.h"
#include "support/samples.h"
#include "support/tables.h"

/* 0 below, then the bins, then above and NaN. */
static size_t place_among(const double *edges, size_t bins, double x)
{
    size_t place = 0;
    while (place < bins && x >= edges[place])
        place++;
    return isnan(x) ? bins + 2 : place + (x > edges[bins]);
}

static void check_places(const sheaf_fn *fn, const double *edges, size_t bins, sheaf_view x,
                         sheaf_view weights)
{
    const size_t count = x.shape[0];
    const size_t width = sheaf_type_size(weights.type);
    const sheaf_acc *acc = weighed_in_pieces(sheaf_fn_describe(fn), x, weights);
    double *found = scratch((bins + 3) * sizeof *found);
    double outside[3];
    size_t *places = scratch(count * sizeof *places);
    char *own = scratch(count * width);
    assert_same_state(
        acc, weighed_on(context("cpu:threads=1,isa=scalar"), sheaf_fn_describe(fn), x, weights));
    OK(sheaf_acc_extract(acc, &(sheaf_output){SHEAF_F64, found + 1, bins}));
    OK(sheaf_histogram_outside(acc, 0, &(sheaf_output){SHEAF_F64, outside, 3}));
    found[0] = outside[0];
    found[bins + 1] = outside[1];
    found[bins + 2] = outside[2];
    for (size_t i = 0; i < count; i++)
        places[i] = place_among(edges, bins, (double)element(x.type, x.data, i));
    for (size_t place = 0; place < bins + 3; place++) {
        size_t fell = 0;
        for (size_t i = 0; i < count; i++)
            if (places[i] == place)
                memcpy(own + fell++ * width, (const char *)weights.data + i * width, width);
        const sheaf_view taken = sheaf_array(weights.type, own, fell);
        SAME(found[place], sheaf_fn_wants_second(fn)
                               ? oracle_moment("sum", taken, taken, 0, SHEAF_F64)
                               : (number)fell);
    }
}

static sheaf_view any_weights(size_t count)
{
    return random_view(random_below(2) ? SHEAF_F64 : nth_type(random_below(100)),
                       (distribution)random_below(DISTRIBUTIONS), count);
}

static void values_on_and_beside_each_edge_fall_as_in_numpy(void **state)
{
    static const struct {
        size_t bins;
        double low, high;
    } ranges[] = {{49, 0, 49},
                  {10, 0, 1},
                  {256, -4, 4},
                  {1, -0.0, 1e-300},
                  {1000, -8000.1, 6000.7},
                  {7, 0x1p53, 0x1p53 + 20},
                  {33, 1e15, 1e15 + 5},
                  {3, 0, 0x1p-1070},
                  {100, -DBL_MAX / 2, DBL_MAX / 2}};
    for (size_t r = 0; r < COUNT(ranges); r++) {
        const size_t bins = ranges[r].bins;
        double *edges = scratch((bins + 1) * sizeof *edges);
        double *x = scratch((3 * bins + 8) * sizeof *x);
        sheaf_output told = room_for(SHEAF_F64, bins + 1);
        memcpy(x, (double[]){NAN, -NAN, INFINITY, -INFINITY, -0.0}, 5 * sizeof *x);
        for (size_t i = 0; i <= bins; i++) {
            edges[i] =
                i == bins
                    ? ranges[r].high
                    : ranges[r].low + (double)i * ((ranges[r].high - ranges[r].low) / (double)bins);
            memcpy(
                x + 5 + 3 * i,
                (double[]){nextafter(edges[i], -INFINITY), edges[i], nextafter(edges[i], INFINITY)},
                3 * sizeof *x);
        }
        for (size_t way = 0; way < 4; way++) {
            sheaf_fn *fn = NULL;
            OK(way < 2 ? (way ? sheaf_fn_weighted_histogram : sheaf_fn_histogram)(
                             SHEAF_F64, bins, ranges[r].low, ranges[r].high, &fn)
                       : (way % 2 ? sheaf_fn_weighted_histogram_of_edges
                                  : sheaf_fn_histogram_of_edges)(SHEAF_F64, edges, bins + 1, &fn));
            trying("%.80s", sheaf_fn_describe(kept_fn(fn)));
            check_places(fn, edges, bins, sheaf_array(SHEAF_F64, x, 3 * bins + 8),
                         any_weights(3 * bins + 8));
            OK(sheaf_histogram_edges(fn, 0, &told));
            assert_column(told, sheaf_array(SHEAF_F64, edges, bins + 1));
        }
    }
}

/* The edges are some of the values, and so repeat, are infinite, or are integers that were rounded.
 */
static void any_numbers_fall_among_listed_edges(void **state)
{
    for (size_t round = 0; round < 40; round++) {
        const sheaf_view x =
            random_view(nth_type(round / 2), (distribution)random_below(DISTRIBUTIONS),
                        60 + random_below(3000));
        const size_t count = 2 + random_below(58);
        const number *sorted = sorted_numbers(sheaf_array(x.type, x.data, count));
        double edges[60] = {0};
        sheaf_fn *fn = NULL;
        for (size_t i = 0; i < count; i++)
            edges[i] = isnan(sorted[i]) ? INFINITY : (double)sorted[i];
        OK((round % 2 ? sheaf_fn_weighted_histogram_of_edges
                      : sheaf_fn_histogram_of_edges)(x.type, edges, count, &fn));
        trying("%.200s of %s", sheaf_fn_describe(kept_fn(fn)), sheaf_type_name(x.type));
        check_places(fn, edges, count - 1, x, any_weights(x.shape[0]));
    }
}

static void forty_nine_bins_take_one_value_each(void **state)
{
    int32_t x[50];
    int64_t expected[49];
    for (int32_t i = 0; i < 50; i++) {
        x[i] = i;
        expected[i % 49] = 1;
    }
    expected[48] = 2;
    assert_results(acc_of("histogram(49,low=0,high=49)", sheaf_array(SHEAF_I32, x, 50)), 0,
                   sheaf_array(SHEAF_I64, expected, 49));
    assert_results(acc_of("histogram(edges=0:1:10,outside=yes)", F32S(-1, 0, 1, 10, 11, 12, NAN)),
                   0, I64S(1, 2, 1, 2, 1));
    assert_results(empty_acc(parsed("weighted_histogram(2,low=0,high=1)", SHEAF_F32)), 0,
                   F64S(0, 0));
}

/* Each doubling leaves more carries waiting. */
static void sums_survive_many_merges(void **state)
{
    static const char spec[] = "weighted_histogram(2,low=0,high=2),weighted_quantiles(at=0.5:0.8)";
    sheaf_acc *accs[2];
    for (size_t i = 0; i < 2; i++)
        accs[i] = weighed_on(ctx, spec, F64S(0.5, 1.5), F64S(3 * (1 - 0x1p-50), 1 - 0x1p-50));
    uint64_t copies[2] = {1, 1};
    for (size_t i = 0; i < 70; i++) {
        OK(sheaf_acc_merge(accs[i % 2], accs[1 - i % 2]));
        copies[i % 2] += copies[1 - i % 2];
    }
    assert_results(accs[1], 0,
                   F64S(3 * (1 - 0x1p-50) * (double)copies[1], (1 - 0x1p-50) * (double)copies[1]));
    assert_results(accs[1], 1, F64S(0.5, 1.5));
}

static void bad_edges_are_refused(void **state)
{
    static const char *const refused[][2] = {
        {"histogram(4)", "give either"},
        {"histogram(4,low=0,high=1,edges=0:1)", "give either"},
        {"histogram(4,low=1,high=1)", "low must be below high"},
        {"histogram(4,low=-1e308,high=1e308)", "finite amount"},
        {"histogram(4,low=0,high=inf)", "finite number"},
        {"histogram(0,low=0,high=1)", "from 1 to 1048576"},
        {"histogram(9,low=1e16,high=1.0000000000000004e16)", "cannot tell apart"},
        {"histogram(edges=1)", "at least two"},
        {"weighted_histogram(edges=0:2:1)", "1 follows 2"}};
    sheaf_fn *fn = NULL;
    for (size_t i = 0; i < COUNT(refused); i++)
        FAILS(SHEAF_ERR_ARGUMENT, refused[i][1], sheaf_fn_parse(refused[i][0], SHEAF_F32, &fn));
    FAILS(SHEAF_ERR_ARGUMENT, "never fall",
          sheaf_fn_histogram_of_edges(SHEAF_F32, (double[]){0, NAN}, 2, &fn));
    FAILS(SHEAF_ERR_ARGUMENT, "at least two",
          sheaf_fn_histogram_of_edges(SHEAF_F32, (double[]){0}, 0, &fn));
    FAILS(SHEAF_ERR_ARGUMENT, "not a histogram",
          sheaf_histogram_outside(acc_of("sum", F32S(1)), 0, &(sheaf_output){SHEAF_I64}));
}

RUN_TESTS(TEST(values_on_and_beside_each_edge_fall_as_in_numpy),
          TEST(any_numbers_fall_among_listed_edges), TEST(forty_nine_bins_take_one_value_each),
          TEST(sums_survive_many_merges), TEST(bad_edges_are_refused))
