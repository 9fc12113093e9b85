/* Data that is already on the device. */
#include "support/caller.h"
#include "support/cells.h"
#include "support/oracle.h"
#include "support/samples.h"
#include "support/tables.h"

static sheaf_view somewhere(const layout *l, const strided *s, bool on_device)
{
    return on_device ? resident_strided(l, s) : host_view(l, s);
}

static void any_layout_works_on_the_device_or_partly_on_it(void **state)
{
    for (size_t round = 0; round < 120; round++) {
        const layout *l = random_layout(nth_type(round), round % 41 == 0 ? 300000 : 6000);
        check_layout(callers_ctx(), l, somewhere(l, &l->values, random_below(8)),
                     somewhere(l, &l->second, random_below(4)),
                     somewhere(l, &l->mask, random_below(4)));
    }
}

/* Each set has a kernel of its own, or is read again after the reductions. */
static void any_parts_together_give_the_cpus_state(void **state)
{
    static const char *const specs[] = {"count",
                                        "min,max",
                                        "sum",
                                        "count,sum,min,max,mean,variance",
                                        "argmax,covariance,weighted_variance,argmin,stddev",
                                        "distinct(6),mean,max"};
    sheaf_ctx *cpu = context("cpu");
    for (size_t round = 0; round < 180; round++) {
        const sheaf_type type = nth_type(random_bits());
        layout *l = round % 3 ? plain_layout(random_view(type, random_below(DISTRIBUTIONS),
                                                         1 + random_below(20000)))
                              : random_layout(type, 6000);
        const sheaf_fn *fn = parsed(specs[random_below(COUNT(specs))], type);
        sheaf_acc *ours = empty_acc(fn);
        sheaf_acc *expected = empty_acc(fn);
        if (round % 3 == 0)
            redraw(l, &l->values);
        trying("round %zu: %s of %zu %s", round, sheaf_fn_describe(fn), l->count,
               sheaf_type_name(type));
        OK(sheaf_acc_add_with(callers_ctx(), ours, resident_strided(l, &l->values),
                              options_anywhere(l)));
        OK(sheaf_acc_add_with(cpu, expected, host_view(l, &l->values), all_options(l)));
        assert_same_state(ours, expected);
    }
}

enum { LONG = 1 << 22 };

static void six_statistics_come_back_as_one_small_state(void **state)
{
    static const char spec[] = "count,sum,min,max,mean,variance";
    const sheaf_view x = random_view(SHEAF_F64, ORDINARY, LONG);
    const sheaf_view mask = the_back_end()->view(SHEAF_U8, the_back_end()->copy("\1", 1), 0, 1,
                                                 x.shape, &(ptrdiff_t){0});
    sheaf_acc *expected = empty_acc(parsed(spec, SHEAF_F64));
    OK(sheaf_acc_add(NULL, expected, x));
    for (size_t masked = 0; masked < 2; masked++) {
        sheaf_ctx *on = kept_ctx(new_callers_ctx("groups=64"));
        sheaf_acc *acc = empty_acc(sheaf_acc_fn(expected));
        OK(sheaf_acc_add_with(
            on, acc, resident(x),
            &(sheaf_add_options){sizeof(sheaf_add_options), .mask = masked ? &mask : NULL}));
        assert_same_state(acc, expected);
        const sheaf_member_report report = report_of(on, 0);
        assert_int_equal(report.values, LONG);
        assert_int_equal(report.bytes_to_device, 0);
        assert_in_range(report.bytes_from_device, 1, 2048);
        assert_true(report.kernel_seconds > 0);
    }
}

static void a_sketch_brings_back_little(void **state)
{
    sheaf_ctx *on = kept_ctx(new_callers_ctx(""));
    const sheaf_view x = random_view(SHEAF_F64, ORDINARY, LONG / 4);
    sheaf_acc *acc = empty_acc(parsed("quantiles(11)", SHEAF_F64));
    OK(sheaf_acc_add(on, acc, resident(x)));
    check_quantiles(acc, 0, sorted_numbers(x), 0.01);
    assert_in_range(report_of(on, 0).bytes_from_device, 1, 8 * x.shape[0] / 100);
}

