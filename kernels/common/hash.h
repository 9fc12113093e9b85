#ifndef SHEAF_COMMON_HASH_H
#define SHEAF_COMMON_HASH_H

#include "base/portable.h"

/* SplitMix64's finaliser: one to one, and each bit of the input flips each of the output about half
 * the time. It is a macro so that it serves numbers and vectors alike. */
#define SCRAMBLE(x)                                                                                \
    ((x) = ((x) ^ (x) >> 30) * 0xBF58476D1CE4E5B9U, (x) = ((x) ^ (x) >> 27) * 0x94D049BB133111EBU, \
     (x) ^= (x) >> 31)

INLINE uint64_t scrambled(uint64_t x) { return SCRAMBLE(x); }

/* The hash of a number, given its key from to_member_keys as an int64_t. Saved state depends on
 * it. */
#define HASH_KEY(x) ((x) += GOLDEN, SCRAMBLE(x))

/* Any state is a good seed. */
INLINE uint64_t next_random(uint64_t *state) { return scrambled(*state += GOLDEN); }

#endif
