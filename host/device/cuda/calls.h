/* The CUDA driver's calls. The toolkit's header gives their types, and nothing is linked. */
#ifndef SHEAF_DEVICE_CUDA_CALLS_H
#define SHEAF_DEVICE_CUDA_CALLS_H

#include <cuda.h>

#include "device/driver.h"
#include "device/library.h"

// clang-format off
#define CUDA_CALLS(X) \
    X(cuCtxGetCurrent) X(cuCtxGetDevice) X(cuCtxPopCurrent) X(cuCtxPushCurrent) X(cuDeviceGet) \
    X(cuDeviceGetAttribute) X(cuDeviceGetCount) X(cuDeviceGetName) X(cuDevicePrimaryCtxRelease) \
    X(cuDevicePrimaryCtxRetain) X(cuDeviceTotalMem) X(cuDriverGetVersion) X(cuEventCreate) \
    X(cuEventDestroy) X(cuEventElapsedTime) X(cuEventRecord) X(cuEventSynchronize) \
    X(cuGetErrorString) X(cuInit) X(cuLaunchKernel) X(cuMemAlloc) X(cuMemAllocHost) X(cuMemFree) \
    X(cuMemFreeHost) X(cuMemcpyDtoHAsync) X(cuMemcpyHtoDAsync) X(cuModuleGetFunction) \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuPointerGetAttributes) X(cuStreamCreate) \
    X(cuStreamDestroy) X(cuStreamGetCtx) X(cuStreamSynchronize) X(cuStreamWaitEvent)
// clang-format on

typedef struct cuda_calls {
    CUDA_CALLS(CALL_MEMBER)
} cuda_calls;

/* Both load and start the driver, and `cu` may be used once either succeeds. cuda_start also
 * reports why it failed. */
bool cuda_is_started(void);
sheaf_status cuda_start(void);
extern cuda_calls cu;

/* Turns any result but CUDA_SUCCESS into an error that names the call. */
sheaf_status cu_status(CUresult result, const char *call);

#define TRY_CU(function, ...) TRY(cu_status(cu.function(__VA_ARGS__), #function))

/* The PTX of a program that has a prelude, which the caller releases. */
sheaf_status cuda_compile(const program_recipe *recipe, char **ptx);

#endif
