/* distinct, unique and frequencies. */
#include "support/oracle.h"
#include "support/samples.h"

static const char *all_three(void)
{
    return has_cpu() ? "distinct,distinct(14),frequencies,frequencies(epsilon=0.001),unique(100)"
                     : "distinct,distinct(14),frequencies,frequencies(epsilon=0.001)";
}

/* Consecutive numbers, from a random start. */
static sheaf_view run_of(size_t count)
{
    static int64_t x[1 << 18];
    const int64_t first = (int64_t)(random_bits() >> 1) - INT64_MAX / 2;
    for (size_t i = 0; i < count; i++)
        x[i] = first + (int64_t)i;
    return sheaf_array(SHEAF_I64, x, count);
}

static void any_split_and_context_give_the_same_state(void **state)
{
    sheaf_ctx *plain = context("cpu:threads=1,isa=scalar");
    EACH_NUMBER (type) {
        for (distribution d = 0; d < DISTRIBUTIONS; d++) {
            const size_t n = d == DRIFTING ? 140000 : random_below(8 << 2 * d);
            const char *x = samples(type, d, n);
            const sheaf_acc *whole = acc_of(all_three(), sheaf_array(type, x, n));
            sheaf_acc *total = empty_acc(sheaf_acc_fn(whole));
            for (size_t done = 0, length; done < n; done += length) {
                sheaf_acc *piece = empty_acc(sheaf_acc_fn(whole));
                length = 1 + random_below(random_below(n - done) + 1);
                OK(sheaf_acc_add(plain, done % 2 ? total : piece,
                                 sheaf_array(type, x + done * sheaf_type_size(type), length)));
                OK(sheaf_acc_merge(total, piece));
            }
            assert_same_state(total, whole);
            assert_same_results(total, whole);
        }
    }
}

static void zeros_and_nans_are_one_value_each(void **state)
{
    const sheaf_acc *acc = acc_of(all_three(), F32S(0.0F, -0.0F, NAN, -NAN, nanf("7")));
    SAME(result(acc, 0), 2);
    SAME(result(acc, 2), 3);
    SAME(result(acc_of(all_three(), sheaf_array(SHEAF_F64, NULL, 0)), 0), 0);
}

typedef struct errors {
    double mean, root_mean_square, beyond;
} errors;

static errors errors_of(const char *spec, size_t n, double bound)
{
    enum { TRIALS = 150 };
    sheaf_acc *acc = empty_acc(parsed(spec, SHEAF_I64));
    errors e = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        sheaf_acc_reset(acc);
        OK(sheaf_acc_add(ctx, acc, run_of(n)));
        const double error = (double)result(acc, 0) / (double)n - 1;
        e.mean += error / TRIALS;
        e.root_mean_square += error * error / TRIALS;
        e.beyond += (fabs(error) > bound) / (double)TRIALS;
    }
    e.root_mean_square = sqrt(e.root_mean_square);
    trying("%s of %zu: mean %g, rms %g, beyond %g", spec, n, e.mean, e.root_mean_square, e.beyond);
    return e;
}

static void the_standard_error_holds_at_every_cardinality(void **state)
{
    const double standard = 1.04 / 32;
    for (size_t n = 1; n <= 1 << 18; n = n * (has_cpu() ? 2 : 20) + 1) {
        const errors e = errors_of("distinct(10)", n, 0);
        const double rounding = 0.5 / (double)n; /* the estimate is a whole number */
        SAME(e.root_mean_square < 1.25 * standard && fabs(e.mean) < 0.4 * standard + rounding,
             true);
    }
}

static void the_estimate_takes_no_jump(void **state)
{
    sheaf_acc *acc = empty_acc(parsed("distinct", SHEAF_I64));
    number before = 0;
    for (int64_t i = 0; i < 3000; i++) {
        OK(sheaf_acc_add_one(acc, &i));
        assert_in_range(result(acc, 0), before, before + 3);
        before = result(acc, 0);
    }
}

