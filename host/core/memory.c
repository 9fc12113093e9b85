#include "core/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "core/sized.h"

/* Large blocks ask for huge pages, since the page faults of small pages cost more than filling
 * them. */
enum { HUGE_PAGE = 2 << 20, LEAST_HUGE_BLOCK = 2 * HUGE_PAGE };

/* Stored just before each block, so that the block returns to the allocator that gave it. */
typedef struct block_header {
    _Alignas(BLOCK_ALIGNMENT) sheaf_allocator allocator;
    size_t bytes;
    void *start; /* the pointer that the C library returned */
} block_header;

static _Thread_local sheaf_allocator in_force;
static _Thread_local uint64_t allocated_here;

uint64_t bytes_allocated_here(void) { return allocated_here; }
sheaf_allocator current_allocator(void) { return in_force; }
void set_current_allocator(sheaf_allocator a) { in_force = a; }

sheaf_status sheaf_use_allocator(const sheaf_allocator *allocator)
{
    sheaf_allocator own;
    TRY(sized_read(&own, sizeof own, allocator, "sheaf_allocator"));
    if (allocator && (!own.allocate || !own.release))
        return FAIL(SHEAF_ERR_ARGUMENT, "an allocator needs both allocate and release");
    in_force = own;
    return SHEAF_OK;
}

/* Aligning by hand is several times quicker than posix_memalign, which also fragments the heap. But
 * it would hide a small overrun from AddressSanitizer. */
static block_header *from_c_library(size_t bytes, void **start)
{
#ifndef __SANITIZE_ADDRESS__
    if (bytes < LEAST_HUGE_BLOCK) {
        char *block = *start = malloc(bytes + BLOCK_ALIGNMENT);
        return block
                   ? (block_header *)(block + BLOCK_ALIGNMENT - (uintptr_t)block % BLOCK_ALIGNMENT)
                   : NULL;
    }
#endif
    if (posix_memalign(start, bytes >= LEAST_HUGE_BLOCK ? HUGE_PAGE : BLOCK_ALIGNMENT, bytes) != 0)
        return NULL;
    if (bytes >= LEAST_HUGE_BLOCK)
        madvise(*start, bytes, MADV_HUGEPAGE);
    return *start;
}

static void *allocate_unzeroed(size_t bytes)
{
    block_header made = {in_force, sizeof made + lesser(bytes, PTRDIFF_MAX - sizeof made)};
    block_header *o = in_force.allocate
                          ? in_force.allocate(in_force.user, made.bytes, BLOCK_ALIGNMENT)
                          : from_c_library(made.bytes, &made.start);
    if (!o) {
        set_last_error("out of memory: could not allocate %zu bytes", bytes);
        return NULL;
    }
    allocated_here += bytes;
    *o = made;
    return o + 1;
}

void *allocate(size_t bytes)
{
    void *block = allocate_unzeroed(bytes);
    return block ? memset(block, 0, bytes) : NULL;
}

void release(void *block)
{
    if (!block)
        return;
    block_header *o = (block_header *)block - 1;
    if (o->allocator.release)
        o->allocator.release(o->allocator.user, o, o->bytes);
    else
        free(o->start);
}

char *allocate_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = allocate(size);
    if (text) {
        va_start(arguments, format);
        (void)vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

static sheaf_status buffer_resize(buffer *b, size_t capacity, size_t used)
{
    char *bytes = allocate_unzeroed(capacity);
    if (!bytes)
        return SHEAF_ERR_MEMORY;
    if (used > 0)
        memcpy(bytes, b->bytes, used);
    release(b->bytes);
    *b = (buffer){bytes, capacity};
    return SHEAF_OK;
}

sheaf_status buffer_reserve(buffer *b, size_t bytes, size_t used)
{
    if (bytes <= b->capacity)
        return SHEAF_OK;
    return buffer_resize(b, greater(bytes, b->capacity + b->capacity / 2), used);
}

sheaf_status buffer_append(buffer *b, size_t used, const void *bytes, size_t size)
{
    TRY(buffer_reserve(b, used + size, used));
    if (size > 0)
        memcpy(b->bytes + used, bytes, size);
    return SHEAF_OK;
}

sheaf_status buffer_trim(buffer *b, size_t used)
{
    return used < b->capacity ? buffer_resize(b, used, used) : SHEAF_OK;
}

void buffer_release(buffer *b)
{
    release(b->bytes);
    *b = (buffer){0};
}
