/* Data that is already on the device. */
#include <pthread.h>
#include <unistd.h>

#include "support/cells.h"
#include "support/queue.h"
#include "support/samples.h"
#include "support/tables.h"

static sheaf_view somewhere(const layout *l, const strided *s, bool on_device)
{
    return on_device ? sheaf_cl_strided(s->type, device_copy(s->memory, s->size), s->first, l->rank,
                                        l->shape, s->strides)
                     : host_view(l, s);
}

static void any_layout_works_on_the_device_or_partly_on_it(void **state)
{
    for (size_t round = 0; round < 120; round++) {
        const layout *l = random_layout(nth_type(round), round % 41 == 0 ? 300000 : 6000);
        check_layout(the_caller()->ctx, l, somewhere(l, &l->values, random_below(8)),
                     somewhere(l, &l->second, random_below(4)),
                     somewhere(l, &l->mask, random_below(4)));
    }
}

static void resident_fields_are_combined_along_axes(void **state)
{
    for (size_t round = 0; round < 30; round++) {
        const layout *l = random_layout(nth_type(round), 200);
        const uint32_t axes = (uint32_t)random_below(1 << l->rank);
        const sorted_cells cells = cells_along(l, axes);
        sheaf_grid *grid =
            empty_grid(parsed("mean,argmin", l->values.type), cells.rank, cells.shape);
        OK(sheaf_grid_add(the_caller()->ctx, grid, somewhere(l, &l->values, true), axes,
                          all_options(l)));
        check_cells(sheaf_grid_fn(grid), cells, grid_results(grid, SHEAF_F64));
    }
}

static void only_partials_cross_to_the_host(void **state)
{
    enum { LENGTH = 1 << 22 };
    static const char spec[] = "count,sum,min,variance,quantiles(2)";
    sheaf_ctx *on = NULL;
    const sheaf_view x = sheaf_array(SHEAF_F64, samples(SHEAF_F64, ORDINARY, LENGTH), LENGTH);
    const sheaf_view mask =
        sheaf_cl_strided(SHEAF_U8, device_copy("\1", 1), 0, 1, x.shape, &(ptrdiff_t){0});
    const sheaf_view resident =
        sheaf_cl_array(SHEAF_F64, device_copy(x.data, 8 * (size_t)LENGTH), 0, LENGTH);
    const sheaf_acc *expected = acc_of(spec, x);
    OK(sheaf_ctx_from_queue(the_caller()->queue,
                            strstr(ctx_spec, "gpu") ? "shape=gpu,groups=1" : "groups=1", &on));
    kept_ctx(on);
    for (size_t masked = 0; masked < 2; masked++) {
        sheaf_acc *acc = empty_acc(sheaf_acc_fn(expected));
        OK(sheaf_acc_add_with(
            on, acc, resident,
            &(sheaf_add_options){sizeof(sheaf_add_options), .mask = masked ? &mask : NULL}));
        assert_same_results(acc, expected);
    }
    const sheaf_member_report report = report_of(on, 0);
    assert_int_equal(report.values, 2 * LENGTH);
    assert_int_equal(report.bytes_to_device, 0);
    assert_in_range(report.bytes_from_device, 1, 2 * 8 * LENGTH / 50);
    assert_true(report.kernel_seconds > 0);
}

static void *open_gate(void *gate)
{
    usleep(200000);
    clSetUserEventStatus(gate, CL_COMPLETE);
    return NULL;
}

