/* The combiner of a binary operation, which max_abs uses as a source. */
#ifndef SHEAF_FNS_BASIC_BINARY_H
#define SHEAF_FNS_BASIC_BINARY_H

#include "core/fn.h"

typedef struct binary {
    combiner base;
    binary_op op;
    const cpu_kernels *scalar;
} binary;

/* The input must be a number. */
binary binary_of(binary_op op, sheaf_type input);

#endif
