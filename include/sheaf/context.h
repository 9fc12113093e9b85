/* Contexts: where work runs. */
#ifndef SHEAF_CONTEXT_H
#define SHEAF_CONTEXT_H

#include "sheaf/status.h"

typedef struct sheaf_ctx sheaf_ctx;

/* A spec is members joined by "+": "cpu", "cpu:threads=4,isa=avx2", "opencl", "cpu+cuda",
 * "cuda:0+cuda:1". docs/contexts.md lists the options.
 *
 * Bare "opencl" is the first GPU, or else the first device, and bare "cuda" is the first card. In a
 * spec that also has "cpu", either is left out if there is no such device. A context with no CPU
 * refuses what it has no kernel for, with SHEAF_ERR_UNSUPPORTED.
 *
 * The default context, which a null one stands for, is "cpu" unless the environment variable
 * SHEAF_CONTEXT gives a spec. No driver is touched until a spec asks for it. */
SHEAF_API sheaf_status sheaf_ctx_create(const char *spec, sheaf_ctx **ctx);
SHEAF_API void sheaf_ctx_free(sheaf_ctx *ctx);

/* What one member of a context has done since the context was made. Set `size` before the call. */
typedef struct sheaf_member_report {
    size_t size;
    char name[128];
    uint64_t values; /* elements of input that it combined, counted before masking */
    uint64_t bytes_to_device;
    uint64_t bytes_from_device;
    double kernel_seconds; /* by the device's own clock; 0 for the CPU */
    double transfer_seconds;
    uint64_t failures;
    uint64_t values_handed_back; /* values that other members redid after those failures */
    char last_failure[256];
    /* How the CPU took the values of axes, grids, groups and tables; see docs/fields.md. The first
     * three are the ways into narrow cells. */
    uint64_t values_across, values_in_runs, values_scattered, values_in_full_states;
    uint64_t terms_spilled; /* terms that a narrow sum could not hold */
    /* Results of narrow cells that needed exact arithmetic, because an estimate could not round
     * them. */
    uint64_t results_from_digits;
    /* How the rows of tables found their cells; see docs/keys.md. Those that were partitioned first
     * count in one of the other two as well. */
    uint64_t keys_indexed_directly, keys_hashed, keys_partitioned;
} sheaf_member_report;

/* The CPU, if the context has it, is member 0, and devices follow in the order of the spec. These
 * two calls refuse a null context, so the default one gives no report. */
SHEAF_API sheaf_status sheaf_ctx_member_count(sheaf_ctx *ctx, size_t *count);
SHEAF_API sheaf_status sheaf_ctx_report(sheaf_ctx *ctx, size_t member, sheaf_member_report *report);

/* The best instruction set of this processor, and the threads that "cpu" would use now. */
SHEAF_API const char *sheaf_cpu_isa(void);
SHEAF_API size_t sheaf_cpu_threads(void);

/* An OpenCL device or a CUDA card. Set `size` before the call. */
typedef struct sheaf_device_info {
    size_t size;
    char name[128];
    char platform[128];
    uint64_t memory_bytes;
    uint32_t compute_units;
    uint32_t is_gpu;
    uint32_t has_f64;
    uint32_t shares_host_memory;
    /* Nonzero if f32 division and square roots are correctly rounded, as on the CPU. */
    uint64_t rounds_f32_division;
} sheaf_device_info;

/* OpenCL's devices are numbered as in "opencl:N". With no loader or no platform, there are none. */
SHEAF_API sheaf_status sheaf_device_count(size_t *count);
SHEAF_API sheaf_status sheaf_device_describe(size_t index, sheaf_device_info *info);

#endif
