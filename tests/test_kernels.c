/* Every kernel against an oracle: at all short lengths, misaligned, and between guard pages. */
#include <float.h>

#include "support/oracle.h"
#include "support/samples.h"

typedef void check(sheaf_view x);

static void check_at(check *test, sheaf_type type, distribution d, size_t count, bool at_end)
{
    void *data = guarded(count * sheaf_type_size(type), at_end);
    fill(type, d, data, count);
    trying("%s, distribution %d, %zu values", sheaf_type_name(type), d, count);
    test(sheaf_array(type, data, count));
}

/* Ending at a page puts the start at every misalignment in turn. */
static void at_every_length(check *test)
{
    static const size_t longer[] = {511,  512,  513,  1023, 1024, 1025,
                                    2047, 2048, 2049, 4097, 6200, 20011};
    EACH_NUMBER (type) {
        for (size_t count = 1; count <= (type <= SHEAF_F64 || has_cpu() ? 280 : 70); count++)
            check_at(test, type, count % DISTRIBUTIONS, count, count % 5 != 0);
        for (size_t i = 0; i < COUNT(longer); i++)
            for (distribution d = 0; d < DISTRIBUTIONS; d++)
                check_at(test, type, d, longer[i], (i + d) % 2);
    }
}

static void check_folds(sheaf_view x)
{
    const sheaf_acc *acc = acc_of(
        is_float(x.type) ? "min,max,argmin,argmax" : "min,max,argmin,argmax,product,and,or,xor", x);
    for (size_t part = 0; part < sheaf_fn_part_count(sheaf_acc_fn(acc)); part++)
        SAME(result(acc, part), oracle_fold(sheaf_fn_part_name(sheaf_acc_fn(acc), part), x));
}

static void folds_match_a_plain_loop(void **state) { at_every_length(check_folds); }

/* Random data soon saturates a product, an and or an or; here one value decides, wherever it is. */
static void no_position_is_missed(void **state)
{
    enum { LENGTH = 150 };
    EACH_NUMBER (type) {
        void *data = guarded(LENGTH * sheaf_type_size(type), true);
        for (size_t odd = 0; odd < LENGTH; odd++) {
            for (size_t i = 0; i < LENGTH; i++)
                set_element(type, data, i, i == odd ? 6 : 1);
            const sheaf_view x = sheaf_array(type, data, LENGTH);
            assert_results(acc_of("product", x), 0, I32S(6));
            SAME(combined("sum(mode=fast)", x), LENGTH + 5);
            if (!is_float(type)) {
                SAME(combined("and", x), 0);
                SAME(combined("or", x), 7);
            }
        }
    }
}

static void check_sum(sheaf_view x)
{
    const sheaf_acc *acc = acc_of("sum", x);
    for (sheaf_type type = SHEAF_F32; type <= SHEAF_F64; type++) {
        sheaf_output out = {type, scratch(8), 1, 0};
        OK(sheaf_acc_extract(acc, &out));
        SAME(element(type, out.data, 0), oracle_moment("sum", x, x, 0, type));
    }
    if (is_float(x.type))
        return;
    __extension__ __int128 total = 0;
    for (size_t i = 0; i < x.shape[0]; i++)
        total += __extension__(__int128) element(x.type, x.data, i);
    sheaf_output out = room_for(is_unsigned(x.type) ? SHEAF_U64 : SHEAF_I64, 1);
    if (is_unsigned(x.type) ? total <= UINT64_MAX : total >= INT64_MIN && total <= INT64_MAX)
        SAME(result(acc, 0), total);
    else
        FAILS(SHEAF_ERR_OVERFLOW, "does not fit in", sheaf_acc_extract(acc, &out));
}

static void sums_match_mpfr(void **state) { at_every_length(check_sum); }

static void check_one_call(sheaf_view x)
{
    double sum = 0;
    if (x.type != SHEAF_F32 && x.type != SHEAF_F64)
        return;
    OK(x.type == SHEAF_F32 ? sheaf_sum_f32(x.data, x.shape[0], &sum)
                           : sheaf_sum_f64(x.data, x.shape[0], &sum));
    SAME(sum, oracle_moment("sum", x, x, 0, SHEAF_F64));
}

/* A short sum stays in doubles if its values span few enough bits. These lie on both sides of
 * that. */
