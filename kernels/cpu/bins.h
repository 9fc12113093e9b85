/* Finds the bins of wide keys; see common/bins.h. Arrays have room for whole vectors. */
#ifndef SHEAF_CPU_BINS_H
#define SHEAF_CPU_BINS_H

#include "cpu/distribution_kernels.h"
#include "cpu/key_bounds.h"
#include "cpu/partition.h"

INLINE uint32_t special_lanes(key_kind kind, vec_key row)
{
    if (!kind.is_float)
        return vec_equal_bits(row, row_of(kind.zero));
    const vec_key magnitude = row ^ row >> 63;
    return vec_equal_bits(magnitude, row_of(0)) |
           vec_less_bits(row_of(INFINITY_KEY - 1), magnitude);
}

/* Removes the special keys, adds each to its entry of `counts`, and returns how many keys are
 * left. */
INLINE size_t drop_special(key_kind kind, elem_bits *keys, size_t count, uint64_t *counts)
{
    _Alignas(CACHE_LINE) elem_bits special[BIN_BLOCK + LANES];
    uint8_t lanes[BIN_BLOCK / LANES];
    size_t kept = 0;
    size_t dropped = 0;
    for (size_t i = 0; i < count; i += LANES)
        lanes[i / LANES] = (uint8_t)special_lanes(kind, load_row(keys + i));
    for (size_t i = 0; i < count; i += LANES) {
        const uint32_t present = low_bits(lesser(count - i, LANES));
        const uint32_t own = lanes[i / LANES];
        const vec_bits row = vec_load(keys + i);
        vec_store(keys + kept, vec_compress(row, ~own & present));
        vec_store(special + dropped, vec_compress(row, own));
        kept += count_lanes(~own & present);
        dropped = lesser(i + LANES, count) - kept;
    }
    vec_store(special + dropped, vec_splat(1)); /* pads with a key that is never special */
    for (uint32_t which = 0; which < SPECIAL_KINDS && dropped > 0; which++) {
        const vec_key key = row_of(key_of_special(kind, which));
        size_t copies = 0;
        for (size_t i = 0; i < count - kept; i += LANES)
            copies += count_lanes(vec_equal_bits(load_row(special + i), key));
        counts[which] += copies;
        dropped -= copies;
    }
    return kept;
}

INLINE void find_lanes(vec_bits keys, size_t at, bin_hash hash, key_bounds *bounds,
                       binned_block *to)
{
    include_keys(bounds, AS(vec_key, keys));
    vec_store((elem_bits *)to->tops + at, keys | (elem_bits)low_bits_of_bin(hash.shift));
    vec_store(to->slot_offsets + at,
              FIRST_SLOT_OF_BIN(keys >> hash.shift, hash.multiplier, hash.slot_bits) *
                  BIN_SLOT_BYTES);
}

/* Writes each key's bin and first slot, and returns the least and the greatest key. The count must
 * not be zero. */
INLINE key_span find_bins(const elem_bits *keys, size_t count, bin_hash hash, binned_block *to)
{
    key_bounds bounds = EMPTY_BOUNDS;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        find_lanes(vec_load(keys + i), i, hash, &bounds, to);
    if (i < count)
        find_lanes(vec_load_some(keys + i, count - i, *keys), i, hash, &bounds, to);
    return span_of(bounds);
}

#endif
