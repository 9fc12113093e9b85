/* Combining data that is already on an OpenCL device. Only partial accumulators cross to the
 * host. */
#ifndef SHEAF_OPENCL_H
#define SHEAF_OPENCL_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include "sheaf/acc.h"

/* A context whose one member is the queue's device. `options` are those of "opencl:" in a spec,
 * such as "group=128", or null.
 *
 * An add runs after the work already in the queue, even an out-of-order queue, and has finished
 * with its input when it returns. The context holds a reference to the queue until it is freed, and
 * so does a grid while it has cells on the device. */
SHEAF_API sheaf_status sheaf_ctx_from_queue(cl_command_queue queue, const char *options,
                                            sheaf_ctx **ctx);

/* Like sheaf_array and sheaf_strided, with the first element `byte_offset` into a buffer of the
 * queue's OpenCL context. They serve as values, mask, second operand, keys or cell numbers, and can
 * be mixed with views of host memory or of other buffers. A view takes no reference, and an add
 * checks it against the buffer's size. */
SHEAF_API sheaf_view sheaf_cl_array(sheaf_type type, cl_mem buffer, size_t byte_offset,
                                    size_t count);
SHEAF_API sheaf_view sheaf_cl_strided(sheaf_type type, cl_mem buffer, size_t byte_offset,
                                      size_t rank, const size_t *shape,
                                      const ptrdiff_t *byte_strides);

#endif
