/* Chooses CPU kernels at run time. */
#ifndef SHEAF_CORE_ISA_H
#define SHEAF_CORE_ISA_H

#include "core/types.h"
#include "cpu/kernels.h"

typedef enum isa { ISA_SCALAR, ISA_NEON, ISA_AVX2, ISA_AVX512, ISA_COUNT } isa;

/* Ends with a null. */
extern const char *const isa_names[ISA_COUNT + 1];

/* Whether both this build and this processor have it. */
bool isa_is_usable(isa set);
isa best_isa(void);

/* The instruction set must be usable, and the type must be a number. A type gets the kernels of its
 * widened type, so u64 gets those of i64. */
const cpu_kernels *kernels_for(isa set, sheaf_type type);

/* The kernels for the integer sort keys of that type. */
static inline const cpu_kernels *key_kernels_for(isa set, sheaf_type type)
{
    return kernels_for(set, key_type_of(type));
}

/* The kernels for 64-bit sort keys and for weights. */
static inline const distribution_kernels *wide_kernels_for(isa set)
{
    return kernels_for(set, SHEAF_I64)->distributions;
}

/* Converts numbers to their widened type, into another array. The two types must differ. */
void widen(isa set, sheaf_type type, const void *values, size_t count, void *to, lookahead ahead);

/* Both convert i32, i64, u64, f32 or f64 to the nearest doubles. as_reals returns f64 values
 * without copying them. */
void copy_as_reals(isa set, sheaf_type type, const void *values, size_t count, double *to);
const double *as_reals(isa set, sheaf_type type, const void *values, size_t count, double *room);

/* Widens one number, which may be misaligned, and returns it in the low bits. */
uint64_t widen_one(sheaf_type type, const void *element);

#endif
