/* The hash table that numbers a table's keys. A key is in its first slot, or in one soon after. */
#ifndef SHEAF_COMMON_KEY_SLOTS_H
#define SHEAF_COMMON_KEY_SLOTS_H

#include "base/portable.h"

#define EMPTY_SLOT UINT32_MAX

#ifndef ON_DEVICE
typedef struct key_slots {
    uint32_t *slots; /* each holds a key's number, or EMPTY_SLOT */
    size_t slot_bits;
    uint64_t seed;  /* odd */
    int64_t *known; /* the key of each number */
    size_t known_count;
} key_slots;
#endif

/* The first slot to probe for `key`, an unsigned variable that this overwrites. It is a macro so
 * that it takes both scalars and vectors. */
#define FIRST_SLOT(key, table)                \
    ((key) = ((key) ^ (table).seed) * GOLDEN, \
     ((key) ^ (key) >> 32) * (table).seed >> (64 - (table).slot_bits))

#endif