static void one_call_sums_match_mpfr(void **state)
{
    double x[1100];
    if (!has_cpu())
        skip();
    at_every_length(check_one_call);
    for (int round = 0; round < 3000; round++) {
        const size_t count = 1 + random_below(random_below(2) ? 40 : COUNT(x));
        const int top = (int[]){0, 1023, 1015, -1010, -1040}[random_below(5)];
        for (size_t i = 0; i < count; i++)
            x[i] = ldexp((round % 2 || i % 2 ? 1 : -1) *
                             (2 - (double)(1 + random_below(99)) * DBL_EPSILON),
                         random_below(4) ? top : top - round % 60);
        trying("round %d", round);
        check_one_call(sheaf_array(SHEAF_F64, x, count));
    }
}

static void a_partial_product_never_leaves_the_range(void **state)
{
    enum { LENGTH = 32768 };
    for (sheaf_type type = SHEAF_F32; type <= SHEAF_F64; type++) {
        const number large = type == SHEAF_F32 ? 1e30L : 1e200L;
        void *x = scratch(LENGTH * sizeof(double));
        for (size_t i = 0; i < 1000; i++)
            set_element(type, x, i, i);
        SAME(combined("product", sheaf_array(type, x, 1000)), 0);
        for (size_t i = 1; i < 5; i++)
            set_element(type, x, i, large);
        SAME(combined("product", sheaf_array(type, x, 5)), 0);
        for (size_t period = 1; period <= LENGTH / 2; period *= LENGTH / 2) {
            for (size_t i = 0; i < LENGTH; i++)
                set_element(type, x, i, i / period % 2 ? 0.5 : 2);
            SAME(combined("product", sheaf_array(type, x, LENGTH)), 1);
        }
        SAME(combined("product", sheaf_array(type, x, LENGTH / 2)), INFINITY);
    }
    SAME(combined("product", F64S(DBL_TRUE_MIN, -DBL_TRUE_MIN, 0x1p1000, 0x3p1000)), -0x3p-148);
    SAME(combined("product", F64S(DBL_TRUE_MIN, -DBL_TRUE_MIN)), -0.0);
}

static void fast_sums_are_within_the_textbook_bound(void **state)
{
    for (sheaf_type type = SHEAF_F32; type <= SHEAF_F64; type++) {
        for (size_t count = 1; count < 30000; count += 1 + count / 16) {
            void *data = guarded(count * sheaf_type_size(type), true);
            fill(type, ORDINARY, data, count);
            const sheaf_view x = sheaf_array(type, data, count);
            const number error =
                combined("sum(mode=fast)", x) - oracle_moment("sum", x, x, 0, SHEAF_F64);
            assert_true(fabsl(error) <= count * 0x1p-53L * (count * 1e6L));
        }
    }
}

static void check_sketch(sheaf_view x)
{
    check_quantiles(acc_of("quantiles(300,epsilon=0.01)", x), 0, sorted_numbers(x), 0.01);
}

static void sketches_match_qsort(void **state) { at_every_length(check_sketch); }

/* With units of 4,096 and no collapse before 8,192 values, every rank shows the sort at work. */
static void long_runs_are_fully_sorted(void **state)
{
    EACH_TYPE (type) {
        const sheaf_view x = sheaf_array(type, samples(type, ANY_FINITE, 8191), 8191);
        SAME(check_quantiles(acc_of("quantiles(8000,epsilon=0.001)", x), 0, sorted_numbers(x), 0),
             0);
    }
}

static void check_filter(sheaf_view x)
{
    const size_t count = x.shape[0];
    const sheaf_type flag_type = count % 2 ? SHEAF_U8 : SHEAF_I32;
    void *flags = scratch(count * sheaf_type_size(flag_type));
    void *kept = scratch(count * sheaf_type_size(x.type));
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        set_element(flag_type, flags, i,
                    random_below(3) ? 1 << random_below(flag_type == SHEAF_U8 ? 8 : 31) : 0);
        if (element(flag_type, flags, i) != 0 && !isnan(element(x.type, x.data, i)))
            set_element(x.type, kept, kept_count++, element(x.type, x.data, i));
    }
    const sheaf_view mask = sheaf_array(flag_type, flags, count);
    const sheaf_add_options options = {.size = sizeof options, .mask = &mask, .skip_nan = 1};
    assert_same_state(acc_with("sum,min", x, &options),
                      acc_of("sum,min", sheaf_array(x.type, kept, kept_count)));
}

static void filters_keep_what_a_plain_loop_keeps(void **state) { at_every_length(check_filter); }

RUN_TESTS(TEST(one_call_sums_match_mpfr), TEST(a_partial_product_never_leaves_the_range),
          TEST(folds_match_a_plain_loop), TEST(no_position_is_missed), TEST(sums_match_mpfr),
          TEST(fast_sums_are_within_the_textbook_bound), TEST(sketches_match_qsort),
          TEST(long_runs_are_fully_sorted), TEST(filters_keep_what_a_plain_loop_keeps))
