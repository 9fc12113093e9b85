/* Runs the jobs for a batch: the device work of the parts that are not reductions. See
 * core/device_job.h. */
#include "device/open_device.h"

/* Goes through the jobs of all the parts, in the order of their partials. */
typedef struct job_walk {
    const store *store, *end;
    device_batch batch; /* of the values that the part has yet to take */
    size_t done;
    size_t partials_at;
    device_job job;
} job_walk;

static job_walk walk_of(const sheaf_fn *fn, device_batch batch, size_t partials_at)
{
    return (job_walk){fn->stores, batch.count > 0 ? fn->stores + fn->store_count : fn->stores,
                      batch, 0, partials_at};
}

static bool next_job(job_walk *w)
{
    const size_t taken = w->job.pass_count == 0 ? 0
                         : w->job.count > 0     ? w->job.count
                                                : w->batch.count;
    w->partials_at += round_up(w->job.partial_bytes, PARTIAL_ALIGNMENT);
    w->done += taken;
    w->batch.count -= taken;
    for (; w->store < w->end && (w->store->combiner->reduction || w->batch.count == 0);
         w->store++) {
        w->batch.count += w->done;
        w->done = 0;
    }
    if (w->store < w->end)
        w->job = w->store->combiner->steps->plan(w->store->combiner, &w->batch);
    return w->store < w->end;
}

bool has_jobs(const sheaf_fn *fn)
{
    bool found = false;
    EACH_STATEFUL (p, fn)
        found |= !p->combiner->reduction;
    return found;
}

device_batch batch_for_jobs(const device *d, size_t count, sheaf_type second)
{
    return (device_batch){count, groups_to_fill(d, count), d->tuning.scratch_bytes / 2,
                          widened_in_value(second), d->tuning.cpu_shape};
}

memory_needs needs_of_jobs(const sheaf_fn *fn, device_batch batch)
{
    memory_needs n = {0, 0};
    job_walk w = walk_of(fn, batch, 0);
    while (next_job(&w))
        n.scratch = greater(n.scratch, w.job.scratch_bytes);
    n.partials = w.partials_at;
    return n;
}

/* The extra array is the second operand, for a combiner that wants it, or else the ranges. */
static sheaf_status launch_job(device *d, batch_slot *slot, const job_walk *w, plain_array values,
                               plain_array extra)
{
    const device_job *job = &w->job;
    void *scratch = d->work[SCRATCH].buffer;
    if (job->table)
        TRY(enqueue_transfer(d, slot, COMMAND_WRITE, scratch, 0, job->table, job->table_bytes));
    for (const device_pass *pass = job->passes; pass < job->passes + job->pass_count; pass++) {
        const bool reads_scratch = pass->in_scratch.count > 0;
        pass_header header = {reads_scratch    ? pass->in_scratch.count
                              : job->count > 0 ? job->count
                                               : w->batch.count,
                              reads_scratch ? pass->in_scratch.at : values.at, extra.at,
                              w->partials_at, w->batch.has_ranges};
        memcpy(header.words, pass->words, sizeof header.words);
        TRY(enqueue_kernel(d, slot,
                           (kernel_name){job->program, job->element, pass->entry, job->prelude},
                           pass->groups,
                           BUFFERS(reads_scratch ? scratch : values.buffer, extra.buffer, scratch,
                                   slot->partials.buffer),
                           &header, sizeof header));
    }
    return SHEAF_OK;
}

static plain_array after(plain_array array, size_t count, sheaf_type type)
{
    return (plain_array){array.buffer, array.at + count * width_of(type)};
}

sheaf_status launch_jobs(device *d, batch_slot *slot, const sheaf_fn *fn, const placed *p,
                         group_ranges ranges)
{
    const store *packed_for = NULL;
    plain_array values = {NULL};
    plain_array second = {NULL};
    for (job_walk w = walk_of(fn, slot->jobs, slot->reductions.partial_bytes); next_job(&w);) {
        const combiner *c = w.store->combiner;
        if (!packed_for || packed_for->field_offset != w.store->field_offset ||
            packed_for->combiner->input != c->input ||
            packed_for->combiner->tile_type != c->tile_type) {
            const placed field = field_of(*p, w.store->field_offset, c->input);
            TRY(as_plain_array(d, slot, &field, STREAM_VALUES, c->tile_type, &values));
            packed_for = w.store;
        }
        if (c->wants_second && !second.buffer)
            TRY(as_plain_array(d, slot, p, STREAM_SECOND, w.batch.second, &second));
        TRY(launch_job(d, slot, &w, after(values, w.done, c->tile_type),
                       c->wants_second ? after(second, w.done, w.batch.second)
                                       : (plain_array){ranges.buffer, (uint64_t)ranges.at}));
    }
    return SHEAF_OK;
}

bool jobs_have_failed(const batch_slot *slot, const sheaf_fn *fn)
{
    bool found = false;
    for (job_walk w = walk_of(fn, slot->jobs, slot->reductions.partial_bytes); next_job(&w);)
        found |= w.job.failure_at > 0 &&
                 load_bits(slot->returned.bytes + w.partials_at + w.job.failure_at,
                           sizeof(uint32_t)) != 0;
    return found;
}

sheaf_status absorb_jobs(const batch_slot *slot, size_t range, state *into)
{
    for (job_walk w = walk_of(into->fn, slot->jobs, slot->reductions.partial_bytes);
         next_job(&w);) {
        const combiner *c = w.store->combiner;
        TRY(c->steps->absorb(c, state_of(into, w.store), &w.batch,
                             slot->returned.bytes + w.partials_at + range * c->state_size));
    }
    return SHEAF_OK;
}
