/* A filter for when few values pass. */
#ifndef SHEAF_CPU_THRESHOLD_H
#define SHEAF_CPU_THRESHOLD_H

#include "cpu/filter.h"
#include "cpu/stream.h"

/* XORs each value's key with `flip`, and keeps the results that are at most the limit. `to` has
 * room for all, and may be the values. Returns how many were kept. */
INLINE size_t keep_at_most(const elem_bits *values, size_t count, elem_bits flip, elem_key limit,
                           elem_bits *to)
{
    const vec_key limits = AS(vec_key, vec_splat((elem_bits)limit));
    size_t kept = 0;
    size_t i = 0;
    for (; i + CHAINS * LANES <= count; i += CHAINS * LANES) {
        vec_key rows[CHAINS];
        vec_key least = AS(vec_key, vec_splat(TOP_KEY));
        prefetch_stream(values + i, CHAINS * LANES);
        UNROLL
        for (size_t c = 0; c < CHAINS; c++) {
            rows[c] = AS(vec_key, to_keys(vec_load(values + i + c * LANES)) ^ flip);
            least = vec_min(least, rows[c]);
        }
        if (vec_less_bits(limits, least) == low_bits(LANES))
            continue;
        UNROLL
        for (size_t c = 0; c < CHAINS; c++) {
            const uint32_t passed = vec_less_bits(limits, rows[c]) ^ low_bits(LANES);
            vec_store(to + kept, vec_compress(AS(vec_bits, rows[c]), passed));
            kept += count_lanes(passed);
        }
    }
    for (; i < count; i++) {
        const elem_bits key = to_key(vec_load_one(values + i)) ^ flip;
        memcpy(to + kept, &key, sizeof key);
        kept += (elem_key)key <= limit;
    }
    return kept;
}

#endif
