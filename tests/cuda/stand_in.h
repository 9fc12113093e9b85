/* A stand-in for libcuda.so.1, which runs PTX on the host. It is for tests, and gives no timings.
 *
 * It is stricter than a card. Device pointers cannot be read by the host, every access by a kernel
 * is checked, and a stream does nothing until something waits for it. Its calls are defined against
 * cuda.h, so their signatures are the toolkit's.
 *
 * It has two cards, or STAND_IN_CARDS, and claims to be this toolkit's version, or
 * STAND_IN_VERSION. */
#ifndef SHEAF_CUDA_STAND_IN_H
#define SHEAF_CUDA_STAND_IN_H

#include <cuda.h>
#include <pthread.h>
#include <stdbool.h>

#include "../support/faults.h"
#include "translated.h"

enum { MOST_CARDS = 2 };

extern pthread_mutex_t stand_in_lock;
static inline void unlock(pthread_mutex_t **lock) { pthread_mutex_unlock(*lock); }

/* One call runs at a time. */
#define LOCK()                                                                       \
    __attribute__((cleanup(unlock), unused)) pthread_mutex_t *lock = &stand_in_lock; \
    pthread_mutex_lock(lock)

/* How most calls begin: they can be made to fail, and need a current context. */
#define ENTER()                    \
    LOCK();                        \
    if (call_fails())              \
        return CUDA_ERROR_UNKNOWN; \
    if (current_card() < 0)        \
    return CUDA_ERROR_INVALID_CONTEXT

/* contexts.c */
int current_card(void);
CUcontext current_context(void);
/* The program's own, if it has one. */
fault_plan *plan_of_faults(void);
static inline bool call_fails(void) { return next_call_fails(plan_of_faults()); }
/* Zeroed, and counted until it is freed. */
void *new_object(size_t size);
CUresult free_object(void *object);
_Noreturn void die(const char *why);

/* memory.c */
void *in_allocation(u64 address, size_t size);

/* streams.c. The step gets a copy of its data when the stream reaches it. */
void enqueue(CUstream stream, void (*step)(void *data), const void *data, size_t size);

#endif
