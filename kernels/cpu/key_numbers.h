/* Finds the cells of keys that lie in a range. In the table for i64. */
#ifndef SHEAF_CPU_KEY_NUMBERS_H
#define SHEAF_CPU_KEY_NUMBERS_H

#include "cpu/stream.h"

/* A key's number is its distance from `first`. This lists the keys whose numbers are not below
 * `limit`, and counts them. */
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

#endif
