/* Exact sums and moments: MPFR's answers, under any split. */
#include <float.h>

#include "support/oracle.h"
#include "support/samples.h"

static const char moments[] =
    "sum,mean,variance,stddev,covariance,weighted_sum,weighted_mean,weighted_variance";

static sheaf_acc *moments_of(const char *spec, sheaf_view x, sheaf_view y)
{
    return acc_with(spec, x, &(sheaf_add_options){.size = sizeof(sheaf_add_options), .second = &y});
}

static void check_moments(sheaf_view x, sheaf_view y, sheaf_type type)
{
    const sheaf_acc *acc = moments_of(moments, x, y);
    for (size_t part = 0; part < sheaf_fn_part_count(sheaf_acc_fn(acc)); part++) {
        const char *name = sheaf_fn_part_name(sheaf_acc_fn(acc), part);
        sheaf_output out = {type, scratch(8), 1, 0};
        trying("%s of %zu %s with %s", name, x.shape[0], sheaf_type_name(x.type),
               sheaf_type_name(y.type));
        OK(sheaf_acc_extract_part(acc, part, &out));
        SAME(element(type, out.data, 0), oracle_moment(name, x, y, 1, type));
    }
}

static void moments_match_mpfr_for_every_pair_of_types(void **state)
{
    EACH_NUMBER (x_type) {
        EACH_NUMBER (y_type) {
            const bool is_widened = x_type > SHEAF_F64 || y_type > SHEAF_F64;
            for (distribution d = is_widened ? random_below(DISTRIBUTIONS) : 0; d < DISTRIBUTIONS;
                 d += is_widened ? DISTRIBUTIONS : 1) {
                const size_t count = 1 + random_below(random_below(2) ? 6 : 700);
                void *x = guarded(count * sheaf_type_size(x_type), true);
                fill(x_type, d, x, count);
                const void *y = samples(
                    y_type, random_below(2) ? ORDINARY : random_below(DISTRIBUTIONS), count);
                check_moments(sheaf_array(x_type, x, count), sheaf_array(y_type, y, count),
                              random_below(3)   ? SHEAF_F64
                              : random_below(2) ? SHEAF_F32
                                                : SHEAF_F16);
            }
        }
    }
}

/* These scales lie on both sides of where a product of two or three stops splitting exactly. */
static void products_are_exact_at_the_edges_of_the_range(void **state)
{
    enum { LENGTH = 64 };
    static const int edges[] = {-1022, -537, -485, -358, -306, 341, 511, 1020};
    double x[LENGTH];
    for (size_t e = 0; e < COUNT(edges); e++) {
        for (int scale = edges[e] - 2; scale <= edges[e] + 2; scale++) {
            for (size_t i = 0; i < LENGTH; i++)
                x[i] = ldexp(1 + (double)random_below(64) * DBL_EPSILON, scale);
            const sheaf_view view = sheaf_array(SHEAF_F64, x, LENGTH);
            sheaf_acc *singly = empty_acc(parsed(moments, SHEAF_F64));
            for (size_t i = 0; i < LENGTH; i++)
                OK(sheaf_acc_merge(singly, moments_of(moments, F64S(x[i]), F64S(x[i]))));
            assert_same_state(moments_of(moments, view, view), singly);
            check_moments(view, view, SHEAF_F64);
        }
    }
}

/* Adds this short take none of the vector paths. */
static void check_against_short_adds(const double *x, const double *y, size_t length)
{
    enum { SHORT = 2 };
    static const char sums[] = "variance,weighted_sum";
    sheaf_acc *slowly = empty_acc(parsed(sums, SHEAF_F64));
    for (size_t i = 0; i < length; i += SHORT) {
        const sheaf_view second = sheaf_array(SHEAF_F64, y + i, SHORT);
        OK(sheaf_acc_add_with(NULL, slowly, sheaf_array(SHEAF_F64, x + i, SHORT),
                              &(sheaf_add_options){sizeof(sheaf_add_options), .second = &second}));
    }
    assert_same_state(
        moments_of(sums, sheaf_array(SHEAF_F64, x, length), sheaf_array(SHEAF_F64, y, length)),
        slowly);
}

/* Blocks of a steady range are summed in one pass, in the window that suited the block before. */
static void steady_products_survive_a_surprise(void **state)
{
    enum { LENGTH = 1024 };
    static const int scales[] = {-512, -486, -470, 0, 490};
    static const double surprises[] = {0, DBL_TRUE_MIN, 0x1p-600, 0x1p600, INFINITY, NAN};
    double x[LENGTH];
    double y[LENGTH];
    for (const int *scale = scales; scale < scales + COUNT(scales); scale++) {
        for (size_t i = 0; i < LENGTH; i++) {
            x[i] = ldexp(1 + (double)random_below(64) * DBL_EPSILON, *scale);
            y[i] = ldexp((double)random_below(64) * DBL_EPSILON - 2, *scale);
        }
        for (int away = -24; away <= 12 && *scale == 0; away++) {
            trying("the last value is %d binades away", away);
            x[LENGTH - 1] = y[LENGTH - 1] = ldexp(1 + DBL_EPSILON, away);
            check_against_short_adds(x, y, LENGTH);
        }
        for (size_t i = 0; i < COUNT(surprises); i++) {
            trying("%g ends values near 2^%d", surprises[i], *scale);
            x[LENGTH - 1] = surprises[i];
            check_against_short_adds(x, y, LENGTH);
            y[LENGTH - 1] = 0;
        }
        memset(y + LENGTH / 2, 0, sizeof y / 2);
        check_against_short_adds(x, y, LENGTH);
    }
}

