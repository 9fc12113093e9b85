/* Tries a device's tuning values, to find the spec that suits it. */
#include <stdio.h>

#include "data.h"
#include "device.h"

enum { WORKS = 3, MOST_SETTINGS = 32 };

typedef struct settings {
    char options[MOST_SETTINGS][64];
    size_t count;
} settings;

static void sweep(const char *title, const settings *s, sheaf_view values)
{
    static const char *const works[WORKS] = {"min", "sum", "quantiles(101,epsilon=0.01)"};
    const void *before = suite_mark();
    timed *cases[MOST_SETTINGS * WORKS];
    for (size_t i = 0; i < s->count; i++) {
        sheaf_ctx *ctx = queue_context(s->options[i]);
        for (size_t w = 0; w < WORKS; w++)
            cases[i * WORKS + w] = sheaf_case(works[w], ctx, values);
    }
    shim_measure(cases, s->count * WORKS);
    printf("\n%s; ns a value\n\n| Options | min | exact sum | quantiles |\n|---|--:|--:|--:|\n",
           title);
    for (size_t i = 0; i < s->count; i++) {
        printf("| %s |", s->options[i]);
        for (size_t w = 0; w < WORKS; w++)
            printf(" %.3g |", 1e9 * cases[i * WORKS + w]->seconds / LARGE);
        printf("\n");
    }
    release_since(before);
}

void suite_sweep(void)
{
    const sheaf_view x = normal_values(LARGE);
    const sheaf_view on_device = view_of(upload(x));
    cl_device_id device = NULL;
    cl_device_type type = 0;
    settings groups = {0};
    settings batches = {0};
    clGetCommandQueueInfo(the_queue(), CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);

    const bool is_cpu = type == CL_DEVICE_TYPE_CPU;
    for (int size = is_cpu ? 1 : 64; size <= (is_cpu ? 1 : 256); size *= 2)
        for (int count = 1; count <= 32; count *= 2)
            (void)snprintf(groups.options[groups.count++], sizeof *groups.options,
                           "group=%d,groups=%d", size, count);
    for (int batch = 1 << 19; batch <= LARGE; batch *= 4)
        (void)snprintf(batches.options[batches.count++], sizeof *batches.options, "batch=%d",
                       batch);
    sweep("Work-groups, 2^25 resident f64 values", &groups, on_device);
    sweep("Batches, 2^25 resident f64 values", &batches, on_device);
    sweep("Batches, 2^25 f64 values in host memory", &batches, x);
}
