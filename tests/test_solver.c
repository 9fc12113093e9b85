/* Dot products, norms and totals against MPFR, at every scale. */
#include <float.h>

#include "support/oracle.h"
#include "support/samples.h"

typedef enum profile {
    LEVEL,
    TEN_DECADES,
    RARE_TINY,
    RARE_HUGE,
    BELL,
    HALF_ZEROS,
    PROFILES
} profile;

static double *profiled(profile p, int scale, size_t count)
{
    double *x = scratch(count * sizeof *x);
    for (size_t i = 0; i < count; i++) {
        const double from_middle = 2 * (double)i / (double)count - 1;
        const bool is_rare = random_below(150) == 0;
        const int binades = p == TEN_DECADES            ? -(int)random_below(34)
                            : p == RARE_TINY && is_rare ? -(int)random_below(900)
                            : p == RARE_HUGE && is_rare ? (int)random_below(300)
                            : p == BELL                 ? (int)(-700 * from_middle * from_middle)
                                                        : 0;
        const double value = ldexp((double)(int64_t)random_bits(), scale + binades - 63);
        x[i] = (p == HALF_ZEROS && random_below(2)) || isinf(value) ? 0 : value;
    }
    return x;
}

static sheaf_acc *products_of(sheaf_view x, sheaf_view y)
{
    return acc_with("weighted_sum", x,
                    &(sheaf_add_options){sizeof(sheaf_add_options), .second = &y});
}

/* Adds of two values take no vector path. Equal states show the bits that rounding would hide. */
static void check_dot(const double *x, const double *y, size_t n)
{
    const sheaf_view xs = sheaf_array(SHEAF_F64, x, n);
    const sheaf_view ys = sheaf_array(SHEAF_F64, y, n);
    sheaf_acc *slowly = empty_acc(parsed("weighted_sum", SHEAF_F64));
    sheaf_acc *at_once = empty_acc(sheaf_acc_fn(slowly));
    double dot = 1;
    for (size_t i = 0; i < n; i += 2) {
        const sheaf_view second = sheaf_array(SHEAF_F64, y + i, i + 1 < n ? 2 : 1);
        OK(sheaf_acc_add_with(NULL, slowly, sheaf_array(SHEAF_F64, x + i, second.shape[0]),
                              &(sheaf_add_options){sizeof(sheaf_add_options), .second = &second}));
    }
    assert_same_state(products_of(xs, ys), slowly);
    OK(sheaf_acc_add_dots_f64(&at_once, x, &y, 1, n));
    assert_same_state(at_once, slowly);
    OK(sheaf_dot_f64(x, y, n, &dot));
    SAME(dot, oracle_moment("weighted_sum", xs, ys, 0, SHEAF_F64));
}

static void dots_are_exact_at_every_scale(void **state)
{
    static const int scales[] = {-1060, -1010, -700, -537, -498, -300, 0, 300, 511, 700, 1023};
    for (profile p = 0; p < PROFILES; p++) {
        for (size_t i = 0; i < COUNT(scales); i++) {
            const size_t n = 1 + random_below(3000);
            const int other = scales[random_below(COUNT(scales))];
            const double *x = profiled(p, scales[i], n);
            trying("profile %d of %zu values near 2^%d, by 2^%d", p, n, scales[i], other);
            check_dot(x, x, n);
            check_dot(x, profiled(random_below(PROFILES), other, n), n);
        }
    }
    for (distribution d = 0; d < DISTRIBUTIONS; d++)
        check_dot(samples(SHEAF_F64, d, 2100), samples(SHEAF_F64, d, 2100), 2100);
}

static void check_norms(sheaf_view x, sheaf_view y)
{
    const sheaf_acc *acc = acc_with("norm1,norm2,correlation,max_abs", x,
                                    &(sheaf_add_options){sizeof(sheaf_add_options), .second = &y});
    double found[4];
    for (size_t part = 0; part < COUNT(found); part++)
        OK(sheaf_acc_extract_part(acc, part, &(sheaf_output){SHEAF_F64, &found[part], 1}));
    SAME(found[0], oracle_norm("norm1", x));
    SAME(found[1], oracle_norm("norm2", x));
    SAME(found[2], oracle_correlation(x, y));
    SAME(found[3], oracle_norm("max_abs", x));
}

