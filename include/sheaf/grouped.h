/* Combine over values that are already grouped. Every group gets a result, an empty one the
 * default.
 *
 * `result_offsets` may be null if all groups have as many results; otherwise those of group i are
 * from offset i to offset i + 1. If either output is too small, neither is written. */
#ifndef SHEAF_GROUPED_H
#define SHEAF_GROUPED_H

#include "sheaf/acc.h"

/* The values have one axis, and group i is from offsets[i] to offsets[i + 1]. The offsets are a
 * plain array of i32 or i64 in host memory, and must neither fall nor overrun the values. */
SHEAF_API sheaf_status sheaf_combine_grouped(sheaf_ctx *ctx, const sheaf_fn *fn, sheaf_view values,
                                             sheaf_view offsets, const sheaf_add_options *options,
                                             sheaf_output *results, sheaf_output *result_offsets);

/* A group for each index along `axis`, made of all that lies on the other axes: a mean for each
 * level. */
SHEAF_API sheaf_status sheaf_combine_slices(sheaf_ctx *ctx, const sheaf_fn *fn, sheaf_view values,
                                            size_t axis, const sheaf_add_options *options,
                                            sheaf_output *results, sheaf_output *result_offsets);

#endif
