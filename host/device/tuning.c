#include "device/tuning.h"

#include "common/pass.h"

enum { SHAPE_GPU, SHAPE_CPU };
enum { TRANSFER_COPY, TRANSFER_SHARE };
enum { SHORTEST_BATCH = 64, MOST_GROUPS = 64, LEAST_SCRATCH = 1 << 20, USUAL_SCRATCH = 256 << 20 };

static const tuning defaults[] = {
    [SHAPE_GPU] = {.group_size = 256,
                   /* Divisible by 2, 3, 4 and 6, the groups that a compute unit may run at once. */
                   .groups = 12,
                   .host_batch = 1 << 22,
                   .resident_batch = LONGEST_BATCH,
                   .hybrid_threshold = 1 << 20},
    [SHAPE_CPU] = {.cpu_shape = true,
                   .group_size = 1,
                   .groups = 8,
                   .host_batch = 1 << 22,
                   .resident_batch = 1 << 23,
                   .hybrid_threshold = 1 << 20},
};

sheaf_status tuning_for(const driver *drv, const traits *t, arguments *overrides, tuning *chosen)
{
    /* The CPU's kernels widen floats to doubles, which must lose nothing. */
    const bool fits_cpu_shape = t->info.has_f64 && t->keeps_subnormal_floats;
    size_t shape = t->is_cpu && fits_cpu_shape ? SHAPE_CPU : SHAPE_GPU;
    size_t transfer = t->info.shares_host_memory && drv->share ? TRANSFER_SHARE : TRANSFER_COPY;
    uint64_t batch = 0;
    uint64_t scratch = USUAL_SCRATCH;
    argument_choice(overrides, "shape", (const char *const[]){"gpu", "cpu", NULL}, &shape);
    argument_choice(overrides, "transfer", (const char *const[]){"copy", "share", NULL}, &transfer);
    *chosen = defaults[shape];
    argument_whole(overrides, "group", 1, LARGEST_GROUP, &chosen->group_size);
    argument_whole(overrides, "groups", 1, MOST_GROUPS, &chosen->groups);
    argument_whole(overrides, "batch", SHORTEST_BATCH, LONGEST_BATCH, &batch);
    argument_whole(overrides, "join", 0, UINT64_MAX, &chosen->hybrid_threshold);
    argument_whole(overrides, "scratch", LEAST_SCRATCH, UINT64_MAX, &scratch);
    TRY(arguments_finish(overrides));
    if (!drv->share && (chosen->cpu_shape || transfer == TRANSFER_SHARE))
        return FAIL(SHEAF_ERR_UNSUPPORTED, "%s has neither shape=cpu nor transfer=share",
                    drv->name);
    if (chosen->cpu_shape && !fits_cpu_shape)
        return FAIL(SHEAF_ERR_UNSUPPORTED,
                    "shape=cpu needs f64 and subnormal floats, which %s lacks", t->info.name);
    if (chosen->cpu_shape && chosen->group_size != 1)
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "opencl: groups of the CPU shape have one item; add shape=gpu to set group");

    chosen->copies = transfer == TRANSFER_COPY;
    chosen->group_size = lesser(chosen->group_size, t->largest_group);
    /* At most a quarter of the device's memory is used, since the caller needs the rest. */
    chosen->scratch_bytes =
        lesser(scratch, lesser(t->info.memory_bytes / 4, t->largest_allocation));
    if (batch != 0)
        chosen->host_batch = chosen->resident_batch = batch;
    return SHEAF_OK;
}

size_t groups_for(const tuning *chosen, const traits *t, size_t count)
{
    /* Fewer values than this for each item are not worth another work-group. */
    enum { LEAST_FOR_GPU_ITEM = 16, LEAST_FOR_CPU_ITEM = 16384 };
    const size_t least =
        chosen->cpu_shape ? LEAST_FOR_CPU_ITEM : LEAST_FOR_GPU_ITEM * chosen->group_size;
    return lesser(chosen->groups * t->info.compute_units, divide_up(count, least));
}
