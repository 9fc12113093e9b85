#include "device.h"

#include <string.h>

#include "data.h"

cl_command_queue opencl_queue(void)
{
    static cl_command_queue queue;
    cl_platform_id platforms[16];
    cl_uint count = 0;
    cl_device_id device = NULL;
    if (queue)
        return queue;
    clGetPlatformIDs(16, platforms, &count);
    /* The platforms are searched twice: first for a GPU, and then for any device. */
    for (cl_uint i = 0; i < 2 * count && !device; i++)
        clGetDeviceIDs(platforms[i < count ? i : i - count],
                       i < count ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    must(device ? SHEAF_OK : sheaf_fail(SHEAF_ERR_DEVICE, "there is no OpenCL device"));
    queue =
        clCreateCommandQueue(clCreateContext(NULL, 1, &device, NULL, NULL, NULL), device, 0, NULL);
    return queue;
}

static void free_buffer(void *buffer) { clReleaseMemObject(buffer); }

sheaf_ctx *queue_context(const char *options)
{
    sheaf_ctx *ctx = NULL;
    must(sheaf_ctx_from_queue(opencl_queue(), options, &ctx));
    return keep_ctx(ctx);
}

static size_t bytes_of(sheaf_view dense)
{
    return elements_of(dense) * sheaf_type_size(dense.type);
}

resident upload(sheaf_view values)
{
    cl_context context = NULL;
    clGetCommandQueueInfo(opencl_queue(), CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    cl_mem buffer =
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes_of(values), (void *)values.data, NULL);
    return (resident){opencl_queue(), keep(buffer, free_buffer), values.shape[0]};
}

sheaf_view view_of(resident r) { return sheaf_cl_array(SHEAF_F64, r.buffer, 0, r.count); }

bool opencl_is_gpu(void)
{
    cl_device_id device = NULL;
    cl_device_type type = 0;
    clGetCommandQueueInfo(opencl_queue(), CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    return (type & CL_DEVICE_TYPE_GPU) != 0;
}

void *cub_array(sheaf_view values)
{
#ifdef HAS_CUB
    void *array = cub_open(values.data, values.shape[0]);
    if (array)
        return keep(array, cub_close);
#endif
    return NULL;
}

timed *cub_case(const char *which, void *array)
{
#ifdef HAS_CUB
    static const timed all[] = {{"CUB min", cub_min},
                                {"CUB max", cub_max},
                                {"CUB sum", cub_sum},
                                {"CUB integer sum", cub_integer_sum},
                                {"CUB sort", cub_sort}};
    for (size_t i = 0; array && i < sizeof all / sizeof *all; i++) {
        timed made = all[i];
        made.data = array;
        made.repeats = 1;
        if (strcmp(made.name + strlen("CUB "), which) == 0)
            return keep_copy(&made, sizeof made);
    }
#endif
    return NULL;
}

#ifdef HAS_CUB
static sheaf_ctx *stream_context(const char *options)
{
    sheaf_ctx *ctx = NULL;
    must(sheaf_ctx_from_stream(NULL, options, &ctx));
    return keep_ctx(ctx);
}

static sheaf_view copy_to_cuda(sheaf_view dense)
{
    return sheaf_cuda_strided(dense.type, keep(cuda_copy(dense.data, bytes_of(dense)), cuda_free),
                              dense.rank, dense.shape, NULL);
}
#endif

static sheaf_view copy_to_opencl(sheaf_view dense)
{
    return sheaf_cl_strided(dense.type, upload(dense).buffer, 0, dense.rank, dense.shape, NULL);
}

size_t back_ends_with(sheaf_view values, void *cub_data, back_end *found)
{
    size_t count = 0;
    size_t opencl_devices = 0;
#ifdef HAS_CUB
    if (cub_data)
        found[count++] =
            (back_end){"CUDA", stream_context, copy_to_cuda,
                       sheaf_cuda_array(values.type, cub_values(cub_data), values.shape[0])};
#endif
    must(sheaf_device_count(&opencl_devices));
    if (opencl_devices > 0)
        found[count++] =
            (back_end){"OpenCL", queue_context, copy_to_opencl, copy_to_opencl(values)};
    return count;
}
