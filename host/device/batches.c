/* Takes a batch through all of a function's parts: first its reductions, and then its jobs. */
#include "device/open_device.h"

enum { TUNED_WIDTH = 8, SHORTEST_BATCH = 64 };

static size_t packed_streams(const sheaf_fn *fn, const input *in)
{
    const sheaf_type second = in->streams[STREAM_SECOND].type;
    const bool packs_all = input_is_resident(in) && !input_is_plain(in);
    size_t packs_second = 0;
    EACH_STATEFUL (p, fn)
        packs_second |= p->combiner->wants_second && !p->combiner->reduction &&
                        (packs_all || widened_in_value(second) != second);
    return packs_second + (has_jobs(fn) && (fn->converts_input || packs_all));
}

static size_t memory_for(const device *d, const sheaf_fn *fn, const input *in, size_t count)
{
    device_batch batch = batch_for_jobs(d, count, in->streams[STREAM_SECOND].type);
    const memory_needs usual = needs_of_jobs(fn, batch);
    batch.must_not_fail = true;
    const memory_needs careful = needs_of_jobs(fn, batch);
    const size_t per_slot =
        greater(usual.partials, careful.partials) + count * bytes_sent_per_value(in);
    return BATCH_SLOTS_PER_DEVICE * per_slot + greater(usual.scratch, careful.scratch) +
           packed_streams(fn, in) * count * sizeof(uint64_t);
}

size_t device_longest_batch(const device *d, const sheaf_fn *fn, const input *in)
{
    const size_t tuned = batch_for(&d->tuning, in);
    size_t count = greater(tuned * TUNED_WIDTH / greater(width_of(fn->input), TUNED_WIDTH), 1);
    /* An eighth of the memory is left for the reductions. If even the shortest batch needs more
     * than half of the rest, as a large table does, that need is allowed on top of the limit. */
    const size_t room = d->tuning.scratch_bytes - d->tuning.scratch_bytes / 8;
    const size_t least = memory_for(d, fn, in, SHORTEST_BATCH);
    while (count > SHORTEST_BATCH &&
           memory_for(d, fn, in, lesser(count, in->count)) > room + (least > room / 2 ? least : 0))
        count /= 2;
    return count;
}

sheaf_status launch_parts(device *d, batch_slot *slot, const sheaf_fn *fn, const placed *p,
                          group_ranges ranges, bool must_not_fail)
{
    size_t kept = p->layout.count;
    plan_reductions(d, fn, p, ranges.count, &slot->reductions);
    if (has_jobs(fn))
        TRY(count_kept(d, slot, p, &kept));
    slot->jobs = batch_for_jobs(d, kept, p->layout.streams[STREAM_SECOND].kind);
    slot->jobs.must_not_fail = must_not_fail;
    slot->jobs.has_ranges = ranges.count > 0;
    slot->jobs.groups = ranges.count > 0 ? ranges.count : slot->jobs.groups;
    if (kept == 0)
        return SHEAF_OK;

    const memory_needs jobs = needs_of_jobs(fn, slot->jobs);
    const size_t partial_bytes = slot->reductions.partial_bytes + jobs.partials;
    TRY(device_memory_reserve(d, &d->work[SCRATCH],
                              greater(slot->reductions.scratch_bytes, jobs.scratch)));
    TRY(device_memory_reserve(d, &slot->partials, partial_bytes));
    TRY(launch_reductions(d, slot, p, ranges));
    TRY(launch_jobs(d, slot, fn, p, ranges));
    return partial_bytes > 0 ? enqueue_read(d, slot, slot->partials.buffer, 0, partial_bytes)
                             : SHEAF_OK;
}

sheaf_status absorb_parts(const device *d, const batch_slot *slot, size_t range, uint64_t positions,
                          state *into)
{
    const uint64_t kept = slot->jobs.count > 0 && slot->reductions.pass_count > 0
                              ? kept_by_reductions(slot, range)
                              : positions;
    if (kept == 0)
        return SHEAF_OK;
    TRY(state_reserve(into, kept));
    absorb_reductions(d, slot, range, into);
    TRY(absorb_jobs(slot, range, into));
    into->count += kept;
    return SHEAF_OK;
}

static sheaf_status launch(device *d, batch_slot *slot, const sheaf_fn *fn, bool must_not_fail)
{
    placed p = {.layout.count = slot->count};
    if (fn->store_count > 0 || slot->in->is_filtered)
        TRY(place_batch(d, slot, slot->in, slot->begin, slot->count, &p));
    return launch_parts(d, slot, fn, &p, (group_ranges){0}, must_not_fail);
}

sheaf_status device_launch(device *d, size_t slot_number, const sheaf_fn *fn, const input *in,
                           uint64_t begin, size_t count)
{
    batch_slot *slot = &d->slots[slot_number];
    slot->in = in;
    slot->begin = begin;
    slot->count = count;
    return launch(d, slot, fn, false);
}

sheaf_status device_collect(device *d, size_t slot_number, state *into)
{
    batch_slot *slot = &d->slots[slot_number];
    TRY(slot_wait(d, slot));
    if (jobs_have_failed(slot, into->fn)) {
        TRY(launch(d, slot, into->fn, true));
        TRY(slot_wait(d, slot));
    }
    return absorb_parts(d, slot, 0, slot->jobs.count, into);
}
