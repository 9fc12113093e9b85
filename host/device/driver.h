/* The calls that differ between OpenCL and CUDA. A *connection* is a driver's own record of an open
 * device. It, and its buffers, programs, kernels and events, are opaque here. */
#ifndef SHEAF_DEVICE_DRIVER_H
#define SHEAF_DEVICE_DRIVER_H

#include "common/programs.h"
#include "core/input.h"
#include "sheaf/context.h"

typedef struct traits {
    sheaf_device_info info;
    bool is_cpu;
    bool keeps_subnormal_floats, has_wide_atomics;
    size_t largest_group;
    uint64_t largest_allocation;
} traits;

typedef struct program_recipe {
    const program_text *text;
    const char *prelude; /* to put before the source; empty for none */
    sheaf_type element;  /* sets ELEM_BITS and ELEM_FLOAT */
    bool cpu_shape;
} program_recipe;

typedef struct kernel {
    void *handle;
    size_t group_size;
} kernel;

/* Commands run in order, but an upload may overtake those before it. */
typedef enum command_kind {
    COMMAND_LAUNCH,
    COMMAND_UPLOAD,
    COMMAND_WRITE,
    COMMAND_READ
} command_kind;

enum { MOST_BUFFERS = 11 };

/* A kernel takes its buffers, which may be null, and then the bytes as one struct. A transfer is
 * between the bytes and the first buffer. */
typedef struct command {
    command_kind kind;
    void *buffers[MOST_BUFFERS];
    size_t buffer_count;
    void *bytes;
    size_t size;
    size_t offset; /* into the buffer */
    kernel kernel;
    size_t groups;
} command;

typedef struct driver {
    const char *name;
    device_api api;
    /* With no driver installed there are no devices, and `describe` says why. */
    sheaf_status (*count)(size_t *count);
    sheaf_status (*describe)(size_t index, traits *t);
    /* `open` takes a device's number, and `adopt` the caller's queue or stream. If either sets a
     * connection it must be closed, even after a failure. */
    sheaf_status (*open)(size_t index, void **connection, traits *t);
    sheaf_status (*adopt)(void *queue, void **connection, traits *t);
    void (*close)(void *connection);
    /* Refuses a view that kernels cannot read, or write. */
    sheaf_status (*check_view)(void *connection, const stream *s, bool is_written);

    /* The calls below these two are made between `enter` and `leave`, which may be null. `leave` is
     * called even if `enter` fails. */
    sheaf_status (*enter)(void *connection);
    void (*leave)(void *connection);
    sheaf_status (*wait_for_caller)(void *connection);

    sheaf_status (*allocate)(void *connection, size_t size, void **buffer);
    /* A buffer through which kernels read host memory in place; null if the driver has none. */
    sheaf_status (*share)(void *connection, const void *bytes, size_t size, void **buffer);
    void (*free)(void *buffer);
    /* Host memory that transfers can use directly. */
    sheaf_status (*pin)(void *connection, size_t size, void **pinned, char **bytes);
    void (*unpin)(void *connection, void *pinned, char *bytes);

    sheaf_status (*build)(void *connection, const program_recipe *recipe, void **program);
    void (*free_program)(void *program);
    /* Gives the largest group that the kernel can have. */
    sheaf_status (*find_kernel)(void *connection, void *program, const char *entry, kernel *found);
    void (*free_kernel)(void *handle); /* or null */

    /* If it sets an event, that must be waited for, even after a failure. */
    sheaf_status (*submit)(void *connection, const command *c, void **event);
    /* With null seconds it only waits, and leaves the last error as it is. */
    sheaf_status (*wait)(void *event, double *seconds);
    void (*free_event)(void *connection, void *event);
} driver;

/* A driver that the build lacks is still defined, and has no devices. */
extern const driver opencl_driver, cuda_driver;

/* Fails in a child that was forked after the driver's first use, since the driver's threads do not
 * exist there. */
sheaf_status check_process(const driver *drv);

#endif