static void fields_are_taken_on_the_device(void **state)
{
    const struct {
        double mass;
        int32_t charge, spare;
    } particles[] = {{0.5, -1}, {0.25, 4}};
    const sheaf_type record = SHEAF_RECORD(sizeof *particles);
    sheaf_acc *acc = empty_acc(
        parsed("sum(field=f64@0),max(field=i32@8),min(field=f64@0),distinct(field=i32@8)", record));
    OK(sheaf_acc_add(callers_ctx(), acc, resident(sheaf_array(record, particles, 2))));
    SAME(result(acc, 0), 0.75);
    SAME(result(acc, 1), 4);
    SAME(result(acc, 2), 0.25);
    SAME(result(acc, 3), 2);
}

static void keys_and_levels_are_combined_where_they_lie(void **state)
{
    const sheaf_view values = F64S(1, 2, 4, 8, 16, NAN);
    const sheaf_fn *sum = parsed("sum", SHEAF_F64);
    sheaf_table *table = empty_table(sum, SHEAF_I64);
    sheaf_output levels = {SHEAF_F64, scratch(24), 3, 0};
    OK(sheaf_table_add_with(callers_ctx(), table, resident(I64S(5, 3, 5, 3, 5, 0)),
                            resident(values),
                            &(sheaf_add_options){sizeof(sheaf_add_options), .skip_nan = 1}));
    assert_column(rows_of(table, 0).results, F64S(10, 21));
    OK(sheaf_combine_slices(callers_ctx(), sum, resident(matrix(values, 2, 3)), 1, NULL, &levels,
                            NULL));
    assert_column(levels, F64S(9, 18, NAN));
}

static void keys_that_cannot_be_taken_are_named(void **state)
{
    const sheaf_view keys = resident(I64S(5, 3));
    const sheaf_view beyond = the_back_end()->view(SHEAF_I64, the_back_end()->copy(scratch(8), 8),
                                                   0, 1, &(size_t){1 << 20}, NULL);
    sheaf_table *sums = empty_table(parsed("sum", SHEAF_F64), SHEAF_I64);
    FAILS(SHEAF_ERR_ARGUMENT, "array of keys is of", sheaf_table_add(NULL, sums, keys, F64S(1, 2)));
    FAILS(
        SHEAF_ERR_ARGUMENT, "array of keys covers",
        sheaf_table_add(callers_ctx(), sums, beyond,
                        sheaf_strided(SHEAF_F64, &(double){1}, 1, beyond.shape, &(ptrdiff_t){0})));
    FAILS(SHEAF_ERR_UNSUPPORTED, "the keys are on a device, and top",
          sheaf_table_add(callers_ctx(), empty_table(parsed("top(2)", SHEAF_F64), SHEAF_I64), keys,
                          F64S(1, 2)));
    FAILS(SHEAF_ERR_UNSUPPORTED, "only integer keys",
          sheaf_table_add(callers_ctx(), empty_table(parsed("sum", SHEAF_F64), SHEAF_F64),
                          resident(F64S(1, 2)), F64S(1, 2)));
}

static void an_exact_median_brings_back_little(void **state)
{
    enum { LENGTH = 2000001 };
    int32_t *values = scratch(LENGTH * sizeof *values);
    int32_t median = 0;
    for (int64_t i = 0; i < LENGTH; i++)
        values[i] = (int32_t)(i * 7919 % LENGTH);
    const sheaf_view x = resident(sheaf_array(SHEAF_I32, values, LENGTH));
    const uint64_t before = report_of(callers_ctx(), 0).bytes_from_device;
    OK(sheaf_exact_quantiles(callers_ctx(), x, NULL, &(double){0.5}, 1,
                             &(sheaf_output){SHEAF_I32, &median, 1, 0}));
    assert_int_equal(median, LENGTH / 2);
    assert_in_range(report_of(callers_ctx(), 0).bytes_from_device - before, 1,
                    LENGTH * sizeof *values / 20);
}

RUN_TESTS(TEST(an_exact_median_brings_back_little),
          TEST(keys_and_levels_are_combined_where_they_lie),
          TEST(keys_that_cannot_be_taken_are_named),
          TEST(any_layout_works_on_the_device_or_partly_on_it),
          TEST(any_parts_together_give_the_cpus_state),
          TEST(six_statistics_come_back_as_one_small_state), TEST(a_sketch_brings_back_little),
          TEST(fields_are_taken_on_the_device))
