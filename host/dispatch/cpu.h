/* Adding on the CPU. */
#ifndef SHEAF_DISPATCH_CPU_H
#define SHEAF_DISPATCH_CPU_H

#include "core/acc.h"
#include "core/tiles.h"
#include "dispatch/context.h"

/* Positions of the input. */
typedef struct span {
    uint64_t begin, count;
} span;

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

/* Goes through a span in tiles that suit the function and the cache. */
typedef struct tile_walk {
    tile_reader reader;
    uint64_t left;
    size_t length;
    bool by_rows;
    char *field; /* room for state_add */
} tile_walk;

sheaf_status tile_walk_begin(tile_walk *w, isa set, const sheaf_fn *fn, const input *in, span s,
                             buffer *tiles);

/* From up to `most` positions; a filter may leave it empty. */
tile tile_walk_next(tile_walk *w, size_t most);

/* How many threads to give that many values. */
static inline size_t threads_for(const sheaf_ctx *ctx, uint64_t count)
{
    return count / CPU_GRAIN < 2 ? 1 : lesser(count / CPU_GRAIN, ctx_threads(ctx));
}

/* Adds on this thread. Unless the function is fallible, a failure changes nothing. */
sheaf_status cpu_add_span(isa set, const input *in, span s, state *into, buffer *tiles);

/* If the status is SHEAF_OK, merges the first `count` workspaces' partials, in order, and then
 * those into the accumulator. Either way it empties them. */
sheaf_status merge_partials(sheaf_acc *acc, size_t count, sheaf_status status);

/* Gives each thread one even share, so that the split depends only on the spec and the input. */
sheaf_status cpu_add(sheaf_ctx *ctx, sheaf_acc *acc, const input *in);

#endif
