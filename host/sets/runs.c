#include "sets/runs.h"

#include "dispatch/team.h"
#include "sets/sorting.h"

static bool is_run(const set_call *call, const operand *o)
{
    const stream *s = &o->in.streams[STREAM_VALUES];
    return o->in.count > 0 && is_offset_type(call->given) && input_is_plain(&o->in) &&
           kernels_for(call->ctx->isa, call->type)->is_sorted(s->data + s->origin, o->in.count);
}

static run run_in_place(const operand *o)
{
    const stream *s = &o->in.streams[STREAM_VALUES];
    return (run){s->data + s->origin, o->in.count};
}

typedef struct copying {
    const set_call *call;
    const input *in;
    bool as_keys;
    char *to;
    size_t shares;
} copying;

static sheaf_status copy_share(void *shared, size_t share)
{
    const copying *c = shared;
    const sheaf_type type = c->call->type;
    const cpu_kernels *kernels = kernels_for(c->call->ctx->isa, type);
    const span own = even_share(c->in->count, share, c->shares);
    char *to = c->to + own.begin * width_of(type);
    buffer tiles = {0};
    tile_walk w;
    TRY(tile_walk_begin(&w, c->call->ctx->isa, &(sheaf_fn){.input = c->call->given}, c->in, own,
                        &tiles));
    while (w.left > 0) {
        const tile t = tile_walk_next(&w, LONGEST_TILE);
        kernels->to_member_keys(widened_values(&t, c->call->given, to), t.count, to);
        if (!c->as_keys && is_float(type))
            kernels->from_keys(to, t.count, to);
        to += t.count * width_of(type);
    }
    buffer_release(&tiles);
    return SHEAF_OK;
}

sheaf_status copy_members(const set_call *call, const operand *o, bool as_keys, void *to)
{
    copying c = {call, &o->in, as_keys, to, shares_for(call->ctx, o->in.count)};
    return o->in.count > 0 ? team_run(c.shares, copy_share, &c) : SHEAF_OK;
}

static sheaf_status reserve_run(const set_call *call, size_t count, run *made)
{
    *made = (run){.count = count};
    TRY(buffer_reserve(&made->memory, greater(count, 1) * width_of(call->type), 0));
    made->keys = made->memory.bytes;
    return SHEAF_OK;
}

static sheaf_status sort_run(const set_call *call, run *r)
{
    bool done = key_kernels_for(call->ctx->isa, call->type)->is_sorted(r->keys, r->count);
    if (!done)
        TRY(sort_dense_keys(call->ctx, call->type, keeps_copies(call->op), r->memory.bytes,
                            &r->count, &done));
    return done ? SHEAF_OK : sort_keys(call->ctx, call->type, r->memory.bytes, r->count);
}

sheaf_status run_of(const set_call *call, const operand *o, run *made)
{
    if (is_run(call, o)) {
        *made = run_in_place(o);
        return SHEAF_OK;
    }
    TRY(reserve_run(call, o->in.count, made));
    TRY(copy_members(call, o, true, made->memory.bytes));
    return sort_run(call, made);
}

typedef struct merging {
    const cpu_kernels *kernels;
    size_t width;
    const run *longer, *shorter;
    char *to;
    size_t shares;
} merging;

/* Shares begin at the first copy of evenly spaced keys of the longer run. */
static size_t share_begin(const merging *m, const run *r, size_t share)
{
    if (share == 0 || share == m->shares)
        return share == 0 ? 0 : r->count;
    const size_t place = even_share(m->longer->count, share, m->shares).begin;
    return m->kernels->count_below(r->keys, r->count, integer_at(m->longer->keys, m->width, place));
}

static sheaf_status merge_share(void *shared, size_t share)
{
    const merging *m = shared;
    const size_t a = share_begin(m, m->longer, share);
    const size_t b = share_begin(m, m->shorter, share);
    m->kernels->merge_sorted(m->longer->keys + a * m->width,
                             share_begin(m, m->longer, share + 1) - a,
                             m->shorter->keys + b * m->width,
                             share_begin(m, m->shorter, share + 1) - b, m->to + (a + b) * m->width);
    return SHEAF_OK;
}

static sheaf_status merge_into(const set_call *call, run *r, const run *other)
{
    run merged;
    TRY(reserve_run(call, r->count + other->count, &merged));
    merging m = {key_kernels_for(call->ctx->isa, call->type),
                 width_of(call->type),
                 r->count > other->count ? r : other,
                 r->count > other->count ? other : r,
                 merged.memory.bytes,
                 shares_for(call->ctx, merged.count)};
    const sheaf_status status = team_run(m.shares, merge_share, &m);
    buffer_release(&r->memory);
    *r = merged;
    return status;
}

/* The runs merge as a binary tree, so each key is copied a logarithmic number of times. */
static sheaf_status merge_operands(const set_call *call, const operand *operands, size_t count,
                                   run *made)
{
    if (count == 1)
        return run_of(call, operands, made);
    run other = {0};
    sheaf_status status = merge_operands(call, operands, count / 2, made);
    if (status == SHEAF_OK)
        status = merge_operands(call, operands + count / 2, count - count / 2, &other);
    if (status == SHEAF_OK)
        status = merge_into(call, made, &other);
    buffer_release(&other.memory);
    return status;
}

static bool looks_sorted(const set_call *call, const operand *o)
{
    enum { SAMPLED_KEYS = 64 };
    int64_t keys[SAMPLED_KEYS];
    const size_t count = lesser(o->in.count, SAMPLED_KEYS);
    if (count == 0 || call->given != call->type || !input_is_plain(&o->in))
        return false;
    kernels_for(call->ctx->isa, call->type)->to_member_keys(run_in_place(o).keys, count, keys);
    return key_kernels_for(call->ctx->isa, call->type)->is_sorted(keys, count);
}

/* Unless many of the keys are sorted already, one sort of them all is quicker than merges. */
sheaf_status run_of_all_from(const set_call *call, const operand *first, run *made)
{
    const operand *const end = call->operands + call->operand_count;
    const size_t total = call->total - first->first;
    size_t sorted = 0;
    for (const operand *o = first; o < end; o++)
        sorted += looks_sorted(call, o) ? o->in.count : 0;
    if (sorted > total / 4)
        return merge_operands(call, first, (size_t)(end - first), made);
    TRY(reserve_run(call, total, made));
    for (const operand *o = first; o < end; o++)
        TRY(copy_members(call, o, true,
                         made->memory.bytes + (o->first - first->first) * width_of(call->type)));
    return sort_run(call, made);
}
