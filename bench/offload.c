/* The offload experiment: each place at each size, as CSV for plot_offload.py. */
#include <stdio.h>

#include "device.h"
#include "results.h"

enum { PLACES = 5, LARGEST = 1000000000 };

/* The array may take a quarter of host memory, since a CPU device keeps its copy there too. */
static size_t largest_size(void)
{
    cl_device_id device = NULL;
    cl_ulong allocation = 0;
    clGetCommandQueueInfo(opencl_queue(), CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    clGetDeviceInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof allocation, &allocation, NULL);
    const size_t memory = physical_memory();
    size_t size = LARGEST;
    while (size * sizeof(double) > allocation || size * sizeof(double) > memory / 4)
        size /= 10;
    return size;
}

static void print_row(const char *work, const char *place, size_t size, const timed *one)
{
    printf("%s,%s,%zu,%.6g\n", work, place, size, one->seconds);
    (void)fflush(stdout);
}

/* Each place must agree with the first, which is the CPU. CUB's sum is inexact. */
static void check_places(const char *work, timed *const *cases, size_t count, sheaf_view values)
{
    const bool is_sketch = cases[0]->results->count > 1;
    for (size_t p = 1; p < count; p++)
        check_answers(is_sketch ? &(comparison){work, cases[p], cases[0], 0, 0.01, &values}
                                : &(comparison){work, cases[p], cases[0], 0, 1e-9});
}

void suite_offload(void)
{
    static const char *const places[PLACES] = {"CPU", "device with host data", "hybrid",
                                               "device with resident data", "CUB"};
    /* The name, Sheaf's spec and CUB's function. */
    static const char *const works[][3] = {{"min", "min", "min"},
                                           {"exact sum", "sum", "sum"},
                                           {"quantiles", "quantiles(101,epsilon=0.01)", "sort"}};
    const sheaf_view all = repeated(normal_values(1 << 24), largest_size());
    const resident r = upload(all);
    sheaf_ctx *contexts[] = {context("cpu"), context("opencl"), context("cpu+opencl"),
                             queue_context(NULL)};

    printf("work,place,size,seconds\n");
    timed *read = sheaf_case("xor", contexts[3], sheaf_cl_array(SHEAF_I64, r.buffer, 0, r.count));
    shim_measure(&read, 1);
    print_row("read", places[3], r.count, read);

    for (size_t w = 0; w < sizeof works / sizeof *works; w++) {
        for (size_t size = 1000; size <= r.count; size *= 10) {
            const void *before = suite_mark();
            const sheaf_view on_host = sheaf_array(SHEAF_F64, all.data, size);
            timed *cases[PLACES] = {[PLACES - 1] = cub_case(works[w][2], cub_array(on_host))};
            const size_t count = cases[PLACES - 1] ? PLACES : PLACES - 1;
            for (size_t p = 0; p < PLACES - 1; p++)
                cases[p] =
                    sheaf_case(works[w][1], contexts[p],
                               p == 3 ? sheaf_cl_array(SHEAF_F64, r.buffer, 0, size) : on_host);
            shim_measure(cases, count);
            check_places(works[w][0], cases, count, on_host);
            for (size_t p = 0; p < count; p++)
                print_row(works[w][0], places[p], size, cases[p]);
            release_since(before);
        }
    }
}
