/* Views of a caller's buffers. */
#include "sheaf/opencl.h"

static sheaf_view in_buffer(sheaf_view view, cl_mem buffer, size_t byte_offset)
{
    view.buffer = buffer;
    view.offset = byte_offset;
    return view;
}

sheaf_view sheaf_cl_array(sheaf_type type, cl_mem buffer, size_t byte_offset, size_t count)
{
    return in_buffer(sheaf_array(type, NULL, count), buffer, byte_offset);
}

sheaf_view sheaf_cl_strided(sheaf_type type, cl_mem buffer, size_t byte_offset, size_t rank,
                            const size_t *shape, const ptrdiff_t *byte_strides)
{
    return in_buffer(sheaf_strided(type, NULL, rank, shape, byte_strides), buffer, byte_offset);
}
