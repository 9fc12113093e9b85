/* Converts elements to keys, and back. The two arrays may be the same. */
#ifndef SHEAF_CPU_CONVERT_H
#define SHEAF_CPU_CONVERT_H

#include "common/keys.h"
#include "cpu/stream.h"

typedef enum conversion { TO_KEYS, TO_MEMBER_KEYS, FROM_KEYS } conversion;

INLINE vec_bits converted(conversion way, vec_bits v)
{
    return way == FROM_KEYS ? from_keys(v) : to_keys(way == TO_MEMBER_KEYS ? unify_zeros(v) : v);
}

INLINE void convert(conversion way, const elem_bits *from, size_t count, elem_bits *to)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        prefetch_stream(from + i, LANES);
        vec_store(to + i, converted(way, vec_load(from + i)));
    }
    for (; i < count; i++)
        memcpy(to + i, &(elem_bits){vec_first(converted(way, vec_splat(vec_load_one(from + i))))},
               sizeof *to);
}

#endif
