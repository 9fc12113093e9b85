/* All allocation goes through here. Blocks start on cache lines, so two threads' blocks never share
 * one. */
#ifndef SHEAF_CORE_MEMORY_H
#define SHEAF_CORE_MEMORY_H

#include "base/portable.h"
#include "core/status.h"
#include "sheaf/allocator.h"

enum { BLOCK_ALIGNMENT = 64 };

static inline size_t round_up(size_t size, size_t multiple)
{
    return divide_up(size, multiple) * multiple;
}

/* Zeroed. Null, with the last error set, if there is no memory. */
void *allocate(size_t bytes);
void release(void *block);

/* The total bytes that this thread has ever allocated, for measuring what a step takes. */
uint64_t bytes_allocated_here(void);

/* These get and set this thread's allocator, so that it can be passed to worker threads. */
sheaf_allocator current_allocator(void);
void set_current_allocator(sheaf_allocator a);

/* Returns a formatted string for the caller to release, or null as `allocate` does. */
__attribute__((format(printf, 1, 2))) char *allocate_text(const char *format, ...);

/* Memory that only grows. All zeros is an empty one. */
typedef struct buffer {
    char *bytes;
    size_t capacity;
} buffer;

/* These keep the first `used` bytes, and change nothing if they fail. */
sheaf_status buffer_reserve(buffer *b, size_t bytes, size_t used);
sheaf_status buffer_append(buffer *b, size_t used, const void *bytes, size_t size);
sheaf_status buffer_trim(buffer *b, size_t used);
void buffer_release(buffer *b);

#endif