static void any_split_gives_the_same_bytes(void **state)
{
    enum { LENGTH = 210000, PIECES = 9 };
    EACH_TYPE (type) {
        const distribution d = type == SHEAF_F64 ? DRIFTING : random_below(SPECIALS);
        const char *x = samples(type, d, LENGTH);
        const double *y = samples(SHEAF_F64, ORDINARY, LENGTH);
        sheaf_acc *pieces[PIECES];
        for (size_t i = 0, begin = 0; i < PIECES; i++) {
            const size_t count =
                i + 1 == PIECES ? LENGTH - begin : random_below((LENGTH - begin) / 2);
            pieces[i] =
                moments_of(moments, sheaf_array(type, x + begin * sheaf_type_size(type), count),
                           sheaf_array(SHEAF_F64, y + begin, count));
            begin += count;
        }
        for (size_t last = PIECES - 1; last > 0; last--)
            OK(sheaf_acc_merge(pieces[random_below(last)], pieces[last]));

        const sheaf_view whole = sheaf_array(type, x, LENGTH);
        double sum = 0;
        assert_same_state(pieces[0], moments_of(moments, whole, sheaf_array(SHEAF_F64, y, LENGTH)));
        OK(sheaf_acc_extract_part(pieces[0], 0, &(sheaf_output){SHEAF_F64, &sum, 1, 0}));
        SAME(sum, oracle_moment("sum", whole, whole, 0, SHEAF_F64));
    }
}

static void ties_round_to_even_and_only_once(void **state)
{
    float narrow = 0;
    SAME(combined("sum", F64S(0x1p53, 1)), 0x1p53);
    SAME(combined("sum", F64S(0x1p53, 3)), 0x1p53 + 4);
    SAME(combined("sum", F64S(0x1p53, 1, DBL_TRUE_MIN)), 0x1p53 + 2);
    SAME(combined("sum", F64S(DBL_MAX, 0x1p970)), INFINITY);
    SAME(combined("sum", F64S(DBL_MAX, 0x1p970, -DBL_TRUE_MIN)), DBL_MAX);
    SAME(combined("sum", F64S(-0.0, -0.0)), 0.0);
    SAME(combined("mean", F64S(DBL_TRUE_MIN, 0)), 0.0);
    SAME(combined("mean", F64S(3 * DBL_TRUE_MIN, 0)), 2 * DBL_TRUE_MIN);
    SAME(combined("mean", F64S(DBL_MAX, DBL_MAX)), DBL_MAX);
    SAME(combined("stddev(ddof=0)", F64S(DBL_MAX, -DBL_MAX)), DBL_MAX);
    OK(sheaf_acc_extract(acc_of("sum", F64S(0x1p24, 1, 0x1p-60)),
                         &(sheaf_output){SHEAF_F32, &narrow, 1, 0}));
    SAME(narrow, 0x1p24 + 2);
}

static void too_few_values_give_nan(void **state)
{
    SAME(combined("variance", F64S(5)), NAN);
    SAME(combined("variance(ddof=0)", F64S(5)), 0);
    SAME(combined("stddev(ddof=3)", F64S(1, 2)), NAN);
    SAME(combined("variance(ddof=2)", I32S(1, 2, 3)), 2);
    SAME(result(moments_of("weighted_mean", F64S(1, 2), I32S(1, -1)), 0), NAN);
    SAME(result(moments_of("weighted_sum", F64S(INFINITY, 2), I32S(0, 1)), 0), NAN);
    SAME(result(moments_of("weighted_mean", F64S(INFINITY, 2), I32S(1, -3)), 0), -INFINITY);
}

/* Doubling by merges reaches counts that no array could, and so tests the carrying. */
static void sums_hold_up_to_the_greatest_count(void **state)
{
    sheaf_acc *acc = acc_of("count,sum,mean,variance(ddof=0)", F64S(0x1.fffffffffffffp900, -1));
    const number mean = result(acc, 2);
    for (int i = 0; i < 61; i++) {
        sheaf_acc *copy = empty_acc(sheaf_acc_fn(acc));
        OK(sheaf_acc_merge(copy, acc));
        OK(sheaf_acc_merge(acc, copy));
    }
    SAME(result(acc, 0), 0x1p62);
    SAME(result(acc, 1), 0x1.fffffffffffffp961);
    SAME(result(acc, 2), mean);
    sheaf_acc *copy = empty_acc(sheaf_acc_fn(acc));
    OK(sheaf_acc_merge(copy, acc));
    FAILS(SHEAF_ERR_OVERFLOW, "2^63", sheaf_acc_merge(acc, copy));
    assert_same_state(acc, copy);
}

RUN_TESTS(TEST(moments_match_mpfr_for_every_pair_of_types),
          TEST(products_are_exact_at_the_edges_of_the_range),
          TEST(steady_products_survive_a_surprise), TEST(any_split_gives_the_same_bytes),
          TEST(ties_round_to_even_and_only_once), TEST(too_few_values_give_nan),
          TEST(sums_hold_up_to_the_greatest_count))
