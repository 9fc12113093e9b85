/* The law checker: every built-in function passes it, and it names each kind of fault. */
#include "support/average.h"
#include "support/samples.h"

enum { SAMPLES = 120 };

static void built_in_functions_are_lawful(void **state)
{
    static const char exact[] =
        "count,sum,min,max,argmin,argmax,mean,variance,stddev,covariance,weighted_sum,"
        "norm1,norm2,max_abs,correlation,weighted_mean,weighted_variance,quantiles(9),quantiles("
        "200,order=descending),"
        "top(7),bottom(200),sample(120),distinct,distinct(5),unique(16),frequencies,tdigest(120),"
        "binned_quantiles(5,bins=7),histogram(5,low=-9,high=9),weighted_histogram(edges=-1:0:99)";
    EACH_NUMBER (type) {
        for (distribution d = 0; d < DISTRIBUTIONS; d++) {
            const sheaf_check_options options = {.size = sizeof options,
                                                 .second = samples(SHEAF_F32, ORDINARY, SAMPLES),
                                                 .second_type = SHEAF_F32};
            OK(sheaf_fn_check(parsed(exact, type), samples(type, d, SAMPLES), d == 1 ? 1 : SAMPLES,
                              &options));
            if (!is_float(type))
                OK(sheaf_fn_check(parsed("product,and,or,xor", type), samples(type, d, SAMPLES),
                                  SAMPLES, NULL));
        }
    }
}

static void inexact_functions_need_a_tolerance(void **state)
{
    const sheaf_fn *fn = parsed("product,sum(mode=fast)", SHEAF_F64);
    double near_one[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++)
        near_one[i] = 1 + 1.0 / (double)(3 + random_below(1000));
    FAILS(SHEAF_ERR_LAW, "associativity", sheaf_fn_check(fn, near_one, SAMPLES, NULL));
    OK(sheaf_fn_check(
        fn, near_one, SAMPLES,
        &(sheaf_check_options){.size = sizeof(sheaf_check_options), .tolerance = 1e-12}));
}

static int within_ranks(void *ranks, size_t part, const sheaf_output *expected,
                        const sheaf_output *actual)
{
    for (size_t i = 0; i < expected->count; i++)
        if (abs(((const int32_t *)expected->data)[i] - ((const int32_t *)actual->data)[i]) >
            *(const int *)ranks)
            return 0;
    return expected->count == actual->count;
}

static void a_collapsed_sketch_is_lawful_within_its_bound(void **state)
{
    enum { LENGTH = 5000 };
    int32_t *values = scratch(LENGTH * sizeof *values);
    for (int32_t i = 0; i < LENGTH; i++)
        values[i] = i * 7919 % LENGTH;
    const sheaf_check_options options = {
        .size = sizeof options, .agree = within_ranks, .user = &(int){2 * LENGTH / 100}};
    OK(sheaf_fn_check(parsed("quantiles(21)", SHEAF_I32), values, LENGTH, &options));
}

static void keep_first(void *user, void *into, const void *other) {}
static int32_t plus(int32_t a, int32_t b) { return a + b; }

static void each_broken_law_is_named(void **state)
{
    static const struct {
        fault fault;
        const char *law;
    } cases[] = {{STARTS_AT_ONE, "identity: "},  {AVERAGES_AVERAGES, "associativity: "},
                 {COMPACT_FORGETS, "compact: "}, {ENCODE_FORGETS, "coder: "},
                 {DECODE_FAILS, "coder: "},      {EXTRACT_CHANGES, "extract: "},
                 {EXTRACT_EMPTIES, "extract: "}};
    static average_settings settings;
    const void *values = samples(SHEAF_I32, ORDINARY, SAMPLES);
    sheaf_fn *fn = NULL;
    OK(sheaf_fn_check(average_fn(&settings), values, SAMPLES, NULL));
    for (size_t i = 0; i < COUNT(cases); i++) {
        settings.fault = cases[i].fault;
        FAILS(SHEAF_ERR_LAW, cases[i].law,
              sheaf_fn_check(average_fn(&settings), values, SAMPLES, NULL));
    }
    assert_int_equal(settings.live_states, 0);
    OK(sheaf_fn_binary("first", SHEAF_I32, keep_first, NULL, NULL, &fn));
    FAILS(SHEAF_ERR_LAW, "commutativity: the result of first",
          sheaf_fn_check(kept_fn(fn), values, SAMPLES, NULL));
    OK(sheaf_fn_binary_i32("plus", plus, 1, &fn));
    FAILS(SHEAF_ERR_LAW, "identity: ", sheaf_fn_check(kept_fn(fn), values, SAMPLES, NULL));
}

RUN_TESTS(TEST(built_in_functions_are_lawful), TEST(inexact_functions_need_a_tolerance),
          TEST(a_collapsed_sketch_is_lawful_within_its_bound), TEST(each_broken_law_is_named))
