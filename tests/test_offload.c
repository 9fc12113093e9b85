/* Streaming, several members at once, and recovery from a failing driver. */
#include "support/caller.h"
#include "support/cells.h"
#include "support/counting.h"
#include "support/faults.h"
#include "support/oracle.h"
#include "support/samples.h"
#include "support/tables.h"

static const char exact[] = "count,sum,min";

static sheaf_view some_values(sheaf_type type, size_t count)
{
    driver = (fault_plan){0};
    return sheaf_array(type, samples(type, ORDINARY, count), count);
}

static const char *driver_error(void)
{
    return the_back_end() == &opencl_back_end ? "OpenCL error" : "CUDA error";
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
    sheaf_ctx *on = context(on_back_end("@:transfer=copy,batch=30000"));
    assert_int_equal(driver.builds, 0);
    for (long adds = 1; adds <= 2; adds++) {
        assert_same_state(added_on(on, "sum,min,max", x), acc_of("sum,min,max", x));
        assert_int_equal(driver.bytes_written, adds * 800000);
        assert_int_equal(driver.builds, 1);
    }
    assert_int_equal(report_of(on, 0).bytes_to_device, driver.bytes_written);
    assert_int_equal(report_of(on, 0).bytes_from_device, driver.bytes_read);
}

static void shared_memory_is_not_copied(void **state)
{
    if (the_back_end() != &opencl_back_end)
        skip();
    const sheaf_view x = some_values(SHEAF_F64, 100000);
    assert_same_state(added_on(context(on_back_end("@:transfer=share")), exact, x),
                      acc_of(exact, x));
    assert_int_equal(driver.bytes_written, 0);
}

static void input_may_exceed_the_devices_memory(void **state)
{
    const sheaf_view x = some_values(SHEAF_F64, 1000000);
    driver.memory_bytes = 4 << 20;
    const sheaf_acc *acc =
        added_on(context(on_back_end("@:transfer=copy")), "sum,quantiles(11)", x);
    SAME(result(acc, 0), combined("sum", x));
    check_quantiles(acc, 1, sorted_numbers(x), 0.01);
    assert_in_range(driver.most_device_bytes, 1, 1 << 20);
}

static void skip_without_two_devices(void)
{
    size_t count = 0;
    OK((the_back_end() == &opencl_back_end ? sheaf_device_count : sheaf_cuda_device_count)(&count));
    if (count < 2)
        skip();
}

