#include "dispatch/cpu.h"

#include "dispatch/team.h"

static sheaf_status merge_in_order(sheaf_acc *acc, size_t count)
{
    for (size_t i = 1; i < count; i++)
        TRY(state_merge(acc->workspaces[0].partial, acc->workspaces[i].partial));
    return state_merge(acc->state, acc->workspaces[0].partial);
}

sheaf_status merge_partials(sheaf_acc *acc, size_t count, sheaf_status status)
{
    if (status == SHEAF_OK)
        status = merge_in_order(acc, count);
    for (size_t i = 0; i < count; i++)
        state_reset(acc->workspaces[i].partial);
    return status;
}

typedef struct shares {
    isa isa;
    const input *in;
    workspace *workspaces;
    size_t count;
} shares;

static uint64_t share_begin(const shares *s, size_t share)
{
    return share == s->count ? s->in->count
                             : s->in->count / s->count * share / SPAN_MULTIPLE * SPAN_MULTIPLE;
}

static sheaf_status add_share(void *shared, size_t share)
{
    const shares *s = shared;
    const uint64_t begin = share_begin(s, share);
    workspace *w = &s->workspaces[share];
    return add_span(s->isa, s->in, (span){begin, share_begin(s, share + 1) - begin}, w->partial,
                    &w->tiles);
}

sheaf_status cpu_add(sheaf_ctx *ctx, sheaf_acc *acc, const input *in)
{
    const size_t count = threads_for(ctx, in->count);
    if (count == 1 && !acc->fn->fallible) {
        TRY(add_span(ctx->isa, in, (span){0, in->count}, acc->state, &acc->tiles));
    } else {
        TRY(acc_prepare_workspaces(acc, count));
        const sheaf_status status =
            team_run(count, add_share, &(shares){ctx->isa, in, acc->workspaces, count});
        TRY(merge_partials(acc, count, status));
    }
    ctx_count_cpu(ctx, in->count);
    return SHEAF_OK;
}
