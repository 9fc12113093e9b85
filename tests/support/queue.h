/* OpenCL objects of a caller's own. */
#ifndef SHEAF_TESTS_QUEUE_H
#define SHEAF_TESTS_QUEUE_H

#include "caller.h"
#include "sheaf/opencl.h"

typedef struct opencl_caller {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} opencl_caller;

const opencl_caller *the_opencl_caller(void);
cl_mem buffer_copy(const void *bytes, size_t size);

#endif
