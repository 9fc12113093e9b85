#include <dlfcn.h>

#include "faults.h"
#include "queue.h"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

fault_plan driver;

typedef void context_callback(const char *, const void *, size_t, void *);
typedef void build_callback(cl_program, void *);

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static bool fails(void) { return next_call_fails(&driver); }

static void *refused(cl_int *error)
{
    if (error)
        *error = CL_OUT_OF_RESOURCES;
    return NULL;
}

static void *counted(void *object)
{
    driver.objects += object != NULL;
    return object;
}

static cl_int with_event(cl_int error, const cl_event *event)
{
    driver.objects += error == CL_SUCCESS && event;
    return error;
}

cl_int clGetPlatformIDs(cl_uint most, cl_platform_id *ids, cl_uint *count)
{
    return fails() ? CL_OUT_OF_RESOURCES : REAL(clGetPlatformIDs)(most, ids, count);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint most, cl_device_id *ids,
                      cl_uint *count)
{
    return fails() ? CL_OUT_OF_RESOURCES : REAL(clGetDeviceIDs)(platform, type, most, ids, count);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *ids, context_callback *notify, void *user,
                           cl_int *error)
{
    return fails() ? refused(error)
                   : counted(REAL(clCreateContext)(properties, count, ids, notify, user, error));
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id id,
                                      cl_command_queue_properties properties, cl_int *error)
{
    return fails() ? refused(error)
                   : counted(REAL(clCreateCommandQueue)(context, id, properties, error));
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *lengths, cl_int *error)
{
    return fails()
               ? refused(error)
               : counted(REAL(clCreateProgramWithSource)(context, count, texts, lengths, error));
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *error)
{
    return fails() ? refused(error) : counted(REAL(clCreateKernel)(program, name, error));
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *error)
{
    if (fails())
        return refused(error);
    if (flags == CL_MEM_READ_WRITE)
        note_device_bytes(&driver, (long)size);
    if (flags & CL_MEM_USE_HOST_PTR) {
        driver.shared_buffers++;
        driver.awkward_shared_buffers +=
            (uintptr_t)host % 4096 != 0 || size % 64 != 0 || !(flags & CL_MEM_HOST_NO_ACCESS);
    }
    return counted(REAL(clCreateBuffer)(context, flags, size, host, error));
}

cl_int clReleaseMemObject(cl_mem buffer)
{
    cl_mem_flags flags = 0;
    size_t size = 0;
    clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    if (flags == CL_MEM_READ_WRITE)
        note_device_bytes(&driver, -(long)size);
    driver.objects--;
    return REAL(clReleaseMemObject)(buffer);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, cl_uint waits,
                         const cl_event *wait_list, cl_event *event, cl_int *error)
{
    return fails() ? refused(error)
                   : counted(REAL(clEnqueueMapBuffer)(queue, buffer, blocking, flags, offset, size,
                                                      waits, wait_list, event, error));
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *ids,
                      const char *options, build_callback *notify, void *user)
{
    driver.builds++;
    driver.builds_with_rounded_division += strstr(options, "correctly-rounded-divide-sqrt") != NULL;
    return fails() ? CL_OUT_OF_RESOURCES
                   : REAL(clBuildProgram)(program, count, ids, options, notify, user);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id id, cl_kernel_work_group_info name,
                                size_t size, void *value, size_t *needed)
{
    return fails() ? CL_OUT_OF_RESOURCES
                   : REAL(clGetKernelWorkGroupInfo)(kernel, id, name, size, value, needed);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    return fails() ? CL_OUT_OF_RESOURCES : REAL(clSetKernelArg)(kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint waits, const cl_event *wait_list, cl_event *event)
{
    note_launch(&driver);
    return fails()
               ? CL_OUT_OF_RESOURCES
               : with_event(REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global,
                                                         local, waits, wait_list, event),
                            event);
}

/* A transfer may read its source until it has been waited for. Reading the source of this thread's
 * last one that late lets AddressSanitizer see, every time, if it was freed too soon. */
