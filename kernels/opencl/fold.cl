/* The built-in binary operations. A partial is one element. */
#include "opencl/batch.h"

#include "cpu/fold.h"

#if CPU_SHAPE

#define FOLD_GROUP(op) fold(op, VALUES + OWN_RANGE.begin, OWN_RANGE.count, own_stream(VALUES))

#else

/* The first item gets the result. */
INLINE elem_bits fold_group(binary_op op, vectors v, __local vec_bits *results)
{
    vec_bits own = op_enter(op, vec_splat(op_identity(op)));
#pragma unroll 4
    IN_TURN (i, v, v.count)
        own = op_apply(op, own, op_enter(op, v.aligned[i]));
    IN_TURN (edge, v, EDGES)
        own = op_apply(op, own, op_enter(op, edge_of(v, edge, op_identity(op))));

    for (uint live = get_local_size(0); live > 1;) {
        if (get_local_id(0) < live)
            results[get_local_id(0)] = own;
        const uint partner = tree_step(&live);
        if (partner)
            own = op_apply(op, own, results[partner]);
    }
    return op_finish(op, own);
}

#define FOLD_GROUP(op) fold_group(op, OWN_VECTORS, results)

#endif

#define FOLD_KERNEL(name, op)                                    \
    __kernel void name(PASS)                                     \
    {                                                            \
        __local vec_bits results[CPU_SHAPE ? 1 : LARGEST_GROUP]; \
        const elem_bits result = FOLD_GROUP(op);                 \
        if (get_local_id(0) == 0)                                \
            PARTIALS(elem_bits)[get_group_id(0)] = result;       \
    }

FOLD_KERNEL(fold_min, OP_MIN)
FOLD_KERNEL(fold_max, OP_MAX)
#if !ELEM_FLOAT
FOLD_KERNEL(fold_product, OP_PRODUCT)
FOLD_KERNEL(fold_and, OP_AND)
FOLD_KERNEL(fold_or, OP_OR)
FOLD_KERNEL(fold_xor, OP_XOR)
#endif
