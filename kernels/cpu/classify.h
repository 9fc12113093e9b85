/* Bucket counting for exact selection. n ascending *cuts* divide the keys into n + 1 buckets, here
 * called *classes*: a key's class is how many cuts are no greater than it. */
#ifndef SHEAF_CPU_CLASSIFY_H
#define SHEAF_CPU_CLASSIFY_H

#include "cpu/sort.h"

enum { FEWEST_CUTS_FOR_SORT = 8 };

INLINE elem_bits *classify_few(elem_bits *keys, size_t count, const elem_bits *cuts,
                               size_t cut_count, const uint8_t *wanted, uint64_t *counts,
                               elem_bits *to)
{
    sort_short(keys, count);
    for (size_t i = 0, class = 0; i < count; i++) {
        const elem_key key = key_at(keys, i);
        class = key == TOP_KEY ? cut_count : first_not_below(cuts, class, cut_count, key + 1);
        counts[class]++;
        *to = (elem_bits)key;
        to += wanted[class];
    }
    return to;
}

/* Adds to each class's count, and moves the keys of the wanted classes to `to`, in order of class.
 * `to` must not lie after `keys`. Returns the end of the moved keys. */
static elem_bits *classify(elem_bits *keys, size_t count, const elem_bits *cuts, size_t cut_count,
                           const uint8_t *wanted, uint64_t *counts, elem_bits *to)
{
    while (count > 0 && cut_count > 0) {
        if (count <= LONGEST_NETWORK && cut_count >= greater(FEWEST_CUTS_FOR_SORT, count / 16))
            return classify_few(keys, count, cuts, cut_count, wanted, counts, to);
        const size_t lower = (cut_count + 1) / 2;
        const size_t below = partition(keys, count, key_at(cuts, lower - 1));
        to = classify(keys, below, cuts, lower - 1, wanted, counts, to);
        keys += below;
        count -= below;
        cuts += lower;
        cut_count -= lower;
        wanted += lower;
        counts += lower;
    }
    *counts += count;
    return count > 0 && *wanted ? (elem_bits *)memmove(to, keys, count * sizeof *keys) + count : to;
}

#endif
