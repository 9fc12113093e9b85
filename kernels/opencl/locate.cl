/* The least or greatest value, with its index. A partial is the value, widened to 64 bits, and then
 * the index; a group with no values leaves the identity and NO_INDEX. */
#include "opencl/batch.h"

#include "cpu/fold.h"
#include "cpu/locate.h"

typedef struct located {
    ulong value;
    long index;
} located;

#if CPU_SHAPE

INLINE located locate_group(binary_op op, __global const elem_bits *values,
                            __global const long *indices, pass_header header,
                            __local located *results)
{
    const range own = range_of_group(header.count, RANGE_MULTIPLE);
    const elem_bits extreme = fold(op, values + own.begin, own.count, own_stream(values));
    const located found = {extreme, least_index(values + own.begin, 0, own.count, extreme,
                                                indices ? indices + own.begin : indices,
                                                header.first_index + own.begin, NULL)};
    return found;
}

#else

/* Values are compared once they have been entered, with every NaN made the same. */
INLINE located better(binary_op op, located a, located b)
{
    const elem_key x = a.value;
    const elem_key y = b.value;
    return (x == y ? a.index < b.index : op == OP_MIN ? x < y : x > y) ? a : b;
}

INLINE elem_bits entered(binary_op op, elem_bits value)
{
    return vec_first(op_enter(op, quiet_nans(vec_splat(value))));
}

INLINE located locate_group(binary_op op, __global const elem_bits *values,
                            __global const long *indices, pass_header header,
                            __local located *results)
{
    located own = {entered(op, op_identity(op)), NO_INDEX};
#pragma unroll 4
    ACROSS_GRID (i, header.count) {
        const located next = {entered(op, values[i]),
                              indices ? indices[i] : header.first_index + (long)i};
        own = better(op, own, next);
    }
    for (uint live = get_local_size(0); live > 1;) {
        if (get_local_id(0) < live)
            results[get_local_id(0)] = own;
        const uint partner = tree_step(&live);
        if (partner)
            own = better(op, own, results[partner]);
    }
    own.value = vec_first(op_leave(op, vec_splat(own.value)));
    return own;
}

#endif

#define LOCATE_KERNEL(name, op)                                                    \
    __kernel void name(PASS)                                                       \
    {                                                                              \
        __local located results[CPU_SHAPE ? 1 : LARGEST_GROUP];                    \
        const located result = locate_group(op, VALUES, INDICES, header, results); \
        if (get_local_id(0) == 0)                                                  \
            PARTIALS(located)[get_group_id(0)] = result;                           \
    }

LOCATE_KERNEL(locate_min, OP_MIN)
LOCATE_KERNEL(locate_max, OP_MAX)
