#include "opencl/catalog.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include <CL/cl_ext.h>

#include "base/portable.h"
#include "core/sized.h"
#include "opencl/preferred.h"
#include "simd/float_mode.h"

enum { MOST_PLATFORMS = 16, MOST_LISTED = 128, LONGEST_NAME = 1024, MOST_DIMENSIONS = 16 };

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

sheaf_status opencl_check_process(void)
{
    static _Atomic pid_t first_user;
    pid_t user = 0;
    if (atomic_compare_exchange_strong(&first_user, &user, getpid()) || user == getpid())
        return SHEAF_OK;
    return FAIL(SHEAF_ERR_DEVICE,
                "OpenCL cannot be used in a child that was forked after its first use");
}

typedef struct catalog {
    cl_device_id ids[MOST_LISTED];
    size_t count;
} catalog;

static sheaf_status ask_platforms(catalog *c)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    const cl_int error = clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count);
    if (error == CL_PLATFORM_NOT_FOUND_KHR)
        return SHEAF_OK;
    TRY(cl_status(error, "clGetPlatformIDs"));
    cl_int failure = CL_SUCCESS;
    for (size_t i = 0; i < lesser(platform_count, MOST_PLATFORMS) && c->count < MOST_LISTED; i++) {
        cl_uint found = 0;
        const cl_int listed =
            clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, (cl_uint)(MOST_LISTED - c->count),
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
    TRY(opencl_check_process());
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

sheaf_status catalog_traits(cl_device_id id, traits *t)
{
    cl_device_type type = 0;
    cl_device_fp_config singles = 0;
    cl_device_fp_config doubles = 0;
    size_t item_limits[MOST_DIMENSIONS] = {0};
    *t = (traits){0};
    TRY(ask_names(id, &t->info));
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
    t->is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0 && !t->info.is_gpu;
    t->keeps_subnormal_floats = (singles & CL_FP_DENORM) != 0;
    t->largest_group = lesser(t->largest_group, item_limits[0]);
    return SHEAF_OK;
}

sheaf_status device_preferred(size_t *index)
{
    catalog c;
    TRY(list_devices(&c));
    *index = 0;
    for (size_t i = c.count; i-- > 0;) {
        cl_device_type type = 0;
        ASK(c.ids[i], CL_DEVICE_TYPE, type);
        if (type & CL_DEVICE_TYPE_GPU)
            *index = i;
    }
    return c.count > 0 ? SHEAF_OK : no_such_device(&c, 0);
}

sheaf_status sheaf_device_count(size_t *count)
{
    REQUIRE(count);
    catalog c;
    TRY(list_devices(&c));
    *count = c.count;
    return SHEAF_OK;
}

sheaf_status sheaf_device_describe(size_t index, sheaf_device_info *info)
{
    REQUIRE(info);
    cl_device_id id = NULL;
    traits t;
    TRY(catalog_find(index, &id));
    TRY(catalog_traits(id, &t));
    return sized_write(info, &t.info, sizeof t.info, "sheaf_device_info");
}
