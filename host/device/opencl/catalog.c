#include "device/opencl/catalog.h"

#include <pthread.h>
#include <stdio.h>

#include <CL/cl_ext.h>

#include "simd/float_mode.h"

enum { MOST_PLATFORMS = 16, MOST_LISTED = 128, LONGEST_NAME = 1024, MOST_DIMENSIONS = 16 };

typedef struct catalog {
    cl_device_id ids[MOST_LISTED];
    size_t count;
} catalog;

static sheaf_status ask_platforms(catalog *c)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    const cl_int error = cl.clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count);
    if (error == CL_PLATFORM_NOT_FOUND_KHR)
        return SHEAF_OK;
    TRY(cl_status(error, "clGetPlatformIDs"));
    cl_int failure = CL_SUCCESS;
    for (size_t i = 0; i < lesser(platform_count, MOST_PLATFORMS) && c->count < MOST_LISTED; i++) {
        cl_uint found = 0;
        const cl_int listed =
            cl.clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, (cl_uint)(MOST_LISTED - c->count),
                              c->ids + c->count, &found);
        if (listed == CL_SUCCESS)
            c->count = lesser(c->count + found, MOST_LISTED);
        else if (listed != CL_DEVICE_NOT_FOUND)
            failure = listed;
    }
    /* A stale driver must not hide a working one. */
    return c->count > 0 ? SHEAF_OK : cl_status(failure, "clGetDeviceIDs");
}

/* The first call starts the drivers, whose threads inherit this one's floating-point mode. */
static sheaf_status list_devices(catalog *c)
{
    static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
    TRY(opencl_load());
    c->count = 0;
    pthread_mutex_lock(&starting);
    const float_mode callers = float_mode_enter();
    const sheaf_status status = ask_platforms(c);
    float_mode_leave(callers);
    pthread_mutex_unlock(&starting);
    return status;
}

static sheaf_status no_such_device(const catalog *c, size_t index)
{
    if (c->count == 0)
        return FAIL(SHEAF_ERR_DEVICE,
                    "there is no OpenCL device: no driver is installed, or none finds one");
    return FAIL(SHEAF_ERR_DEVICE, "there is no OpenCL device %zu: the last is %zu", index,
                c->count - 1);
}

sheaf_status catalog_count(size_t *count)
{
    catalog c = {.count = 0};
    if (opencl_is_loaded())
        TRY(list_devices(&c));
    *count = c.count;
    return SHEAF_OK;
}

sheaf_status catalog_find(size_t index, cl_device_id *id)
{
    catalog c;
    TRY(list_devices(&c));
    if (index >= c.count)
        return no_such_device(&c, index);
    *id = c.ids[index];
    return SHEAF_OK;
}

#define ASK(id, property, variable) \
    TRY_CL(clGetDeviceInfo, id, property, sizeof(variable), &(variable), NULL)

static sheaf_status ask_names(cl_device_id id, sheaf_device_info *info)
{
    char name[LONGEST_NAME];
    cl_platform_id platform = NULL;
    ASK(id, CL_DEVICE_NAME, name);
    (void)snprintf(info->name, sizeof info->name, "%.127s", name);
    TRY_CL(clGetDeviceInfo, id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    TRY_CL(clGetPlatformInfo, platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    (void)snprintf(info->platform, sizeof info->platform, "%.127s", name);
    return SHEAF_OK;
}

static sheaf_status ask_extensions(cl_device_id id, traits *t)
{
    size_t size = 0;
    TRY_CL(clGetDeviceInfo, id, CL_DEVICE_EXTENSIONS, 0, NULL, &size);
    char *listed = allocate(size + 1);
    if (!listed)
        return SHEAF_ERR_MEMORY;
    const cl_int error = cl.clGetDeviceInfo(id, CL_DEVICE_EXTENSIONS, size, listed, NULL);
    t->has_wide_atomics = strstr(listed, "cl_khr_int64_base_atomics") &&
                          strstr(listed, "cl_khr_int64_extended_atomics");
    release(listed);
    return cl_status(error, "clGetDeviceInfo");
}

sheaf_status catalog_traits(cl_device_id id, traits *t)
{
    cl_device_type type = 0;
    cl_device_fp_config singles = 0;
    cl_device_fp_config doubles = 0;
    size_t item_limits[MOST_DIMENSIONS] = {0};
    *t = (traits){0};
    TRY(ask_names(id, &t->info));
    TRY(ask_extensions(id, t));
    ASK(id, CL_DEVICE_TYPE, type);
    ASK(id, CL_DEVICE_SINGLE_FP_CONFIG, singles);
    ASK(id, CL_DEVICE_DOUBLE_FP_CONFIG, doubles);
    ASK(id, CL_DEVICE_GLOBAL_MEM_SIZE, t->info.memory_bytes);
    ASK(id, CL_DEVICE_MAX_COMPUTE_UNITS, t->info.compute_units);
    ASK(id, CL_DEVICE_HOST_UNIFIED_MEMORY, t->info.shares_host_memory);
    ASK(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, t->largest_group);
    ASK(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, item_limits);
    ASK(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, t->largest_allocation);
    t->info.is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
    t->info.has_f64 = doubles != 0;
    t->info.rounds_f32_division = (singles & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    t->is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0 && !t->info.is_gpu;
    t->keeps_subnormal_floats = (singles & CL_FP_DENORM) != 0;
    t->largest_group = lesser(t->largest_group, item_limits[0]);
    return SHEAF_OK;
}
