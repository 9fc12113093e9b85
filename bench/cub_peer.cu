#include <algorithm>
#include <cmath>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>

namespace
{

struct Array {
    size_t count;
    double *values, *out;
    void *work;
    size_t work_bytes;
};

/* Like Sheaf's, each timing includes bringing the answer to the host. */
double answer(cudaError_t launched, const double *on_device)
{
    double value = NAN;
    if (launched == cudaSuccess)
        cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost);
    return value;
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

extern "C" void *cub_open(const double *values, size_t count)
{
    const size_t bytes = count * sizeof *values;
    auto *a = new Array{count};
    size_t for_reducing = 0;
    if (cub::DeviceRadixSort::SortKeys(nullptr, a->work_bytes, a->values, a->out, count) ==
            cudaSuccess &&
        cub::DeviceReduce::Sum(nullptr, for_reducing, a->values, a->out, count) == cudaSuccess &&
        cudaMalloc(&a->work, a->work_bytes = std::max(a->work_bytes, for_reducing)) ==
            cudaSuccess &&
        cudaMalloc(&a->values, bytes) == cudaSuccess && cudaMalloc(&a->out, bytes) == cudaSuccess &&
        cudaMemcpy(a->values, values, bytes, cudaMemcpyHostToDevice) == cudaSuccess)
        return a;
    cub_close(a);
    return nullptr;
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
