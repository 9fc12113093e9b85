/* Hashing keys, and counting the hashes. */
#ifndef SHEAF_CPU_COUNTING_H
#define SHEAF_CPU_COUNTING_H

#include "common/counting.h"
#include "cpu/stream.h"

INLINE void hash_keys(const elem_bits *keys, size_t count, uint64_t *hashes)
{
    size_t i = 0;
    for (; i + WIDE_LANES <= count; i += WIDE_LANES) {
        wide_bits v = wide_load(keys + i);
        prefetch_stream(keys + i, WIDE_LANES);
        wide_to_lanes(HASH_KEY(v), hashes + i);
    }
    for (; i < count; i++) {
        uint64_t key = (uint64_t)(elem_key)vec_load_one(keys + i);
        hashes[i] = HASH_KEY(key);
    }
}

#if ELEM_BITS == 64
/* Each vector of hashes updates every row before the next vector does. So the increments of a
 * frequent value's counter are spaced out, and seldom wait for one another. */
INLINE void count_in_rows(const uint64_t *hashes, size_t count, const uint64_t *multipliers,
                          size_t depth, uint32_t width, uint64_t *counters)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        uint64_t offsets[MOST_ROWS * LANES];
        for (size_t row = 0; row < depth; row++)
            vec_store(offsets + row * LANES,
                      COLUMN_OF(vec_load(hashes + i), multipliers[row], width) + row * width);
        for (const uint64_t *row = offsets; row < offsets + depth * LANES; row += LANES) {
            UNROLL
            for (size_t lane = 0; lane < LANES; lane++)
                counters[row[lane]]++;
        }
    }
    for (; i < count; i++)
        for (size_t row = 0; row < depth; row++)
            counters[row * width + COLUMN_OF(hashes[i], multipliers[row], width)]++;
}
#endif

#endif