static void every_member_takes_part(void **state)
{
    const sheaf_view x = some_values(SHEAF_F64, 1500000);
    uint64_t total = 0;
    skip_without_two_devices();
    sheaf_ctx *on = context(on_back_end("cpu:threads=2+@:0+@:1,transfer=copy"));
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
    sheaf_ctx *on = context(on_back_end("cpu:threads=1+@"));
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

/* Each round opens a context, so that the calls that open, build and allocate all get their
 * turn. */
static void alone_a_failing_device_changes_and_leaks_nothing(void **state)
{
    const sheaf_view x = some_values(SHEAF_F64, 600);
    const sheaf_acc *before = acc_of("sum", F64S(1));
    for (long call = 1; call == 1 || driver.calls >= driver.failing_call; call++) {
        sheaf_acc *acc = acc_of("sum", F64S(1));
        sheaf_ctx *on = NULL;
        fail_call(call, call % 2);
        sheaf_status status = sheaf_ctx_create(on_back_end("@:transfer=copy,batch=256"), &on);
        if (status == SHEAF_OK)
            status = sheaf_acc_add(on, acc, x);
        const bool has_failed = driver.calls >= call;
        sheaf_ctx_free(on);
        SAME(driver.objects, 0);
        if (!has_failed) {
            OK(status);
            assert_in_range(call, 60, 1000);
        } else {
            FAILS(SHEAF_ERR_DEVICE, driver_error(), status);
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
    OK(sheaf_ctx_create(on_back_end(spec), &on));
    for (long call = 1; call < 120; call++) {
        fail_call(call, keeps_failing);
        assert_same_state(added_on(on, exact, x), expected);
        failures += driver.calls >= call;
        SAME(report_of(on, 0).failures + report_of(on, 1).failures, failures);
        SAME(report_of(on, 0).values + report_of(on, 1).values, call * 3000);
    }
    const sheaf_member_report report = report_of(on, 1);
    assert_true(report.failures > 0 && report.values_handed_back > 0);
    assert_non_null(strstr(report.last_failure, driver_error()));
    sheaf_ctx_free(on);
    SAME(driver.objects, 0);
}

static void the_cpu_redoes_a_failed_devices_batches(void **state)
{
    check_takeover("cpu+@:join=0,transfer=copy,batch=256", true);
    check_takeover("cpu+@:join=0,batch=256", false);
}

static void another_device_redoes_a_failed_devices_batches(void **state)
{
    driver = (fault_plan){0};
    skip_without_two_devices();
    check_takeover("@:0,batch=256+@:1,batch=256,transfer=copy", false);

    sheaf_ctx *on = context(on_back_end("@:0+@:1"));
    sheaf_acc *acc = acc_of(exact, F64S(1));
    fail_call(1, true);
    FAILS(SHEAF_ERR_DEVICE, driver_error(), sheaf_acc_add(on, acc, F64S(2, 3)));
    assert_same_state(acc, acc_of(exact, F64S(1)));
}

static void a_failure_while_gathering_changes_nothing(void **state)
{
    static const char spec[] = "count,sum,min,distinct(4)";
    const sheaf_view x = some_values(SHEAF_F32, 700);
    const sheaf_view on_device = resident(x);
    const sheaf_add_options options = {.size = sizeof options, .skip_nan = 1};
    sheaf_acc *acc = empty_acc(parsed(spec, SHEAF_F32));
    sheaf_ctx *on = kept_ctx(new_callers_ctx(""));
    sheaf_status status = SHEAF_ERR_DEVICE;
    for (long call = 1; status != SHEAF_OK; call++) {
        FAILS(SHEAF_ERR_DEVICE, NULL, status);
        SAME(sheaf_acc_count(acc), 0);
        fail_call(call, false);
        status = sheaf_acc_add_with(on, acc, on_device, &options);
    }
    assert_same_state(acc, acc_of(spec, x));
}

static void a_failure_leaves_bins_and_norms_as_they_were(void **state)
{
    static const char spec[] =
        "norm2,correlation,binned_quantiles(3,bins=5),weighted_quantiles(3,bins=5),"
        "histogram(edges=0:1),weighted_histogram(edges=0:1)";
    const sheaf_view x = some_values(SHEAF_F16, 300);
    const sheaf_view weights = random_view(SHEAF_U8, ANY_FINITE, 300);
    const sheaf_add_options options = {sizeof options, &weights, &weights, .valid_bits = x.data};
    sheaf_acc *acc = acc_with(spec, x, &options);
    sheaf_acc *expected = acc_with(spec, x, &options);
    sheaf_ctx *on = context(on_back_end("@:transfer=copy"));
    sheaf_status status = SHEAF_ERR_DEVICE;
    for (long call = 1; status != SHEAF_OK; call++) {
        FAILS(SHEAF_ERR_DEVICE, NULL, status);
        assert_same_state(acc, expected);
        fail_call(call, call % 2);
        status = sheaf_acc_add_with(on, acc, x, &options);
    }
    OK(sheaf_acc_add_with(ctx, expected, x, &options));
    assert_same_state(acc, expected);
}

static void a_failing_device_leaves_a_table_as_it_was(void **state)
{
    driver = (fault_plan){0};
    sheaf_ctx *on = context(on_back_end("@:transfer=copy"));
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

static void stop_failing(void) { driver.failing_call = 0; }

/* The values spill, so that every kind of transfer has its turn. */
static void a_failing_device_leaves_a_grid_as_it_was(void **state)
{
    const sheaf_view x = matrix(random_view(SHEAF_F64, ANY_FINITE, 120), 40, 3);
    const sheaf_view cells = matrix(sheaf_array(SHEAF_I32, scratch(480), 120), 40, 3);
    const sheaf_fn *fn = parsed("variance,argmin", SHEAF_F64);
    sheaf_grid *expected = empty_grid(fn, 1, &(size_t){3});
    sheaf_grid *grid = empty_grid(fn, 1, &(size_t){3});
    sheaf_ctx *on = NULL;
    driver = (fault_plan){0};
    OK(sheaf_ctx_create(on_back_end("@:transfer=copy,batch=100"), &on));
    for (size_t add = 0; add < 3; add++) {
        sheaf_status status = SHEAF_ERR_DEVICE;
        for (long call = 1; status != SHEAF_OK; call++) {
            fail_call(call, call % 2);
            status = add == 1 ? sheaf_grid_scatter(on, grid, cells, x, NULL)
                              : sheaf_grid_add(on, grid, x, 1, NULL);
            if (status != SHEAF_OK)
                FAILS(SHEAF_ERR_DEVICE, driver_error(), status);
        }
        assert_true(driver.failing_call > 20);
        OK(add == 1 ? sheaf_grid_scatter(NULL, expected, cells, x, NULL)
                    : sheaf_grid_add(NULL, expected, x, 1, NULL));
    }
    sheaf_ctx_free(on);
    sheaf_output out = room_for(SHEAF_F64, 6);
    sheaf_status status = SHEAF_ERR_DEVICE;
    for (long call = 1; status != SHEAF_OK; call++) {
        fail_call(call, false);
        status = sheaf_grid_extract(NULL, grid, &out);
        if (status != SHEAF_OK)
            FAILS(SHEAF_ERR_DEVICE, "since it was last read, and that is lost unless", status);
    }
    stop_failing();
    assert_grid_is(grid, encoded_grid(expected));
    SAME(driver.objects, 0);
}

static void a_reset_frees_a_grid_from_a_dead_device(void **state)
{
    sheaf_grid *grid = empty_grid(parsed("sum", SHEAF_F64), 1, &(size_t){2});
    driver = (fault_plan){0};
    OK(sheaf_grid_add(context(on_back_end("@")), grid, F64S(1, 2), 0, NULL));
    fail_call(1, true);
    FAILS(SHEAF_ERR_DEVICE, "lost", sheaf_grid_add(NULL, grid, F64S(4, 8), 0, NULL));
    FAILS(SHEAF_ERR_DEVICE, "lost", sheaf_grid_encode(grid, NULL, 0, &(size_t){0}));
    sheaf_grid_reset(grid);
    OK(sheaf_grid_add(NULL, grid, F64S(4, 8), 0, NULL));
    assert_column(grid_results(grid, SHEAF_F64), F64S(4, 8));
    stop_failing();
}

static void results_reach_the_device_after_any_failure(void **state)
{
    const sheaf_fn *fn = parsed("mean,max", SHEAF_F64);
    driver = (fault_plan){0};
    sheaf_ctx *on = kept_ctx(new_callers_ctx(""));
    for (size_t spills = 0; spills < 2; spills++) {
        const sheaf_view x =
            resident(matrix(spills ? F64S(0x1p600, 1, 0x1p-600, 0x1p300) : F64S(1, 2, 4, 8), 4, 1));
        const device_results results = device_room_for(SHEAF_F64, 2);
        sheaf_status status = SHEAF_ERR_DEVICE;
        for (long call = 1; status != SHEAF_OK; call++) {
            FAILS(SHEAF_ERR_DEVICE, NULL, status);
            fail_call(call, false);
            status = sheaf_combine_axes_to(on, fn, x, 1, NULL, results.view);
        }
        stop_failing();
        assert_column(read_back(results), spills ? F64S(0x1p598, 0x1p600) : F64S(3.75, 8));
    }
}

static void a_lack_of_host_memory_changes_no_cell(void **state)
{
    const sheaf_view x = matrix(random_view(SHEAF_F64, ANY_FINITE, 6000), 10, 600);
    const sheaf_fn *fn = parsed("variance,max", SHEAF_F64);
    sheaf_grid *expected = empty_grid(fn, 1, &(size_t){600});
    sheaf_grid *grid = empty_grid(fn, 1, &(size_t){600});
    sheaf_output out = room_for(SHEAF_F64, 1200);
    driver = (fault_plan){0};
    sheaf_ctx *on = context(on_back_end("@"));
    for (size_t add = 0; add < 2; add++) {
        UNTIL_IT_WORKS(sheaf_grid_add(on, grid, x, 1, NULL), (void)0);
        OK(sheaf_grid_add(NULL, expected, x, 1, NULL));
    }
    UNTIL_IT_WORKS(sheaf_grid_extract(NULL, grid, &out), SAME(out.count, 0));
    assert_grid_is(grid, encoded_grid(expected));
}

/* The first is counted, and the second is too exact for that. */
static void quantiles_stay_within_their_scratch(void **state)
{
    static const char *const specs[] = {"quantiles(11)", "quantiles(11,epsilon=0.0001)"};
    const sheaf_view x = random_view(SHEAF_F64, ORDINARY, 1 << 20);
    const sheaf_view on_device = resident(x);
    const sheaf_add_options options = {sizeof options, .skip_nan = 1};
    const number *sorted = sorted_numbers(x);
    for (size_t i = 0; i < 4; i++) {
        sheaf_acc *acc = empty_acc(parsed(specs[i % 2], SHEAF_F64));
        driver = (fault_plan){0};
        OK(sheaf_acc_add_with(kept_ctx(new_callers_ctx("shape=gpu,scratch=4e6")), acc, on_device,
                              i < 2 ? NULL : &options));
        check_quantiles(acc, 0, sorted, i % 2 ? 0.0001 : 0.01);
        assert_in_range(driver.most_device_bytes, 1, 4000000);
    }
}

static void one_calls_scratch_makes_way_for_the_next(void **state)
{
    driver = (fault_plan){0};
    const sheaf_view x = random_view(SHEAF_F64, ORDINARY, 1 << 19);
    const sheaf_view on_device = resident(x);
    const sheaf_add_options options = {sizeof options, .skip_nan = 1};
    sheaf_output means = room_for(SHEAF_F64, 1 << 18);
    driver = (fault_plan){0}; /* the caller's own buffer is not scratch */
    sheaf_ctx *on =
        kept_ctx(new_callers_ctx("shape=gpu,transfer=copy,group=16,groups=64,scratch=2e6"));
    assert_same_state(added_on(on, "sum,variance", x), acc_of("sum,variance", x));
    OK(sheaf_acc_add_with(on, empty_acc(parsed("distinct", SHEAF_F64)), on_device, &options));
    OK(sheaf_combine_axes(on, parsed("mean", SHEAF_F64), matrix(x, 2, 1 << 18), 1, NULL, &means));
    assert_in_range(driver.most_device_bytes, 1, 2000000);
}

static long launches_for_quantiles(sheaf_ctx *on, sheaf_view x)
{
    driver.launches = 0;
    check_quantiles(added_on(on, "quantiles(101)", x), 0, sorted_numbers(x), 1.0 / 101);
    return driver.launches;
}

/* A batch that cannot be counted is sorted, which takes more launches. */
static void a_sample_that_misleads_is_caught(void **state)
{
    enum { LENGTH = 1 << 18, SAMPLES = 4096, APART = LENGTH / SAMPLES };
    driver = (fault_plan){0};
    sheaf_ctx *on = context(on_back_end("@:shape=gpu"));
    const long counting = launches_for_quantiles(on, random_view(SHEAF_F64, ORDINARY, LENGTH));
    for (distribution d = 0; d < DISTRIBUTIONS; d++) {
        trying("distribution %d", d);
        SAME(launches_for_quantiles(on, random_view(d % 2 ? SHEAF_I32 : SHEAF_F64, d, LENGTH)),
             counting);
    }
    double *x = samples(SHEAF_F64, ORDINARY, LENGTH);
    for (uint64_t i = 0; i < SAMPLES; i++)
        x[i * APART + (i * 0x9E3779B97F4A7C15U >> 58)] = 1e300;
    assert_true(launches_for_quantiles(on, sheaf_array(SHEAF_F64, x, LENGTH)) > counting);
}

RUN_TESTS(TEST(a_failure_leaves_bins_and_norms_as_they_were),
          TEST(one_calls_scratch_makes_way_for_the_next),
          TEST(a_failing_device_leaves_a_grid_as_it_was),
          TEST(a_reset_frees_a_grid_from_a_dead_device),
          TEST(results_reach_the_device_after_any_failure),
          TEST(a_lack_of_host_memory_changes_no_cell), TEST(quantiles_stay_within_their_scratch),
          TEST(a_sample_that_misleads_is_caught), TEST(a_failing_device_leaves_a_table_as_it_was),
          TEST(a_composed_function_uploads_once_and_builds_once), TEST(shared_memory_is_not_copied),
          TEST(input_may_exceed_the_devices_memory), TEST(every_member_takes_part),
          TEST(a_slow_device_gets_little), TEST(alone_a_failing_device_changes_and_leaks_nothing),
          TEST(the_cpu_redoes_a_failed_devices_batches),
          TEST(another_device_redoes_a_failed_devices_batches),
          TEST(a_failure_while_gathering_changes_nothing))
