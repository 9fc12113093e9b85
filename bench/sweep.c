/* Tries a device's tuning values, to find the spec that suits it. */
#include <stdio.h>
#include <string.h>

#include "data.h"
#include "device.h"

enum { WORKS = 4, MOST_SETTINGS = 32 };

typedef struct settings {
    char options[MOST_SETTINGS][64];
    size_t count;
} settings;

static void sweep(const holder *h, const char *title, const settings *s, sheaf_view values)
{
    static const char *const works[WORKS] = {"min", "sum", "count,sum,min,max,mean,variance",
                                             "quantiles(101,epsilon=0.01)"};
    const void *before = suite_mark();
    timed *cases[MOST_SETTINGS * WORKS];
    for (size_t i = 0; i < s->count; i++) {
        sheaf_ctx *ctx = h->context(s->options[i]);
        for (size_t w = 0; w < WORKS; w++)
            cases[i * WORKS + w] = sheaf_case(works[w], ctx, values);
    }
    shim_measure(cases, s->count * WORKS);
    printf("\n%s: %s, %zu f64 values; ns a value\n\n| Options | min | exact sum | six statistics | "
           "quantiles |\n|---|--:|--:|--:|--:|\n",
           h->name, title, values.shape[0]);
    for (size_t i = 0; i < s->count; i++) {
        printf("| %s |", s->options[i]);
        for (size_t w = 0; w < WORKS; w++)
            printf(" %.3g |", 1e9 * cases[i * WORKS + w]->seconds / (double)values.shape[0]);
        printf("\n");
    }
    (void)fflush(stdout);
    release_since(before);
}

static void sweep_all(const holder *h, sheaf_view on_host)
{
    static const int counts[] = {2, 4, 8, 12, 24};
    const bool is_gpu = strcmp(h->name, "CUDA") == 0 || opencl_is_gpu();
    sheaf_view values = h->values;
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
    sweep(h, "work-groups, resident", &groups, values);
    sweep(h, "batches, resident", &batches, values);
    sweep(h, "batches, in host memory", &batches, on_host);
}

void suite_sweep(void)
{
    const sheaf_view some = normal_values(LARGE);
    const sheaf_view x = repeated(some, 4 * (size_t)LARGE);
    holder holders[MOST_HOLDERS];
    const size_t count = holders_of(x, cub_array(x), holders);
    for (const holder *h = holders; h < holders + count; h++)
        sweep_all(h, some);
}
