#include "sort_peer.h"

#include <algorithm>
#include <hwy/contrib/sort/vqsort.h>

size_t sorted_set_op(sheaf_set_op op, const sheaf_view *sets, int64_t *work, int64_t *out)
{
    static const hwy::Sorter sort;
    const bool distinct =
        op == SHEAF_INTERSECT_DISTINCT || op == SHEAF_EXCEPT_DISTINCT || op == SHEAF_UNION_DISTINCT;
    int64_t *begins[] = {work, work + sets[0].shape[0]};
    int64_t *ends[2];
    for (size_t i = 0; i < 2; i++) {
        ends[i] =
            std::copy_n(static_cast<const int64_t *>(sets[i].data), sets[i].shape[0], begins[i]);
        sort(begins[i], sets[i].shape[0], hwy::SortAscending());
        ends[i] = distinct ? std::unique(begins[i], ends[i]) : ends[i];
    }
    const auto algorithm =
        op <= SHEAF_INTERSECT_ALL    ? std::set_intersection<int64_t *, int64_t *, int64_t *>
        : op <= SHEAF_EXCEPT_ALL     ? std::set_difference<int64_t *, int64_t *, int64_t *>
        : op == SHEAF_UNION_DISTINCT ? std::set_union<int64_t *, int64_t *, int64_t *>
                                     : std::merge<int64_t *, int64_t *, int64_t *>;
    return static_cast<size_t>(algorithm(begins[0], ends[0], begins[1], ends[1], out) - out);
}

size_t std_intersection_i32(const sheaf_view *sets, int32_t *out)
{
    const auto *a = static_cast<const int32_t *>(sets[0].data);
    const auto *b = static_cast<const int32_t *>(sets[1].data);
    return static_cast<size_t>(
        std::set_intersection(a, a + sets[0].shape[0], b, b + sets[1].shape[0], out) - out);
}
