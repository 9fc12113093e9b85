/* OpenCL objects of a caller's own. */
#ifndef SHEAF_TESTS_QUEUE_H
#define SHEAF_TESTS_QUEUE_H

#include "harness.h"
#include "sheaf/opencl.h"

typedef struct caller {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    sheaf_ctx *ctx; /* on that queue, with the options of the context under test */
} caller;

/* One serves the whole program, so that kernels are built once. */
const caller *the_caller(void);
cl_mem device_copy(const void *bytes, size_t size);

#endif