static void norms_and_correlation_match_mpfr(void **state)
{
    EACH_NUMBER (type) {
        for (distribution d = 0; d < DISTRIBUTIONS; d++) {
            const size_t n = 1 + random_below(random_below(3) ? 1500 : 5);
            trying("%zu %s of distribution %d", n, sheaf_type_name(type), d);
            check_norms(random_view(type, d, n), random_view(type, random_below(SPECIALS), n));
        }
    }
    for (profile p = 0; p < PROFILES; p++)
        for (int scale = -1000; scale <= 1000; scale += 500)
            check_norms(sheaf_array(SHEAF_F64, profiled(p, scale, 1300), 1300),
                        sheaf_array(SHEAF_F64, profiled(p, -scale, 1300), 1300));
}

static void a_norm_overflows_only_if_its_value_does(void **state)
{
    for (int scale = -600; scale <= 600; scale += 1200) {
        const double s = ldexp(1, scale);
        double norm = 0;
        SAME(combined("norm2", F64S(3 * s, -4 * s)), 5 * s);
        OK(sheaf_norm2_f64((double[]){3 * s, -4 * s}, 2, &norm));
        SAME(norm, 5 * s);
    }
    SAME(combined("norm2", F64S(DBL_MAX, DBL_MAX)), INFINITY);
    SAME(combined("norm2", F64S(-DBL_TRUE_MIN)), DBL_TRUE_MIN);
    SAME(combined("max_abs", I64S(5, INT64_MIN)), 0x1p63);
    SAME(combined("norm1", I32S(INT32_MIN, -1)), 0x1p31 + 1);
    for (size_t part = 0; part < 3; part++)
        SAME(result(empty_acc(parsed("norm1,norm2,max_abs", SHEAF_F64)), part), 0);
}

static void one_call_forms_match_mpfr(void **state)
{
    for (distribution d = 0; d < DISTRIBUTIONS; d++) {
        const size_t n = d == DRIFTING ? 150000 : 1 + random_below(3000);
        const sheaf_view x[] = {random_view(SHEAF_F64, d, n), random_view(SHEAF_F32, d, n)};
        const sheaf_view y = random_view(SHEAF_F32, ORDINARY, n);
        double found[2][3];
        double dot = 0;
        float greatest = 0;
        OK(sheaf_norm1_f64(x[0].data, n, &found[0][0]));
        OK(sheaf_norm1_f32(x[1].data, n, &found[1][0]));
        OK(sheaf_norm2_f64(x[0].data, n, &found[0][1]));
        OK(sheaf_norm2_f32(x[1].data, n, &found[1][1]));
        OK(sheaf_max_abs_f64(x[0].data, n, &found[0][2]));
        OK(sheaf_max_abs_f32(x[1].data, n, &greatest));
        found[1][2] = greatest;
        for (size_t i = 0; i < 2; i++) {
            SAME(found[i][0], oracle_norm("norm1", x[i]));
            SAME(found[i][1], oracle_norm("norm2", x[i]));
            SAME(found[i][2], oracle_norm("max_abs", x[i]));
        }
        OK(sheaf_dot_f32(x[1].data, y.data, n, &dot));
        SAME(dot, oracle_moment("weighted_sum", x[1], y, 0, SHEAF_F64));
    }
}

/* The sum over i of y[2i] * a + y[2i + 1] * b, where a and b are signed parts of x[i]. */
static number complex_part(sheaf_view x, sheaf_view y, bool swaps, int first_sign, int second_sign)
{
    double *parts = scratch(x.shape[0] * sizeof *parts);
    for (size_t i = 0; i < x.shape[0]; i++)
        parts[i] = (i % 2 ? second_sign : first_sign) * (double)element(x.type, x.data, i ^ swaps);
    return oracle_moment("weighted_sum", sheaf_array(SHEAF_F64, parts, x.shape[0]), y, 0,
                         SHEAF_F64);
}

