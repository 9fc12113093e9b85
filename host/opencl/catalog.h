/* The machine's OpenCL devices, and what each can do. */
#ifndef SHEAF_OPENCL_CATALOG_H
#define SHEAF_OPENCL_CATALOG_H

#include <stdbool.h>

#include "core/status.h"
#include "sheaf/opencl.h"

/* Fails in the name of the call, unless the error is CL_SUCCESS. */
sheaf_status cl_status(cl_int error, const char *call);

#define TRY_CL(function, ...) TRY(cl_status(function(__VA_ARGS__), #function))

/* Refuses in a child forked after OpenCL was first used, where a driver's threads are gone. */
sheaf_status opencl_check_process(void);

typedef struct traits {
    sheaf_device_info info;
    bool is_cpu;
    bool keeps_subnormal_floats;
    size_t largest_group;
    uint64_t largest_allocation;
} traits;

sheaf_status catalog_find(size_t index, cl_device_id *id);
sheaf_status catalog_traits(cl_device_id id, traits *t);

#endif
