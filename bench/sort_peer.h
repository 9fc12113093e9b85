/* Set operations by Highway's vqsort and a merge without branches. */
#ifndef SHEAF_BENCH_SORT_PEER_H
#define SHEAF_BENCH_SORT_PEER_H

#include "sheaf/sheaf.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Of two arrays of i64. `scratch` and `out` each have room for both. Returns the result's length.
 * Like Sheaf's, union all only copies. */
size_t set_op_by_sorting(sheaf_set_op op, const sheaf_view *sets, int64_t *scratch, int64_t *out);

/* Of two arrays that strictly ascend. */
size_t intersect_sorted_i32(const sheaf_view *sets, int32_t *out);

#ifdef __cplusplus
}
#endif

#endif