static void unique_is_exact_and_then_within_its_error(void **state)
{
    if (!has_cpu()) {
        FAILS(SHEAF_ERR_UNSUPPORTED, "unique",
              sheaf_acc_add(ctx, empty_acc(parsed("unique(16)", SHEAF_I32)), I32S(1)));
        return;
    }
    const sheaf_view repeated =
        sheaf_strided(SHEAF_I64, run_of(399).data, 2, (size_t[]){500, 399}, (ptrdiff_t[]){0, 8});
    assert_string_equal(sheaf_fn_describe(parsed("unique(error=0.1)", SHEAF_I64)), "unique(400)");
    SAME(combined("unique(400)", repeated), 399);
    for (size_t n = 400; n < 100000; n *= 5) {
        const errors e = errors_of("unique(error=0.1)", n, 0.1);
        SAME(e.beyond < 0.13 && fabs(e.mean) < 0.02, true);
    }
}

static void frequencies_are_never_low_and_seldom_high(void **state)
{
    enum { N = 100000, VALUES = 5000 };
    int32_t *x = scratch(N * sizeof *x);
    int32_t *asked = scratch(VALUES * sizeof *asked);
    int64_t *counts = scratch(VALUES * sizeof *counts);
    sheaf_output out = {SHEAF_I64, scratch(VALUES * sizeof(int64_t)), VALUES};
    for (int32_t i = 0; i < N; i++) {
        counts[x[i] = (int32_t)random_below(1 + random_below(1 + random_below(VALUES)))]++;
        asked[i % VALUES] = i % VALUES;
    }
    const sheaf_acc *acc = acc_of("frequencies(epsilon=0.002,confidence=0.9),frequencies",
                                  sheaf_array(SHEAF_I32, x, N));
    for (size_t part = 0; part < 2; part++) {
        const int64_t slack = part == 0 ? N / 500 : N / 100;
        size_t high = 0;
        /* Backwards, to show that the answers keep the order of the view. */
        OK(sheaf_frequencies_of(
            acc, part,
            sheaf_strided(SHEAF_I32, asked + VALUES - 1, 1, &(size_t){VALUES}, &(ptrdiff_t){-4}),
            &out));
        for (size_t i = 0; i < VALUES; i++) {
            const int64_t excess = ((int64_t *)out.data)[VALUES - 1 - i] - counts[i];
            assert_true(excess >= 0);
            high += excess > slack;
        }
        assert_in_range(high, 0, part == 0 ? VALUES / 10 : VALUES / 1000);
        assert_in_range(result(acc, part), counts[0], counts[0] + slack);
    }
    FAILS(SHEAF_ERR_ARGUMENT, "f64", sheaf_frequencies_of(acc, 0, F64S(1), &out));
    FAILS(SHEAF_ERR_ARGUMENT, "count-min",
          sheaf_frequencies_of(acc_of("distinct", I32S(1)), 0, I32S(1), &out));
}

static void strings_and_records_are_hashed_by_their_bytes(void **state)
{
    const sheaf_view words = sheaf_strings("elmashelmoakelm", 15, I32S(0, 3, 6, 9, 12, 15, 15));
    const sheaf_view records = sheaf_array(SHEAF_RECORD(3), "elmashelmoakelm", 5);
    const sheaf_view mask = I32S(0, 1, 1, 0, 1, 1);
    int32_t found[3];
    sheaf_output out = {SHEAF_I32, found, 3};
    if (!has_cpu()) {
        FAILS(SHEAF_ERR_UNSUPPORTED, "",
              sheaf_acc_add(ctx, empty_acc(parsed("distinct", SHEAF_STRING)), words));
        return;
    }
    SAME(combined("distinct", words), 4);
    SAME(combined("unique(16)", records), 3);
    const sheaf_acc *acc = acc_with("count,frequencies", words,
                                    &(sheaf_add_options){sizeof(sheaf_add_options), &mask});
    OK(sheaf_frequencies_of(acc, 1, sheaf_strings("elmoak", 6, I64S(0, 0, 3, 6)), &out));
    assert_memory_equal(found, ((int32_t[]){1, 2, 0}), sizeof found);
    OK(sheaf_frequencies_of(acc_of("frequencies", records), 0,
                            sheaf_array(SHEAF_RECORD(3), "oakelmfir", 3), &out));
    assert_memory_equal(found, ((int32_t[]){1, 3, 0}), sizeof found);
}

enum { STRING_COUNT = 700, LONG_STRING = 300, BAD_OFFSET = 601, WAYS_TO_DROP = 4 };

