/* Resident data against Boost.Compute and the native CPU path; and the hybrid. */
#include "data.h"
#include "device.h"

static const char sketch[] = "quantiles(101,epsilon=0.01)";
static const char six[] = "count,sum,min,max,mean,variance";

static void hybrids(sheaf_ctx *cpu, sheaf_view x)
{
    static const char *const specs[] = {"sum", sketch};
    sheaf_ctx *device = context("opencl");
    sheaf_ctx *both = context("cpu+opencl");
    comparison list[4];
    for (size_t i = 0; i < 2; i++) {
        timed *hybrid = sheaf_case(specs[i], both, x);
        const char *work = i == 0 ? "exact sum" : "quantiles, epsilon 0.01";
        timed *alone[] = {named("cpu", sheaf_case(specs[i], cpu, x)),
                          named("opencl", sheaf_case(specs[i], device, x))};
        for (size_t j = 0; j < 2; j++)
            list[2 * i + j] = i == 0 ? (comparison){work, hybrid, alone[j], 0.9, 0}
                                     : (comparison){work, hybrid, alone[j], 0.9, 0.01, &x};
    }
    compare("cpu+opencl, 2^25 normal f64 values in host memory", LARGE, list, 4);
}

void suite_device(void)
{
    const sheaf_view x = normal_values(LARGE);
    const resident r = upload(x);
    const sheaf_view part_on_host = sheaf_array(SHEAF_F64, x.data, LARGE / 8);
    const resident part = {r.queue, r.buffer, LARGE / 8};
    const resident part_and_scratch[] = {part, upload(part_on_host)};
    sheaf_ctx *cpu = context("cpu");
    sheaf_ctx *device = queue_context(NULL);
    timed *min = sheaf_case("min", device, view_of(r));
    timed *fast_sum = sheaf_case("sum(mode=fast)", device, view_of(r));

    COMPARE(
        "Resident on the OpenCL device, 2^25 normal f64 values", LARGE,
        {"min", min, new_case("Boost.Compute reduce", boost_min, &r, sizeof r), 2, 0},
        {"fast sum", fast_sum, new_case("Boost.Compute reduce", boost_sum, &r, sizeof r), 2, 1e-9},
        {"min", min, named("cpu", sheaf_case("min", cpu, x)), 0.7, 0},
        {"fast sum", fast_sum, named("cpu", sheaf_case("sum(mode=fast)", cpu, x)), 0.7, 1e-9},
        {"exact sum", sheaf_case("sum", device, view_of(r)),
         named("cpu", sheaf_case("sum", cpu, x)), 0.3, 0},
        {"six statistics", sheaf_case(six, device, view_of(r)),
         named("cpu", sheaf_case(six, cpu, x)), 0, 0});
    COMPARE("Resident on the OpenCL device, 2^22 normal f64 values", (double)part.count,
            {"quantiles, epsilon 0.01", sheaf_case(sketch, device, view_of(part)),
             new_case("Boost.Compute sort", boost_sort, part_and_scratch, sizeof part_and_scratch),
             4, 0.01, &part_on_host});
    hybrids(cpu, x);
}
