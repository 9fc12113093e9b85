/* Adding on the CPU. */
#ifndef SHEAF_DISPATCH_CPU_H
#define SHEAF_DISPATCH_CPU_H

#include "core/acc.h"
#include "core/tile_walk.h"
#include "dispatch/context.h"

static inline span even_share(uint64_t count, size_t share, size_t shares)
{
    const uint64_t longer = count % shares;
    return (span){count / shares * share + lesser(share, longer),
                  count / shares + (share < longer)};
}

enum {
    CPU_GRAIN = 1 << 16, /* fewer values than this are not worth a thread */
    SPAN_MULTIPLE = 4096 /* cuts fall here, so that they split no vector and no block of a sketch */
};

/* How many threads to give that many values. */
static inline size_t threads_for(const sheaf_ctx *ctx, uint64_t count)
{
    return count / CPU_GRAIN < 2 ? 1 : lesser(count / CPU_GRAIN, ctx_threads(ctx));
}

/* If the status is SHEAF_OK, merges the first `count` workspaces' partials, in order, and then
 * those into the accumulator. Either way it empties them. */
sheaf_status merge_partials(sheaf_acc *acc, size_t count, sheaf_status status);

/* Gives each thread one even share, so that the split depends only on the spec and the input. */
sheaf_status cpu_add(sheaf_ctx *ctx, sheaf_acc *acc, const input *in);

#endif
