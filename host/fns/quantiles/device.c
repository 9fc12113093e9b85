/* A GPU takes the largest power of two of a batch by counting, then the next, and so on. The rest,
 * and all of a batch on a CPU device, which has vector kernels for sorting, is sorted and climbs
 * the ladder. */
#include "fns/quantiles/device.h"

#include "common/ladder.h"

enum { MOST_SAMPLES = 1 << 20, LEAST_VALUES_A_SAMPLE = 16 };

_Static_assert((uint64_t)BLOCK_KEYS << RUNGS_A_PASS * (MOST_PASSES - 2) >= LONGEST_BATCH &&
                   (uint64_t)BLOCK_KEYS << RUNGS_A_PASS * (MOST_PASSES - 5) >= MOST_SAMPLES,
               "a job has enough passes to climb the whole ladder");

static size_t top_rung(size_t count) { return bits_in(count / 2); }

/* The sample with which to count the batch's top rung, or 0 if that is not to be counted. A run
 * fails only if a class has twice the slack, which is at least twenty times its expected size. */
static size_t samples_for(const design *d, sheaf_type type, const device_batch *batch)
{
    const size_t rung = top_rung(batch->count);
    const size_t slack = rung >= FIRST_COUNTED_RUNG ? counting_slack(d, rung) : 0;
    if (batch->cpu_shape || batch->is_careful || slack == 0)
        return 0;
    const size_t samples = greater((size_t)1 << bits_in(((size_t)10 << rung) / slack), BLOCK_KEYS);
    const bool fits = samples <= MOST_SAMPLES &&
                      counting_size(samples, batch->groups) * width_of(type) <= batch->most_scratch;
    return fits && samples * LEAST_VALUES_A_SAMPLE <= (size_t)1 << rung ? samples : 0;
}

static size_t sorted_on_device(const design *d, size_t count)
{
    return sorted_part(d, count) / BLOCK_KEYS * BLOCK_KEYS;
}

static size_t ladder_bytes(const design *d, sheaf_type type, const device_batch *batch,
                           size_t count)
{
    const size_t work = batch->cpu_shape ? batch->groups * BLOCK_KEYS : 0;
    return (ladder_size(d->collapses, sorted_on_device(d, count)) + work) * width_of(type);
}

/* How many values the next job takes. */
static size_t taken_of(const design *d, sheaf_type type, const device_batch *batch)
{
    size_t count = batch->count;
    if (samples_for(d, type, batch) > 0)
        return (size_t)1 << top_rung(count);
    while (count > BLOCK_KEYS && ladder_bytes(d, type, batch, count) > batch->most_scratch)
        count = (size_t)1 << top_rung(count - 1);
    return count;
}

/* `sort` has the ladder's words. */
static void append_ladder(device_job *job, device_pass sort)
{
    const size_t sorted = sort.words[LADDER_SORTED];
    sort.entry = "sort_blocks";
    if (sorted > 0)
        append_pass(job, sort);
    for (size_t rung = BLOCK_RUNG; sorted >> rung > 1; rung += RUNGS_A_PASS)
        append_pass(job, (device_pass){"climb",
                                       divide_up(sorted >> rung >> 1, 1 << (RUNGS_A_PASS - 1)),
                                       {sort.words[LADDER_COLLAPSES], sorted, rung}});
}

static void plan_counting(const design *d, const device_batch *batch, size_t samples,
                          device_job *job)
{
    const size_t width = width_of(job->element);
    const size_t rung = top_rung(job->count);
    const size_t blocks = samples / BLOCK_KEYS;
    /* Each group has a table of counts to clear and to hand in. */
    const size_t groups = lesser(batch->groups, job->count / (4 * (size_t)BLOCK_KEYS));
    device_pass pass = {"draw_sample",
                        blocks,
                        {[LADDER_SORTED] = samples,
                         [COUNTED_GROUPS] = groups,
                         [COUNTED_LENGTH] = run_length(d->collapses, rung),
                         [COUNTED_SLACK] = counting_slack(d, rung)}};
    append_pass(job, pass);
    append_ladder(job, (device_pass){NULL,
                                     blocks,
                                     {[LADDER_SORTED] = samples},
                                     {ladder_size(0, samples) * width, samples}});
    pass.entry = "plant_tree";
    append_pass(job, pass);
    pass.entry = "count_classes";
    pass.groups = groups;
    append_pass(job, pass);
    pass.entry = "pick_run";
    pass.groups = 1;
    append_pass(job, pass);
    job->scratch_bytes = counting_size(samples, groups) * width;
    job->partial_bytes = (RECORD_KEYS + run_length(d->collapses, rung)) * width;
    job->failure_at = RECORD_HAS_FAILED * width;
}

static void plan_sorting(const design *d, const device_batch *batch, device_job *job)
{
    const size_t sorted = sorted_on_device(d, job->count);
    const size_t blocks = sorted / BLOCK_KEYS;
    size_t returned = job->count - sorted;
    for (size_t rung = BLOCK_RUNG; sorted >> rung != 0; rung++)
        returned += has_run(sorted, rung) ? RECORD_KEYS + run_length(d->collapses, rung) : 0;
    append_ladder(job, (device_pass){NULL,
                                     batch->cpu_shape ? lesser(batch->groups, blocks) : blocks,
                                     {d->collapses, sorted}});
    append_pass(
        job,
        (device_pass){"collect",
                      batch->cpu_shape ? 1 : lesser(batch->groups, divide_up(returned, BLOCK_KEYS)),
                      {d->collapses, sorted}});
    job->scratch_bytes = ladder_bytes(d, job->element, batch, job->count);
    job->partial_bytes = returned * width_of(job->element);
}

device_job sketch_plan(const design *d, sheaf_type type, const device_batch *batch)
{
    const size_t samples = samples_for(d, type, batch);
    device_job job = {&sketch_program, type, .count = taken_of(d, type, batch)};
    if (samples > 0)
        plan_counting(d, batch, samples, &job);
    else
        plan_sorting(d, batch, &job);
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

void sketch_absorb(const sketch_kind *k, sketch *s, sheaf_type type, const device_batch *batch,
                   const void *partials)
{
    const size_t width = k->order.width;
    const size_t count = taken_of(&k->design, type, batch);
    const size_t sorted = sorted_on_device(&k->design, count);
    const bool was_counted = samples_for(&k->design, type, batch) > 0;
    const char *next = partials;
    for (size_t rung = BLOCK_RUNG; sorted >> rung != 0; rung++) {
        if (!has_run(sorted, rung))
            continue;
        sketch_take_run(k, s, rung, next + RECORD_KEYS * width, next + RECORD_LEAST * width,
                        next + RECORD_GREATEST * width);
        next += (RECORD_KEYS + run_length(k->design.collapses, rung)) * width;
    }
    sketch_take_rest(k, s, was_counted ? 0 : lean_of(&k->design, sorted), next, count - sorted);
}
