/* What the files of this folder share: an open device, and its memory, programs and commands. */
#ifndef SHEAF_OPENCL_DRIVER_H
#define SHEAF_OPENCL_DRIVER_H

#include <pthread.h>

#include "opencl/device.h"
#include "opencl/tuning.h"

/* Each of these only grows, and all zeros is an empty one. */
typedef struct device_memory {
    cl_mem buffer;
    size_t capacity;
} device_memory;

typedef struct host_memory {
    cl_mem pinned; /* null if the device shares the host's memory */
    char *bytes;
    size_t capacity;
} host_memory;

typedef enum command_kind { COMMAND_KERNEL, COMMAND_TRANSFER } command_kind;

typedef struct command {
    cl_event event;
    command_kind kind;
} command;

/* One batch on its way through the device. */
typedef struct lane {
    host_memory staged[STREAMS];
    device_memory sent[STREAMS];
    cl_mem shared[STREAMS]; /* this batch's windows on host memory */
    bool operands_overlap;
    device_memory partials;
    host_memory returned;
    buffer commands;
    size_t command_count;
    device_batch batch;
} lane;

/* Where the kernels find a batch. */
typedef struct placed {
    cl_mem buffers[STREAMS];
    pass_header header;
} placed;

typedef struct program program;

struct device {
    traits traits;
    tuning tuning;
    cl_device_id id;
    cl_context context;
    cl_command_queue callers;   /* or null */
    cl_command_queue compute;   /* in order, so batches can share what follows */
    cl_command_queue transfers; /* so that one batch arrives while another is worked on */
    device_memory scratch, gathered[STREAMS], widened[STREAM_SECOND + 1], own_values, kept_counts;
    device_memory by_key, key_work;
    placed placed; /* the batch whose ranges are being combined */
    lane lanes[LANES_A_DEVICE];
    program *programs;
    pthread_mutex_t in_use;
    sheaf_member_report traffic;
};

/* memory.c. Growing loses the contents. */
sheaf_status device_memory_reserve(device *d, device_memory *m, size_t bytes);
void device_memory_release(device_memory *m);
sheaf_status host_memory_reserve(device *d, host_memory *m, size_t bytes);
void host_memory_release(device *d, host_memory *m);

/* programs.c */
typedef struct kernel {
    cl_kernel handle;
    size_t group_size;
} kernel;

sheaf_status kernel_for(device *d, const char *prelude, const device_pass *pass, kernel *found);
void programs_release(device *d);

/* commands.c. Kernels take buffers, and then one struct. */
sheaf_status enqueue_kernel(device *d, lane *l, kernel k, size_t groups, const cl_mem *buffers,
                            size_t buffer_count, const void *header, size_t header_size);
sheaf_status enqueue_upload(device *d, lane *l, size_t which, const void *bytes, size_t size,
                            cl_mem *arrived);
sheaf_status enqueue_table(device *d, lane *l, const device_job *job);
sheaf_status enqueue_read(device *d, lane *l, cl_mem from, size_t size);
sheaf_status lane_wait(device *d, lane *l);
void lane_clear(lane *l);

/* jobs.c */
enum { PARTIAL_ALIGNMENT = 64 };
sheaf_status launch_parts(device *d, lane *l, const sheaf_fn *fn, placed whole);

/* placement.c */
device_batch batch_of(const device *d, const input *in, size_t count);
sheaf_status place_batch(device *d, lane *l, const input *in, uint64_t begin, size_t count,
                         placed *p);
/* Gives a combiner its field, or its own widening of the values. */
sheaf_status place_for(device *d, lane *l, const sheaf_fn *fn, const store *of, placed *p);

#endif
