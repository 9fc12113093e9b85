/* Each device and each CPU thread claims batches from one pool, into a partial of its own. A device
 * that fails keeps what it had finished and hands the rest back, for the others to redo. */
#include "dispatch/offload.h"

#include <omp.h>
#include <stdio.h>

#include "dispatch/pool.h"
#include "dispatch/team.h"

typedef struct driver {
    member *member;
    size_t longest;
    bool shares_cores;
    span next; /* claimed, and not yet launched */
    span flying[LANES_A_DEVICE];
    sheaf_member_report report;
} driver;

typedef struct offload {
    sheaf_ctx *ctx;
    sheaf_acc *acc;
    const input *in;
    pool pool;
    size_t threads; /* the workers that come before the drivers */
    size_t driver_count;
    driver drivers[MOST_DEVICES];
    atomic_size_t survivors;
} offload;

/* Sketches take long spans faster, and short ones at the end let everyone finish together. */
static span claim_for_thread(offload *o)
{
    const uint64_t grains = o->pool.left / (o->threads + o->driver_count) / 4 / CPU_GRAIN;
    return pool_claim(&o->pool, (uint64_t)CPU_GRAIN << bits_in(grains / 2));
}

static sheaf_status run_thread(offload *o, workspace *w)
{
    for (span s; (s = claim_for_thread(o)).count > 0;)
        TRY(add_span(o->ctx->isa, o->in, s, w->partial, &w->tiles));
    return SHEAF_OK;
}

/* On cores that the threads already fill, a device slower than they are only takes their time. */
static bool hinders_threads(const driver *d, double pace)
{
    return d->shares_cores && d->report.values > 0 && pace < 0.5;
}

/* Alone, a device takes its longest batches, so that its results repeat. In company it takes a
 * quarter of its fair share of what is left, going by its pace so far, so that a slow one never
 * holds much that the others must wait for. */
static span claim_for(offload *o, const driver *d)
{
    if (o->threads + o->driver_count == 1)
        return pool_claim(&o->pool, d->longest);
    const uint64_t left = o->pool.left;
    const double pace = (double)d->report.values / (double)(o->in->count - left + 1);
    if (hinders_threads(d, pace))
        return (span){0, 0};
    const uint64_t fair = (uint64_t)(pace * (double)left / 4) / SPAN_MULTIPLE * SPAN_MULTIPLE;
    const uint64_t least = lesser(CPU_GRAIN, divide_up(o->in->count, o->threads + o->driver_count));
    return pool_claim(&o->pool, lesser(greater(fair, least), d->longest));
}

static sheaf_status land(driver *d, size_t lane, state *partial)
{
    if (d->flying[lane].count > 0)
        TRY(device_collect(d->member->device, lane, partial));
    d->report.values += d->flying[lane].count;
    d->flying[lane].count = 0;
    return SHEAF_OK;
}

static sheaf_status stream_batches(offload *o, driver *d, state *partial)
{
    size_t lane = 0;
    TRY(device_begin(d->member->device));
    while (d->next.count > 0) {
        TRY(device_launch(d->member->device, lane, o->acc->fn, o->in, d->next.begin,
                          d->next.count));
        d->flying[lane] = d->next;
        d->next.count = 0;
        lane = (lane + 1) % LANES_A_DEVICE;
        TRY(land(d, lane, partial));
        d->next = claim_for(o, d);
    }
    for (size_t i = 0; i < LANES_A_DEVICE; i++)
        TRY(land(d, (lane + i) % LANES_A_DEVICE, partial));
    return SHEAF_OK;
}

static void hand_back(offload *o, driver *d, span *s)
{
    pool_hand_back(&o->pool, *s);
    d->report.values_handed_back += s->count;
    s->count = 0;
}

/* A failure is the whole add's only if no one is left to take over. */
static sheaf_status run_driver(offload *o, driver *d, state *partial)
{
    if (d->next.count == 0)
        return SHEAF_OK;
    const sheaf_status status = stream_batches(o, d, partial);
    device_end(d->member->device, &d->report);
    if (status == SHEAF_OK)
        return SHEAF_OK;

    (void)snprintf(d->report.last_failure, sizeof d->report.last_failure, "%s", sheaf_last_error());
    d->report.failures++;
    hand_back(o, d, &d->next);
    for (size_t lane = 0; lane < LANES_A_DEVICE; lane++)
        hand_back(o, d, &d->flying[lane]);
    if (atomic_fetch_sub(&o->survivors, 1) > 1)
        return SHEAF_OK;
    return FAIL(status, "%s: %s", device_name(d->member->device), sheaf_last_error());
}

static sheaf_status run_worker(void *shared, size_t worker)
{
    offload *o = shared;
    workspace *w = &o->acc->workspaces[worker];
    return worker < o->threads ? run_thread(o, w)
                               : run_driver(o, &o->drivers[worker - o->threads], w->partial);
}

/* There is another round only if a device handed work back after the others had stopped. */
static sheaf_status run_rounds(offload *o)
{
    const size_t workers = o->threads + o->driver_count;
    TRY(acc_prepare_workspaces(o->acc, workers));
    sheaf_status status = SHEAF_OK;
    while (o->pool.left > 0 && status == SHEAF_OK) {
        for (driver *d = o->drivers; d < o->drivers + o->driver_count; d++)
            if (d->report.failures == 0)
                d->next = claim_for(o, d);
        status = team_run(workers, run_worker, o);
    }
    return merge_partials(o->acc, workers, status);
}

/* Gives the last refusal, if no member can do the work. */
static sheaf_status choose_members(offload *o)
{
    const bool cpu_can = o->ctx->has_cpu && !input_is_resident(o->in);
    sheaf_status refusal = SHEAF_OK;
    o->threads = cpu_can ? lesser(ctx_threads(o->ctx), divide_up(o->in->count, CPU_GRAIN)) : 0;
    for (member *m = o->ctx->members; m < o->ctx->members + o->ctx->device_count; m++) {
        if (cpu_can && o->in->count < device_joins_at(m->device))
            continue;
        const sheaf_status status = device_accepts(m->device, o->acc->fn, o->in);
        if (status == SHEAF_OK)
            o->drivers[o->driver_count++] =
                (driver){m, device_longest_batch(m->device, o->acc->fn, o->in),
                         device_is_cpu(m->device) && o->threads >= (size_t)omp_get_num_procs()};
        else
            refusal = status;
    }
    atomic_init(&o->survivors, o->threads + o->driver_count);
    return o->threads + o->driver_count > 0 ? SHEAF_OK : refusal;
}

sheaf_status offload_add(sheaf_ctx *ctx, sheaf_acc *acc, const input *in)
{
    offload o = {.ctx = ctx, .acc = acc, .in = in};
    TRY(choose_members(&o));
    if (o.driver_count == 0)
        return cpu_add(ctx, acc, in);

    pool_fill(&o.pool, in->count);
    const sheaf_status status = run_rounds(&o);
    pool_destroy(&o.pool);
    uint64_t on_devices = 0;
    for (const driver *d = o.drivers; d < o.drivers + o.driver_count; d++) {
        ctx_count_device(ctx, d->member, &d->report);
        on_devices += d->report.values;
    }
    if (status == SHEAF_OK)
        ctx_count_cpu(ctx, in->count - on_devices);
    return status;
}
