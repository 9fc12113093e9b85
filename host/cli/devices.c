/* sheaf devices */
#include <inttypes.h>

#include "commands.h"
#include "print.h"

static void print_device_text(size_t index, const sheaf_device_info *d)
{
    printf("opencl:%zu\t%s (%s): %s, %u compute units, %.1f GiB%s, %s\n", index, d->name,
           d->platform, d->is_gpu ? "GPU" : "not a GPU", d->compute_units,
           (double)d->memory_bytes / (1 << 30),
           d->shares_host_memory ? " shared with the host" : "", d->has_f64 ? "f64" : "no f64");
}

static const char *json_bool(uint32_t flag) { return flag ? "true" : "false"; }

static void print_device_json(size_t index, const sheaf_device_info *d)
{
    printf(",\n  {\"context\": \"opencl:%zu\", \"name\": ", index);
    print_json_string(d->name);
    printf(", \"platform\": ");
    print_json_string(d->platform);
    printf(", \"gpu\": %s, \"compute_units\": %u, \"memory_bytes\": %" PRIu64
           ", \"shares_host_memory\": %s, \"f64\": %s}",
           json_bool(d->is_gpu), d->compute_units, d->memory_bytes,
           json_bool(d->shares_host_memory), json_bool(d->has_f64));
}

void run_devices(const options *o)
{
    size_t count = 0;
    if (o->operand_count > 0)
        die(EXIT_USAGE, "devices does not take '%s'", o->operands[0]);
    must_work(sheaf_device_count(&count), NULL);
    printf(o->json ? "[\n  {\"context\": \"cpu\", \"threads\": %zu, \"isa\": \"%s\"}"
                   : "cpu\t%zu threads, %s\n",
           sheaf_cpu_threads(), sheaf_cpu_isa());
    for (size_t i = 0; i < count; i++) {
        sheaf_device_info info = {.size = sizeof info};
        must_work(sheaf_device_describe(i, &info), NULL);
        (o->json ? print_device_json : print_device_text)(i, &info);
    }
    printf("%s", o->json ? "\n]\n" : "");
    if (count == 0 && !o->json)
        note("there is no OpenCL device");
}
