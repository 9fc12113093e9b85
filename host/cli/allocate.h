/* Allocation that dies if there is no memory. The caller frees with `free`. */
#ifndef SHEAF_CLI_ALLOCATE_H
#define SHEAF_CLI_ALLOCATE_H

#include "messages.h"

void *zeroed(size_t count, size_t size);
void *resized(void *block, size_t size);
__attribute__((format(printf, 1, 2))) char *formatted(const char *format, ...);

/* Memory that grows, and keeps its contents. */
typedef struct buffer {
    void *bytes;
    size_t capacity;
} buffer;

static inline void *reserve(buffer *b, size_t size)
{
    if (size > b->capacity || !b->bytes) {
        b->capacity = size > 2 * b->capacity ? size : 2 * b->capacity;
        b->bytes = resized(b->bytes, b->capacity);
    }
    return b->bytes;
}

static inline size_t lesser(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t greater(size_t a, size_t b) { return a > b ? a : b; }

#endif