static void an_add_waits_for_work_already_queued(void **state)
{
    const caller *c = the_caller();
    for (cl_command_queue_properties order = 0; order <= CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
         order++) {
        cl_command_queue queue = clCreateCommandQueue(c->context, c->device, order, NULL);
        cl_mem buffer = device_copy((int32_t[4]){0}, 16);
        const sheaf_view view = sheaf_cl_array(SHEAF_I32, buffer, 0, 4);
        sheaf_acc *acc = empty_acc(parsed("sum", SHEAF_I32));
        sheaf_ctx *on = NULL;
        pthread_t opener;
        OK(sheaf_ctx_from_queue(queue, NULL, &on));
        OK(sheaf_acc_add(on, acc, view)); /* so that building is not what takes the time */

        cl_event gate = clCreateUserEvent(c->context, NULL);
        assert_int_equal(
            clEnqueueFillBuffer(queue, buffer, &(int32_t){5}, 4, 0, 16, 1, &gate, NULL),
            CL_SUCCESS);
        assert_int_equal(pthread_create(&opener, NULL, open_gate, gate), 0);
        OK(sheaf_acc_add(on, acc, view));
        pthread_join(opener, NULL);
        SAME(result(acc, 0), 20);
        sheaf_ctx_free(on);
        clReleaseEvent(gate);
        clReleaseCommandQueue(queue);
    }
}

static cl_uint context_references(cl_context context)
{
    cl_uint count = 0;
    clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL);
    return count;
}

static cl_uint buffer_references(cl_mem buffer)
{
    cl_uint count = 0;
    clGetMemObjectInfo(buffer, CL_MEM_REFERENCE_COUNT, sizeof count, &count, NULL);
    return count;
}

/* A driver may drop its own references a moment after a command ends. */
#define SETTLES_AT(count, expected)                                    \
    for (int tries = 0; tries < 500 && (count) != (expected); tries++) \
        usleep(10000);                                                 \
    assert_int_equal(count, expected)

static void the_callers_reference_counts_are_left_as_they_were(void **state)
{
    cl_context context = clCreateContext(NULL, 1, &the_caller()->device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, the_caller()->device, 0, NULL);
    const cl_uint before = context_references(context);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 12, (int32_t[]){1, 2, 3}, NULL);
    const sheaf_view view = sheaf_cl_array(SHEAF_I32, buffer, 4, 2);
    sheaf_acc *acc = empty_acc(parsed("sum", SHEAF_I32));
    sheaf_ctx *on = NULL;
    cl_uint queue_references = 0;
    OK(sheaf_ctx_from_queue(queue, "transfer=copy", &on));
    OK(sheaf_acc_add(on, acc, view));
    SAME(result(acc, 0), 5);
    FAILS(SHEAF_ERR_ARGUMENT, "another OpenCL context",
          sheaf_acc_add(the_caller()->ctx, acc, view));
    SETTLES_AT(buffer_references(buffer), 1);
    sheaf_ctx_free(on);
    clGetCommandQueueInfo(queue, CL_QUEUE_REFERENCE_COUNT, sizeof queue_references,
                          &queue_references, NULL);
    assert_int_equal(queue_references, 1);

    /* In PoCL a buffer holds on to the last command that used it, and through that to the context.
     */
    clReleaseMemObject(buffer);
    SETTLES_AT(context_references(context), before);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

static void fields_are_taken_on_the_device(void **state)
{
    const struct {
        double mass;
        int32_t charge, spare;
    } particles[] = {{1e9, 9}, {0.5, -1}, {0.25, 4}};
    const sheaf_type record = SHEAF_RECORD(sizeof *particles);
    sheaf_acc *acc = empty_acc(parsed("sum(field=f64@0),max(field=i32@8)", record));
    OK(sheaf_acc_add(
        the_caller()->ctx, acc,
        sheaf_cl_array(record, device_copy(particles, sizeof particles), sizeof *particles, 2)));
    SAME(result(acc, 0), 0.75);
    SAME(result(acc, 1), 4);
}

