/* Each device and each CPU thread claims batches from one pool, into a partial of its own. A device
 * that fails keeps what it had finished and hands the rest back, for the others to redo. A task is
 * one batch that has all the positions. */
#include "dispatch/schedule.h"

#include <omp.h>
#include <stdio.h>

#include "core/last_error.h"
#include "dispatch/pool.h"
#include "dispatch/team.h"

typedef struct device_worker {
    device *device;
    size_t longest;
    bool shares_cores;
    span next; /* claimed, and not yet launched */
    span in_flight[BATCH_SLOTS_PER_DEVICE];
    sheaf_member_report report;
} device_worker;

typedef struct scheduler {
    sheaf_ctx *ctx;
    work work;
    pool pool;
    size_t threads; /* the workers that come before the devices */
    size_t device_count;
    device_worker devices[MOST_DEVICES];
    atomic_size_t working_members;
} scheduler;

static size_t workers_of(const scheduler *s) { return s->threads + s->device_count; }

/* Spans start long, which is faster for sketches. They shrink as the pool empties, so that the
 * workers finish together. */
static span claim_for_thread(scheduler *s)
{
    const uint64_t grains = s->pool.left / workers_of(s) / 4 / CPU_GRAIN;
    return pool_claim(&s->pool, (uint64_t)CPU_GRAIN << bits_in(grains / 2));
}

static sheaf_status run_thread(scheduler *s, workspace *w)
{
    for (span own; (own = claim_for_thread(s)).count > 0;)
        TRY(add_span(s->ctx->isa, s->work.in, own, w->partial, &w->tiles));
    return SHEAF_OK;
}

/* A CPU device competes with the threads for cores, so it stops once it has proved slower than they
 * are. */
static bool only_slows_threads(const device_worker *d, double share_so_far)
{
    return d->shares_cores && d->report.values > 0 && share_so_far < 0.5;
}

/* A device that works alone takes its longest batches, so that its results repeat. Beside other
 * members it claims the share of what is left that it has done so far, divided by four. A slow
 * device then never holds much that the others must wait for. */
static span claim_for(scheduler *s, const device_worker *d)
{
    const uint64_t count = s->work.in->count;
    if (workers_of(s) == 1 || s->work.task)
        return pool_claim(&s->pool, d->longest);
    const uint64_t left = s->pool.left;
    const double share_so_far = (double)d->report.values / (double)(count - left + 1);
    if (only_slows_threads(d, share_so_far))
        return (span){0, 0};
    const uint64_t fair =
        (uint64_t)(share_so_far * (double)left / 4) / SPAN_MULTIPLE * SPAN_MULTIPLE;
    const uint64_t shortest = lesser(CPU_GRAIN, divide_up(count, workers_of(s)));
    return pool_claim(&s->pool, lesser(greater(fair, shortest), d->longest));
}

static sheaf_status collect_lane(device_worker *d, size_t slot, state *partial)
{
    if (d->in_flight[slot].count > 0 && partial)
        TRY(device_collect(d->device, slot, partial));
    d->report.values += d->in_flight[slot].count;
    d->in_flight[slot].count = 0;
    return SHEAF_OK;
}

/* A task has no partial. */
static sheaf_status stream_batches(scheduler *s, device_worker *d, state *partial)
{
    const work *w = &s->work;
    size_t slot = 0;
    TRY(device_begin_after_caller(d->device));
    while (d->next.count > 0) {
        TRY(w->task ? w->task(w->shared, d->device)
                    : device_launch(d->device, slot, w->fn, w->in, d->next.begin, d->next.count));
        d->in_flight[slot] = d->next;
        d->next.count = 0;
        slot = (slot + 1) % BATCH_SLOTS_PER_DEVICE;
        TRY(collect_lane(d, slot, partial));
        d->next = claim_for(s, d);
    }
    for (size_t i = 0; i < BATCH_SLOTS_PER_DEVICE; i++)
        TRY(collect_lane(d, (slot + i) % BATCH_SLOTS_PER_DEVICE, partial));
    return SHEAF_OK;
}

static void hand_back(scheduler *s, device_worker *d, span *held)
{
    pool_hand_back(&s->pool, *held);
    d->report.values_handed_back += held->count;
    held->count = 0;
}

/* A device's failure is the whole call's only if no one is left to take over. */
static sheaf_status run_device(scheduler *s, device_worker *d, state *partial)
{
    if (d->next.count == 0)
        return SHEAF_OK;
    const sheaf_status status = stream_batches(s, d, partial);
    device_end(d->device);
    if (status != SHEAF_ERR_DEVICE)
        return status;

    (void)snprintf(d->report.last_failure, sizeof d->report.last_failure, "%s", sheaf_last_error());
    d->report.failures++;
    hand_back(s, d, &d->next);
    for (size_t slot = 0; slot < BATCH_SLOTS_PER_DEVICE; slot++)
        hand_back(s, d, &d->in_flight[slot]);
    if (atomic_fetch_sub(&s->working_members, 1) > 1)
        return SHEAF_OK;
    return FAIL(status, "%s: %s", device_name(d->device), sheaf_last_error());
}

