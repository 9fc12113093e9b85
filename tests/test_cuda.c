/* What only CUDA has: its pointers, its streams and its contexts. */
#include "support/cells.h"
#include "support/samples.h"
#include "support/stream.h"
#include "support/tables.h"

static void a_call_waits_for_the_callers_stream(void **state)
{
    CUstream const streams[] = {the_stream(), NULL, CU_STREAM_PER_THREAD};
    for (size_t i = 0; i <= COUNT(streams); i++) {
        static const int32_t later[] = {5, 5, 5, 5};
        CUstream stream = i < COUNT(streams) ? streams[i] : NULL;
        void *pointer = pointer_copy((int32_t[4]){0}, sizeof later);
        sheaf_acc *acc = empty_acc(parsed("sum", SHEAF_I32));
        sheaf_ctx *on = NULL;
        OK(i < COUNT(streams) ? sheaf_ctx_from_stream(stream, NULL, &on)
                              : sheaf_ctx_create("cpu+cuda", &on));
        CUDA(cuMemcpyHtoDAsync, (CUdeviceptr)pointer, later, sizeof later, stream);
        OK(sheaf_acc_add(kept_ctx(on), acc, sheaf_cuda_array(SHEAF_I32, pointer, 4)));
        SAME(result(acc, 0), 20);
    }
}

static void managed_memory_is_read_at_any_alignment(void **state)
{
    const char *bytes = samples(SHEAF_U8, ANY_FINITE, 1000);
    CUdeviceptr managed = 0;
    CUstream stream = the_stream();
    CUDA(cuMemAllocManaged, &managed, 1000, CU_MEM_ATTACH_GLOBAL);
    const char *pointer = kept_pointer(managed);
    CUDA(cuMemcpyHtoDAsync, managed, bytes, 1000, stream);
    for (size_t offset = 250; offset < 270; offset++) {
        sheaf_acc *acc = empty_acc(parsed("sum,min", SHEAF_I64));
        sheaf_acc *expected = empty_acc(sheaf_acc_fn(acc));
        OK(sheaf_acc_add(callers_ctx(), acc, sheaf_cuda_array(SHEAF_I64, pointer + offset, 90)));
        OK(sheaf_acc_add(NULL, expected, sheaf_array(SHEAF_I64, bytes + offset, 90)));
        assert_same_state(acc, expected);
    }
}

static void a_pointer_that_is_not_the_cards_is_refused(void **state)
{
    sheaf_ctx *on = callers_ctx();
    const double *pointer = pointer_copy((double[4]){0}, 32);
    sheaf_acc *acc = empty_acc(parsed("sum", SHEAF_F64));
    void *pinned = NULL;
    CUDA(cuMemAllocHost, &pinned, 8);
    FAILS(SHEAF_ERR_ARGUMENT, "neither CUDA device memory",
          sheaf_acc_add(on, acc, sheaf_cuda_array(SHEAF_F64, scratch(8), 1)));
    FAILS(SHEAF_ERR_ARGUMENT, "neither CUDA device memory",
          sheaf_acc_add(on, acc, sheaf_cuda_array(SHEAF_F64, pinned, 1)));
    FAILS(SHEAF_ERR_ARGUMENT, "of an allocation of",
          sheaf_acc_add(on, acc, sheaf_cuda_array(SHEAF_F64, pointer + 1, 1 << 24)));
    FAILS(SHEAF_ERR_ARGUMENT, "the view of the values",
          sheaf_acc_add(
              on, acc,
              sheaf_cuda_strided(SHEAF_F64, pointer, 1, &(size_t){2}, &(ptrdiff_t){-(1L << 36)})));
    FAILS(SHEAF_ERR_ARGUMENT, "null", sheaf_acc_add(on, acc, sheaf_cuda_array(SHEAF_F64, NULL, 1)));
    FAILS(SHEAF_ERR_ARGUMENT, "sheaf_ctx_from_stream",
          sheaf_acc_add(NULL, acc, sheaf_cuda_array(SHEAF_F64, pointer, 1)));
    SAME(sheaf_acc_count(acc), 0);
    SAME(report_of(on, 0).failures, 0);
    CUDA(cuMemFreeHost, pinned);
}

