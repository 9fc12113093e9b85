/* Where Sheaf's memory comes from. By default that is the C library. The messages of sheaf/mpi.h
 * always come from there, as does what OpenMP, a device's driver and qsort take for themselves. */
#ifndef SHEAF_ALLOCATOR_H
#define SHEAF_ALLOCATOR_H

#include "sheaf/status.h"

/* Start from {.size = sizeof(sheaf_allocator)}. Both callbacks are called from several threads at
 * once. */
typedef struct sheaf_allocator {
    size_t size;
    /* Returns a block whose address is a multiple of `alignment`, a power of two; or null, which
     * gives SHEAF_ERR_MEMORY. */
    void *(*allocate)(void *user, size_t bytes, size_t alignment);
    void (*release)(void *user, void *block, size_t bytes);
    void *user;
} sheaf_allocator;

/* Applies to this thread's calls from now on, and to the threads that work for them. Null goes back
 * to the default, and the struct is copied.
 *
 * A block goes back to the allocator that gave it, so `user` must outlive every handle that was
 * made or used meanwhile. That includes the default context, if it has a device: it is never
 * freed. */
SHEAF_API sheaf_status sheaf_use_allocator(const sheaf_allocator *allocator);

#endif
