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

const opencl_caller *the_opencl_caller(void)
{
    static opencl_caller c;
    if (!c.queue) {
        c.device = preferred_device();
        c.context = clCreateContext(NULL, 1, &c.device, NULL, NULL, NULL);
        c.queue = clCreateCommandQueue(c.context, c.device, 0, NULL);
    }
    return &c;
}

static void release_buffer(void *buffer) { clReleaseMemObject(buffer); }

cl_mem buffer_copy(const void *bytes, size_t size)
{
    return own(clCreateBuffer(the_opencl_caller()->context, CL_MEM_COPY_HOST_PTR, size,
                              (void *)bytes, NULL),
               release_buffer);
}

static sheaf_status adopt(const char *options, sheaf_ctx **made)
{
    return sheaf_ctx_from_queue(the_opencl_caller()->queue, options, made);
}

static void *copy(const void *bytes, size_t size) { return buffer_copy(bytes, size); }

static void read_buffer(void *memory, void *bytes, size_t size)
{
    assert_int_equal(clEnqueueReadBuffer(the_opencl_caller()->queue, memory, CL_TRUE, 0, size,
                                         bytes, 0, NULL, NULL),
                     CL_SUCCESS);
}

static sheaf_view view(sheaf_type type, void *memory, size_t offset, size_t rank,
                       const size_t *shape, const ptrdiff_t *strides)
{
    return sheaf_cl_strided(type, memory, offset, rank, shape, strides);
}

const back_end opencl_back_end = {"opencl", adopt, copy, read_buffer, view};
