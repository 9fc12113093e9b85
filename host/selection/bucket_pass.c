#include "selection/bucket_pass.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/bucket_counts.h"
#include "common/hash.h"
#include "core/checksum.h"

enum { VALUES_PER_SAMPLE = 80, SAMPLE_MULTIPLE = 1024, CACHED_KEYS = 2048, FEW_CUTS = 16 };

typedef struct bucket_pass {
    combiner base;
    pass_plan plan;  /* its pointers are null, since fn_create copies this struct */
    int64_t table[]; /* the cuts, and then the flags of the wanted buckets */
} bucket_pass;

static size_t table_size(sheaf_type input, size_t cuts)
{
    return cuts * width_of(input) + cuts + 1;
}

static pass_plan plan_in(const combiner *self)
{
    const bucket_pass *c = (const bucket_pass *)self;
    pass_plan plan = c->plan;
    plan.cuts = c->table;
    plan.wanted = (const uint8_t *)c->table + plan.cut_count * width_of(self->tile_type);
    return plan;
}

pass_plan pass_plan_of(const sheaf_fn *fn) { return plan_in(fn->parts->combiner); }

size_t sample_capacity(const pass_plan *plan, uint64_t values)
{
    const size_t usual =
        round_up(greater(plan->min_sample, values / VALUES_PER_SAMPLE), SAMPLE_MULTIPLE);
    return lesser(lesser(usual, plan->max_sample), greater(values, 2));
}

static size_t capacity_for(const combiner *self, const pass_state *s)
{
    return sample_capacity(&((const bucket_pass *)self)->plan, s->reserved);
}

/* How many keys are classified at once. Many cuts need many keys, or each bucket's share of them is
 * shorter than a vector. */
static size_t keys_per_batch(const pass_plan *plan)
{
    return plan->cut_count < FEW_CUTS ? CACHED_KEYS : LONGEST_TILE;
}

static void reset(const combiner *self, void *state)
{
    const pass_plan plan = plan_in(self);
    pass_state *s = state;
    s->stride = 1;
    s->random += plan.pass;
    s->reserved = s->kept = 0;
    memset(s->counts, 0, (plan.cut_count + 1) * sizeof *s->counts);
}

static sheaf_status reserve(const combiner *self, void *state, uint64_t total)
{
    const pass_plan plan = plan_in(self);
    const size_t width = width_of(self->tile_type);
    pass_state *s = state;
    TRY(buffer_reserve(&s->work, lesser(total, keys_per_batch(&plan)) * width, 0));
    TRY(buffer_reserve(&s->sample, sample_capacity(&plan, total) * width, s->kept * width));
    s->reserved = greater(s->reserved, total);
    return SHEAF_OK;
}

static void destroy(const combiner *self, void *state)
{
    buffer_release(&((pass_state *)state)->sample);
    buffer_release(&((pass_state *)state)->work);
}

static void halve_sample(pass_state *s, size_t width)
{
    const size_t before = s->kept;
    s->kept = 0;
    s->stride *= 2;
    for (size_t pair = 0; pair < before; pair += 2) {
        const size_t i = pair + next_random(&s->random) % 2;
        if (i < before)
            set_integer(s->sample.bytes, width, s->kept++, integer_at(s->sample.bytes, width, i));
    }
}

/* Adds to the sample from keys that each stand for `stride` values. It takes one key at random from
 * each group that makes up the sample's own stride. */
static void add_to_sample(const combiner *self, pass_state *s, const void *keys, size_t count,
                          uint64_t stride)
{
    const size_t width = width_of(self->tile_type);
    const size_t room = capacity_for(self, s);
    while (s->stride < stride || s->kept + divide_up(count, s->stride / stride) > room)
        halve_sample(s, width);
    const size_t group = s->stride / stride;
    for (size_t begin = 0; begin < count; begin += group) {
        const size_t i = begin + (group > 1 ? next_random(&s->random) & (group - 1) : 0);
        if (i < count)
            set_integer(s->sample.bytes, width, s->kept++, integer_at(keys, width, i));
    }
}

/* The first pass has one bucket, and knows its count in advance. So it sets the stride first, and
 * reads only the values that it samples. */
static void add_first(const combiner *self, pass_state *s, const tile *t)
{
    const size_t width = width_of(self->tile_type);
    const size_t room = capacity_for(self, s);
    while (s->stride < stride_to_fit(s->reserved, room) ||
           s->kept + divide_up(t->count, s->stride) > room)
        halve_sample(s, width);
    char *added = s->sample.bytes + s->kept * width;
    const size_t before = s->kept;
    add_to_sample(self, s, t->values, t->count, 1);
    kernels_for(t->isa, self->tile_type)->to_keys(added, s->kept - before, added);
    s->counts[0] += t->count;
}

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    const pass_plan plan = plan_in(self);
    pass_state *s = state;
    if (plan.pass == 0) {
        add_first(self, s, t);
        return SHEAF_OK;
    }
    for (size_t done = 0; done < t->count; done += keys_per_batch(&plan)) {
        const size_t count = lesser(keys_per_batch(&plan), t->count - done);
        kernels_for(t->isa, self->tile_type)
            ->to_keys((const char *)t->values + done * width_of(self->tile_type), count,
                      s->work.bytes);
        const size_t wanted =
            key_kernels_for(t->isa, self->tile_type)
                ->classify(s->work.bytes, count, plan.cuts, plan.cut_count, plan.wanted, s->counts);
        add_to_sample(self, s, s->work.bytes, wanted, 1);
    }
    return SHEAF_OK;
}