static void a_view_outside_its_buffer_is_refused(void **state)
{
    sheaf_ctx *on = the_caller()->ctx;
    cl_mem buffer = device_copy((double[4]){0}, 32);
    sheaf_acc *acc = empty_acc(parsed("sum", SHEAF_F64));
    FAILS(SHEAF_ERR_ARGUMENT, "bytes 8 to 40 of a buffer of 32",
          sheaf_acc_add(on, acc, sheaf_cl_array(SHEAF_F64, buffer, 8, 4)));
    FAILS(SHEAF_ERR_ARGUMENT, "bytes -8 to 8",
          sheaf_acc_add(on, acc,
                        sheaf_cl_strided(SHEAF_F64, buffer, 0, 1, &(size_t){2}, &(ptrdiff_t){-8})));
    FAILS(SHEAF_ERR_ARGUMENT, "too great",
          sheaf_acc_add(on, acc, sheaf_cl_array(SHEAF_F64, buffer, SIZE_MAX, 1)));
    FAILS(SHEAF_ERR_ARGUMENT, "null",
          sheaf_acc_add(on, acc, sheaf_cl_array(SHEAF_F64, NULL, 0, 1)));
    FAILS(SHEAF_ERR_ARGUMENT, "sheaf_ctx_from_queue",
          sheaf_acc_add(context("cpu"), acc, sheaf_cl_array(SHEAF_F64, buffer, 0, 1)));
    FAILS(SHEAF_ERR_ARGUMENT, "queue is null", sheaf_ctx_from_queue(NULL, NULL, &on));
    SAME(sheaf_acc_count(acc), 0);
}

static void keys_and_levels_are_combined_where_they_lie(void **state)
{
    cl_mem values = device_copy((double[]){1, 2, 4, 8, 16, NAN}, 48);
    const sheaf_view keys =
        sheaf_cl_array(SHEAF_I64, device_copy((int64_t[]){5, 3, 5, 3, 5, 0}, 48), 0, 6);
    const sheaf_fn *sum = parsed("sum", SHEAF_F64);
    sheaf_table *table = empty_table(sum, SHEAF_I64);
    sheaf_output levels = {SHEAF_F64, scratch(24), 3, 0};
    OK(sheaf_table_add_with(the_caller()->ctx, table, keys, sheaf_cl_array(SHEAF_F64, values, 0, 6),
                            &(sheaf_add_options){sizeof(sheaf_add_options), .skip_nan = 1}));
    assert_column(rows_of(table, 0).results, F64S(10, 21));
    OK(sheaf_combine_slices(the_caller()->ctx, sum,
                            sheaf_cl_strided(SHEAF_F64, values, 0, 2, (size_t[]){2, 3}, NULL), 1,
                            NULL, &levels, NULL));
    assert_column(levels, F64S(9, 18, NAN));
}

static void an_exact_median_brings_back_little(void **state)
{
    enum { LENGTH = 2000001 };
    int32_t *values = scratch(LENGTH * sizeof *values);
    int32_t median = 0;
    for (int64_t i = 0; i < LENGTH; i++)
        values[i] = (int32_t)(i * 7919 % LENGTH);
    const sheaf_view x =
        sheaf_cl_array(SHEAF_I32, device_copy(values, LENGTH * sizeof *values), 0, LENGTH);
    const uint64_t before = report_of(the_caller()->ctx, 0).bytes_from_device;
    OK(sheaf_exact_quantiles(the_caller()->ctx, x, NULL, &(double){0.5}, 1,
                             &(sheaf_output){SHEAF_I32, &median, 1, 0}));
    assert_int_equal(median, LENGTH / 2);
    assert_in_range(report_of(the_caller()->ctx, 0).bytes_from_device - before, 1,
                    LENGTH * sizeof *values / 20);
}

RUN_TESTS(TEST(resident_fields_are_combined_along_axes), TEST(an_exact_median_brings_back_little),
          TEST(keys_and_levels_are_combined_where_they_lie),
          TEST(any_layout_works_on_the_device_or_partly_on_it),
          TEST(only_partials_cross_to_the_host), TEST(an_add_waits_for_work_already_queued),
          TEST(the_callers_reference_counts_are_left_as_they_were),
          TEST(fields_are_taken_on_the_device), TEST(a_view_outside_its_buffer_is_refused))
