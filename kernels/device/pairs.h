/* The reductions whose state is one pair of words, and the kernel that merges the groups' partials.
 * As in common/operators.h, a pair is encoded, merged with others, and decoded once at the end. */
#ifndef SHEAF_DEVICE_PAIRS_H
#define SHEAF_DEVICE_PAIRS_H

#include "common/reductions.h"
#include "common/scaling.h"
#include "device/batch.h"

INLINE word_pair pair_of(ulong first, ulong second)
{
    const word_pair p = {first, second};
    return p;
}

INLINE bool has_index(uint r) { return r == REDUCE_ARGMIN || r == REDUCE_ARGMAX; }
INLINE bool is_scaled(uint r) { return ELEM_FLOAT && r == REDUCE_PRODUCT; }

/* Whether the reduction compares values. If so, a u64 must first have 2^63 subtracted. */
INLINE bool is_ordered(uint r) { return r <= REDUCE_MAX || has_index(r); }

INLINE binary_op op_of(uint r) { return (binary_op)(has_index(r) ? r - REDUCE_ARGMIN : r); }

INLINE word_pair encoded(uint r, word_pair p)
{
    if (!is_ordered(r))
        return p;
    /* All NaNs are made equal, so that the one with the least index wins. */
    const vec_bits value = vec_splat((elem_bits)p.first);
    return pair_of(vec_first(op_encode(op_of(r), has_index(r) ? quiet_nans(value) : value)),
                   p.second);
}

INLINE word_pair decoded(uint r, word_pair p)
{
    return is_ordered(r)
               ? pair_of(vec_first(op_decode(op_of(r), vec_splat((elem_bits)p.first))), p.second)
               : p;
}

/* The identity, already encoded. */
INLINE word_pair identity_of(uint r)
{
    return encoded(
        r, pair_of(r < REDUCE_FAST_SUM ? op_identity(op_of(r)) : 0, has_index(r) ? NO_INDEX : 0));
}

/* The count and the cells of the sums are added word by word. */
INLINE word_pair merged(uint r, word_pair a, word_pair b)
{
    if (r >= FIRST_SUM)
        return pair_of(a.first + b.first, a.second + b.second);
#if HAS_WIDE_REAL
    if (r == REDUCE_FAST_SUM)
        return pair_of(as_ulong(as_double(a.first) + as_double(b.first)), 0);
#endif
    if (is_scaled(r)) {
        const scaled x = {a.first, (long)a.second};
        const scaled y = {b.first, (long)b.second};
        const scaled both = scaled_times(x, y);
        return pair_of(both.significand, both.exponent);
    }
    const elem_bits x = a.first;
    const elem_bits y = b.first;
    const elem_bits best = vec_first(op_apply(op_of(r), vec_splat(x), vec_splat(y)));
    if (!has_index(r))
        return pair_of(best, 0);
    return (x == y ? (long)a.second < (long)b.second : best == x) ? a : b;
}

/* The first item gets the result. */
INLINE word_pair merged_in_group(uint r, word_pair own, __local word_pair *results)
{
    for (uint live = get_local_size(0); live > 1;) {
        if (get_local_id(0) < live)
            results[get_local_id(0)] = own;
        const uint partner = tree_step(&live);
        if (partner)
            own = merged(r, own, results[partner]);
    }
    return own;
}

/* It is launched with one group for each word_pair of the partial. */
__kernel void merge_partials(__global const word_pair *partials, __global char *merged_bytes,
                             const merge_header header)
{
    GROUP_SHARED word_pair results[CPU_SHAPE ? 1 : LARGEST_GROUP];
    const uint own_pair = get_group_id(0);
    uint own_reduction = FIRST_SUM;
    EACH_WANTED (r, header.wanted, 0, FIRST_SUM)
        own_reduction =
            1 + popcount((ulong)header.wanted & (ONLY(r) - 1)) == own_pair ? r : own_reduction;
    word_pair own = identity_of(own_reduction);
    ACROSS_GROUP (i, header.partial_count)
        own = merged(own_reduction, own,
                     encoded(own_reduction, partials[i * get_num_groups(0) + own_pair]));
    own = merged_in_group(own_reduction, own, results);
    if (get_local_id(0) == 0)
        ((__global word_pair *)(merged_bytes + header.merged_at))[own_pair] =
            decoded(own_reduction, own);
}

#endif