static sheaf_status merge(const combiner *self, void *state, const void *other)
{
    const pass_state *theirs = other;
    pass_state *s = state;
    for (size_t c = 0; c <= plan_in(self).cut_count; c++)
        s->counts[c] += theirs->counts[c];
    add_to_sample(self, s, theirs->sample.bytes, theirs->kept, theirs->stride);
    return SHEAF_OK;
}

static sheaf_status extract(const combiner *self, const void *state, uint64_t count, results *out)
{
    return FAIL(SHEAF_ERR_ARGUMENT, "a pass has no result: use sheaf_selection_extract");
}

static sheaf_status encode(const combiner *self, const void *state, byte_writer *out)
{
    const pass_state *s = state;
    for (size_t c = 0; c < plan_in(self).cut_count; c++)
        put_varint(out, s->counts[c]);
    put_varint(out, bits_in(s->stride) - 1);
    put_varint(out, s->kept);
    put_bytes(out, s->sample.bytes, s->kept * width_of(self->tile_type));
    return SHEAF_OK;
}

static sheaf_status decode(const combiner *self, void *state, uint64_t count, byte_reader *in)
{
    const pass_plan plan = plan_in(self);
    const size_t width = width_of(self->tile_type);
    pass_state *s = state;
    uint64_t halvings = 0;
    uint64_t kept = 0;
    s->counts[plan.cut_count] = count;
    for (size_t c = 0; c < plan.cut_count; c++) {
        TRY(get_varint(in, s->counts[plan.cut_count], &s->counts[c]));
        s->counts[plan.cut_count] -= s->counts[c];
    }
    TRY(get_varint(in, 60, &halvings));
    const size_t most = lesser(plan.max_sample, elements_in(self->tile_type, in->left));
    TRY(get_varint(in, lesser(count, most), &kept));
    TRY(buffer_reserve(&s->sample, kept * width, 0));
    s->stride = (uint64_t)1 << halvings;
    s->kept = kept;
    return get_bytes(in, s->sample.bytes, kept * width);
}

static device_job plan_job(const combiner *self, const device_batch *batch)
{
    static const char *const entries[] = {"clear_counts", "count_classes", "sample_classes"};
    const pass_plan plan = plan_in(self);
    const size_t room = sample_capacity(&plan, batch->count);
    const size_t table_bytes = table_size(self->tile_type, plan.cut_count);
    device_job job = {&bucket_counts_program,
                      self->tile_type,
                      .table = plan.cuts,
                      .table_bytes = table_bytes,
                      .scratch_bytes = table_bytes,
                      .partial_bytes =
                          sampled_keys_at(plan.cut_count) + room * width_of(self->tile_type)};
    for (; job.pass_count < sizeof entries / sizeof *entries; job.pass_count++)
        job.passes[job.pass_count] =
            (device_pass){entries[job.pass_count], batch->groups,
                          .words = {[BUCKET_COUNTS_CUTS] = plan.cut_count,
                                    [BUCKET_COUNTS_ROOM] = room,
                                    [BUCKET_COUNTS_SEED] = plan.pass * GOLDEN}};
    return job;
}

static sheaf_status absorb(const combiner *self, void *state, const device_batch *batch,
                           const void *partials)
{
    const pass_plan plan = plan_in(self);
    const size_t room = sample_capacity(&plan, batch->count);
    const uint32_t *counts = partials;
    pass_state *s = state;
    for (size_t c = 0; c <= plan.cut_count; c++)
        s->counts[c] += counts[COUNT_OF_CLASSES + c];
    add_to_sample(self, s, (const char *)partials + sampled_keys_at(plan.cut_count),
                  lesser(counts[COUNT_OF_SAMPLED], room),
                  stride_to_fit(counts[COUNT_OF_WANTED], room));
    return SHEAF_OK;
}

static const combiner_steps steps = {.reset = reset,
                                     .reserve = reserve,
                                     .add = add,
                                     .merge = merge,
                                     .destroy = destroy,
                                     .extract = extract,
                                     .encode = encode,
                                     .decode = decode,
                                     .plan = plan_job,
                                     .absorb = absorb};

/* The description has a checksum of the cuts, so that passes with different cuts refuse to
 * merge. */
sheaf_status bucket_pass_create(sheaf_type input, const pass_plan *plan, sheaf_fn **fn)
{
    const size_t table_bytes = table_size(widened(input), plan->cut_count);
    const size_t size = round_up(sizeof(bucket_pass) + table_bytes, sizeof(int64_t));
    char parameters[96];
    bucket_pass *c = allocate(size);
    if (!c)
        return SHEAF_ERR_MEMORY;
    byte_writer table = {(unsigned char *)c->table, table_bytes, 0};
    put_bytes(&table, plan->cuts, plan->cut_count * width_of(widened(input)));
    put_bytes(&table, plan->wanted, plan->cut_count + 1);
    (void)snprintf(parameters, sizeof parameters, "pass=%zu,limit=%zu,cuts=%" PRIx64, plan->pass,
                   plan->max_sample, checksum_of(c->table, table_bytes));
    c->plan = (pass_plan){plan->pass, plan->min_sample, plan->max_sample, plan->cut_count};
    c->base =
        (combiner){.steps = &steps,
                   .name = "selection",
                   .parameters = parameters,
                   .input = input,
                   .output = input,
                   .tile_type = widened(input),
                   .state_size = sizeof(pass_state) + (plan->cut_count + 1) * sizeof(uint64_t),
                   .custom = true,
                   .is_compute_bound = true};
    const sheaf_status status = fn_create(&c->base, size, fn);
    release(c);
    return status;
}
