#include "fns/quantiles/device.h"

#include "common/ladder.h"
#include "fns/sources.h"

_Static_assert((uint64_t)BLOCK_KEYS << RUNGS_A_PASS * (MOST_PASSES - 2) >= LONGEST_BATCH,
               "a job has enough passes to climb the whole ladder");

static size_t sorted_on_device(const design *d, size_t count)
{
    return sorted_part(d, count) / BLOCK_KEYS * BLOCK_KEYS;
}

static void append_pass(device_job *job, device_pass pass, const char *entry, size_t groups,
                        size_t rung)
{
    pass.entry = entry;
    pass.groups = groups;
    pass.words[LADDER_RUNG] = rung;
    job->passes[job->pass_count++] = pass;
}

device_job sketch_plan(const design *d, sheaf_type type, const device_batch *batch)
{
    const size_t sorted = sorted_on_device(d, batch->count);
    const size_t blocks = sorted / BLOCK_KEYS;
    const size_t sorters = batch->cpu_shape ? lesser(batch->groups, blocks) : blocks;
    const device_pass pass = {
        .source = sketch_cl,
        .element = type,
        .words = {[LADDER_COLLAPSES] = d->collapses, [LADDER_SORTED] = sorted}};
    device_job job = {.scratch_bytes = (ladder_size(d->collapses, sorted) +
                                        (batch->cpu_shape ? sorters * BLOCK_KEYS : 0)) *
                                       width_of(type)};
    if (blocks > 0)
        append_pass(&job, pass, "sort_blocks", sorters, BLOCK_RUNG);
    for (size_t rung = BLOCK_RUNG; sorted >> rung > 1; rung += RUNGS_A_PASS)
        append_pass(&job, pass, "climb", divide_up(sorted >> rung >> 1, 1 << (RUNGS_A_PASS - 1)),
                    rung);

    size_t returned = batch->count - sorted;
    for (size_t rung = BLOCK_RUNG; sorted >> rung != 0; rung++)
        returned += has_run(sorted, rung) ? RECORD_KEYS + run_length(d->collapses, rung) : 0;
    job.partial_bytes = returned * width_of(type);
    append_pass(&job, pass, "collect",
                batch->cpu_shape ? 1 : lesser(batch->groups, divide_up(returned, BLOCK_KEYS)), 0);
    return job;
}

/* Sides alternate along a rung, so only an odd number of merges leans: the way its first went. */
static int64_t lean_of(const design *d, size_t sorted)
{
    int64_t lean = 0;
    for (size_t rung = d->first_rung; sorted >> rung != 0; rung++) {
        const keep first = side_kept(d->collapses, rung, 0);
        if (first != KEEP_ALL && has_run(sorted, rung + 1))
            lean += (first == KEEP_EVENS ? 1 : -1) * (int64_t)run_weight(d->collapses, rung);
    }
    return lean;
}

void sketch_absorb(const sketch_kind *k, sketch *s, const device_batch *batch, const void *partials)
{
    const size_t width = k->order.width;
    const size_t sorted = sorted_on_device(&k->design, batch->count);
    const char *next = partials;
    for (size_t rung = BLOCK_RUNG; sorted >> rung != 0; rung++) {
        if (!has_run(sorted, rung))
            continue;
        sketch_take_run(k, s, rung, next + RECORD_KEYS * width, next + RECORD_LEAST * width,
                        next + RECORD_GREATEST * width);
        next += (RECORD_KEYS + run_length(k->design.collapses, rung)) * width;
    }
    sketch_take_rest(k, s, lean_of(&k->design, sorted), next, batch->count - sorted);
}
