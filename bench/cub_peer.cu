#include <algorithm>
#include <cmath>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>

namespace
{

struct Array {
    int count; /* CUB is quickest with 32-bit offsets */
    double *values, *out;
    void *work;
    size_t work_bytes;
};

/* Like Sheaf's, each timing includes bringing the answer to the host. */
template <typename Number> double answer(cudaError_t launched, const Number *on_device)
{
    Number value = 0;
    const bool has_worked =
        launched == cudaSuccess &&
        cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost) == cudaSuccess;
    return has_worked ? double(value) : NAN;
}

} // namespace

extern "C" void cub_close(void *array)
{
    auto *a = static_cast<Array *>(array);
    cudaFree(a->values);
    cudaFree(a->out);
    cudaFree(a->work);
    delete a;
}

extern "C" void *cub_open(const void *values, size_t count)
{
    const size_t bytes = count * sizeof(double);
    auto *a = new Array{int(count)};
    size_t for_reducing = 0;
    if (cub::DeviceRadixSort::SortKeys(nullptr, a->work_bytes, a->values, a->out, a->count) ==
            cudaSuccess &&
        cub::DeviceReduce::Sum(nullptr, for_reducing, a->values, a->out, a->count) == cudaSuccess &&
        cudaMalloc(&a->work, a->work_bytes = std::max(a->work_bytes, for_reducing)) ==
            cudaSuccess &&
        cudaMalloc(&a->values, bytes) == cudaSuccess && cudaMalloc(&a->out, bytes) == cudaSuccess &&
        cudaMemcpy(a->values, values, bytes, cudaMemcpyHostToDevice) == cudaSuccess)
        return a;
    cub_close(a);
    return nullptr;
}

extern "C" const void *cub_values(void *array) { return static_cast<Array *>(array)->values; }

extern "C" void *cuda_copy(const void *bytes, size_t size)
{
    void *copy = nullptr;
    const bool has_worked = cudaMalloc(&copy, size) == cudaSuccess &&
                            cudaMemcpy(copy, bytes, size, cudaMemcpyHostToDevice) == cudaSuccess;
    return has_worked ? copy : nullptr;
}

extern "C" void cuda_free(void *copy) { cudaFree(copy); }

extern "C" double cub_max(void *array)
{
    auto *a = static_cast<Array *>(array);
    return answer(cub::DeviceReduce::Max(a->work, a->work_bytes, a->values, a->out, a->count),
                  a->out);
}

extern "C" double cub_integer_sum(void *array)
{
    auto *a = static_cast<Array *>(array);
    auto *out = reinterpret_cast<int64_t *>(a->out);
    return answer(cub::DeviceReduce::Sum(a->work, a->work_bytes,
                                         reinterpret_cast<int64_t *>(a->values), out, a->count),
                  out);
}

extern "C" double cub_min(void *array)
{
    auto *a = static_cast<Array *>(array);
    return answer(cub::DeviceReduce::Min(a->work, a->work_bytes, a->values, a->out, a->count),
                  a->out);
}

extern "C" double cub_sum(void *array)
{
    auto *a = static_cast<Array *>(array);
    return answer(cub::DeviceReduce::Sum(a->work, a->work_bytes, a->values, a->out, a->count),
                  a->out);
}

extern "C" double cub_sort(void *array)
{
    auto *a = static_cast<Array *>(array);
    return answer(
        cub::DeviceRadixSort::SortKeys(a->work, a->work_bytes, a->values, a->out, a->count),
        a->out + a->count / 2);
}
