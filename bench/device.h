/* The device under test, and peers that run on it. */
#ifndef SHEAF_BENCH_DEVICE_H
#define SHEAF_BENCH_DEVICE_H

#include "bench.h"
#include "sheaf/opencl.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct resident {
    cl_command_queue queue;
    cl_mem buffer;
    size_t count;
} resident;

/* The data of each is a `resident` of f64. boost_sort takes two: it copies the first to the second,
 * sorts it there, and gives the median. */
double boost_min(void *data);
double boost_sum(void *data);
double boost_sort(void *data);

/* A copy of f64 or i64 values on the first CUDA card; null if there is none. */
void *cub_open(const void *values, size_t count);
void cub_close(void *array);
const void *cub_values(void *array);
void *cuda_copy(const void *bytes, size_t size);
void cuda_free(void *copy);
double cub_min(void *array);
double cub_max(void *array);
double cub_sum(void *array);
double cub_integer_sum(void *array);
double cub_sort(void *array);

#ifdef __cplusplus
}
#endif

/* On the device that bare "opencl" names. */
cl_command_queue opencl_queue(void);
sheaf_ctx *queue_context(const char *options);
resident upload(sheaf_view values);
sheaf_view view_of(resident r);

bool opencl_is_gpu(void);

/* Null if the build or the machine lacks CUDA. It lives until the suite ends. */
void *cub_array(sheaf_view values);

/* One of CUB's functions above, by name; null if the array is. */
timed *cub_case(const char *which, void *array);

/* A back end, with a copy of some values on its device. */
typedef struct back_end {
    const char *name;
    sheaf_ctx *(*context)(const char *options);
    sheaf_view (*copy)(sheaf_view dense); /* to its device, in the same shape */
    sheaf_view values;
} back_end;

enum { MAX_BACK_ENDS = 2 };

/* Fills `found` with the back ends that have a device, CUDA first, and returns their number. CUDA
 * uses the copy of the values in `cub_data`, and is left out if that is null. */
size_t back_ends_with(sheaf_view values, void *cub_data, back_end *found);

#endif
