/* Runs the jobs that a function's parts plan for a batch. */
#include "opencl/driver.h"

enum { TUNED_WIDTH = 8, SHORTEST_BATCH = 64 };

static sheaf_status check_buffer(const device *d, const stream *s, const char *role)
{
    cl_context context = NULL;
    cl_mem_flags flags = 0;
    size_t size = 0;
    TRY_CL(clGetMemObjectInfo, s->buffer, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL);
    TRY_CL(clGetMemObjectInfo, s->buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    TRY_CL(clGetMemObjectInfo, s->buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    if (context != d->context)
        return FAIL(
            SHEAF_ERR_ARGUMENT,
            "the buffer of the %s belongs to another OpenCL context: use sheaf_ctx_from_queue",
            role);
    if (flags & CL_MEM_WRITE_ONLY)
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "the buffer of the %s is CL_MEM_WRITE_ONLY, so kernels cannot read it", role);
    if (s->covered.begin < 0 || (uint64_t)s->covered.end > size)
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "the view of the %s covers bytes %lld to %lld of a buffer of %zu", role,
                    (long long)s->covered.begin, (long long)s->covered.end, size);
    return SHEAF_OK;
}

sheaf_status device_accepts(const device *d, const sheaf_fn *fn, const input *in)
{
    static const char *const roles[] = {
        [STREAM_VALUES] = "values", [STREAM_SECOND] = "second operand", [STREAM_MASK] = "mask"};
    TRY(opencl_check_process());
    if (fn->input == SHEAF_STRING)
        return FAIL(SHEAF_ERR_UNSUPPORTED,
                    "strings have no OpenCL kernel: use a context with the CPU");
    EACH_STATEFUL (p, fn) {
        const combiner *c = p->combiner;
        if (!c->steps->plan || c->host_only)
            return FAIL(
                SHEAF_ERR_UNSUPPORTED,
                "%s has no OpenCL kernel: it needs data in host memory, and a context with the CPU",
                c->name);
        if (c->input == SHEAF_F64 && !d->traits.info.has_f64)
            return FAIL(SHEAF_ERR_UNSUPPORTED, "%s of f64 needs double precision, which %s lacks",
                        c->name, device_name(d));
    }
    for (size_t which = 0; which <= STREAM_MASK; which++)
        if (in->streams[which].buffer)
            TRY(check_buffer(d, &in->streams[which], roles[which]));
    return SHEAF_OK;
}

typedef struct needs {
    size_t scratch, partials;
} needs;

static needs needs_of(const sheaf_fn *fn, const device_batch *batch)
{
    needs n = {0, 0};
    EACH_STATEFUL (p, fn) {
        const device_job job = p->combiner->steps->plan(p->combiner, batch);
        n.scratch = greater(n.scratch, job.scratch_bytes);
        n.partials += round_up(job.partial_bytes, PARTIAL_ALIGNMENT);
    }
    return n;
}

/* Both lanes, and a packed copy, must fit in a quarter of the memory: the rest is the caller's. */
static bool fits(const device *d, const sheaf_fn *fn, const input *in, size_t count)
{
    const device_batch batch = batch_of(d, in, count);
    const needs n = needs_of(fn, &batch);
    size_t largest = greater(n.scratch, n.partials);
    size_t total = n.scratch + LANES_A_DEVICE * n.partials;
    for (const stream *s = in->streams; s < in->streams + STREAMS; s++) {
        const size_t bytes =
            s->buffer && input_is_plain(in) && !fn->converts && widened(s->type) == s->type
                ? 0
                : count * width_of(widened(s->type));
        largest = greater(largest, bytes);
        total += (LANES_A_DEVICE + 1) * bytes;
    }
    return largest <= d->traits.largest_allocation && total <= d->traits.info.memory_bytes / 4;
}

size_t device_longest_batch(const device *d, const sheaf_fn *fn, const input *in)
{
    const size_t tuned =
        in->streams[STREAM_VALUES].buffer ? d->tuning.resident_batch : d->tuning.host_batch;
    size_t count = greater(tuned * TUNED_WIDTH / greater(width_of(fn->input), TUNED_WIDTH), 1);
    while (count > SHORTEST_BATCH && !fits(d, fn, in, lesser(count, in->count)))
        count /= 2;
    return count;
}

static sheaf_status launch_job(device *d, lane *l, const device_job *job, placed p,
                               size_t partials_at)
{
    const cl_mem buffers[] = {p.buffers[STREAM_VALUES], p.buffers[STREAM_SECOND],
                              p.buffers[STREAM_INDEX], d->scratch.buffer, l->partials.buffer};
    if (job->table)
        TRY(enqueue_table(d, l, job));
    for (const device_pass *pass = job->passes; pass < job->passes + job->pass_count; pass++) {
        kernel k;
        TRY(kernel_for(d, job->prelude, pass, &k));
        p.header.partials_at = partials_at + pass->partials_at;
        for (size_t i = 0; i < PASS_WORDS; i++)
            p.header.words[i] = pass->words[i];
        TRY(enqueue_kernel(d, l, k, pass->groups, buffers, sizeof buffers / sizeof(cl_mem),
                           &p.header, sizeof p.header));
    }
    return SHEAF_OK;
}

/* Runs the jobs for the lane's batch, and starts reading their partials. */
sheaf_status launch_parts(device *d, lane *l, const sheaf_fn *fn, placed whole)
{
    if (l->batch.count == 0 || fn->state_size == 0)
        return SHEAF_OK;

    const needs n = needs_of(fn, &l->batch);
    size_t partials_at = 0;
    TRY(device_memory_reserve(d, &d->scratch, n.scratch));
    TRY(device_memory_reserve(d, &l->partials, n.partials));
    EACH_STATEFUL (p, fn) {
        const device_job job = p->combiner->steps->plan(p->combiner, &l->batch);
        placed own = whole;
        TRY(place_for(d, l, fn, p, &own));
        TRY(launch_job(d, l, &job, own, partials_at));
        partials_at += round_up(job.partial_bytes, PARTIAL_ALIGNMENT);
    }
    return enqueue_read(d, l, l->partials.buffer, n.partials);
}

sheaf_status device_launch(device *d, size_t lane_number, const sheaf_fn *fn, const input *in,
                           uint64_t begin, size_t count)
{
    lane *l = &d->lanes[lane_number];
    placed whole = {.header.count = count};
    if (fn->state_size > 0 || in->is_filtered)
        TRY(place_batch(d, l, in, begin, count, &whole));
    l->batch = batch_of(d, in, whole.header.count);
    return launch_parts(d, l, fn, whole);
}

sheaf_status device_collect(device *d, size_t lane_number, state *into)
{
    lane *l = &d->lanes[lane_number];
    TRY(lane_wait(d, l));
    lane_clear(l);
    if (l->batch.count == 0)
        return SHEAF_OK;

    TRY(state_reserve(into, l->batch.count));
    const char *partials = l->returned.bytes;
    EACH_STATEFUL (p, into->fn) {
        const combiner *c = p->combiner;
        c->steps->absorb(c, state_of(into, p), &l->batch, partials);
        partials += round_up(c->steps->plan(c, &l->batch).partial_bytes, PARTIAL_ALIGNMENT);
    }
    into->count += l->batch.count;
    return SHEAF_OK;
}
