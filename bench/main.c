/* Usage: sheaf_bench [SUITE...] [--benchmark_...]. Tables are printed as Markdown. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

static const struct suite {
    const char *name;
    void (*run)(void);
    bool by_default;
    bool compiles_kernels; /* so the time of a first run says nothing about later ones */
} suites[] = {
    {"core", suite_core, true},
    {"contract", suite_contract, true},
    {"fields", suite_fields, true},
    {"missing", suite_missing, true},
    {"distributions", suite_distributions, true},
    {"exact-quantiles", suite_exact_quantiles, true},
    {"solver", suite_solver, true},
    {"sizes", suite_sizes, true},
    {"keyed", suite_keyed, true},
    {"growth", suite_growth, false},
    {"sets", suite_sets, true},
    {"summaries", suite_summaries, true},
#ifdef HAS_OPENCL
    {"device", suite_device, true, true},
    {"gpu", suite_gpu, false, true},
    {"gpu-fields", suite_gpu_fields, false, true},
    {"offload", suite_offload, false, true},
    {"sweep", suite_sweep, false, true},
#endif
    {NULL, NULL, false},
};

static void run(const struct suite *s)
{
    shim_limit_slow_cases(!s->compiles_kernels);
    s->run();
    release_since(NULL);
}

int main(int argc, char **argv)
{
    shim_begin(&argc, argv);
    for (const struct suite *s = suites; argc == 1 && s->name; s++)
        if (s->by_default)
            run(s);
    for (int i = 1; i < argc; i++) {
        const struct suite *s = suites;
        while (s->name && strcmp(s->name, argv[i]) != 0)
            s++;
        if (!s->name) {
            (void)fprintf(stderr, "unknown suite '%s'; the suites are:", argv[i]);
            for (s = suites; s->name; s++)
                (void)fprintf(stderr, " %s", s->name);
            (void)fputc('\n', stderr);
            return EXIT_FAILURE;
        }
        run(s);
    }
    return EXIT_SUCCESS;
}
