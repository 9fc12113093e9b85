/* The built-in binary operations. A partial is one element. */
#include "opencl/batch.h"

#include "cpu/fold.h"

#if CPU_SHAPE

INLINE elem_bits fold_group(binary_op op, __global const elem_bits *values, size_t count,
                            __local vec_bits *results)
{
    const range own = range_of_group(count, RANGE_MULTIPLE);
    return fold(op, values + own.begin, own.count);
}

#else

/* The first item gets the result. */
INLINE elem_bits fold_group(binary_op op, __global const elem_bits *values, size_t count,
                            __local vec_bits *results)
{
    const vectors v = vectors_of(values, count);
    vec_bits own = op_enter(op, vec_splat(op_identity(op)));
#pragma unroll 4
    ACROSS_GRID (i, v.count)
        own = op_apply(op, own, op_enter(op, v.aligned[i]));
    ACROSS_GRID (edge, EDGES)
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

#endif

#define FOLD_KERNEL(name, op)                                                   \
    __kernel void name(PASS)                                                    \
    {                                                                           \
        __local vec_bits results[CPU_SHAPE ? 1 : LARGEST_GROUP];                \
        const elem_bits result = fold_group(op, VALUES, header.count, results); \
        if (get_local_id(0) == 0)                                               \
            PARTIALS(elem_bits)[get_group_id(0)] = result;                      \
    }

FOLD_KERNEL(fold_min, OP_MIN)
FOLD_KERNEL(fold_max, OP_MAX)
FOLD_KERNEL(fold_product, OP_PRODUCT)
#if !ELEM_FLOAT
FOLD_KERNEL(fold_and, OP_AND)
FOLD_KERNEL(fold_or, OP_OR)
FOLD_KERNEL(fold_xor, OP_XOR)
#endif
