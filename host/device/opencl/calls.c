#include "device/opencl/calls.h"

#include <pthread.h>

opencl_calls cl;
static library loader;

static void load(void)
{
    static const char *const names[] = {OPENCL_CALLS(CALL_NAME) NULL};
    loader = library_load("libOpenCL.so.1", names, &cl);
}

bool opencl_is_loaded(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return loader.is_loaded;
}

sheaf_status opencl_load(void)
{
    return opencl_is_loaded()
               ? SHEAF_OK
               : FAIL(SHEAF_ERR_DEVICE,
                      "there is no OpenCL device: the loader cannot be opened: %s", loader.failure);
}

static const char *meaning_of(cl_int error)
{
    switch (error) {
    case CL_DEVICE_NOT_AVAILABLE: return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE: return "the driver has no compiler";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "the device is out of memory";
    case CL_OUT_OF_RESOURCES: return "the device is out of resources";
    case CL_OUT_OF_HOST_MEMORY: return "the driver is out of host memory";
    case CL_INVALID_COMMAND_QUEUE: return "the command queue is not valid";
    case CL_INVALID_MEM_OBJECT: return "the buffer is not valid";
    case CL_INVALID_BUFFER_SIZE: return "the buffer is too large for the device";
    default: return "see CL/cl.h";
    }
}

sheaf_status cl_status(cl_int error, const char *call)
{
    if (error == CL_SUCCESS)
        return SHEAF_OK;
    return FAIL(SHEAF_ERR_DEVICE, "%s failed with OpenCL error %d: %s", call, error,
                meaning_of(error));
}
