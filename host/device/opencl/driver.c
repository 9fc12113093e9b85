/* The driver's table, for OpenCL. */
#include <stdio.h>

#include "device/opencl/catalog.h"

/* Sheaf has queues of its own even in a caller's context, since it needs them in order and
 * timed. */
typedef struct connection {
    cl_device_id id;
    traits traits;
    cl_uint vendor;
    cl_context context;
    cl_command_queue caller_queue; /* or null */
    cl_command_queue compute, uploads;
} connection;

static sheaf_status describe(size_t index, traits *t)
{
    cl_device_id id = NULL;
    TRY(catalog_find(index, &id));
    return catalog_traits(id, t);
}

static sheaf_status connect(cl_device_id id, cl_command_queue caller_queue, void **made, traits *t)
{
    cl_int error = CL_SUCCESS;
    connection *c = *made = allocate(sizeof *c);
    if (!c)
        return SHEAF_ERR_MEMORY;
    c->id = id;
    TRY(catalog_traits(id, &c->traits));
    TRY_CL(clGetDeviceInfo, id, CL_DEVICE_VENDOR_ID, sizeof c->vendor, &c->vendor, NULL);
    *t = c->traits;
    if (caller_queue) {
        TRY_CL(clRetainCommandQueue, caller_queue);
        c->caller_queue = caller_queue;
        TRY_CL(clGetCommandQueueInfo, caller_queue, CL_QUEUE_CONTEXT, sizeof(cl_context),
               &c->context, NULL);
    } else {
        c->context = cl.clCreateContext(NULL, 1, &id, NULL, NULL, &error);
        TRY(cl_status(error, "clCreateContext"));
    }
    c->compute = cl.clCreateCommandQueue(c->context, id, CL_QUEUE_PROFILING_ENABLE, &error);
    TRY(cl_status(error, "clCreateCommandQueue"));
    c->uploads = cl.clCreateCommandQueue(c->context, id, CL_QUEUE_PROFILING_ENABLE, &error);
    return cl_status(error, "clCreateCommandQueue");
}

static sheaf_status open_numbered(size_t index, void **made, traits *t)
{
    cl_device_id id = NULL;
    TRY(catalog_find(index, &id));
    return connect(id, NULL, made, t);
}

static sheaf_status adopt(void *queue, void **made, traits *t)
{
    cl_device_id id = NULL;
    TRY(opencl_load());
    TRY_CL(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &id, NULL);
    return connect(id, queue, made, t);
}

static void close_connection(void *own)
{
    connection *c = own;
    if (c->uploads)
        cl.clReleaseCommandQueue(c->uploads);
    if (c->compute)
        cl.clReleaseCommandQueue(c->compute);
    if (c->caller_queue)
        cl.clReleaseCommandQueue(c->caller_queue);
    else if (c->context)
        cl.clReleaseContext(c->context);
    release(c);
}

static sheaf_status check_view(void *own, const stream *s, bool is_written)
{
    enum { INTEL = 0x8086 };
    const connection *c = own;
    cl_context context = NULL;
    cl_mem_flags flags = 0;
    size_t size = 0;
    TRY_CL(clGetMemObjectInfo, s->buffer, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL);
    TRY_CL(clGetMemObjectInfo, s->buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    TRY_CL(clGetMemObjectInfo, s->buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    if (context != c->context)
        return FAIL(
            SHEAF_ERR_ARGUMENT,
            "the buffer of the %s belongs to another OpenCL context: use sheaf_ctx_from_queue",
            s->role);
    if (!is_written && flags & CL_MEM_WRITE_ONLY)
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "the buffer of the %s is CL_MEM_WRITE_ONLY, so kernels cannot read it",
                    s->role);
    if (is_written && flags & (CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS))
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "the flags of the buffer of the %s must let both kernels and the host write it",
                    s->role);
    /* On Intel's GPUs, a kernel can address more than the largest allocation only if it was built
     * with a vendor-specific flag. */
    if (c->vendor == INTEL && c->traits.info.is_gpu && size > c->traits.largest_allocation)
        return FAIL(
            SHEAF_ERR_UNSUPPORTED,
            "the buffer of the %s has %zu bytes, and kernels on %s address at most %" PRIu64,
            s->role, size, c->traits.info.name, c->traits.largest_allocation);
    if (s->covered.begin < 0 || (uint64_t)s->covered.end > size)
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "the view of the %s covers bytes %" PRId64 " to %" PRId64 " of a buffer of %zu",
                    s->role, s->covered.begin, s->covered.end, size);
    return SHEAF_OK;
}

