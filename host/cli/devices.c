/* sheaf devices */
#include <inttypes.h>

#include "commands.h"
#include "output/print.h"
#include "sheaf/cuda.h"

typedef struct back_end {
    const char *context;
    sheaf_status (*count)(size_t *count);
    sheaf_status (*describe)(size_t index, sheaf_device_info *info);
} back_end;

static void print_device_text(const back_end *of, size_t index, const sheaf_device_info *d)
{
    printf("%s:%zu\t%s (%s): %s, %u compute units, %.1f GiB%s, %s%s\n", of->context, index, d->name,
           d->platform, d->is_gpu ? "GPU" : "not a GPU", d->compute_units,
           (double)d->memory_bytes / (1 << 30),
           d->shares_host_memory ? " shared with the host" : "", d->has_f64 ? "f64" : "no f64",
           d->rounds_f32_division ? "" : ", inexact f32 division");
}

static const char *json_bool(uint64_t flag) { return flag ? "true" : "false"; }

static void print_device_json(const back_end *of, size_t index, const sheaf_device_info *d)
{
    printf(",\n  {\"context\": \"%s:%zu\", \"name\": ", of->context, index);
    print_json_string(d->name);
    printf(", \"platform\": ");
    print_json_string(d->platform);
    printf(", \"gpu\": %s, \"compute_units\": %u, \"memory_bytes\": %" PRIu64
           ", \"shares_host_memory\": %s, \"f64\": %s, \"rounds_f32_division\": %s}",
           json_bool(d->is_gpu), d->compute_units, d->memory_bytes,
           json_bool(d->shares_host_memory), json_bool(d->has_f64),
           json_bool(d->rounds_f32_division));
}

void run_devices(const options *o)
{
    static const back_end back_ends[] = {
        {"opencl", sheaf_device_count, sheaf_device_describe},
        {"cuda", sheaf_cuda_device_count, sheaf_cuda_device_describe}};
    enum { BACK_ENDS = sizeof back_ends / sizeof *back_ends };
    size_t counts[BACK_ENDS];
    sheaf_device_info info = {.size = sizeof info};
    if (o->operand_count > 0)
        die(EXIT_USAGE, "devices does not take '%s'", o->operands[0]);
    for (size_t b = 0; b < BACK_ENDS; b++)
        must_work(back_ends[b].count(&counts[b]), NULL);
    printf(o->json ? "[\n  {\"context\": \"cpu\", \"threads\": %zu, \"isa\": \"%s\"}"
                   : "cpu\t%zu threads, %s\n",
           sheaf_cpu_threads(), sheaf_cpu_isa());
    for (size_t b = 0; b < BACK_ENDS; b++) {
        for (size_t i = 0; i < counts[b]; i++) {
            must_work(back_ends[b].describe(i, &info), NULL);
            (o->json ? print_device_json : print_device_text)(&back_ends[b], i, &info);
        }
        if (counts[b] == 0 && !o->json && back_ends[b].describe(0, &info) != SHEAF_OK)
            note("%s", sheaf_last_error());
    }
    printf("%s", o->json ? "\n]\n" : "");
}