static void complex_sums_and_dots_match_mpfr(void **state)
{
    for (size_t turn = 0; turn < 2 * (size_t)SPECIALS; turn++) {
        const sheaf_type type = turn % 2 ? SHEAF_F32 : SHEAF_F64;
        const size_t n = 1 + random_below(1500);
        const sheaf_view x = random_view(type, turn / 2, 2 * n);
        const sheaf_view y = random_view(type, random_below(SPECIALS), 2 * n);
        double *ones = scratch(2 * n * sizeof *ones);
        double z[3][2];
        for (size_t i = 0; i < 2 * n; i++)
            ones[i] = 1;
        OK(turn % 2 ? sheaf_complex_sum_f32(x.data, n, z[0])
                    : sheaf_complex_sum_f64(x.data, n, z[0]));
        OK(turn % 2 ? sheaf_complex_dotc_f32(x.data, y.data, n, z[1])
                    : sheaf_complex_dotc_f64(x.data, y.data, n, z[1]));
        OK(turn % 2 ? sheaf_complex_dotu_f32(x.data, y.data, n, z[2])
                    : sheaf_complex_dotu_f64(x.data, y.data, n, z[2]));
        SAME(z[0][0], complex_part(x, sheaf_array(SHEAF_F64, ones, 2 * n), false, 1, 0));
        SAME(z[0][1], complex_part(x, sheaf_array(SHEAF_F64, ones, 2 * n), false, 0, 1));
        SAME(z[1][0], complex_part(x, y, false, 1, 1));
        SAME(z[1][1], complex_part(x, y, true, -1, 1));
        SAME(z[2][0], complex_part(x, y, false, 1, -1));
        SAME(z[2][1], complex_part(x, y, true, 1, 1));
    }
}

static void many_dots_match_mpfr(void **state)
{
    for (size_t n = 7; n < 100000; n *= 70) {
        const double *x = profiled(TEN_DECADES, 0, n);
        const double *ys[PROFILES];
        double dots[PROFILES];
        for (profile p = 0; p < PROFILES; p++)
            ys[p] = profiled(p, -200 * (int)p, n);
        OK(sheaf_dots_f64(x, ys, PROFILES, n, dots));
        for (profile p = 0; p < PROFILES; p++)
            SAME(dots[p], oracle_moment("weighted_sum", sheaf_array(SHEAF_F64, x, n),
                                        sheaf_array(SHEAF_F64, ys[p], n), 0, SHEAF_F64));
    }
}

static void bad_arguments_are_named(void **state)
{
    const double x[2] = {1, 2};
    double dot = 7;
    sheaf_acc *sum = acc_of("sum", F64S(1));
    FAILS(SHEAF_ERR_ARGUMENT, "y is null", sheaf_dot_f64(x, NULL, 2, &dot));
    FAILS(SHEAF_ERR_ARGUMENT, "aligned",
          sheaf_norm2_f64((const void *)((const char *)x + 1), 1, &dot));
    FAILS(SHEAF_ERR_ARGUMENT, "memory", sheaf_norm1_f64(x, SIZE_MAX, &dot));
    FAILS(SHEAF_ERR_ARGUMENT, "null", sheaf_dot_f64(x, x, 2, NULL));
    SAME(dot, 7);
    OK(sheaf_dot_f64(NULL, NULL, 0, &dot));
    SAME(dot, 0);
    FAILS(SHEAF_ERR_ARGUMENT, "weighted_sum",
          sheaf_acc_add_dots_f64(&sum, x, &(const double *){x}, 1, 2));
    FAILS(SHEAF_ERR_ARGUMENT, "sum, mean",
          sheaf_acc_add_total(acc_of("max", F64S(1)), &(sheaf_total){0}));
    FAILS(SHEAF_ERR_UNSUPPORTED, "max",
          sheaf_acc_subtract(acc_of("sum,max", F64S(1)), acc_of("sum,max", F64S(1))));
    assert_same_state(sum, acc_of("sum", F64S(1)));
    const sheaf_view naturals = ARRAY(SHEAF_U32, uint32_t, 3);
    FAILS(SHEAF_ERR_UNSUPPORTED, "unsigned",
          sheaf_acc_subtract(acc_of("norm1", naturals), acc_of("norm1", naturals)));
}

