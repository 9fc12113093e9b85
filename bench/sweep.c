/* Tries a device's tuning values, to find the spec that suits it. */
#include <stdio.h>
#include <string.h>

#include "data.h"
#include "device.h"

enum { WORKS = 4, MAX_SETTINGS = 32 };

typedef struct settings {
    char options[MAX_SETTINGS][64];
    size_t count;
} settings;

static void sweep(const back_end *b, const char *title, const settings *s, sheaf_view values)
{
    static const char *const works[WORKS] = {"min", "sum", "count,sum,min,max,mean,variance",
                                             "quantiles(101,epsilon=0.01)"};
    const void *before = suite_mark();
    timed *cases[MAX_SETTINGS * WORKS];
    for (size_t i = 0; i < s->count; i++) {
        sheaf_ctx *ctx = b->context(s->options[i]);
        for (size_t w = 0; w < WORKS; w++)
            cases[i * WORKS + w] = sheaf_case(works[w], ctx, values);
    }
    shim_measure(cases, s->count * WORKS);
    printf("\n%s: %s, %zu f64 values; ns a value\n\n| Options | min | exact sum | six statistics | "
           "quantiles |\n|---|--:|--:|--:|--:|\n",
           b->name, title, values.shape[0]);
    for (size_t i = 0; i < s->count; i++) {
        printf("| %s |", s->options[i]);
        for (size_t w = 0; w < WORKS; w++)
            printf(" %.3g |", 1e9 * cases[i * WORKS + w]->seconds / (double)values.shape[0]);
        printf("\n");
    }
    (void)fflush(stdout);
    release_since(before);
}

static void sweep_all(const back_end *b, sheaf_view on_host)
{
    static const int counts[] = {2, 4, 8, 12, 24};
    const bool is_gpu = strcmp(b->name, "CUDA") == 0 || opencl_is_gpu();
    sheaf_view values = b->values;
    settings groups = {0};
    settings batches = {0};
    for (int size = is_gpu ? 128 : 1; size <= (is_gpu ? 256 : 1); size *= 2)
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
            (void)snprintf(groups.options[groups.count++], sizeof *groups.options,
                           "group=%d,groups=%d", size, counts[i]);
    for (int batch = 1 << 19; batch <= LARGE; batch *= 4)
        (void)snprintf(batches.options[batches.count++], sizeof *batches.options, "batch=%d",
                       batch);
    values.shape[0] = is_gpu ? values.shape[0] : LARGE;
    sweep(b, "work-groups, resident", &groups, values);
    sweep(b, "batches, resident", &batches, values);
    sweep(b, "batches, in host memory", &batches, on_host);
}

void suite_sweep(void)
{
    const sheaf_view some = normal_values(LARGE);
    const sheaf_view x = repeated(some, 4 * (size_t)LARGE);
    back_end back_ends[MAX_BACK_ENDS];
    const size_t count = back_ends_with(x, cub_array(x), back_ends);
    for (const back_end *b = back_ends; b < back_ends + count; b++)
        sweep_all(b, some);
}