static sheaf_status wait_for_caller(void *own)
{
    const connection *c = own;
    return c->caller_queue ? cl_status(cl.clFinish(c->caller_queue), "clFinish") : SHEAF_OK;
}

static sheaf_status create_buffer(const connection *c, cl_mem_flags flags, size_t size,
                                  const void *bytes, void **buffer)
{
    cl_int error = CL_SUCCESS;
    *buffer = cl.clCreateBuffer(c->context, flags, size, (void *)bytes, &error);
    return cl_status(error, "clCreateBuffer");
}

static sheaf_status allocate_buffer(void *own, size_t size, void **buffer)
{
    return create_buffer(own, CL_MEM_READ_WRITE, size, NULL, buffer);
}

/* Intel's GPUs take read-only pages, such as a mapped file's, only if the host promises not to
 * write. */
static sheaf_status share(void *own, const void *bytes, size_t size, void **buffer)
{
    return create_buffer(own, CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS | CL_MEM_USE_HOST_PTR, size,
                         bytes, buffer);
}

static void free_buffer(void *buffer) { cl.clReleaseMemObject(buffer); }

static sheaf_status pin(void *own, size_t size, void **pinned, char **bytes)
{
    const connection *c = own;
    cl_int error = CL_SUCCESS;
    TRY(create_buffer(c, CL_MEM_ALLOC_HOST_PTR, size, NULL, pinned));
    *bytes = cl.clEnqueueMapBuffer(c->uploads, *pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                   size, 0, NULL, NULL, &error);
    if (error != CL_SUCCESS)
        free_buffer(*pinned);
    return cl_status(error, "clEnqueueMapBuffer");
}

static void unpin(void *own, void *pinned, char *bytes)
{
    const connection *c = own;
    cl.clEnqueueUnmapMemObject(c->uploads, pinned, bytes, 0, NULL, NULL);
    cl.clFinish(c->uploads);
    free_buffer(pinned);
}

