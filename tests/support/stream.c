#include "stream.h"

#include <dlfcn.h>

void *driver_call(const char *name)
{
    static void *library;
    if (!library)
        library = dlopen("libcuda.so.1", RTLD_NOW);
    void *call = library ? dlsym(library, name) : NULL;
    if (!call)
        abort();
    return call;
}

CUstream the_stream(void)
{
    static CUstream stream;
    CUcontext context = NULL;
    if (!stream) {
        CUDA(cuInit, 0);
        CUDA(cuDevicePrimaryCtxRetain, &context, 0);
        CUDA(cuCtxPushCurrent, context);
        CUDA(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    }
    return stream;
}

static void free_pointer(void *pointer) { CUDA_CALL(cuMemFree)((CUdeviceptr)pointer); }

void *kept_pointer(CUdeviceptr pointer)
{
    return own((void *)pointer, free_pointer); // NOLINT(performance-no-int-to-ptr)
}

void *pointer_copy(const void *bytes, size_t size)
{
    CUdeviceptr pointer = 0;
    CUstream stream = the_stream();
    CUDA(cuMemAlloc, &pointer, size);
    CUDA(cuMemcpyHtoDAsync, pointer, bytes, size, stream);
    CUDA(cuStreamSynchronize, stream);
    return kept_pointer(pointer);
}

static sheaf_status adopt(const char *options, sheaf_ctx **made)
{
    return sheaf_ctx_from_stream(the_stream(), options, made);
}

static void read_memory(void *memory, void *bytes, size_t size)
{
    CUDA(cuMemcpyDtoHAsync, bytes, (CUdeviceptr)memory, size, the_stream());
    CUDA(cuStreamSynchronize, the_stream());
}

static sheaf_view view(sheaf_type type, void *memory, size_t offset, size_t rank,
                       const size_t *shape, const ptrdiff_t *strides)
{
    return sheaf_cuda_strided(type, (char *)memory + offset, rank, shape, strides);
}

const back_end cuda_back_end = {"cuda", adopt, pointer_copy, read_memory, view};
