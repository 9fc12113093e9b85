#include "queue.h"

/* The device that bare "opencl" names. */
static cl_device_id preferred_device(void)
{
    cl_platform_id platforms[16];
    cl_uint count = 0;
    cl_device_id device = NULL;
    assert_int_equal(clGetPlatformIDs(16, platforms, &count), CL_SUCCESS);
    for (cl_uint i = 0; i < 2 * count; i++)
        if (clGetDeviceIDs(platforms[i < count ? i : i - count],
                           i < count ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_ALL, 1, &device,
                           NULL) == CL_SUCCESS)
            break;
    return device;
}

const caller *the_caller(void)
{
    static caller c;
    if (!c.ctx) {
        const char *options = strchr(ctx_spec, ':');
        c.device = preferred_device();
        c.context = clCreateContext(NULL, 1, &c.device, NULL, NULL, NULL);
        c.queue = clCreateCommandQueue(c.context, c.device, 0, NULL);
        OK(sheaf_ctx_from_queue(c.queue, options ? options + 1 : NULL, &c.ctx));
    }
    return &c;
}

static void release_buffer(void *buffer) { clReleaseMemObject(buffer); }

cl_mem device_copy(const void *bytes, size_t size)
{
    return own(
        clCreateBuffer(the_caller()->context, CL_MEM_COPY_HOST_PTR, size, (void *)bytes, NULL),
        release_buffer);
}
