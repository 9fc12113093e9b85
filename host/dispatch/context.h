#ifndef SHEAF_DISPATCH_CONTEXT_H
#define SHEAF_DISPATCH_CONTEXT_H

#include <pthread.h>

#include "device/device.h"

enum { MOST_DEVICES = 16, MOST_THREADS = 4096 };

/* What sheaf_member_report says of cells. */
typedef struct cell_report {
    uint64_t across, in_runs, scattered, in_full_states, spilled, from_digits;
    uint64_t indexed_directly, hashed, partitioned;
} cell_report;

struct sheaf_ctx {
    bool has_cpu;
    bool is_default; /* all threads share it, so it does not count the CPU's values */
    isa isa;
    uint64_t threads; /* 0 follows OpenMP's settings */
    atomic_uint_least64_t cpu_values;
    cell_report cells;
    size_t device_count;
    device *devices[MOST_DEVICES];
    pthread_mutex_t reports;
};

/* Replaces a null context with the default one. */
sheaf_status ctx_resolve(sheaf_ctx **ctx);

size_t ctx_threads(const sheaf_ctx *ctx);
void ctx_count_cpu(sheaf_ctx *ctx, uint64_t values);
void ctx_count_cells(sheaf_ctx *ctx, const cell_report *more);

#endif
