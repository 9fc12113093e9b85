/* The OpenCL loader's calls. */
#ifndef SHEAF_DEVICE_OPENCL_CALLS_H
#define SHEAF_DEVICE_OPENCL_CALLS_H

#include "device/driver.h"
#include "device/library.h"
#include "sheaf/opencl.h"

// clang-format off
#define OPENCL_CALLS(X) \
    X(clBuildProgram) X(clCreateBuffer) X(clCreateCommandQueue) X(clCreateContext) \
    X(clCreateKernel) X(clCreateProgramWithSource) X(clEnqueueBarrierWithWaitList) \
    X(clEnqueueMapBuffer) X(clEnqueueNDRangeKernel) X(clEnqueueReadBuffer) \
    X(clEnqueueUnmapMemObject) X(clEnqueueWriteBuffer) X(clFinish) X(clFlush) \
    X(clGetCommandQueueInfo) X(clGetDeviceIDs) X(clGetDeviceInfo) X(clGetEventProfilingInfo) \
    X(clGetKernelWorkGroupInfo) X(clGetMemObjectInfo) X(clGetPlatformIDs) X(clGetPlatformInfo) \
    X(clGetProgramBuildInfo) X(clReleaseCommandQueue) X(clReleaseContext) X(clReleaseEvent) \
    X(clReleaseKernel) X(clReleaseMemObject) X(clReleaseProgram) X(clRetainCommandQueue) \
    X(clSetKernelArg) X(clWaitForEvents)
// clang-format on

typedef struct opencl_calls {
    OPENCL_CALLS(CALL_MEMBER)
} opencl_calls;

/* Both open the loader, and `cl` may be used once either succeeds. opencl_load also reports why it
 * failed. */
bool opencl_is_loaded(void);
sheaf_status opencl_load(void);
extern opencl_calls cl;

/* Turns any error but CL_SUCCESS into one that names the call. */
sheaf_status cl_status(cl_int error, const char *call);

#define TRY_CL(function, ...) TRY(cl_status(cl.function(__VA_ARGS__), #function))

#endif
