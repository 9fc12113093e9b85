/* Definitions that the host and the kernels share for binned quantiles.
 *
 * A *wide key* is an int64_t that orders as the values do: the key of a float as an f64, or the
 * widened integer. A bin has the keys that differ only in their `shift` lowest bits, and is named
 * by the greatest of them, its *top*. */
#ifndef SHEAF_COMMON_BINS_H
#define SHEAF_COMMON_BINS_H

#include "base/portable.h"

enum { BIN_BLOCK = 256 }; /* the values that a CPU kernel takes at once */

#define INFINITY_KEY ((int64_t)0x7FF0000000000000)
#define NAN_KEY ((int64_t)0x7FFFFFFFFFFFFFFF)

/* *Special* values have counters of their own and go in no bin. They are listed in ascending order.
 * Zero is the only special integer. */
enum {
    SPECIAL_MINUS_INFINITY,
    SPECIAL_MINUS_ZERO,
    SPECIAL_ZERO,
    SPECIAL_INFINITY,
    SPECIAL_NAN,
    SPECIAL_KINDS
};

typedef struct key_kind {
    int64_t zero; /* the key of zero, which is not 0 for u64 */
    bool is_float;
} key_kind;

INLINE bool is_special(key_kind k, int64_t key)
{
    return k.is_float ? (uint64_t)(key ^ key >> 63) - 1 >= (uint64_t)INFINITY_KEY - 1
                      : key == k.zero;
}

/* Which special value a key is. The key must be special. */
INLINE uint32_t special_kind_of(key_kind k, int64_t key)
{
    return k.is_float ? (uint32_t)((key >= -1) + (key >= 0) + (key > 0) + (key > INFINITY_KEY))
                      : SPECIAL_ZERO;
}

INLINE int64_t key_of_special(key_kind k, uint32_t special)
{
    return special == SPECIAL_ZERO         ? k.zero
           : special == SPECIAL_MINUS_ZERO ? -1
           : special == SPECIAL_NAN        ? NAN_KEY
           : special == SPECIAL_INFINITY   ? INFINITY_KEY
                                           : ~INFINITY_KEY;
}

INLINE int64_t low_bits_of_bin(uint32_t shift) { return (int64_t)(((uint64_t)1 << shift) - 1); }

/* The first slot that a hash table probes for a bin. `number` is the bin's top, as unsigned,
 * shifted right by `shift`, and the multiplier is odd. Neighbouring bins get neighbouring slots, so
 * they share cache lines and never collide. It is a macro so that it takes both scalars and
 * vectors. */
enum { NEIGHBOUR_BITS = 10 };
#define FIRST_SLOT_OF_BIN(number, multiplier, slot_bits)                                \
    (((((number) >> NEIGHBOUR_BITS) * (multiplier) >> (64 - (slot_bits))) + (number)) & \
     (((uint64_t)1 << (slot_bits)) - 1))

/* The next slot to probe. The step is long, so that it jumps out of a run of neighbouring bins, and
 * odd, so that it visits every slot. */
INLINE size_t next_slot_of_bin(size_t slot, uint32_t slot_bits)
{
    return (slot + (size_t)(GOLDEN >> (64 - slot_bits) | 1)) & (((size_t)1 << slot_bits) - 1);
}

typedef struct bin_hash {
    uint32_t shift, slot_bits;
    uint64_t multiplier;
} bin_hash;

typedef struct key_span {
    int64_t least, greatest;
} key_span;

#endif
