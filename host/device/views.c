/* Views of a caller's device memory. */
#include "core/view.h"
#include "sheaf/cuda.h"

static sheaf_view on_device(sheaf_view view, device_api api, void *buffer, size_t byte_offset)
{
    view.buffer = buffer;
    view.offset = byte_offset;
    view.spare[API_OF_VIEW] = api;
    return view;
}

/* The rest of the library assumes that a buffer is aligned. So the pointer is rounded down, and the
 * remainder becomes the offset. */
static sheaf_view at_pointer(sheaf_view view, const void *pointer)
{
    enum { ALIGNMENT = 256 };
    const size_t offset = (uintptr_t)pointer % ALIGNMENT;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the host never reads through it
    return on_device(view, API_CUDA, (void *)((uintptr_t)pointer - offset), offset);
}

sheaf_view sheaf_cuda_array(sheaf_type type, const void *device_pointer, size_t count)
{
    return at_pointer(sheaf_array(type, NULL, count), device_pointer);
}

sheaf_view sheaf_cuda_strided(sheaf_type type, const void *first, size_t rank, const size_t *shape,
                              const ptrdiff_t *byte_strides)
{
    return at_pointer(sheaf_strided(type, NULL, rank, shape, byte_strides), first);
}

#ifdef HAS_OPENCL
#include "sheaf/opencl.h"

sheaf_view sheaf_cl_array(sheaf_type type, cl_mem buffer, size_t byte_offset, size_t count)
{
    return on_device(sheaf_array(type, NULL, count), API_OPENCL, buffer, byte_offset);
}

sheaf_view sheaf_cl_strided(sheaf_type type, cl_mem buffer, size_t byte_offset, size_t rank,
                            const size_t *shape, const ptrdiff_t *byte_strides)
{
    return on_device(sheaf_strided(type, NULL, rank, shape, byte_strides), API_OPENCL, buffer,
                     byte_offset);
}
#endif