/* Copies of "ab", except for one string that is over the limit and two that share a bad offset. */
static sheaf_view strings_with_three_invalid(void)
{
    enum { SIZE = 2 * STRING_COUNT + SHEAF_MAX_RECORD_SIZE };
    char *bytes = scratch(SIZE);
    int64_t *offsets = scratch((STRING_COUNT + 1) * sizeof *offsets);
    for (size_t i = 0; i < SIZE; i++)
        bytes[i] = "ab"[i % 2];
    for (int64_t i = 0; i <= STRING_COUNT; i++)
        offsets[i] = 2 * i + (i > LONG_STRING ? SHEAF_MAX_RECORD_SIZE : 0);
    offsets[BAD_OFFSET] = (int64_t)1 << 50;
    return sheaf_strings(bytes, SIZE, sheaf_array(SHEAF_I64, offsets, STRING_COUNT + 1));
}

/* Options that drop the invalid strings, except for number `kept`: by a mask, an inverted mask,
 * validity bits, or NaNs in the second operand. */
static const sheaf_add_options *dropping_invalid(size_t way, size_t kept)
{
    uint8_t *mask = scratch(STRING_COUNT);
    uint8_t *bits = scratch(STRING_COUNT / 8 + 2);
    double *second = scratch(STRING_COUNT * sizeof *second);
    for (size_t i = 0; i < STRING_COUNT; i++) {
        const bool keeps =
            i == kept || (i != LONG_STRING && i != BAD_OFFSET - 1 && i != BAD_OFFSET);
        mask[i] = keeps != (way == 1);
        bits[(i + 3) / 8] |= (uint8_t)(keeps << (i + 3) % 8);
        second[i] = keeps ? 1 : NAN;
    }
    sheaf_view *view = scratch(sizeof *view);
    *view = way == 3 ? sheaf_array(SHEAF_F64, second, STRING_COUNT)
                     : sheaf_array(SHEAF_U8, mask, STRING_COUNT);
    sheaf_add_options *options = scratch(sizeof *options);
    *options = (sheaf_add_options){.size = sizeof *options,
                                   .mask = way < 2 ? view : NULL,
                                   .invert_mask = way == 1,
                                   .valid_bits = way == 2 ? bits : NULL,
                                   .first_valid_bit = 3,
                                   .second = way == 3 ? view : NULL,
                                   .skip_nan = way == 3};
    return options;
}

static void strings_that_are_dropped_may_be_invalid(void **state)
{
    if (!has_cpu())
        skip();
    const sheaf_view strings = strings_with_three_invalid();
    const sheaf_view zeros =
        sheaf_array(SHEAF_I32, scratch(STRING_COUNT * sizeof(int32_t)), STRING_COUNT);
    const sheaf_fn *fn = parsed("count,distinct,unique(16),frequencies", SHEAF_STRING);
    const int64_t expected[] = {STRING_COUNT - 3, 1, 1, STRING_COUNT - 3};
    for (size_t way = 0; way < WAYS_TO_DROP; way++) {
        const sheaf_add_options *options = dropping_invalid(way, STRING_COUNT);
        int64_t found[5][4] = {{0}};
        sheaf_acc *acc = empty_acc(fn);
        sheaf_table *table = NULL;
        sheaf_grid *grid = NULL;
        trying("way %zu", way);
        OK(sheaf_acc_add_with(ctx, acc, strings, options));
        OK(sheaf_acc_extract(acc, &(sheaf_output){SHEAF_I64, found[0], 4}));
        OK(sheaf_combine_axes(ctx, fn, strings, 1, options,
                              &(sheaf_output){SHEAF_I64, found[1], 4}));
        OK(sheaf_combine_grouped(ctx, fn, strings, I32S(0, STRING_COUNT), options,
                                 &(sheaf_output){SHEAF_I64, found[2], 4}, NULL));
        OK(sheaf_table_create(fn, SHEAF_I32, &table));
        OK(sheaf_table_add_with(ctx, table, zeros, strings, options));
        OK(sheaf_table_extract(ctx, table, &(sheaf_output){SHEAF_I32, &(int32_t){0}, 1},
                               &(sheaf_output){SHEAF_I64, found[3], 4}));
        sheaf_table_free(table);
        OK(sheaf_grid_create(fn, 1, &(size_t){1}, &grid));
        OK(sheaf_grid_scatter(ctx, grid, zeros, strings, options));
        OK(sheaf_grid_extract(ctx, grid, &(sheaf_output){SHEAF_I64, found[4], 4}));
        sheaf_grid_free(grid);
        for (size_t i = 0; i < COUNT(found); i++)
            assert_memory_equal(found[i], expected, sizeof expected);

        FAILS(SHEAF_ERR_ARGUMENT, "limit is 65536",
              sheaf_acc_add_with(ctx, acc, strings, dropping_invalid(way, LONG_STRING)));
        FAILS(SHEAF_ERR_ARGUMENT, "overrun",
              sheaf_acc_add_with(ctx, acc, strings, dropping_invalid(way, BAD_OFFSET)));
        SAME(sheaf_acc_count(acc), STRING_COUNT - 3);
    }
}