static CUcontext current_context(void)
{
    CUcontext current = NULL;
    CUDA(cuCtxGetCurrent, &current);
    return current;
}

static void memory_is_read_by_its_own_card(void **state)
{
    const sheaf_view first = resident(F64S(1, 2));
    sheaf_acc *acc = empty_acc(parsed("sum", SHEAF_F64));
    sheaf_device_info info = {sizeof info};
    CUcontext second = NULL;
    sheaf_ctx *on = NULL;
    size_t count = 0;
    OK(sheaf_cuda_device_count(&count));
    OK(sheaf_cuda_device_describe(count - 1, &info));
    assert_true(info.is_gpu && info.memory_bytes > 0 && *info.name);
    FAILS(SHEAF_ERR_DEVICE, "there is no CUDA device", sheaf_cuda_device_describe(count, &info));
    if (count < 2)
        skip();

    CUDA(cuDevicePrimaryCtxRetain, &second, 1);
    CUDA(cuCtxPushCurrent, second);
    OK(sheaf_ctx_from_stream(NULL, NULL, &on));
    FAILS(SHEAF_ERR_ARGUMENT, "is on card 0, and the context is on card 1",
          sheaf_acc_add(kept_ctx(on), acc, first));
    on = context("cuda:1+cuda:0");
    OK(sheaf_acc_add(on, acc, first));
    SAME(result(acc, 0), 3);
    SAME(report_of(on, 1).values, 2);
    assert_ptr_equal(current_context(), second);
    CUDA(cuCtxPopCurrent, &second);
    CUDA(cuDevicePrimaryCtxRelease, 1);
}

static void two_cards_share_one_callers_work(void **state)
{
    static const double later[] = {1, 2};
    const sheaf_view first = resident(F64S(4, 8));
    const sheaf_fn *sum = parsed("sum", SHEAF_F64);
    sheaf_grid *grid = empty_grid(sum, 1, &(size_t){2});
    CUdeviceptr managed = 0;
    size_t count = 0;
    OK(sheaf_cuda_device_count(&count));
    if (count < 2)
        skip();
    sheaf_ctx *on = context("cuda:1+cuda:0");
    CUDA(cuMemAllocManaged, &managed, sizeof later, CU_MEM_ATTACH_GLOBAL);
    void *pointer = kept_pointer(managed);
    const sheaf_view both = sheaf_cuda_array(SHEAF_F64, pointer, 2);
    CUDA(cuMemcpyHtoDAsync, managed, later, sizeof later, NULL);
    OK(sheaf_grid_add(on, grid, both, 0, NULL));
    OK(sheaf_grid_add(on, grid, first, 0, NULL));
    assert_column(grid_results(grid, SHEAF_F64), F64S(5, 10));
    OK(sheaf_combine_axes_to(on, sum, first, 0, NULL, both));
    double written[2];
    the_back_end()->read(pointer, written, sizeof written);
    assert_memory_equal(written, ((double[]){4, 8}), sizeof written);
}

static void a_stream_of_another_context_is_refused(void **state)
{
    CUcontext other = NULL;
    CUstream stream = NULL;
    sheaf_ctx *on = NULL;
#if CUDA_VERSION >= 13000
    CUDA(cuCtxCreate, &other, NULL, 0, 0);
#else
    CUDA(cuCtxCreate, &other, 0, 0);
#endif
    CUDA(cuStreamCreate, &stream, 0);
    FAILS(SHEAF_ERR_ARGUMENT, "primary context of card 0",
          sheaf_ctx_from_stream(stream, NULL, &on));
    CUDA(cuStreamDestroy, stream);
    CUDA(cuCtxDestroy, other);
    FAILS(SHEAF_ERR_UNSUPPORTED, "neither shape=cpu", sheaf_ctx_create("cuda:shape=cpu", &on));
    FAILS(SHEAF_ERR_ARGUMENT, "scratch", sheaf_ctx_from_stream(NULL, "scratch=1000", &on));
}

RUN_TESTS(TEST(two_cards_share_one_callers_work), TEST(a_call_waits_for_the_callers_stream),
          TEST(managed_memory_is_read_at_any_alignment),
          TEST(a_pointer_that_is_not_the_cards_is_refused), TEST(memory_is_read_by_its_own_card),
          TEST(a_stream_of_another_context_is_refused))