static sheaf_status fail_with_log(const connection *c, cl_program program, cl_int error)
{
    size_t size = 0;
    TRY_CL(clGetProgramBuildInfo, program, c->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = allocate(size + 1);
    if (!log)
        return SHEAF_ERR_MEMORY;
    cl.clGetProgramBuildInfo(program, c->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    set_last_error("clBuildProgram failed with OpenCL error %d. The compiler's log:\n%s", error,
                   log);
    release(log);
    return SHEAF_ERR_DEVICE;
}

static sheaf_status build(void *own, const program_recipe *recipe, void **program)
{
    const connection *c = own;
    const traits *t = &c->traits;
    /* Oclgrind cannot run some instructions that its own optimiser and inliner emit. */
    const bool is_simulated = strcmp(t->info.platform, "Oclgrind") == 0;
    const bool has_prelude = *recipe->prelude != '\0';
    const char *texts[] = {recipe->prelude, recipe->text->source};
    char options[256];
    cl_int error = CL_SUCCESS;
    (void)snprintf(
        options, sizeof options,
        "-w -cl-std=CL1.2 -DELEM_BITS=%zu -DELEM_FLOAT=%d -DCPU_SHAPE=%d -DHAS_WIDE_REAL=%u "
        "-DKEEPS_SUBNORMALS=%d -DHAS_WIDE_ATOMICS=%d%s%s",
        8 * width_of(recipe->element), is_float(recipe->element), recipe->cpu_shape,
        t->info.has_f64, t->keeps_subnormal_floats, t->has_wide_atomics,
        t->info.rounds_f32_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
        is_simulated ? " -cl-opt-disable -DINLINE=static" : "");
    *program = cl.clCreateProgramWithSource(c->context, 1U + has_prelude, texts + !has_prelude,
                                            NULL, &error);
    TRY(cl_status(error, "clCreateProgramWithSource"));
    error = cl.clBuildProgram(*program, 1, &c->id, options, NULL, NULL);
    if (error == CL_SUCCESS)
        return SHEAF_OK;
    const sheaf_status status = fail_with_log(c, *program, error);
    cl.clReleaseProgram(*program);
    return status;
}

static void free_program(void *program) { cl.clReleaseProgram(program); }
static void free_kernel(void *handle) { cl.clReleaseKernel(handle); }

static sheaf_status find_kernel(void *own, void *program, const char *entry, kernel *found)
{
    const connection *c = own;
    cl_int error = CL_SUCCESS;
    found->handle = cl.clCreateKernel(program, entry, &error);
    TRY(cl_status(error, "clCreateKernel"));
    error = cl.clGetKernelWorkGroupInfo(found->handle, c->id, CL_KERNEL_WORK_GROUP_SIZE,
                                        sizeof found->group_size, &found->group_size, NULL);
    if (error != CL_SUCCESS)
        free_kernel(found->handle);
    return cl_status(error, "clGetKernelWorkGroupInfo");
}

static sheaf_status launch(const connection *c, const command *what, cl_event *event)
{
    const kernel k = what->kernel;
    const size_t items = what->groups * k.group_size;
    for (cl_uint i = 0; i < what->buffer_count; i++)
        TRY_CL(clSetKernelArg, k.handle, i, sizeof(cl_mem),
               what->buffers[i] ? &what->buffers[i] : NULL);
    TRY_CL(clSetKernelArg, k.handle, (cl_uint)what->buffer_count, what->size, what->bytes);
    TRY_CL(clEnqueueNDRangeKernel, c->compute, k.handle, 1, NULL, &items, &k.group_size, 0, NULL,
           event);
    return SHEAF_OK;
}

static sheaf_status submit(void *own, const command *what, void **made)
{
    const connection *c = own;
    cl_command_queue queue = what->kind == COMMAND_UPLOAD ? c->uploads : c->compute;
    cl_event *event = (cl_event *)made;
    if (what->kind == COMMAND_LAUNCH)
        return launch(c, what, event);
    if (what->kind == COMMAND_READ)
        TRY_CL(clEnqueueReadBuffer, queue, what->buffers[0], CL_FALSE, what->offset, what->size,
               what->bytes, 0, NULL, event);
    else
        TRY_CL(clEnqueueWriteBuffer, queue, what->buffers[0], CL_FALSE, what->offset, what->size,
               what->bytes, 0, NULL, event);
    TRY_CL(clFlush, queue);
    if (what->kind == COMMAND_UPLOAD)
        TRY_CL(clEnqueueBarrierWithWaitList, c->compute, 1, event, NULL);
    return SHEAF_OK;
}

static sheaf_status wait_for(void *own, double *seconds)
{
    cl_event event = own;
    cl_ulong start = 0;
    cl_ulong end = 0;
    const cl_int error = cl.clWaitForEvents(1, &event);
    if (!seconds)
        return SHEAF_OK;
    TRY(cl_status(error, "clWaitForEvents"));
    TRY_CL(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    TRY_CL(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    *seconds = (double)(end - start) / 1e9;
    return SHEAF_OK;
}

static void free_event(void *own, void *event) { cl.clReleaseEvent(event); }

const driver opencl_driver = {.name = "OpenCL",
                              .api = API_OPENCL,
                              .count = catalog_count,
                              .describe = describe,
                              .open = open_numbered,
                              .adopt = adopt,
                              .close = close_connection,
                              .check_view = check_view,
                              .wait_for_caller = wait_for_caller,
                              .allocate = allocate_buffer,
                              .share = share,
                              .free = free_buffer,
                              .pin = pin,
                              .unpin = unpin,
                              .build = build,
                              .free_program = free_program,
                              .find_kernel = find_kernel,
                              .free_kernel = free_kernel,
                              .submit = submit,
                              .wait = wait_for,
                              .free_event = free_event};
