/* From values to wide keys; see common/bins.h. */
#ifndef SHEAF_CPU_WIDE_KEYS_H
#define SHEAF_CPU_WIDE_KEYS_H

#include "common/bins.h"
#include "cpu/stream.h"

/* Sets the sign bit of each lane of `special` whose value is special. */
INLINE wide_bits wide_keys_of(wide_bits v, int64_t zero, wide_bits *special)
{
    if (!ELEM_FLOAT) {
        const wide_bits distance = v ^ (uint64_t)zero;
        *special |= (distance - 1) & ~distance;
        return v;
    }
    const wide_bits magnitude = v & (uint64_t)NAN_KEY;
    *special |= (magnitude - 1) | ((uint64_t)INFINITY_KEY - 1 - magnitude);
    return v ^ (0 - (v >> 63)) >> 1;
}

/* Gives every NaN the same key. */
INLINE void unify_nans(uint64_t *keys, size_t count)
{
    for (size_t i = 0; i < count; i += WIDE_LANES) {
        wide_bits v;
        memcpy(&v, keys + i, sizeof v);
        const wide_bits if_nan = 0 - (((uint64_t)INFINITY_KEY - (v ^ (0 - (v >> 63)))) >> 63);
        wide_to_lanes((v & ~if_nan) | if_nan >> 1, keys + i);
    }
}

/* Returns false only if no value is special. `keys` has room for whole vectors. */
INLINE bool to_wide_keys(const elem_bits *values, size_t count, int64_t zero, uint64_t *keys)
{
    wide_bits special = ZERO_VECTOR;
    size_t i = 0;
    for (; i + WIDE_LANES <= count; i += WIDE_LANES) {
        prefetch_stream(values + i, WIDE_LANES);
        wide_to_lanes(wide_keys_of(wide_load(values + i), zero, &special), keys + i);
    }
    if (i < count)
        wide_to_lanes(wide_keys_of(wide_load_some(values + i, count - i), zero, &special),
                      keys + i);
    const bool has_special = wide_sign_bits(special) != 0;
    if (ELEM_FLOAT && has_special)
        unify_nans(keys, count);
    return has_special;
}

#if ELEM_BITS == 64 && !ELEM_FLOAT
INLINE vec_real nearest_reals(vec_bits v, bool is_unsigned)
{
    return is_unsigned ? __builtin_convertvector(v, vec_real)
                       : __builtin_convertvector(AS(vec_key, v), vec_real);
}

INLINE void round_to_reals(const elem_bits *values, size_t count, bool is_unsigned, elem_bits *to)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        vec_store(to + i, AS(vec_bits, nearest_reals(vec_load(values + i), is_unsigned)));
    if (i < count) {
        const vec_real rest = nearest_reals(vec_load_some(values + i, count - i, 0), is_unsigned);
        memcpy(to + i, &rest, (count - i) * sizeof *to);
    }
}
#endif

#endif
