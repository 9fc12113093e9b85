/* Sorting keys of either width on all threads, in place. */
#ifndef SHEAF_SETS_SORTING_H
#define SHEAF_SETS_SORTING_H

#include "dispatch/cpu.h"

enum { MOST_SHARES = 128 };

static inline size_t shares_for(const sheaf_ctx *ctx, size_t count)
{
    return lesser(threads_for(ctx, count), MOST_SHARES);
}

/* `type` is any number of the keys' width. */
sheaf_status sort_keys(const sheaf_ctx *ctx, sheaf_type type, void *keys, size_t count);

/* Sorts by counting if the keys lie close enough together, and says whether it did. Unless it is
 * to keep copies it uses a bitmap, and lowers the count. */
sheaf_status sort_dense_keys(const sheaf_ctx *ctx, sheaf_type type, bool copies, void *keys,
                             size_t *count, bool *done);

#endif
