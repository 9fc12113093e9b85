/* Device memory, and the host memory that transfers go through. */
#include "opencl/driver.h"

/* Small buffers start this large, so that a run of small adds makes each only once. */
enum { SMALLEST_BUFFER = 65536 };

void device_memory_release(device_memory *m)
{
    if (m->buffer)
        clReleaseMemObject(m->buffer);
    *m = (device_memory){0};
}

sheaf_status device_memory_reserve(device *d, device_memory *m, size_t bytes)
{
    if (bytes <= m->capacity)
        return SHEAF_OK;
    bytes = greater(bytes, SMALLEST_BUFFER);
    cl_int error = CL_SUCCESS;
    device_memory_release(m);
    m->buffer = clCreateBuffer(d->context, CL_MEM_READ_WRITE, bytes, NULL, &error);
    TRY(cl_status(error, "clCreateBuffer"));
    m->capacity = bytes;
    return SHEAF_OK;
}

void host_memory_release(device *d, host_memory *m)
{
    if (m->pinned && m->bytes) {
        clEnqueueUnmapMemObject(d->transfers, m->pinned, m->bytes, 0, NULL, NULL);
        clFinish(d->transfers);
    }
    if (m->pinned)
        clReleaseMemObject(m->pinned);
    else
        release(m->bytes);
    *m = (host_memory){0};
}

sheaf_status host_memory_reserve(device *d, host_memory *m, size_t bytes)
{
    if (bytes <= m->capacity)
        return SHEAF_OK;
    bytes = greater(bytes, SMALLEST_BUFFER);
    host_memory_release(d, m);
    if (d->tuning.copies) {
        cl_int error = CL_SUCCESS;
        m->pinned = clCreateBuffer(d->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &error);
        TRY(cl_status(error, "clCreateBuffer"));
        m->bytes = clEnqueueMapBuffer(d->transfers, m->pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                      0, bytes, 0, NULL, NULL, &error);
        TRY(cl_status(error, "clEnqueueMapBuffer"));
    } else {
        m->bytes = allocate(bytes);
    }
    m->capacity = m->bytes ? bytes : 0;
    return m->bytes ? SHEAF_OK : SHEAF_ERR_MEMORY;
}
