/* Where a hash goes in a HyperLogLog or a count-min sketch. Saved state depends on all of this. */
#ifndef SHEAF_COMMON_COUNTING_H
#define SHEAF_COMMON_COUNTING_H

#include "common/hash.h"

/* The low bits of a hash choose a register. The rank is one more than the number of leading zeros
 * in the other bits. */
INLINE size_t register_of(uint64_t hash, size_t precision)
{
    return hash & (((size_t)1 << precision) - 1);
}
INLINE uint32_t rank_of(uint64_t hash, size_t precision)
{
    return (uint32_t)clz(hash >> precision << precision | (uint64_t)1 << (precision - 1)) + 1;
}

enum { MOST_ROWS = 53 }; /* the depth for the greatest confidence below 1 that a double holds */

/* Multiplying by an odd number and keeping the top bits is a universal hash. Each row has its own
 * multiplier. */
INLINE uint64_t row_multiplier(size_t row) { return scrambled((row + 1) * GOLDEN) | 1; }
#define COLUMN_OF(hash, multiplier, width) (((hash) * (multiplier) >> 32) * (width) >> 32)

/* Indices into pass_header.words. The partial is COUNTING_CELLS registers or counters of 32
 * bits. */
enum { COUNTING_CELLS, COUNTING_PRECISION, COUNTING_WIDTH, COUNTING_DEPTH };

#endif
