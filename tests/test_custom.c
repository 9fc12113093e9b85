/* Users' own functions. */
#include "support/average.h"
#include "support/oracle.h"
#include "support/samples.h"

enum { LENGTH = 200001 };

SHEAF_BINARY_EXPRESSION(max_abs, double, 0, fabs(a) > fabs(b) ? fabs(a) : fabs(b))
SHEAF_BINARY_EXPRESSION(least, float, INFINITY, fminf(a, b))
SHEAF_BINARY_EXPRESSION(common_bits, int32_t, -1, (a) & (b))
SHEAF_BINARY_BODY(
    gcd, int64_t, 0, while (b) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    } return llabs(a);)

SHEAF_BINARY_EXPRESSION(farthest, int32_t, 0, abs(a) - abs(b) > 0 ? abs(a) : abs(b))

static int32_t only_on_the_host(int32_t a, int32_t b) { return a | b; }
SHEAF_BINARY_EXPRESSION(not_for_devices, int32_t, 0, only_on_the_host(a, b))

static sheaf_fn *made_by(sheaf_status (*constructor)(sheaf_fn **))
{
    sheaf_fn *fn = NULL;
    OK(constructor(&fn));
    return kept_fn(fn);
}

static sheaf_fn *composed(sheaf_fn *first, sheaf_fn *second)
{
    sheaf_fn *fn = NULL;
    OK(sheaf_fn_compose((sheaf_fn *[]){first, second}, 2, &fn));
    return kept_fn(fn);
}

static sheaf_acc *filled(const sheaf_fn *fn, sheaf_view values)
{
    sheaf_acc *acc = empty_acc(fn);
    OK(sheaf_acc_add(ctx, acc, values));
    return acc;
}

static sheaf_acc *restored(const sheaf_acc *acc)
{
    const saved s = encoded(acc);
    sheaf_acc *copy = NULL;
    FAILS(SHEAF_ERR_ARGUMENT, "not built in", sheaf_acc_decode(NULL, s.bytes, s.size, &copy));
    OK(sheaf_acc_decode(sheaf_acc_fn(acc), s.bytes, s.size, &copy));
    return kept_acc(copy);
}

