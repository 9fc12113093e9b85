/* A caller's own queue or stream, and its device memory, on whichever back end is under test. */
#ifndef SHEAF_SUPPORT_CALLER_H
#define SHEAF_SUPPORT_CALLER_H

#include "layouts.h"

typedef struct back_end {
    const char *name;
    sheaf_status (*adopt)(const char *options, sheaf_ctx **made);
    /* The memory is freed when the test ends. */
    void *(*copy)(const void *bytes, size_t size);
    void (*read)(void *memory, void *bytes, size_t size);
    sheaf_view (*view)(sheaf_type type, void *memory, size_t offset, size_t rank,
                       const size_t *shape, const ptrdiff_t *strides);
} back_end;

extern const back_end opencl_back_end, cuda_back_end;

/* The one that the context under test names, or else SHEAF_BACK_END. */
const back_end *the_back_end(void);

/* A spec with each @ replaced by that one's name. It lasts until the next call. */
const char *on_back_end(const char *spec);

/* On the caller's queue, with the options of the context under test. The first serves the whole
 * program, so that kernels are built once. The second has more options, and is the caller's to
 * free. */
sheaf_ctx *callers_ctx(void);
sheaf_ctx *new_callers_ctx(const char *options);

/* Copies on the device: of a dense array, and of one of a layout's. */
sheaf_view resident(sheaf_view dense);
sheaf_view resident_strided(const layout *l, const strided *s);

/* A layout's options, with its mask and its second operand each on the device or not. */
sheaf_add_options *options_anywhere(const layout *l);

typedef struct device_results {
    sheaf_view view;
    void *memory;
} device_results;

device_results device_room_for(sheaf_type type, size_t count);
sheaf_output read_back(device_results results);

#endif
