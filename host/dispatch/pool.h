/* The positions that no worker has yet taken. Any thread may call any of these. */
#ifndef SHEAF_DISPATCH_POOL_H
#define SHEAF_DISPATCH_POOL_H

#include "dispatch/cpu.h"

/* Besides its slots, a device may fail holding the batch that it was about to launch. */
enum { MOST_HELD = BATCH_SLOTS_PER_DEVICE + 1 };

typedef struct pool {
    pthread_mutex_t lock;
    span spans[1 + MOST_DEVICES * MOST_HELD];
    size_t span_count;
    atomic_uint_least64_t left;
} pool;

void pool_fill(pool *p, uint64_t count);
void pool_destroy(pool *p);

/* Up to `most` positions; none if the pool is empty. */
span pool_claim(pool *p, uint64_t most);
void pool_hand_back(pool *p, span s);

#endif