static sheaf_view counting(size_t count)
{
    int32_t *values = scratch(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (int32_t)i;
    return sheaf_array(SHEAF_I32, values, count);
}

/* A context without a CPU must refuse, and the test then has no more to do. */
static void skip_unless_on_cpu(const sheaf_fn *fn)
{
    if (has_cpu())
        return;
    FAILS(SHEAF_ERR_UNSUPPORTED, strstr(ctx_spec, "cuda") ? "no CUDA kernel" : "no OpenCL kernel",
          sheaf_acc_add(ctx, empty_acc(fn), sheaf_array(sheaf_fn_input_type(fn), scratch(64), 1)));
    skip();
}

static void expressions_run_everywhere(void **state)
{
    for (size_t count = 1; count < LENGTH; count += 1 + count / 2) {
        const size_t odd = random_below(count);
        double *reals = samples(SHEAF_F64, ORDINARY, count);
        int32_t *bits = memset(scratch(count * sizeof *bits), 0xFF, count * sizeof *bits);
        int64_t *multiples = scratch(count * sizeof *multiples);
        const sheaf_view floats =
            sheaf_array(SHEAF_F32, samples(SHEAF_F32, ORDINARY, count), count);
        for (size_t i = 0; i < count; i++)
            multiples[i] = i == odd ? -21 : 42 * (int64_t)random_below(1000);
        reals[odd] = -7e6;
        bits[odd] = 12;
        SAME(result(filled(made_by(max_abs), sheaf_array(SHEAF_F64, reals, count)), 0), 7e6);
        SAME(result(filled(made_by(least), floats), 0), oracle_fold("min", floats));
        SAME(result(filled(made_by(common_bits), sheaf_array(SHEAF_I32, bits, count)), 0), 12);
        SAME(result(restored(filled(made_by(gcd), sheaf_array(SHEAF_I64, multiples, count))), 0),
             21);
    }
    SAME(result(filled(made_by(farthest), I32S(3, -99, 6, 0)), 0), 99);
    SAME(result(empty_acc(made_by(least)), 0), INFINITY);
}

static void a_build_error_comes_with_the_compilers_log(void **state)
{
    sheaf_acc *acc = empty_acc(composed(parsed("sum", SHEAF_I32), made_by(not_for_devices)));
    const sheaf_status status = sheaf_acc_add(ctx, acc, I32S(1, 4));
    if (has_cpu())
        OK(status);
    else
        FAILS(SHEAF_ERR_DEVICE, "only_on_the_host", status);
    SAME(result(acc, 0), has_cpu() ? 5 : 0);
    SAME(result(acc, 1), has_cpu() ? 5 : 0);
}

static double greater_of(double a, double b) { return a > b ? a : b; }
static float lesser_of(float a, float b) { return a < b ? a : b; }
static int64_t both_of(int64_t a, int64_t b) { return a & b; }

static void plain_pointers_run_on_the_cpu(void **state)
{
    sheaf_fn *bits = NULL;
    sheaf_fn *reals = NULL;
    OK(sheaf_fn_binary_i32("bits", only_on_the_host, 0, &bits));
    OK(sheaf_fn_binary_f64("bits", greater_of, -INFINITY, &reals));
    kept_fn(reals);
    skip_unless_on_cpu(kept_fn(bits));
    SAME(result(filled(bits, counting(LENGTH)), 0), (1 << 18) - 1);
    SAME(result(filled(reals, F64S(-3, -2, -5)), 0), -2);
    OK(sheaf_fn_binary_f32("least", lesser_of, INFINITY, &reals));
    SAME(result(filled(kept_fn(reals), F32S(3, 2, 5)), 0), 2);
    OK(sheaf_fn_binary_i64("shared", both_of, -1, &bits));
    SAME(result(filled(kept_fn(bits), I64S(3L << 40, -1, 6L << 40)), 0), 0x1p41);
}

static void a_full_combine_fn_composes_with_built_in_ones(void **state)
{
    static average_settings settings;
    const sheaf_fn *fn = composed(average_fn(&settings), parsed("max", SHEAF_I32));
    skip_unless_on_cpu(fn);
    assert_string_equal(sheaf_fn_describe(fn), "average(unit=m),max");
    sheaf_acc *acc = filled(fn, counting(LENGTH));
    OK(sheaf_acc_add_one(acc, &(int32_t){100000}));
    SAME(result(restored(acc), 0), 100000);
    SAME(result(acc, 1), LENGTH - 1);
    sheaf_acc_reset(acc);
    SAME(result(restored(acc), 0), 0);
    test_end(NULL);
    assert_int_equal(settings.live_states, 0);
}

static void a_failed_callback_changes_nothing(void **state)
{
    static average_settings settings;
    const sheaf_fn *fn = composed(parsed("sum", SHEAF_I32), average_fn(&settings));
    skip_unless_on_cpu(fn);
    sheaf_acc *acc = filled(fn, I32S(1, 2));
    const sheaf_acc *before = restored(acc);
    const saved s = encoded(acc);
    settings.fault = CREATE_FAILS;
    FAILS(SHEAF_ERR_MEMORY, "average: its create callback",
          sheaf_acc_add(ctx, acc, counting(LENGTH)));
    settings.fault = ADD_FAILS;
    FAILS(SHEAF_ERR_CALLBACK, "add callback failed: the sensor is off",
          sheaf_acc_add(ctx, acc, counting(LENGTH)));
    FAILS(SHEAF_ERR_CALLBACK, "the sensor is off", sheaf_acc_add_one(acc, &(int32_t){1}));
    assert_int_equal(settings.live_states, 2);
    settings.fault = MERGE_FAILS;
    FAILS(SHEAF_ERR_CALLBACK, "merge callback", sheaf_acc_add(ctx, acc, counting(5)));
    FAILS(SHEAF_ERR_CALLBACK, "merge callback", sheaf_acc_merge(acc, before));
    settings.fault = EXTRACT_FAILS;
    FAILS(SHEAF_ERR_CALLBACK, "extract callback",
          sheaf_acc_extract(acc, &(sheaf_output){SHEAF_F64, scratch(16), 2, 0}));
    settings.fault = DECODE_FAILS;
    FAILS(SHEAF_ERR_CORRUPT, "decode callback", sheaf_acc_decode(fn, s.bytes, s.size, &acc));
    settings.fault = NO_FAULT;
    assert_same_state(acc, before);
    test_end(NULL);
    assert_int_equal(settings.live_states, 0);
}

static void a_merge_torn_between_two_combine_fns_is_never_used(void **state)
{
    static average_settings settings[2];
    const sheaf_fn *fn = composed(average_fn(&settings[0]), average_fn(&settings[1]));
    skip_unless_on_cpu(fn);
    sheaf_acc *acc = filled(fn, I32S(1));
    settings[1].fault = MERGE_FAILS;
    FAILS(SHEAF_ERR_CALLBACK, "merge callback", sheaf_acc_add(ctx, acc, I32S(3)));
    settings[1].fault = NO_FAULT;
    FAILS(SHEAF_ERR_CALLBACK, "reset",
          sheaf_acc_extract(acc, &(sheaf_output){SHEAF_F64, scratch(16), 2, 0}));
    FAILS(SHEAF_ERR_CALLBACK, "reset", sheaf_acc_add(ctx, acc, I32S(3)));
    sheaf_acc_reset(acc);
    OK(sheaf_acc_add(ctx, acc, I32S(3)));
    SAME(result(acc, 1), 3);
    FAILS(
        SHEAF_ERR_MISMATCH, "different function",
        sheaf_acc_merge(empty_acc(average_fn(&settings[0])), empty_acc(average_fn(&settings[1]))));
}

static sheaf_status minus_one(void *user, void *results, size_t *count)
{
    *(double *)results = -1;
    *count = 1;
    return SHEAF_OK;
}

static void optional_callbacks_may_be_given_or_left_out(void **state)
{
    static average_settings settings;
    sheaf_custom_definition definition = average_definition(&settings);
    sheaf_fn *fn = NULL;
    definition.default_value = minus_one;
    definition.encode = NULL;
    FAILS(SHEAF_ERR_ARGUMENT, "or neither", sheaf_fn_custom(&definition, &fn));
    definition.decode = NULL;
    OK(sheaf_fn_custom(&definition, &fn));
    SAME(result(empty_acc(kept_fn(fn)), 0), -1);
    FAILS(SHEAF_ERR_UNSUPPORTED, "no encode",
          sheaf_acc_encode(empty_acc(fn), NULL, 0, &(size_t){0}));
    definition.merge = NULL;
    FAILS(SHEAF_ERR_ARGUMENT, "needs create, add, merge", sheaf_fn_custom(&definition, &fn));
}

typedef struct interval {
    int32_t low, high, tag;
} interval;

static void hull(void *user, void *into, const void *other)
{
    const interval *b = other;
    interval *a = into;
    *a = (interval){a->low < b->low ? a->low : b->low, a->high > b->high ? a->high : b->high,
                    a->tag | b->tag};
}

static sheaf_view intervals(size_t count)
{
    interval *all = scratch(count * sizeof *all);
    for (size_t i = 0; i < count; i++) {
        const int32_t low = (int32_t)(i * 7919 % count);
        all[i] = (interval){low, low + 10, 1};
    }
    return sheaf_array(SHEAF_RECORD(sizeof(interval)), all, count);
}

static void a_binary_function_of_records_needs_no_identity(void **state)
{
    const interval none = {-99, 1 << 30, 2};
    sheaf_fn *bare = NULL;
    sheaf_fn *with_identity = NULL;
    OK(sheaf_fn_binary("hull", SHEAF_RECORD(sizeof none), hull, NULL, NULL, &bare));
    OK(sheaf_fn_binary("hull", SHEAF_RECORD(sizeof none), hull, NULL, &none, &with_identity));
    const sheaf_fn *fn = composed(kept_fn(bare), kept_fn(with_identity));
    skip_unless_on_cpu(fn);
    SAME(extracted(empty_acc(fn), 0).count, 0);
    assert_memory_equal(extracted(empty_acc(fn), 1).data, &none, sizeof none);
    const sheaf_acc *acc = restored(filled(fn, intervals(LENGTH)));
    for (size_t part = 0; part < 2; part++)
        assert_memory_equal(extracted(acc, part).data, (&(interval){0, LENGTH + 9, 1}),
                            sizeof none);
    OK(sheaf_fn_check(fn, intervals(50).data, 50, NULL));
}

static void xor_list(void *longest, const void *values, size_t count, void *result)
{
    *(int32_t *)result = 0;
    for (size_t i = 0; i < count; i++)
        *(int32_t *)result ^= ((const int32_t *)values)[i];
    if (count > *(const size_t *)longest)
        abort();
}

static void a_list_function_sees_short_lists(void **state)
{
    static const size_t longest[] = {21, 2, 1001};
    for (size_t i = 0; i < COUNT(longest); i++) {
        sheaf_fn *fn = NULL;
        OK(sheaf_fn_list("xor", SHEAF_I32, xor_list, (void *)&longest[i],
                         i == 0 ? 0 : longest[i] - 1, &fn));
        skip_unless_on_cpu(kept_fn(fn));
        SAME(result(empty_acc(fn), 0), 0);
        SAME(result(restored(filled(fn, counting(LENGTH))), 0),
             oracle_fold("xor", counting(LENGTH)));
        OK(sheaf_fn_check(fn, counting(90).data, 90, NULL));
    }
}

static int by_low(const void *a, const void *b, void *sign)
{
    return *(const int *)sign * (((const interval *)a)->low - ((const interval *)b)->low);
}

static void quantiles_of_records_keep_the_bound(void **state)
{
    static const int descending = -1;
    sheaf_fn *fn = NULL;
    uint64_t bound = 0;
    OK(sheaf_fn_quantiles_by(SHEAF_RECORD(sizeof(interval)), 101, by_low, (void *)&descending, NULL,
                             &fn));
    skip_unless_on_cpu(kept_fn(fn));
    const sheaf_acc *acc = restored(filled(fn, intervals(LENGTH)));
    const interval *found = extracted(acc, 0).data;
    OK(sheaf_quantiles_rank_error(acc, &bound));
    assert_in_range(bound, 1, LENGTH / 101);
    for (int i = 0; i <= 100; i++) {
        assert_in_range(abs(found[i].low - (100 - i) * (LENGTH / 100)), 0,
                        i % 100 == 0 ? 0 : bound);
        assert_int_equal(found[i].high, found[i].low + 10);
    }
    OK(sheaf_fn_check(fn, intervals(300).data, 300, NULL));
}

RUN_TESTS(TEST(expressions_run_everywhere), TEST(a_build_error_comes_with_the_compilers_log),
          TEST(plain_pointers_run_on_the_cpu), TEST(a_full_combine_fn_composes_with_built_in_ones),
          TEST(a_failed_callback_changes_nothing),
          TEST(a_merge_torn_between_two_combine_fns_is_never_used),
          TEST(optional_callbacks_may_be_given_or_left_out),
          TEST(a_binary_function_of_records_needs_no_identity),
          TEST(a_list_function_sees_short_lists), TEST(quantiles_of_records_keep_the_bound))
