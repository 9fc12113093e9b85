/* Finds the index of a value, for argmin and argmax. */
#ifndef SHEAF_CPU_LOCATE_H
#define SHEAF_CPU_LOCATE_H

#include "common/keep.h"
#include "common/operators.h"
#include "cpu/stream.h"

#define LOCATE_STEP (16 * LANES)

INLINE bool step_contains(GLOBAL const elem_bits *values, vec_bits target)
{
    vec_bits found = vec_splat(0);
    UNROLL
    for (size_t i = 0; i < LOCATE_STEP; i += LANES)
        found |= AS(vec_bits, quiet_nans(vec_load(values + i)) == target);
    return op_finish(OP_OR, found) != 0;
}

/* The least index at which `target`, a result of fold, lies from place `begin` on; NO_INDEX if it
 * is absent. Null indices count up from first_index. Elements that `keep` drops are passed over; it
 * may be null. */
INLINE int64_t least_index(GLOBAL const elem_bits *values, size_t begin, size_t count,
                           elem_bits target, GLOBAL const int64_t *indices, int64_t first_index,
                           GLOBAL const uint16_t *keep)
{
    int64_t least = NO_INDEX;
    for (size_t start = begin; start < count; start += LOCATE_STEP) {
        const size_t end = lesser(start + LOCATE_STEP, count);
        if (end - start == LOCATE_STEP && !step_contains(values + start, vec_splat(target)))
            continue;
        for (size_t i = start; i < end; i++) {
            if (vec_first(quiet_nans(vec_splat(vec_load_one(values + i)))) != target ||
                (keep && !is_kept(keep, i)))
                continue;
            if (!indices)
                return first_index + (int64_t)i;
            least = indices[i] < least ? indices[i] : least;
        }
    }
    return least;
}

#endif
