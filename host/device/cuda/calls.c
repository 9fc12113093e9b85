#include "device/cuda/calls.h"

#include <pthread.h>
#include <stdio.h>

cuda_calls cu;
static char failure[512]; /* empty if it started */

static const char *meaning_of(CUresult result)
{
    const char *meaning = NULL;
    return cu.cuGetErrorString(result, &meaning) == CUDA_SUCCESS ? meaning : "see cuda.h";
}

sheaf_status cu_status(CUresult result, const char *call)
{
    if (result == CUDA_SUCCESS)
        return SHEAF_OK;
    return FAIL(SHEAF_ERR_DEVICE, "%s failed with CUDA error %d: %s", call, (int)result,
                meaning_of(result));
}

/* PTX needs a driver as new as the toolkit that made it. An older one also lacks some calls, so its
 * version is asked first. */
static void start(void)
{
    static const char *const names[] = {CUDA_CALLS(CALL_NAME) NULL};
    const library loaded = library_load("libcuda.so.1", names, &cu);
    int version = 0;
    CUresult result = CUDA_SUCCESS;
    if (cu.cuDriverGetVersion && cu.cuDriverGetVersion(&version) == CUDA_SUCCESS &&
        version < CUDA_VERSION)
        (void)snprintf(failure, sizeof failure,
                       "the driver is for CUDA %d.%d, and this build of Sheaf needs one for CUDA "
                       "%d.%d or later",
                       version / 1000, version % 1000 / 10, CUDA_VERSION / 1000,
                       CUDA_VERSION % 1000 / 10);
    else if (!loaded.is_loaded)
        (void)snprintf(failure, sizeof failure, "the driver cannot be opened: %s", loaded.failure);
    else if ((result = cu.cuInit(0)) != CUDA_SUCCESS)
        (void)snprintf(failure, sizeof failure, "cuInit failed with CUDA error %d: %s", (int)result,
                       meaning_of(result));
}

bool cuda_is_started(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return *failure == '\0';
}

sheaf_status cuda_start(void)
{
    return cuda_is_started() ? SHEAF_OK
                             : FAIL(SHEAF_ERR_DEVICE, "there is no CUDA device: %s", failure);
}
