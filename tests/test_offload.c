/* Streaming, several members at once, and recovery from a failing driver. */
#include "support/faulty_driver.h"
#include "support/oracle.h"
#include "support/samples.h"
#include "support/tables.h"

static const char exact[] = "count,sum,min";

static sheaf_view some_values(sheaf_type type, size_t count)
{
    driver = (faulty_driver){0};
    return sheaf_array(type, samples(type, ORDINARY, count), count);
}

static sheaf_acc *added_on(sheaf_ctx *on, const char *spec, sheaf_view x)
{
    sheaf_acc *acc = empty_acc(parsed(spec, x.type));
    OK(sheaf_acc_add(on, acc, x));
    return acc;
}

static void a_composed_function_uploads_once_and_builds_once(void **state)
{
    const sheaf_view x = some_values(SHEAF_F64, 100000);
    sheaf_ctx *on = context("opencl:transfer=copy,batch=30000");
    assert_int_equal(driver.builds, 0);
    for (long adds = 1; adds <= 2; adds++) {
        assert_same_state(added_on(on, "sum,min,max", x), acc_of("sum,min,max", x));
        assert_int_equal(driver.bytes_written, adds * 800000);
        assert_int_equal(driver.builds, 2);
    }
    assert_int_equal(report_of(on, 0).bytes_to_device, driver.bytes_written);
    assert_int_equal(report_of(on, 0).bytes_from_device, driver.bytes_read);
}

static void shared_memory_is_not_copied(void **state)
{
    const sheaf_view x = some_values(SHEAF_F64, 100000);
    assert_same_state(added_on(context("opencl:transfer=share"), exact, x), acc_of(exact, x));
    assert_int_equal(driver.bytes_written, 0);
}

static void input_may_exceed_the_devices_memory(void **state)
{
    const sheaf_view x = some_values(SHEAF_F64, 1000000);
    driver.memory_bytes = 4 << 20;
    const sheaf_acc *acc = added_on(context("opencl:transfer=copy"), "sum,quantiles(11)", x);
    SAME(result(acc, 0), combined("sum", x));
    check_quantiles(acc, 1, sorted_numbers(x), 0.01);
    assert_in_range(driver.largest_buffer, 1, 1 << 20);
}

static void a_device_without_f64_refuses_only_f64(void **state)
{
    static const char spec[] = "sum,variance,argmin,quantiles(2)";
    const sheaf_view x = some_values(SHEAF_F32, 5000);
    const sheaf_view integers = some_values(SHEAF_I64, 5000);
    driver.hides_f64 = true;
    sheaf_ctx *on = context("opencl");
    assert_same_results(added_on(on, spec, x), acc_of(spec, x));
    assert_same_results(added_on(on, exact, integers), acc_of(exact, integers));
    SAME(result(added_on(on, "sum(mode=fast)", F32S(0x1p24F, 1, 1)), 0), 0x1p24 + 2);
    FAILS(SHEAF_ERR_UNSUPPORTED, "double precision",
          sheaf_acc_add(on, empty_acc(parsed("sum", SHEAF_F64)), F64S(1)));
    SAME(result(added_on(context("cpu+opencl:join=0"), "sum", F64S(1, 2)), 0), 3);
}

static void skip_without_two_devices(void)
{
    size_t count = 0;
    OK(sheaf_device_count(&count));
    if (count < 2)
        skip();
}

static void every_member_takes_part(void **state)
{
    const sheaf_view x = some_values(SHEAF_F64, 1500000);
    uint64_t total = 0;
    skip_without_two_devices();
    sheaf_ctx *on = context("cpu:threads=2+opencl:0+opencl:1,transfer=copy");
    assert_same_state(added_on(on, exact, x), acc_of(exact, x));
    check_quantiles(added_on(on, "quantiles(101)", x), 0, sorted_numbers(x), 1.0 / 101);
    for (size_t member = 0; member < 3; member++) {
        assert_true(report_of(on, member).values > 0);
        total += report_of(on, member).values;
    }
    assert_int_equal(total, 2 * x.shape[0]);
}

static void a_slow_device_gets_little(void **state)
{
    const sheaf_view x = some_values(SHEAF_F64, 4000000);
    sheaf_ctx *on = context("cpu:threads=1+opencl");
    driver.launch_delay = 500000;
    assert_same_state(added_on(on, "sum", x), acc_of("sum", x));
    assert_in_range(report_of(on, 1).values, 1, x.shape[0] / 4);
}

static void fail_call(long call, bool keeps_failing)
{
    driver.calls = 0;
    driver.failing_call = call;
    driver.keeps_failing = keeps_failing;
    trying("call %ld fails%s", call, keeps_failing ? ", and all after it" : "");
}

/* Each round opens a context, so that the calls that open, build and allocate all get their turn.
 */
