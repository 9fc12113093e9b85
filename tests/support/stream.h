/* CUDA objects of a caller's own, from whichever driver the program finds. */
#ifndef SHEAF_SUPPORT_STREAM_H
#define SHEAF_SUPPORT_STREAM_H

#include <cuda.h>

#include "caller.h"

void *driver_call(const char *name);
#define NAME_OF_CALL(name) #name
#define CUDA_CALL(name) ((__typeof__(name) *)driver_call(NAME_OF_CALL(name)))
#define CUDA(name, ...) assert_int_equal(CUDA_CALL(name)(__VA_ARGS__), CUDA_SUCCESS)

/* Of the first card, whose primary context this also makes current. */
CUstream the_stream(void);

/* They are freed when the test ends. */
void *kept_pointer(CUdeviceptr pointer);
void *pointer_copy(const void *bytes, size_t size);

#endif
