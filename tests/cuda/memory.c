/* The stand-in's memory. A device pointer is a tag, the number of its allocation, and an offset. */
#include <stdlib.h>
#include <string.h>

#include "stand_in.h"

enum { OFFSET_BITS = 40, MOST_ALLOCATIONS = 4096, FIRST_NUMBER = 1 << 20, JUNK = 0xA5 };

typedef struct allocation {
    char *bytes; /* null if the slot is free */
    size_t size;
    int card;
    bool is_managed;
} allocation;

static allocation allocations[MOST_ALLOCATIONS];

static size_t offset_in(CUdeviceptr pointer) { return pointer & (((size_t)1 << OFFSET_BITS) - 1); }

static allocation *allocation_at(CUdeviceptr pointer)
{
    const size_t slot = (pointer >> OFFSET_BITS) - FIRST_NUMBER;
    return slot < MOST_ALLOCATIONS && offset_in(pointer) < allocations[slot].size
               ? &allocations[slot]
               : NULL;
}

static char *bytes_at(CUdeviceptr pointer, size_t size)
{
    const allocation *a = allocation_at(pointer);
    if (!a || size > a->size - offset_in(pointer))
        die("an access lies outside every allocation");
    return a->bytes + offset_in(pointer);
}

void *in_allocation(u64 address, size_t size)
{
    if (address & (size - 1))
        die("a kernel's access to global memory is misaligned");
    return bytes_at(address, size);
}

static CUresult allocate(CUdeviceptr *pointer, size_t size, bool is_managed)
{
    ENTER();
    size_t slot = 0;
    while (slot < MOST_ALLOCATIONS && allocations[slot].bytes)
        slot++;
    if (size == 0 || slot == MOST_ALLOCATIONS)
        return CUDA_ERROR_INVALID_VALUE;
    allocations[slot] =
        (allocation){memset(new_object(size), JUNK, size), size, current_card(), is_managed};
    *pointer = (CUdeviceptr)(FIRST_NUMBER + slot) << OFFSET_BITS;
    note_device_bytes(plan_of_faults(), (long)size);
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *pointer, size_t size) { return allocate(pointer, size, false); }
CUresult cuMemAllocManaged(CUdeviceptr *pointer, size_t size, unsigned flags)
{
    return allocate(pointer, size, true);
}

CUresult cuMemFree(CUdeviceptr pointer)
{
    LOCK();
    allocation *a = allocation_at(pointer);
    if (!a || offset_in(pointer) != 0)
        die("what is freed was not allocated");
    note_device_bytes(plan_of_faults(), -(long)a->size);
    free_object(a->bytes);
    *a = (allocation){0};
    return CUDA_SUCCESS;
}

CUresult cuMemAllocHost(void **bytes, size_t size)
{
    ENTER();
    *bytes = memset(new_object(size), JUNK, size);
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *bytes) { return free_object(bytes); }

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is the toolkit's
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *asked, void **answers,
                                CUdeviceptr pointer)
{
    LOCK();
    const allocation *a = allocation_at(pointer);
    for (size_t i = 0; i < count && a; i++) {
        switch (asked[i]) {
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
            *(unsigned *)answers[i] = CU_MEMORYTYPE_DEVICE;
            break;
        case CU_POINTER_ATTRIBUTE_IS_MANAGED: *(bool *)answers[i] = a->is_managed; break;
        case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: *(int *)answers[i] = a->card; break;
        case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
            *(CUdeviceptr *)answers[i] = pointer - offset_in(pointer);
            break;
        case CU_POINTER_ATTRIBUTE_RANGE_SIZE: *(size_t *)answers[i] = a->size; break;
        default: return CUDA_ERROR_INVALID_VALUE;
        }
    }
    return call_fails() ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

typedef struct copy {
    CUdeviceptr on_device;
    void *on_host;
    size_t size;
} copy;

static void copy_to_device(void *data)
{
    const copy *c = data;
    memcpy(bytes_at(c->on_device, c->size), c->on_host, c->size);
}

static void copy_to_host(void *data)
{
    const copy *c = data;
    memcpy(c->on_host, bytes_at(c->on_device, c->size), c->size);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t size, CUstream stream)
{
    ENTER();
    plan_of_faults()->bytes_written += (long)size;
    enqueue(stream, copy_to_device, &(copy){to, (void *)from, size}, sizeof(copy));
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t size, CUstream stream)
{
    ENTER();
    plan_of_faults()->bytes_read += (long)size;
    enqueue(stream, copy_to_host, &(copy){from, to, size}, sizeof(copy));
    return CUDA_SUCCESS;
}
