#include "sort_peer.h"

#include <algorithm>
#include <hwy/contrib/sort/vqsort.h>

namespace
{

enum class Keep { both, left_only, either };

// On random sets the branches of std::set_intersection and its kin are mispredicted about half the
// time. So each step stores a candidate, and advances the output only if the candidate belongs.
template <Keep keep, typename T>
size_t merge(const T *a, size_t a_count, const T *b, size_t b_count, T *out)
{
    size_t i = 0;
    size_t j = 0;
    size_t count = 0;
    while (i < a_count && j < b_count) {
        const T x = a[i];
        const T y = b[j];
        out[count] = keep == Keep::either ? std::min(x, y) : x;
        count += keep == Keep::both ? x == y : keep == Keep::left_only ? x < y : true;
        i += x <= y;
        j += y <= x;
    }
    T *end = out + count;
    if (keep != Keep::both)
        end = std::copy(a + i, a + a_count, end);
    if (keep == Keep::either)
        end = std::copy(b + j, b + b_count, end);
    return static_cast<size_t>(end - out);
}

// std::unique without its branch.
size_t drop_copies(int64_t *sorted, size_t count)
{
    size_t kept = std::min<size_t>(count, 1);
    int64_t previous = count > 0 ? sorted[0] : 0;
    for (size_t i = 1; i < count; i++) {
        const int64_t value = sorted[i];
        sorted[kept] = value;
        kept += value != previous;
        previous = value;
    }
    return kept;
}

} // namespace

size_t set_op_by_sorting(sheaf_set_op op, const sheaf_view *sets, int64_t *scratch, int64_t *out)
{
    static const hwy::Sorter sort;
    size_t counts[] = {sets[0].shape[0], sets[1].shape[0]};
    int64_t *first = op == SHEAF_UNION_ALL ? out : scratch;
    int64_t *copies[] = {first, first + counts[0]};
    for (size_t i = 0; i < 2; i++)
        std::copy_n(static_cast<const int64_t *>(sets[i].data), counts[i], copies[i]);
    if (op == SHEAF_UNION_ALL)
        return counts[0] + counts[1];
    for (size_t i = 0; i < 2; i++) {
        sort(copies[i], counts[i], hwy::SortAscending());
        if (op != SHEAF_INTERSECT_ALL && op != SHEAF_EXCEPT_ALL)
            counts[i] = drop_copies(copies[i], counts[i]);
    }
    const auto algorithm = op <= SHEAF_INTERSECT_ALL ? merge<Keep::both, int64_t>
                           : op <= SHEAF_EXCEPT_ALL  ? merge<Keep::left_only, int64_t>
                                                     : merge<Keep::either, int64_t>;
    return algorithm(copies[0], counts[0], copies[1], counts[1], out);
}

size_t intersect_sorted_i32(const sheaf_view *sets, int32_t *out)
{
    return merge<Keep::both>(static_cast<const int32_t *>(sets[0].data), sets[0].shape[0],
                             static_cast<const int32_t *>(sets[1].data), sets[1].shape[0], out);
}
