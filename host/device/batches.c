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
    return packs_second + (has_jobs(fn) && (fn->converts || packs_all));
}

static size_t memory_for(const device *d, const sheaf_fn *fn, const input *in, size_t count)
{
    device_batch batch = batch_for_jobs(d, count, in->streams[STREAM_SECOND].type);
    const memory_needs hasty = needs_of_jobs(fn, batch);
    batch.is_careful = true;
    const memory_needs careful = needs_of_jobs(fn, batch);
    const size_t a_lane =
        greater(hasty.partials, careful.partials) + count * bytes_sent_a_value(in);
    return LANES_A_DEVICE * a_lane + greater(hasty.scratch, careful.scratch) +
           packed_streams(fn, in) * count * sizeof(uint64_t);
}

size_t device_longest_batch(const device *d, const sheaf_fn *fn, const input *in)
{
    const size_t tuned = batch_for(&d->tuning, in);
    size_t count = greater(tuned * TUNED_WIDTH / greater(width_of(fn->input), TUNED_WIDTH), 1);
    /* An eighth is left for the reductions. Tables that no batch is short enough for come on top.
     */
    const size_t room = d->tuning.scratch_bytes - d->tuning.scratch_bytes / 8;
    const size_t least = memory_for(d, fn, in, SHORTEST_BATCH);
    while (count > SHORTEST_BATCH &&
           memory_for(d, fn, in, lesser(count, in->count)) > room + (least > room / 2 ? least : 0))
        count /= 2;
    return count;
}

sheaf_status launch_parts(device *d, lane *l, const sheaf_fn *fn, const placed *p,
                          group_ranges ranges, bool is_careful)
{
    size_t kept = p->layout.count;
    plan_reductions(d, fn, p, ranges.count, &l->reductions);
    if (has_jobs(fn))
        TRY(count_kept(d, l, p, &kept));
    l->jobs = batch_for_jobs(d, kept, p->layout.streams[STREAM_SECOND].kind);
    l->jobs.is_careful = is_careful;
    l->jobs.has_ranges = ranges.count > 0;
    l->jobs.groups = ranges.count > 0 ? ranges.count : l->jobs.groups;
    if (kept == 0)
        return SHEAF_OK;

    const memory_needs jobs = needs_of_jobs(fn, l->jobs);
    const size_t partial_bytes = l->reductions.partial_bytes + jobs.partials;
    TRY(device_memory_reserve(d, &d->work[SCRATCH],
                              greater(l->reductions.scratch_bytes, jobs.scratch)));
    TRY(device_memory_reserve(d, &l->partials, partial_bytes));
    TRY(launch_reductions(d, l, p, ranges));
    TRY(launch_jobs(d, l, fn, p, ranges));
    return partial_bytes > 0 ? enqueue_read(d, l, l->partials.buffer, 0, partial_bytes) : SHEAF_OK;
}

sheaf_status absorb_parts(const device *d, const lane *l, size_t range, uint64_t positions,
                          state *into)
{
    const uint64_t kept = l->jobs.count > 0 && l->reductions.pass_count > 0
                              ? kept_by_reductions(l, range)
                              : positions;
    if (kept == 0)
        return SHEAF_OK;
    TRY(state_reserve(into, kept));
    absorb_reductions(d, l, range, into);
    TRY(absorb_jobs(l, range, into));
    into->count += kept;
    return SHEAF_OK;
}

static sheaf_status launch(device *d, lane *l, const sheaf_fn *fn, bool is_careful)
{
    placed p = {.layout.count = l->count};
    if (fn->store_count > 0 || l->in->is_filtered)
        TRY(place_batch(d, l, l->in, l->begin, l->count, &p));
    return launch_parts(d, l, fn, &p, (group_ranges){0}, is_careful);
}

sheaf_status device_launch(device *d, size_t lane_number, const sheaf_fn *fn, const input *in,
                           uint64_t begin, size_t count)
{
    lane *l = &d->lanes[lane_number];
    l->in = in;
    l->begin = begin;
    l->count = count;
    return launch(d, l, fn, false);
}

sheaf_status device_collect(device *d, size_t lane_number, state *into)
{
    lane *l = &d->lanes[lane_number];
    TRY(lane_wait(d, l));
    if (jobs_have_failed(l, into->fn)) {
        TRY(launch(d, l, into->fn, true));
        TRY(lane_wait(d, l));
    }
    return absorb_parts(d, l, 0, l->jobs.count, into);
}
