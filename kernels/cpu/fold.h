/* A binary operation over an array. */
#ifndef SHEAF_CPU_FOLD_H
#define SHEAF_CPU_FOLD_H

#include "common/operators.h"
#include "cpu/stream.h"

INLINE elem_bits fold(binary_op op, GLOBAL const elem_bits *values, size_t count, lookahead ahead)
{
    vec_bits chain[CHAINS];
    UNROLL
    for (size_t c = 0; c < CHAINS; c++)
        chain[c] = op_encode(op, vec_splat(op_identity(op)));

    size_t i = 0;
    for (; i + CHAINS * LANES <= count; i += CHAINS * LANES) {
        prefetch_next_if_useful(&ahead, CHAINS * LANES);
        UNROLL
        for (size_t c = 0; c < CHAINS; c++)
            chain[c] = op_apply(op, chain[c], op_encode(op, vec_load(values + i + c * LANES)));
    }
    for (; i < count; i += LANES) {
        const vec_bits rest = vec_load_some(values + i, count - i, op_identity(op));
        chain[0] = op_apply(op, chain[0], op_encode(op, rest));
    }

    UNROLL
    for (size_t c = 1; c < CHAINS; c++)
        chain[0] = op_apply(op, chain[0], chain[c]);
    return op_finish(op, chain[0]);
}

#endif
