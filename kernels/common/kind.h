/* The types of number, as kernels name them. They have the values of sheaf_type. */
#ifndef SHEAF_COMMON_KIND_H
#define SHEAF_COMMON_KIND_H

enum {
    KIND_I32 = 1,
    KIND_I64,
    KIND_F32,
    KIND_F64,
    KIND_U8,
    KIND_I8 = 7,
    KIND_I16,
    KIND_U16,
    KIND_U32,
    KIND_U64,
    KIND_F16
};

#endif