static void alone_a_failing_device_changes_and_leaks_nothing(void **state)
{
    const sheaf_view x = some_values(SHEAF_F64, 600);
    const sheaf_acc *before = acc_of("sum", F64S(1));
    for (long call = 1; call == 1 || driver.calls >= driver.failing_call; call++) {
        sheaf_acc *acc = acc_of("sum", F64S(1));
        sheaf_ctx *on = NULL;
        fail_call(call, call % 2);
        sheaf_status status = sheaf_ctx_create("opencl:transfer=copy,batch=256", &on);
        if (status == SHEAF_OK)
            status = sheaf_acc_add(on, acc, x);
        sheaf_ctx_free(on);
        SAME(driver.objects, 0);
        if (driver.calls < call) {
            OK(status);
            assert_in_range(call, 60, 1000);
        } else {
            FAILS(SHEAF_ERR_DEVICE, "OpenCL error", status);
            assert_same_state(acc, before);
        }
    }
}

static void check_takeover(const char *spec, bool keeps_failing)
{
    const sheaf_view x = some_values(SHEAF_F64, 3000);
    const sheaf_acc *expected = acc_of(exact, x);
    sheaf_ctx *on = NULL;
    uint64_t failures = 0;
    OK(sheaf_ctx_create(spec, &on));
    for (long call = 1; call < 120; call++) {
        fail_call(call, keeps_failing);
        assert_same_state(added_on(on, exact, x), expected);
        failures += driver.calls >= call;
        SAME(report_of(on, 0).failures + report_of(on, 1).failures, failures);
        SAME(report_of(on, 0).values + report_of(on, 1).values, call * 3000);
    }
    const sheaf_member_report report = report_of(on, 1);
    assert_true(report.failures > 0 && report.values_handed_back > 0);
    assert_non_null(strstr(report.last_failure, "OpenCL error"));
    sheaf_ctx_free(on);
    SAME(driver.objects, 0);
}

static void the_cpu_redoes_a_failed_devices_batches(void **state)
{
    check_takeover("cpu+opencl:join=0,transfer=copy,batch=256", true);
    check_takeover("cpu+opencl:join=0,transfer=share,batch=256", false);
}

static void another_device_redoes_a_failed_devices_batches(void **state)
{
    driver = (faulty_driver){0};
    skip_without_two_devices();
    check_takeover("opencl:0,batch=256+opencl:1,batch=256,transfer=copy", false);

    sheaf_ctx *on = context("opencl:0+opencl:1");
    sheaf_acc *acc = acc_of(exact, F64S(1));
    fail_call(1, true);
    FAILS(SHEAF_ERR_DEVICE, "OpenCL error", sheaf_acc_add(on, acc, F64S(2, 3)));
    assert_same_state(acc, acc_of(exact, F64S(1)));
}

static void a_failure_while_gathering_changes_nothing(void **state)
{
    const sheaf_view x = some_values(SHEAF_F32, 700);
    const sheaf_view resident = sheaf_cl_array(SHEAF_F32, device_copy(x.data, 2800), 0, 700);
    const sheaf_add_options options = {.size = sizeof options, .skip_nan = 1};
    sheaf_acc *acc = empty_acc(parsed(exact, SHEAF_F32));
    sheaf_status status = SHEAF_ERR_DEVICE;
    for (long call = 1; status != SHEAF_OK; call++) {
        FAILS(SHEAF_ERR_DEVICE, NULL, status);
        SAME(sheaf_acc_count(acc), 0);
        fail_call(call, false);
        status = sheaf_acc_add_with(the_caller()->ctx, acc, resident, &options);
    }
    assert_same_state(acc, acc_of(exact, x));
}

static void a_failing_device_leaves_a_table_as_it_was(void **state)
{
    driver = (faulty_driver){0};
    sheaf_ctx *on = context("opencl:transfer=copy");
    sheaf_table *table = empty_table(parsed("sum", SHEAF_F64), SHEAF_I32);
    sheaf_status status = SHEAF_ERR_DEVICE;
    OK(sheaf_table_add(ctx, table, I32S(1), F64S(8)));
    for (long call = 1; status != SHEAF_OK; call++) {
        FAILS(SHEAF_ERR_DEVICE, NULL, status);
        assert_column(rows_of(table, 0).results, F64S(8));
        fail_call(call, false);
        status = sheaf_table_add(on, table, I32S(1, 2, 1), F64S(1, 2, 4));
    }
    assert_column(rows_of(table, 0).results, F64S(13, 2));
}

RUN_TESTS(TEST(a_failing_device_leaves_a_table_as_it_was),
          TEST(a_composed_function_uploads_once_and_builds_once), TEST(shared_memory_is_not_copied),
          TEST(input_may_exceed_the_devices_memory), TEST(a_device_without_f64_refuses_only_f64),
          TEST(every_member_takes_part), TEST(a_slow_device_gets_little),
          TEST(alone_a_failing_device_changes_and_leaks_nothing),
          TEST(the_cpu_redoes_a_failed_devices_batches),
          TEST(another_device_redoes_a_failed_devices_batches),
          TEST(a_failure_while_gathering_changes_nothing))
