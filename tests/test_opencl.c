/* What only OpenCL has: its callers' objects, shared memory, and devices that lack something. */
#include <pthread.h>
#include <sys/mman.h>

#include "support/cells.h"
#include "support/faults.h"
#include "support/queue.h"
#include "support/samples.h"
#include "support/tables.h"

SHEAF_BINARY_EXPRESSION(hypotenuse, float, 0, sqrtf(a *a + b * b))

static void *open_gate(void *gate)
{
    usleep(200000);
    clSetUserEventStatus(gate, CL_COMPLETE);
    return NULL;
}

static void an_add_waits_for_work_already_queued(void **state)
{
    const opencl_caller *c = the_opencl_caller();
    for (cl_command_queue_properties order = 0; order <= CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
         order++) {
        cl_command_queue queue = clCreateCommandQueue(c->context, c->device, order, NULL);
        cl_mem buffer = buffer_copy((int32_t[4]){0}, 16);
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
    cl_context context = clCreateContext(NULL, 1, &the_opencl_caller()->device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, the_opencl_caller()->device, 0, NULL);
    const cl_uint before = context_references(context);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 12, (int32_t[]){1, 2, 3}, NULL);
    const sheaf_view view = sheaf_cl_array(SHEAF_I32, buffer, 4, 2);
    sheaf_acc *acc = empty_acc(parsed("sum", SHEAF_I32));
    sheaf_ctx *on = NULL;
    cl_uint queue_references = 0;
    OK(sheaf_ctx_from_queue(queue, "transfer=copy", &on));
    OK(sheaf_acc_add(on, acc, view));
    SAME(result(acc, 0), 5);
    FAILS(SHEAF_ERR_ARGUMENT, "another OpenCL context", sheaf_acc_add(callers_ctx(), acc, view));
    SETTLES_AT(buffer_references(buffer), 1);
    sheaf_ctx_free(on);
    clGetCommandQueueInfo(queue, CL_QUEUE_REFERENCE_COUNT, sizeof queue_references,
                          &queue_references, NULL);
    assert_int_equal(queue_references, 1);

    /* In PoCL a buffer holds on to the last command that used it, and through that to the
     * context. */
    clReleaseMemObject(buffer);
    SETTLES_AT(context_references(context), before);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

static void a_view_outside_its_buffer_is_refused(void **state)
{
    sheaf_ctx *on = callers_ctx();
    cl_mem buffer = buffer_copy((double[4]){0}, 32);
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
    FAILS(SHEAF_ERR_ARGUMENT, "CUDA memory",
          sheaf_acc_add(on, acc, sheaf_cuda_array(SHEAF_F64, scratch(8), 1)));
    FAILS(SHEAF_ERR_ARGUMENT, "queue is null", sheaf_ctx_from_queue(NULL, NULL, &on));
    SAME(sheaf_acc_count(acc), 0);
}

static void check_on(sheaf_ctx *on, const char *spec, sheaf_view x)
{
    const sheaf_add_options options = {sizeof options, .second = &x};
    sheaf_acc *ours = empty_acc(parsed(spec, x.type));
    sheaf_acc *expected = empty_acc(sheaf_acc_fn(ours));
    OK(sheaf_acc_add_with(on, ours, x, &options));
    OK(sheaf_acc_add_with(NULL, expected, x, &options));
    assert_same_results(ours, expected);
}

static void a_gpu_shares_whole_pages_that_it_may_only_read(void **state)
{
    enum { SIZE = 1 << 20 };
    double *pages = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    fill(SHEAF_F64, ORDINARY, pages, SIZE / 8);
    assert_int_equal(mprotect(pages, SIZE, PROT_READ), 0);
    driver = (fault_plan){.poses_as_intel_gpu = true};
    sheaf_ctx *on = context("opencl:transfer=share,batch=30001");
    check_on(on, "sum,min", sheaf_array(SHEAF_F64, pages + 3, SIZE / 8 - 3));
    check_on(on, "weighted_sum", sheaf_array(SHEAF_F64, pages + 1, 100));
    SAME(driver.shared_buffers, 5 + 2);
    SAME(driver.awkward_shared_buffers + driver.bytes_written, 0);
    munmap(pages, SIZE);
}

static void intels_gpus_refuse_a_buffer_that_kernels_cannot_address(void **state)
{
    const sheaf_view x = resident(random_view(SHEAF_F64, ORDINARY, 200000));
    sheaf_acc *acc = empty_acc(parsed("sum", SHEAF_F64));
    driver = (fault_plan){.poses_as_intel_gpu = true, .memory_bytes = 4 << 20};
    FAILS(SHEAF_ERR_UNSUPPORTED, "address at most 1048576",
          sheaf_acc_add(kept_ctx(new_callers_ctx("")), acc, x));
    driver.poses_as_intel_gpu = false;
    OK(sheaf_acc_add(kept_ctx(new_callers_ctx("")), acc, x));
}

static void division_is_rounded_correctly_where_it_can_be(void **state)
{
    sheaf_fn *fn = NULL;
    sheaf_device_info info = {sizeof info};
    OK(hypotenuse(&fn));
    kept_fn(fn);
    for (int hides = 0; hides < 2; hides++) {
        sheaf_acc *acc = empty_acc(fn);
        driver = (fault_plan){.hides_rounded_division = hides};
        OK(sheaf_device_describe(0, &info));
        OK(sheaf_acc_add(context("opencl:0"), acc, F32S(3, 4)));
        SAME(driver.builds_with_rounded_division, info.rounds_f32_division);
        SAME(result(acc, 0), 5);
    }
    SAME(info.rounds_f32_division, 0);
}

static void a_device_without_f64_refuses_only_f64(void **state)
{
    const sheaf_view x = random_view(SHEAF_F32, ORDINARY, 5000);
    sheaf_acc *fast = empty_acc(parsed("sum(mode=fast)", SHEAF_F32));
    sheaf_acc *sum = empty_acc(parsed("sum", SHEAF_F64));
    sheaf_output means = room_for(SHEAF_F64, 2);
    driver = (fault_plan){.hides_f64 = true};
    sheaf_ctx *on = context("opencl");
    check_on(on, "sum,variance,quantiles(2)", x);
    check_on(on, "sum,variance", random_view(SHEAF_F32, ANY_FINITE, 5000));
    /* PoCL takes two minutes to compile the kernel for these at a larger group size. */
    sheaf_ctx *groups_of_one = context("opencl:group=1");
    check_on(groups_of_one, "sum,variance,argmin", x);
    check_on(groups_of_one, "sum,weighted_variance", random_view(SHEAF_F32, ANY_FINITE, 5000));
    check_on(on, "count,sum,min", random_view(SHEAF_I64, ORDINARY, 5000));
    OK(sheaf_acc_add(on, fast, F32S(0x1p24F, 1, 1)));
    SAME(result(fast, 0), 0x1p24 + 2);
    OK(sheaf_combine_axes(on, parsed("mean", SHEAF_F32), matrix(F32S(1, 2, 4, 8), 2, 2), 1, NULL,
                          &means));
    assert_column(means, F64S(2.5, 5));
    FAILS(SHEAF_ERR_UNSUPPORTED, "double precision", sheaf_acc_add(on, sum, F64S(1)));
    OK(sheaf_acc_add(context("cpu+opencl:join=0"), sum, F64S(1, 2)));
    SAME(result(sum, 0), 3);
}

static void a_device_without_wide_atomics_refuses_only_to_scatter(void **state)
{
    sheaf_grid *grid = empty_grid(parsed("sum", SHEAF_F64), 1, &(size_t){2});
    sheaf_table *table = empty_table(sheaf_grid_fn(grid), SHEAF_I32);
    driver = (fault_plan){.hides_extensions = true};
    sheaf_ctx *on = context("opencl");
    OK(sheaf_grid_add(on, grid, F64S(1, 2), 0, NULL));
    FAILS(SHEAF_ERR_UNSUPPORTED, "64-bit atomics",
          sheaf_grid_scatter(on, grid, I32S(0), F64S(1), NULL));
    assert_column(grid_results(grid, SHEAF_F64), F64S(1, 2));
    OK(sheaf_table_add(on, table, I32S(1, 2, 1), F64S(1, 2, 4)));
    assert_column(rows_of(table, 0).results, F64S(5, 2));
}

RUN_TESTS(TEST(an_add_waits_for_work_already_queued),
          TEST(the_callers_reference_counts_are_left_as_they_were),
          TEST(a_view_outside_its_buffer_is_refused),
          TEST(a_gpu_shares_whole_pages_that_it_may_only_read),
          TEST(intels_gpus_refuse_a_buffer_that_kernels_cannot_address),
          TEST(division_is_rounded_correctly_where_it_can_be),
          TEST(a_device_without_f64_refuses_only_f64),
          TEST(a_device_without_wide_atomics_refuses_only_to_scatter))
