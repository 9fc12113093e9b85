/* Combining data that is already on a CUDA card. This needs no CUDA header, and Sheaf links nothing
 * of CUDA's: it opens the driver when it is first needed. */
#ifndef SHEAF_CUDA_H
#define SHEAF_CUDA_H

#include "sheaf/acc.h"

/* A context whose one member is the stream's card. `stream` is a CUstream or a cudaStream_t of that
 * card's primary context, which is the one that the CUDA runtime uses. Null is the default stream
 * of this thread's card. `options` are those of "cuda:" in a spec, such as "group=128", or null.
 *
 * A call runs after the work already in the stream, and has finished with its input and its output
 * when it returns. The stream must outlive the calls that use the context. A context made from a
 * spec with "cuda" does the same with the default stream.
 *
 * Before cudaDeviceReset, free the contexts on that card, and the grids that have cells there. */
SHEAF_API sheaf_status sheaf_ctx_from_stream(void *stream, const char *options, sheaf_ctx **ctx);

/* Like sheaf_array and sheaf_strided, for memory of the context's card or managed memory. They can
 * be used wherever a view is read, and mixed with views of host memory. Any other pointer, or a
 * view that leaves its allocation, gives SHEAF_ERR_ARGUMENT. */
SHEAF_API sheaf_view sheaf_cuda_array(sheaf_type type, const void *device_pointer, size_t count);
SHEAF_API sheaf_view sheaf_cuda_strided(sheaf_type type, const void *first, size_t rank,
                                        const size_t *shape, const ptrdiff_t *byte_strides);

/* Cards are numbered as in "cuda:N". There are none if the driver is missing or too old, or if
 * Sheaf was built without CUDA. The error from sheaf_cuda_device_describe then gives the reason. */
SHEAF_API sheaf_status sheaf_cuda_device_count(size_t *count);
SHEAF_API sheaf_status sheaf_cuda_device_describe(size_t index, sheaf_device_info *info);

#endif
