#ifndef SHEAF_COMMON_BINARY_OP_H
#define SHEAF_COMMON_BINARY_OP_H

/* The operations whose result is of their input's type. */
typedef enum binary_op { OP_MIN, OP_MAX, OP_PRODUCT, OP_AND, OP_OR, OP_XOR, OP_COUNT } binary_op;

/* The index of the extreme of no values. It loses every tie. */
#define NO_INDEX ((int64_t)0x7FFFFFFFFFFFFFFF)

#endif
