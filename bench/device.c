#include "device.h"

#include <stdio.h>
#include <string.h>

cl_command_queue the_queue(void)
{
    static cl_command_queue queue;
    cl_platform_id platforms[16];
    cl_uint count = 0;
    cl_device_id device = NULL;
    if (queue)
        return queue;
    clGetPlatformIDs(16, platforms, &count);
    for (cl_uint i = 0; i < 2 * count && !device; i++)
        clGetDeviceIDs(platforms[i < count ? i : i - count],
                       i < count ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    must(device ? SHEAF_OK : sheaf_fail(SHEAF_ERR_DEVICE, "there is no OpenCL device"));
    queue =
        clCreateCommandQueue(clCreateContext(NULL, 1, &device, NULL, NULL, NULL), device, 0, NULL);
    return queue;
}

static void free_ctx(void *ctx) { sheaf_ctx_free(ctx); }
static void free_buffer(void *buffer) { clReleaseMemObject(buffer); }

sheaf_ctx *queue_context(const char *options)
{
    sheaf_ctx *ctx = NULL;
    must(sheaf_ctx_from_queue(the_queue(), options, &ctx));
    return keep(ctx, free_ctx);
}

resident upload(sheaf_view values)
{
    cl_context context = NULL;
    clGetCommandQueueInfo(the_queue(), CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, values.shape[0] * sizeof(double),
                                   (void *)values.data, NULL);
    return (resident){the_queue(), keep(buffer, free_buffer), values.shape[0]};
}

sheaf_view view_of(resident r) { return sheaf_cl_array(SHEAF_F64, r.buffer, 0, r.count); }

timed *cub_case(const char *which, sheaf_view values)
{
#ifdef HAS_CUB
    void *array = cub_open(values.data, values.shape[0]);
    timed made = {.run = strcmp(which, "min") == 0   ? cub_min
                         : strcmp(which, "sum") == 0 ? cub_sum
                                                     : cub_sort,
                  .data = array};
    (void)snprintf(made.name, sizeof made.name, "CUB %s", which);
    if (array && keep(array, cub_close))
        return keep_copy(&made, sizeof made);
#endif
    return NULL;
}