static sheaf_status run_worker(void *shared, size_t worker)
{
    scheduler *s = shared;
    if (s->work.task)
        return run_device(s, &s->devices[worker], NULL);
    workspace *w = &s->work.acc->workspaces[worker];
    return worker < s->threads ? run_thread(s, w)
                               : run_device(s, &s->devices[worker - s->threads], w->partial);
}

/* There is another round only if a device handed work back after the others had stopped. */
static sheaf_status run_rounds(scheduler *s)
{
    while (s->pool.left > 0) {
        for (device_worker *d = s->devices; d < s->devices + s->device_count; d++)
            if (d->report.failures == 0)
                d->next = claim_for(s, d);
        TRY(team_run(workers_of(s), run_worker, s));
    }
    return SHEAF_OK;
}

static sheaf_status accepts(const work *w, const device *d)
{
    TRY(device_accepts(d, w->fn, w->in));
    return w->accepts ? w->accepts(d) : SHEAF_OK;
}

/* Gives the last refusal, if no member can do the work. */
static sheaf_status choose_members(scheduler *s)
{
    const work *w = &s->work;
    const bool cpu_can = !w->task && runs_on_cpu(s->ctx, w->in);
    sheaf_status refusal = SHEAF_OK;
    if (s->ctx->device_count == 0 && !cpu_can)
        return refuse_resident_input(w->in);
    s->threads = cpu_can ? lesser(ctx_threads(s->ctx), divide_up(w->in->count, CPU_GRAIN)) : 0;
    for (device **d = s->ctx->devices; d < s->ctx->devices + s->ctx->device_count; d++) {
        if ((cpu_can && w->in->count < device_hybrid_threshold(*d)) || (w->only && *d != w->only))
            continue;
        const sheaf_status status = accepts(w, *d);
        if (status == SHEAF_OK)
            s->devices[s->device_count++] = (device_worker){
                *d, w->task ? w->in->count : device_longest_batch(*d, w->fn, w->in),
                device_traits(*d)->is_cpu && s->threads >= (size_t)omp_get_num_procs()};
        else
            refusal = status;
    }
    atomic_init(&s->working_members, workers_of(s));
    return workers_of(s) > 0 ? SHEAF_OK : refusal;
}

/* Managed memory may be written through one card and read by another. A card whose wait fails says
 * so when it is given work. */
static void wait_on_every_device(const sheaf_ctx *ctx)
{
    for (size_t i = 0; i < ctx->device_count; i++) {
        (void)device_begin_after_caller(ctx->devices[i]);
        device_end(ctx->devices[i]);
    }
}

static sheaf_status run_on_members(sheaf_ctx *ctx, work w)
{
    scheduler s = {.ctx = ctx, .work = w};
    TRY(choose_members(&s));
    if (s.device_count == 0)
        return cpu_add(ctx, w.acc, w.in);
    if (w.acc)
        TRY(acc_prepare_workspaces(w.acc, workers_of(&s)));

    if (ctx->device_count > 1 && input_is_resident(w.in))
        wait_on_every_device(ctx);
    pool_fill(&s.pool, w.in->count);
    sheaf_status status = run_rounds(&s);
    pool_destroy(&s.pool);
    if (w.acc)
        status = merge_partials(w.acc, workers_of(&s), status);
    uint64_t on_devices = 0;
    for (const device_worker *d = s.devices; d < s.devices + s.device_count; d++) {
        device_count_work(d->device, &d->report);
        on_devices += d->report.values;
    }
    if (status == SHEAF_OK)
        ctx_count_cpu(ctx, w.in->count - on_devices);
    return status;
}

/* A member may refuse the work or fail, and the call still succeed. */
sheaf_status schedule(sheaf_ctx *ctx, work w) { return RECOVERING(run_on_members(ctx, w)); }

static sheaf_status find_writer(sheaf_ctx *ctx, const stream *output, device **found)
{
    sheaf_status status = ctx->device_count > 0 ? SHEAF_ERR_ARGUMENT : refuse_resident(output);
    for (size_t i = 0; i < ctx->device_count && status != SHEAF_OK; i++) {
        *found = ctx->devices[i];
        status = device_accepts_view(*found, output, true);
    }
    return status;
}

sheaf_status device_for_output(sheaf_ctx *ctx, const stream *output, device **found)
{
    return RECOVERING(find_writer(ctx, output, found));
}
