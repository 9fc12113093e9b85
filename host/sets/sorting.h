/* Sorting keys of either width on all threads, in place. */
#ifndef SHEAF_SETS_SORTING_H
#define SHEAF_SETS_SORTING_H

#include "dispatch/cpu.h"

enum { MOST_SHARES = 128 };

static inline size_t shares_for(const sheaf_ctx *ctx, size_t count)
{
    return lesser(threads_for(ctx, count), MOST_SHARES);
}

/* `type` is any numeric type that is as wide as the keys. */
sheaf_status sort_keys(const sheaf_ctx *ctx, sheaf_type type, void *keys, size_t count);

/* Does a counting sort if the keys span a small enough range, and sets `done` if it did. Unless
 * `copies` is set, it uses a bitmap, which removes duplicates and lowers the count. */
sheaf_status sort_dense_keys(const sheaf_ctx *ctx, sheaf_type type, bool copies, void *keys,
                             size_t *count, bool *done);

#endif
