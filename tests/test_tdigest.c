#include <float.h>

#include "support/oracle.h"
#include "support/samples.h"

static double at(const sheaf_acc *acc, double probability)
{
    double value = 0;
    OK(sheaf_tdigest_at(acc, 0, &probability, 1, &(sheaf_output){SHEAF_F64, &value, 1}));
    return value;
}

static double cdf(const sheaf_acc *acc, double value)
{
    double fraction = 0;
    OK(sheaf_tdigest_cdf(acc, 0, &value, 1, &(sheaf_output){SHEAF_F64, &fraction, 1}));
    return fraction;
}

static sheaf_acc *in_pieces(const char *spec, sheaf_view x, size_t pieces)
{
    sheaf_acc *total = empty_acc(parsed(spec, x.type));
    for (size_t p = 0; p < pieces; p++) {
        const size_t begin = x.shape[0] * p / pieces;
        const saved s = encoded(
            acc_of(spec, sheaf_array(x.type, (const char *)x.data + begin * sheaf_type_size(x.type),
                                     x.shape[0] * (p + 1) / pieces - begin)));
        sheaf_acc *piece = NULL;
        OK(sheaf_acc_decode(NULL, s.bytes, s.size, &piece));
        OK(sheaf_acc_merge(total, kept_acc(piece)));
    }
    return total;
}

static void check_shape(sheaf_view x, const char *spec)
{
    const number *sorted = sorted_numbers(x);
    const sheaf_acc *acc = in_pieces(spec, x, 1 + random_below(9));
    const sheaf_output out = extracted(acc, 0);
    const double *found = out.data;
    double *fractions = scratch(out.count * sizeof *fractions);
    OK(sheaf_tdigest_cdf(acc, 0, found, out.count,
                         &(sheaf_output){SHEAF_F64, fractions, out.count}));
    SAME(found[0], (double)sorted[0] + 0.0);
    SAME(found[out.count - 1], (double)sorted[x.shape[0] - 1] + 0.0);
    SAME(fractions[out.count - 1], 1);
    for (size_t i = 1; i < out.count; i++)
        SAME(compare_numbers(found[i - 1], found[i]) <= 0 && fractions[i - 1] <= fractions[i],
             true);
}

static void estimates_rise_from_the_minimum_to_the_maximum(void **state)
{
    double squares[2000];
    for (size_t i = 0; i < COUNT(squares); i++)
        squares[i] = (double)((i + 1) * (i + 1));
    check_shape(sheaf_array(SHEAF_F64, squares, COUNT(squares)), "tdigest(q=10001)");
    EACH_NUMBER (type) {
        for (distribution d = 0; d < DISTRIBUTIONS; d++) {
            const size_t n = 1 + random_below(1 << random_below(17));
            trying("%zu %s of distribution %d", n, sheaf_type_name(type), d);
            check_shape(sheaf_array(type, samples(type, d, n), n),
                        d % 2 ? "tdigest(10,q=999)" : "tdigest(q=999)");
        }
    }
}

static void few_values_are_interpolated_exactly(void **state)
{
    const sheaf_acc *acc = acc_of("tdigest(q=5)", I32S(40, 10, 20));
    assert_results(acc, 0, F64S(10, 15, 20, 30, 40));
    SAME(cdf(acc, 9), 0);
    SAME(cdf(acc, 20), 2 / 3.0);
    SAME(cdf(acc, 39), 2 / 3.0);
    acc = acc_of("tdigest(q=5)", F64S(NAN, 1, INFINITY, -INFINITY, 2));
    assert_results(acc, 0, F64S(-INFINITY, 1, 2, INFINITY, NAN));
    SAME(cdf(acc, INFINITY), 0.8);
    SAME(extracted(acc_of("tdigest", sheaf_array(SHEAF_F64, NULL, 0)), 0).count, 0);
    FAILS(SHEAF_ERR_ARGUMENT, "probability",
          sheaf_tdigest_at(acc, 0, &(double){2}, 1, &(sheaf_output){SHEAF_F64}));
}