static _Thread_local struct {
    cl_event event;
    const volatile char *source;
} last_write;

static void finish_write(cl_event event)
{
    if (event == last_write.event) {
        (void)*last_write.source;
        last_write.event = NULL;
    }
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void *host, cl_uint waits, const cl_event *wait_list,
                            cl_event *event)
{
    driver.bytes_written += (long)size;
    if (fails())
        return CL_OUT_OF_RESOURCES;
    const cl_int error = REAL(clEnqueueWriteBuffer)(queue, buffer, blocking, offset, size, host,
                                                    waits, wait_list, event);
    last_write.event = error == CL_SUCCESS && event ? *event : NULL;
    last_write.source = host;
    return with_event(error, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void *host, cl_uint waits, const cl_event *wait_list,
                           cl_event *event)
{
    driver.bytes_read += (long)size;
    return fails() ? CL_OUT_OF_RESOURCES
                   : with_event(REAL(clEnqueueReadBuffer)(queue, buffer, blocking, offset, size,
                                                          host, waits, wait_list, event),
                                event);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waits,
                                    const cl_event *wait_list, cl_event *event)
{
    return fails() ? CL_OUT_OF_RESOURCES
                   : with_event(REAL(clEnqueueBarrierWithWaitList)(queue, waits, wait_list, event),
                                event);
}

cl_int clFlush(cl_command_queue queue)
{
    return fails() ? CL_OUT_OF_RESOURCES : REAL(clFlush)(queue);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t size, void *value,
                               size_t *needed)
{
    return fails() ? CL_OUT_OF_RESOURCES
                   : REAL(clGetEventProfilingInfo)(event, name, size, value, needed);
}

/* A real failure here means that the command has died, so the command is first allowed to end. */
cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    finish_write(*events);
    const cl_int error = REAL(clWaitForEvents)(count, events);
    return fails() ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : error;
}

cl_int clGetDeviceInfo(cl_device_id id, cl_device_info name, size_t size, void *value,
                       size_t *needed)
{
    if (fails())
        return CL_OUT_OF_RESOURCES;
    const cl_int error = REAL(clGetDeviceInfo)(id, name, size, value, needed);
    if (name == CL_DEVICE_DOUBLE_FP_CONFIG && driver.hides_f64)
        *(cl_device_fp_config *)value = 0;
    if (name == CL_DEVICE_EXTENSIONS && value && driver.hides_extensions)
        *(char *)value = '\0';
    if (name == CL_DEVICE_SINGLE_FP_CONFIG && driver.hides_rounded_division)
        *(cl_device_fp_config *)value &= ~(cl_device_fp_config)CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    if (name == CL_DEVICE_TYPE && driver.poses_as_intel_gpu)
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (name == CL_DEVICE_VENDOR_ID && driver.poses_as_intel_gpu)
        *(cl_uint *)value = 0x8086;
    if (name == CL_DEVICE_GLOBAL_MEM_SIZE && driver.memory_bytes > 0)
        *(cl_ulong *)value = driver.memory_bytes;
    if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE && driver.memory_bytes > 0)
        *(cl_ulong *)value = driver.memory_bytes / 4;
    return error;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void *host, cl_uint waits,
                               const cl_event *wait_list, cl_event *event)
{
    driver.objects--;
    return REAL(clEnqueueUnmapMemObject)(queue, buffer, host, waits, wait_list, event);
}

#define COUNT_REFERENCE(name, type, change) \
    cl_int name(type object)                \
    {                                       \
        driver.objects += (change);         \
        return REAL(name)(object);          \
    }

COUNT_REFERENCE(clRetainCommandQueue, cl_command_queue, 1)
COUNT_REFERENCE(clReleaseCommandQueue, cl_command_queue, -1)
COUNT_REFERENCE(clReleaseContext, cl_context, -1)
COUNT_REFERENCE(clReleaseProgram, cl_program, -1)
COUNT_REFERENCE(clReleaseKernel, cl_kernel, -1)
COUNT_REFERENCE(clReleaseEvent, cl_event, -1)

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
