/* Takes complex numbers apart. */
#ifndef SHEAF_CPU_COMPLEX_H
#define SHEAF_CPU_COMPLEX_H

#include "cpu/stream.h"

/* The parts come out permuted. The permutation depends only on the count, so two arrays of the same
 * length still match element by element. */
INLINE void split_complex(const elem_bits *pairs, size_t count, elem_bits *reals,
                          elem_bits *imaginaries)
{
    size_t i = 0;
    for (; LANES > 1 && i + LANES <= count; i += LANES) {
        vec_key first = AS(vec_key, vec_load(pairs + 2 * i));
        vec_key second = AS(vec_key, vec_load(pairs + 2 * i + LANES));
        prefetch_stream(pairs + 2 * i, 2 * LANES);
        vec_exchange(&first, &second, 1);
        vec_store(reals + i, AS(vec_bits, first));
        vec_store(imaginaries + i, AS(vec_bits, second));
    }
    for (; i < count; i++) {
        memcpy(reals + i, pairs + 2 * i, sizeof *reals);
        memcpy(imaginaries + i, pairs + 2 * i + 1, sizeof *reals);
    }
}

#endif
