#ifndef SHEAF_COMMON_BINARY_OP_H
#define SHEAF_COMMON_BINARY_OP_H

/* The operations whose result is of their input's type. */
typedef enum binary_op { OP_MIN, OP_MAX, OP_PRODUCT, OP_AND, OP_OR, OP_XOR, OP_COUNT } binary_op;

/* The index that argmin and argmax have before any value. Ties go to the lesser index, so any real
 * index replaces it. */
#define NO_INDEX ((int64_t)0x7FFFFFFFFFFFFFFF)

#endif