static void a_packet_of_another_sum_is_refused(void **state)
{
    uint64_t page[SHEAF_PAGE_WORDS] = {0};
    sheaf_acc *acc = acc_of("sum", I64S(7));
    sheaf_packet_put(&(sheaf_packet){page, .ranks = 1}, acc_of("sum", F64S(1)));
    FAILS(SHEAF_ERR_MISMATCH, "not of sum",
          sheaf_packet_get(&(sheaf_packet){page, .ranks = 1}, sheaf_acc_fn(acc), acc));
    SAME(result(acc, 0), 7);
}

static void subtracting_adds_the_values_negated(void **state)
{
    enum { LENGTH = 500 };
    static const char spec[] = "count,sum,mean,variance,norm1,norm2,covariance,weighted_variance";
    const sheaf_view y = random_view(SHEAF_F64, ORDINARY, LENGTH);
    const sheaf_add_options options = {sizeof options, .second = &y};
    for (distribution d = 0; d < DISTRIBUTIONS; d++) {
        const sheaf_view first = random_view(SHEAF_F64, d, LENGTH);
        double *x = samples(SHEAF_F64, d, LENGTH);
        sheaf_acc *acc = acc_with(spec, first, &options);
        sheaf_acc *expected = acc_with(spec, first, &options);
        OK(sheaf_acc_subtract(acc, acc_with(spec, sheaf_array(SHEAF_F64, x, LENGTH), &options)));
        for (size_t i = 0; i < LENGTH; i++)
            x[i] = -x[i];
        OK(sheaf_acc_add_with(ctx, expected, sheaf_array(SHEAF_F64, x, LENGTH), &options));
        assert_same_state(acc, expected);
    }
    sheaf_acc *drift = acc_of("sum", F64S(1e300, 1, 0x1p-900));
    OK(sheaf_acc_subtract(drift, acc_of("sum", F64S(1, 1e300))));
    SAME(result(drift, 0), 0x1p-900);
    drift = acc_of("sum", I64S(-1));
    OK(sheaf_acc_subtract(drift, acc_of("sum", I64S(INT64_MIN))));
    SAME(result(drift, 0), INT64_MAX);
}

static void a_total_is_an_openmp_reduction(void **state)
{
    for (distribution d = 0; d < DISTRIBUTIONS; d++) {
        const size_t n = 1 + random_below(5000);
        const sheaf_view x = random_view(SHEAF_F64, d, n);
        sheaf_acc *acc = empty_acc(parsed("count,sum,mean", SHEAF_F64));
        sheaf_total total = {0};
#pragma omp parallel for reduction(sheaf_sum : total) schedule(dynamic, 100) num_threads(1 + d)
        for (size_t i = 0; i < n; i++)
            sheaf_total_add(&total, ((const double *)x.data)[i]);
        SAME(sheaf_total_value(&total), oracle_moment("sum", x, x, 0, SHEAF_F64));
        OK(sheaf_acc_add_total(acc, &total));
        assert_same_state(acc, acc_of("count,sum,mean", x));
    }
}

static void a_total_of_too_many_values_is_refused(void **state)
{
    sheaf_total total = {0};
    sheaf_total_add(&total, 1);
    for (int doublings = 1; doublings <= 70; doublings++) {
        const sheaf_total copy = total;
        sheaf_total_merge(&total, &copy);
        SAME(sheaf_total_value(&total), doublings < 63 ? ldexp(1, doublings) : NAN);
    }
    FAILS(SHEAF_ERR_OVERFLOW, "2^63 - 1",
          sheaf_acc_add_total(empty_acc(parsed("sum", SHEAF_F64)), &total));
}

RUN_TESTS(TEST(a_total_of_too_many_values_is_refused), TEST(dots_are_exact_at_every_scale),
          TEST(norms_and_correlation_match_mpfr), TEST(a_norm_overflows_only_if_its_value_does),
          TEST(one_call_forms_match_mpfr), TEST(complex_sums_and_dots_match_mpfr),
          TEST(many_dots_match_mpfr), TEST(bad_arguments_are_named),
          TEST(a_packet_of_another_sum_is_refused), TEST(subtracting_adds_the_values_negated),
          TEST(a_total_is_an_openmp_reduction))
