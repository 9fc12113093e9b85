/* Finds the cells of a tile of keys. In the table for i64. */
#ifndef SHEAF_CPU_KEY_NUMBERS_H
#define SHEAF_CPU_KEY_NUMBERS_H

#include "common/key_slots.h"
#include "cpu/stream.h"

/* A key's cell number is its distance from `first`. Lists in `outside` the places of the keys whose
 * numbers are not below `limit`, and returns how many there are. */
INLINE size_t number_directly(const elem_bits *keys, size_t count, elem_bits first, elem_bits limit,
                              elem_bits *numbers, uint16_t *outside)
{
    const size_t whole = count - count % LINE_ELEMENTS;
    vec_bits faults = ZERO_VECTOR; /* the sign is set by a number that is negative or too great */
    size_t listed = 0;
    for (size_t line = 0; line < whole; line += LINE_ELEMENTS) {
        prefetch_stream(keys + line, LINE_ELEMENTS);
        for (size_t i = line; i < line + LINE_ELEMENTS; i += LANES) {
            const vec_bits number = vec_load(keys + i) - first;
            faults |= number | (limit - 1 - number);
            vec_store(numbers + i, number);
        }
    }
    for (size_t i = vec_less_bits(AS(vec_key, faults), AS(vec_key, vec_splat(0))) != 0 ? 0 : whole;
         i < count; i++) {
        numbers[i] = vec_load_one(keys + i) - first;
        outside[listed] = (uint16_t)i;
        listed += numbers[i] >= limit;
    }
    return listed;
}

/* Probes only the first slot of each key, and lists in `others` the places of the keys that were
 * not found. Hashing, loading and comparing are separate loops, so that no load waits for another;
 * plain loads are quicker here than gathers. The table must have at least one key. */
INLINE size_t number_by_first_slot(key_slots table, const elem_bits *keys, size_t count,
                                   elem_bits *numbers, uint16_t *others)
{
    /* Misses are listed for this many keys at once, at the cost of one mispredicted branch. */
    enum { BITS = 64 };
    const size_t whole = count - count % BITS;
    size_t listed = 0;
    for (size_t i = 0; i < whole; i += LANES) {
        vec_bits v = vec_load(keys + i);
        prefetch_stream(keys + i, LANES);
        vec_store(numbers + i, FIRST_SLOT(v, table));
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < whole; i++)
        numbers[i] = lesser(table.slots[numbers[i]], table.known_count - 1);
    for (size_t first = 0; first < whole; first += BITS) {
        uint64_t missing = 0;
        UNROLL
        for (size_t i = first; i < first + BITS; i++) {
            missing = 2 * missing + ((elem_bits)table.known[numbers[i]] != vec_load_one(keys + i));
        }
        for (; missing != 0; missing &= missing - 1)
            others[listed++] = (uint16_t)(first + BITS - 1 - (size_t)__builtin_ctzll(missing));
    }
    for (size_t i = whole; i < count; i++)
        others[listed++] = (uint16_t)i;
    return listed;
}

#endif
