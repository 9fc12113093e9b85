/* The binary operations on vectors. Encode each input with op_encode, combine encoded values with
 * op_apply, and decode the result once with op_decode. */
#ifndef SHEAF_COMMON_OPERATORS_H
#define SHEAF_COMMON_OPERATORS_H

#include "common/binary_op.h"
#include "common/keys.h"

INLINE bool compares_floats(binary_op op) { return ELEM_FLOAT && (op == OP_MIN || op == OP_MAX); }

/* Each sign has MANTISSA_MASK NaNs, so there is a group of them at either end of the keys. Adding
 * this offset wraps one group round to the other end. All NaNs then lie at the end that the
 * operation prefers, and propagate with no test for NaN. */
INLINE elem_bits nan_offset(binary_op op)
{
    return op == OP_MIN ? MANTISSA_MASK : 0 - MANTISSA_MASK;
}

INLINE vec_bits op_encode(binary_op op, vec_bits v)
{
    return compares_floats(op) ? flip_negatives(v) + nan_offset(op) : v;
}

INLINE vec_bits op_decode(binary_op op, vec_bits v)
{
    return quiet_nans(compares_floats(op) ? flip_negatives(v - nan_offset(op)) : v);
}

INLINE vec_bits multiply(vec_bits a, vec_bits b)
{
#if ELEM_FLOAT && HAS_REAL
    return AS(vec_bits, AS(vec_real, a) * AS(vec_real, b));
#else
    return a * b;
#endif
}

INLINE vec_bits op_apply(binary_op op, vec_bits a, vec_bits b)
{
    switch (op) {
    case OP_MIN: return AS(vec_bits, vec_min(AS(vec_key, a), AS(vec_key, b)));
    case OP_MAX: return AS(vec_bits, vec_max(AS(vec_key, a), AS(vec_key, b)));
    case OP_PRODUCT: return multiply(a, b);
    case OP_AND: return a & b;
    case OP_OR: return a | b;
    default: return a ^ b;
    }
}

/* The identity as a plain element, not yet encoded. */
INLINE elem_bits op_identity(binary_op op)
{
    switch (op) {
    case OP_MIN: return ELEM_FLOAT ? INFINITY_BITS : ~SIGN_BIT;
    case OP_MAX: return ELEM_FLOAT ? INFINITY_BITS | SIGN_BIT : SIGN_BIT;
    case OP_PRODUCT: return ELEM_FLOAT ? ONE_BITS : 1;
    case OP_AND: return ~(elem_bits)0;
    default: return 0;
    }
}

INLINE elem_bits op_pair(binary_op op, elem_bits a, elem_bits b)
{
    const vec_bits both = op_apply(op, op_encode(op, vec_splat(a)), op_encode(op, vec_splat(b)));
    return vec_first(op_decode(op, both));
}

/* Combines the encoded lanes of v, and decodes the result. */
INLINE elem_bits op_finish(binary_op op, vec_bits v)
{
    UNROLL
    for (size_t distance = 1; distance < LANES; distance *= 2) {
        vec_key a = AS(vec_key, v);
        vec_key b = a;
        vec_exchange(&a, &b, distance);
        v = op_apply(op, AS(vec_bits, a), AS(vec_bits, b));
    }
    return vec_first(op_decode(op, v));
}

#endif
