/* Adding on the CPU. */
#ifndef SHEAF_DISPATCH_CPU_H
#define SHEAF_DISPATCH_CPU_H

#include "core/acc.h"
#include "dispatch/context.h"

/* Positions of the input. */
typedef struct span {
    uint64_t begin, count;
} span;

enum {
    CPU_GRAIN = 1 << 16, /* fewer values than this are not worth a thread */
    SPAN_MULTIPLE = 4096 /* cuts fall here, so that they split no vector and no block of a sketch */
};

/* Adds on this thread. Unless the function is fallible, a failure changes nothing. */
sheaf_status cpu_add_span(isa set, const input *in, span s, state *into, buffer *tiles);

/* Merges the first `count` workspaces' partials, in order, and then those into the accumulator. */
sheaf_status merge_partials(sheaf_acc *acc, size_t count);

/* Gives each thread one even share, so that the split depends only on the spec and the input. */
sheaf_status cpu_add(sheaf_ctx *ctx, sheaf_acc *acc, const input *in);

#endif
