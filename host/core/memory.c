#include "core/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Large blocks ask for large pages, since touching small ones costs more than filling them. */
enum { HUGE_PAGE = 2 << 20 };

static void *allocate_unzeroed(size_t bytes)
{
    void *block = NULL;
    const bool huge = bytes >= 2 * (size_t)HUGE_PAGE;
    if (posix_memalign(&block, huge ? HUGE_PAGE : BLOCK_ALIGNMENT, greater(bytes, 1)) == 0) {
        if (huge)
            madvise(block, bytes, MADV_HUGEPAGE);
        return block;
    }
    set_last_error("out of memory: could not allocate %zu bytes", bytes);
    return NULL;
}

void *allocate(size_t bytes)
{
    void *block = allocate_unzeroed(bytes);
    return block ? memset(block, 0, bytes) : NULL;
}

void release(void *block) { free(block); }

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
    return buffer_resize(b, greater(bytes, used + used / 2), used);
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