static void string_keys_that_are_dropped_may_be_invalid(void **state)
{
    if (!has_cpu())
        skip();
    const sheaf_view keys = strings_with_three_invalid();
    const sheaf_view values =
        sheaf_array(SHEAF_I32, scratch(STRING_COUNT * sizeof(int32_t)), STRING_COUNT);
    for (size_t way = 0; way < WAYS_TO_DROP; way++) {
        sheaf_table *table = NULL;
        size_t rows = 0;
        trying("way %zu", way);
        OK(sheaf_table_create(parsed("count,sum", SHEAF_I32), SHEAF_STRING, &table));
        OK(sheaf_table_add_with(ctx, table, keys, values, dropping_invalid(way, STRING_COUNT)));
        FAILS(SHEAF_ERR_ARGUMENT, "limit is 65536",
              sheaf_table_add_with(ctx, table, keys, values, dropping_invalid(way, LONG_STRING)));
        OK(sheaf_table_row_count(table, &rows));
        sheaf_table_free(table);
        SAME(rows, 1);
    }
}

static void bad_and_unlike_parameters_are_refused(void **state)
{
    static const char *const bad[][2] = {{"distinct(3)", "4 to 18"},
                                         {"distinct(precision=19)", "4 to 18"},
                                         {"unique(15)", "16 to"},
                                         {"unique", "either"},
                                         {"unique(20,error=0.1)", "either"},
                                         {"unique(error=1)", "below 1"},
                                         {"frequencies(epsilon=0)", "epsilon"},
                                         {"frequencies(confidence=1)", "confidence"},
                                         {"top", "how many"},
                                         {"bottom(0)", "1 to"},
                                         {"sample(1e9)", "1 to"},
                                         {"tdigest(9)", "10 to"}};
    static const char *const unlike[][2] = {{"distinct", "distinct(11)"},
                                            {"unique(16)", "unique(17)"},
                                            {"frequencies", "frequencies(confidence=0.99)"},
                                            {"sample(3)", "sample(3,seed=1)"},
                                            {"top(3)", "bottom(3)"},
                                            {"tdigest", "tdigest(200)"}};
    sheaf_fn *fn = NULL;
    for (size_t i = 0; i < COUNT(bad); i++)
        FAILS(SHEAF_ERR_ARGUMENT, bad[i][1], sheaf_fn_parse(bad[i][0], SHEAF_F64, &fn));
    for (size_t i = 0; i < COUNT(unlike); i++)
        FAILS(SHEAF_ERR_MISMATCH, "different",
              sheaf_acc_merge(empty_acc(parsed(unlike[i][0], SHEAF_I32)),
                              empty_acc(parsed(unlike[i][1], SHEAF_I32))));
    FAILS(SHEAF_ERR_ARGUMENT, "string",
          sheaf_fn_of_field(parsed("distinct", SHEAF_STRING), SHEAF_RECORD(8), 0, &fn));
    FAILS(SHEAF_ERR_ARGUMENT, "not 0", sheaf_fn_distinct(SHEAF_I32, 0, &fn));
    FAILS(SHEAF_ERR_ARGUMENT, "nan", sheaf_fn_frequencies(SHEAF_I32, NAN, 0.9, &fn));
    FAILS(SHEAF_ERR_ARGUMENT, "string", sheaf_fn_top(SHEAF_STRING, 1, &fn));
}

RUN_TESTS(TEST(any_split_and_context_give_the_same_state), TEST(zeros_and_nans_are_one_value_each),
          TEST(the_standard_error_holds_at_every_cardinality), TEST(the_estimate_takes_no_jump),
          TEST(unique_is_exact_and_then_within_its_error),
          TEST(frequencies_are_never_low_and_seldom_high),
          TEST(strings_and_records_are_hashed_by_their_bytes),
          TEST(strings_that_are_dropped_may_be_invalid),
          TEST(string_keys_that_are_dropped_may_be_invalid),
          TEST(bad_and_unlike_parameters_are_refused))
