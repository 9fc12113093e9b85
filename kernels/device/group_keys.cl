/* Brings together the values that have the same integer key. The keys are the extra buffer.
 *
 * A hash table's slot holds the number of some row with its key, so that claiming one takes only a
 * 32-bit atomic. claim_slots gives each row a slot, and a rank among that slot's rows.
 * assign_ranges gives each slot a range of the output, and move_rows moves the values there. The
 * scratch has the words below, and the partials get a key_range for each key. */
#include "device/batch.h"

#define SLOT_BITS header.words[0]
#define KEY_WIDTH header.words[1]
#define SLOTS ((size_t)1 << SLOT_BITS)

#define KEYS_FOUND ((__global uint *)scratch)
#define ROWS_ASSIGNED (KEYS_FOUND + 1)
#define OWNERS (KEYS_FOUND + 2) /* a row's number, plus one */
#define SIZES (OWNERS + SLOTS)  /* and later, where the ranges begin */
#define SLOT_OF_ROW (SIZES + SLOTS)
#define RANK_OF_ROW (SLOT_OF_ROW + header.count)

#define KEYS (extra_bytes + header.extra_at)
#define KEY_OF(row) \
    (KEY_WIDTH == 4 ? ((__global const int *)KEYS)[row] : ((__global const long *)KEYS)[row])

__kernel void clear_slots(PASS)
{
    ACROSS_BATCH (i, 2 + 2 * SLOTS)
        KEYS_FOUND[i] = 0;
}

/* Two rounds of multiplication, so that keys that differ only in their high bits, or only in their
 * low bits, do not get consecutive slots. */
INLINE ulong mixed(ulong key)
{
    const ulong once = key * GOLDEN;
    return (once ^ once >> 32) * 0xBF58476D1CE4E5B9;
}

__kernel void claim_slots(PASS)
{
    ACROSS_BATCH (row, header.count) {
        const long key = KEY_OF(row);
        size_t slot = mixed(key) >> (64 - SLOT_BITS);
        for (uint owner; (owner = atomic_cmpxchg(&OWNERS[slot], 0, (uint)row + 1)) != 0 &&
                         KEY_OF(owner - 1) != key;)
            slot = (slot + 1) & (SLOTS - 1);
        SLOT_OF_ROW[row] = slot;
        RANK_OF_ROW[row] = atomic_inc(&SIZES[slot]);
    }
}

__kernel void assign_ranges(PASS)
{
    ACROSS_BATCH (slot, SLOTS) {
        const uint size = SIZES[slot];
        if (size == 0)
            continue;
        __global long *found = PARTIALS(long) + 3 * (size_t)atomic_inc(KEYS_FOUND);
        found[0] = KEY_OF(OWNERS[slot] - 1);
        found[1] = SIZES[slot] = atomic_add(ROWS_ASSIGNED, size);
        found[2] = size;
    }
}

/* Here the partials are the values in their new order. */
__kernel void move_rows(PASS)
{
    ACROSS_BATCH (row, header.count)
        PARTIALS(elem_bits)[SIZES[SLOT_OF_ROW[row]] + RANK_OF_ROW[row]] = VALUES[row];
}