static void huge_values_do_not_overflow(void **state)
{
    enum { N = 20001 };
    double *x = scratch(N * sizeof *x);
    for (size_t i = 0; i < N; i++)
        x[i] = ((double)(i * 7919 % N) / (N - 1) * 2 - 1) * DBL_MAX;
    const sheaf_acc *acc = in_pieces("tdigest", sheaf_array(SHEAF_F64, x, N), 3);
    for (int i = 0; i <= 20; i++) {
        assert_true(fabs(at(acc, i / 20.0) / DBL_MAX - (i / 10.0 - 1)) < 0.005);
        assert_true(fabs(cdf(acc, (i / 10.0 - 1) * DBL_MAX) - i / 20.0) < 0.005);
    }
    acc = acc_of("tdigest(q=3)", F64S(-DBL_MAX, DBL_MAX));
    assert_results(acc, 0, F64S(-DBL_MAX, 0, DBL_MAX));
    SAME(cdf(acc, 0), 0.5);
}

static double ranks_off(const number *sorted, size_t count, double value, double probability)
{
    size_t rank = 0;
    for (size_t step = count / 2; step > 0; step /= 2)
        rank += sorted[rank + step] <= value ? step : 0;
    return fabs((double)rank - probability * (double)(count - 1));
}

/* The sketch here is the smallest that there is, and still larger than the digest. */
static void its_tails_beat_those_of_a_sketch(void **state)
{
    enum { N = 1 << 20 };
    static const double tails[] = {1e-5, 1e-4, 3e-4, 1e-3, 1 - 1e-3, 1 - 3e-4, 1 - 1e-4, 1 - 1e-5};
    double *x = scratch(N * sizeof *x);
    double found[COUNT(tails)];
    double errors[2] = {0, 0};
    for (size_t i = 0; i < N; i++)
        x[i] = -log((double)((random_bits() >> 11) + 1) * 0x1p-53);
    const sheaf_view all = sheaf_array(SHEAF_F64, x, N);
    const number *sorted = sorted_numbers(all);
    const sheaf_acc *digest = in_pieces("tdigest", all, 16);
    const sheaf_acc *sketch = in_pieces("quantiles(2,epsilon=0.5)", all, 16);
    assert_true(encoded(digest).size < encoded(sketch).size);
    OK(sheaf_quantiles_at(sketch, 0, tails, COUNT(tails),
                          &(sheaf_output){SHEAF_F64, found, COUNT(tails)}));
    for (size_t i = 0; i < COUNT(tails); i++) {
        errors[0] += ranks_off(sorted, N, at(digest, tails[i]), tails[i]);
        errors[1] += ranks_off(sorted, N, found[i], tails[i]);
    }
    trying("%g ranks against %g, in %zu bytes", errors[0], errors[1], encoded(digest).size);
    SAME(errors[0] < errors[1] / 4, true);
    for (int i = 1; i < 100; i++)
        assert_in_range(ranks_off(sorted, N, at(digest, i / 100.0), i / 100.0), 0, N / 300);
}

/* With a thousand values there are too many runs to keep apart, and the error is within 1%. */
static void a_run_of_equal_values_is_not_smeared(void **state)
{
    enum { N = 10000 };
    static const size_t distinct[] = {10, 2, 100, 1000};
    double x[N];
    for (size_t d = 0; d < COUNT(distinct); d++) {
        for (size_t i = 0; i < N; i++)
            x[i] = (double)(i % distinct[d]);
        for (size_t pieces = 1; pieces < 10; pieces += 4) {
            const sheaf_acc *acc = in_pieces("tdigest", sheaf_array(SHEAF_F64, x, N), pieces);
            trying("%zu values in %zu pieces", distinct[d], pieces);
            for (int i = 5; i < 1000; i += 10)
                SAME(fabs(at(acc, i / 1000.0) - floor(i * (double)distinct[d] / 1000)) <=
                         (d < 3 ? 0 : 10),
                     true);
            if (d == 0) {
                SAME(at(acc, 0.66), 6);
                SAME(cdf(acc, 6.5), 0.7);
            }
        }
    }
}

RUN_TESTS(TEST(a_run_of_equal_values_is_not_smeared),
          TEST(estimates_rise_from_the_minimum_to_the_maximum),
          TEST(few_values_are_interpolated_exactly), TEST(huge_values_do_not_overflow),
          TEST(its_tails_beat_those_of_a_sketch))
