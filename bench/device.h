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

/* The data of each is a `resident` of f64. Sorting is of a copy, and gives the median. */
double boost_min(void *data);
double boost_sum(void *data);
double boost_sort(void *data);

/* A copy of the values on the first CUDA device; null if there is none. */
void *cub_open(const double *values, size_t count);
void cub_close(void *array);
double cub_min(void *array);
double cub_sum(void *array);
double cub_sort(void *array);

#ifdef __cplusplus
}
#endif

/* On the device that bare "opencl" names. */
cl_command_queue the_queue(void);
sheaf_ctx *queue_context(const char *options);
resident upload(sheaf_view values);
sheaf_view view_of(resident r);

/* One of CUB's functions above, by name; null if the build or the machine lacks CUDA. */
timed *cub_case(const char *which, sheaf_view values);

#endif
