/* A GPU summarises the largest power of two of a batch by bucket counting, then the next largest,
 * and so on. The remainder is sorted in blocks, which are merged level by level. A CPU device sorts
 * the whole batch, since it has vector kernels for that. */
#include "fns/quantiles/device.h"

#include "common/sketch_levels.h"

enum { MOST_SAMPLES = 1 << 20, LEAST_VALUES_PER_SAMPLE = 16 };

_Static_assert((uint64_t)BLOCK_KEYS << LEVELS_PER_PASS * (MOST_PASSES - 2) >= LONGEST_BATCH &&
                   (uint64_t)BLOCK_KEYS << LEVELS_PER_PASS * (MOST_PASSES - 5) >= MOST_SAMPLES,
               "a job has enough passes to merge every level");

static size_t top_level(size_t count) { return bits_in(count / 2); }

/* The size of the sample from which to choose the buckets for the batch's top level, or 0 if that
 * level is to be sorted. Counting fails only if a bucket holds twice the slack, which is at least
 * twenty times its expected size. */
static size_t samples_for(const design *d, sheaf_type type, const device_batch *batch)
{
    const size_t level = top_level(batch->count);
    const size_t slack = level >= FIRST_COUNTED_LEVEL ? counting_slack(d, level) : 0;
    if (batch->cpu_shape || batch->must_not_fail || slack == 0)
        return 0;
    const size_t samples = greater((size_t)1 << bits_in(((size_t)10 << level) / slack), BLOCK_KEYS);
    const bool fits = samples <= MOST_SAMPLES &&
                      counting_size(samples, batch->groups) * width_of(type) <= batch->most_scratch;
    return fits && samples * LEAST_VALUES_PER_SAMPLE <= (size_t)1 << level ? samples : 0;
}

static size_t sorted_on_device(const design *d, size_t count)
{
    return sorted_part(d, count) / BLOCK_KEYS * BLOCK_KEYS;
}

static size_t sorting_bytes(const design *d, sheaf_type type, const device_batch *batch,
                            size_t count)
{
    const size_t work = batch->cpu_shape ? batch->groups * BLOCK_KEYS : 0;
    return (size_of_levels(d->collapses, sorted_on_device(d, count)) + work) * width_of(type);
}

/* How many values the next job takes. */
static size_t taken_of(const design *d, sheaf_type type, const device_batch *batch)
{
    size_t count = batch->count;
    if (samples_for(d, type, batch) > 0)
        return (size_t)1 << top_level(count);
    while (count > BLOCK_KEYS && sorting_bytes(d, type, batch, count) > batch->most_scratch)
        count = (size_t)1 << top_level(count - 1);
    return count;
}

/* Appends the passes that sort blocks and merge them level by level. `sort` supplies the groups and
 * the words. */
static void append_sorting(device_job *job, device_pass sort)
{
    const size_t sorted = sort.words[SKETCH_SORTED];
    sort.entry = "sort_blocks";
    if (sorted > 0)
        append_pass(job, sort);
    for (size_t level = BLOCK_LEVEL; sorted >> level > 1; level += LEVELS_PER_PASS)
        append_pass(job, (device_pass){"merge_levels",
                                       divide_up(sorted >> level >> 1, 1 << (LEVELS_PER_PASS - 1)),
                                       {sort.words[SKETCH_COLLAPSES], sorted, level}});
}

static void plan_counting(const design *d, const device_batch *batch, size_t samples,
                          device_job *job)
{
    const size_t width = width_of(job->element);
    const size_t level = top_level(job->count);
    const size_t blocks = samples / BLOCK_KEYS;
    /* Each group must clear and then add up a table of counts, so small batches use fewer
     * groups. */
    const size_t groups = lesser(batch->groups, job->count / (4 * (size_t)BLOCK_KEYS));
    device_pass pass = {"draw_sample",
                        blocks,
                        {[SKETCH_SORTED] = samples,
                         [COUNTED_GROUPS] = groups,
                         [COUNTED_LENGTH] = run_length(d->collapses, level),
                         [COUNTED_SLACK] = counting_slack(d, level)}};
    append_pass(job, pass);
    append_sorting(job, (device_pass){NULL,
                                      blocks,
                                      {[SKETCH_SORTED] = samples},
                                      {size_of_levels(0, samples) * width, samples}});
    pass.entry = "build_cut_tree";
    append_pass(job, pass);
    pass.entry = "count_classes";
    pass.groups = groups;
    append_pass(job, pass);
    pass.entry = "pick_run";
    pass.groups = 1;
    append_pass(job, pass);
    job->scratch_bytes = counting_size(samples, groups) * width;
    job->partial_bytes = (RECORD_KEYS + run_length(d->collapses, level)) * width;
    job->failure_at = RECORD_HAS_FAILED * width;
}

static void plan_sorting(const design *d, const device_batch *batch, device_job *job)
{
    const size_t sorted = sorted_on_device(d, job->count);
    const size_t blocks = sorted / BLOCK_KEYS;
    size_t returned = job->count - sorted;
    for (size_t level = BLOCK_LEVEL; sorted >> level != 0; level++)
        returned += has_run(sorted, level) ? RECORD_KEYS + run_length(d->collapses, level) : 0;
    append_sorting(job, (device_pass){NULL,
                                      batch->cpu_shape ? lesser(batch->groups, blocks) : blocks,
                                      {d->collapses, sorted}});
    append_pass(
        job,
        (device_pass){"collect",
                      batch->cpu_shape ? 1 : lesser(batch->groups, divide_up(returned, BLOCK_KEYS)),
                      {d->collapses, sorted}});
    job->scratch_bytes = sorting_bytes(d, job->element, batch, job->count);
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

/* Returns what the device's collapses add to the sketch's bias. On each level they keep evens and
 * odds in turn, so they cancel unless their number is odd, and then the first one decides the
 * sign. */
static int64_t bias_of(const design *d, size_t sorted)
{
    int64_t bias = 0;
    for (size_t level = d->first_level; sorted >> level != 0; level++) {
        const keep first = side_kept(d->collapses, level, 0);
        if (first != KEEP_ALL && has_run(sorted, level + 1))
            bias += (first == KEEP_EVENS ? 1 : -1) * (int64_t)run_weight(d->collapses, level);
    }
    return bias;
}

void sketch_absorb(const sketch_kind *k, sketch *s, sheaf_type type, const device_batch *batch,
                   const void *partials)
{
    const size_t width = k->order.width;
    const size_t count = taken_of(&k->design, type, batch);
    const size_t sorted = sorted_on_device(&k->design, count);
    const bool was_counted = samples_for(&k->design, type, batch) > 0;
    const char *next = partials;
    for (size_t level = BLOCK_LEVEL; sorted >> level != 0; level++) {
        if (!has_run(sorted, level))
            continue;
        sketch_take_run(k, s, level, next + RECORD_KEYS * width, next + RECORD_LEAST * width,
                        next + RECORD_GREATEST * width);
        next += (RECORD_KEYS + run_length(k->design.collapses, level)) * width;
    }
    sketch_take_rest(k, s, was_counted ? 0 : bias_of(&k->design, sorted), next, count - sorted);
}
