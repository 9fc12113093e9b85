/* Stands in for each driver that the build lacks. No device opens, so the other calls are null. */
#include "device/driver.h"

#define ABSENT_DRIVER(variable, api, name, option)                                                 \
    static sheaf_status describe_##api(size_t index, traits *t)                                    \
    {                                                                                              \
        return FAIL(SHEAF_ERR_DEVICE, "there is no " name " device: Sheaf was built without " name \
                                      " (" option "=OFF)");                                        \
    }                                                                                              \
    const driver variable = {name, api, count_none, describe_##api};

__attribute__((unused)) static sheaf_status count_none(size_t *count)
{
    *count = 0;
    return SHEAF_OK;
}

#ifndef HAS_OPENCL
ABSENT_DRIVER(opencl_driver, API_OPENCL, "OpenCL", "SHEAF_OPENCL")
#endif
#ifndef HAS_CUDA
ABSENT_DRIVER(cuda_driver, API_CUDA, "CUDA", "SHEAF_CUDA")
#endif
