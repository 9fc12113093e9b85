/* The machine's OpenCL devices, and what each can do. */
#ifndef SHEAF_DEVICE_OPENCL_CATALOG_H
#define SHEAF_DEVICE_OPENCL_CATALOG_H

#include "device/opencl/calls.h"

sheaf_status catalog_count(size_t *count);
sheaf_status catalog_find(size_t index, cl_device_id *id);
sheaf_status catalog_traits(cl_device_id id, traits *t);

#endif
