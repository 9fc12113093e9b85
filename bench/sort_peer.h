/* Highway's vqsort and the C++ library's set algorithms. */
#ifndef SHEAF_BENCH_SORT_PEER_H
#define SHEAF_BENCH_SORT_PEER_H

#include "sheaf/sheaf.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Sorts copies of two arrays of i64 in `work`, which has room for both. Returns the members. */
size_t sorted_set_op(sheaf_set_op op, const sheaf_view *sets, int64_t *work, int64_t *out);

size_t std_intersection_i32(const sheaf_view *sets, int32_t *out);

#ifdef __cplusplus
}
#endif

#endif
