#include "core/isa.h"

#include "sheaf/context.h"

const char *const isa_names[ISA_COUNT + 1] = {"scalar", "neon", "avx2", "avx512", NULL};

extern const cpu_kernels KERNEL_TABLES(scalar);
#ifdef __x86_64__
extern const cpu_kernels KERNEL_TABLES(avx2), KERNEL_TABLES(avx512);
#elif defined(__aarch64__)
extern const cpu_kernels KERNEL_TABLES(neon);
#endif

static const cpu_kernels *const tables[ISA_COUNT][SHEAF_F64] = {
    [ISA_SCALAR] = {KERNEL_TABLE_ADDRESSES(scalar)},
#ifdef __x86_64__
    [ISA_AVX2] = {KERNEL_TABLE_ADDRESSES(avx2)},
    [ISA_AVX512] = {KERNEL_TABLE_ADDRESSES(avx512)},
#elif defined(__aarch64__)
    [ISA_NEON] = {KERNEL_TABLE_ADDRESSES(neon)},
#endif
};

bool isa_is_usable(isa set)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    if (set == ISA_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (set == ISA_AVX512)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
#endif
    return tables[set][0] != NULL;
}

isa best_isa(void)
{
    isa set = ISA_COUNT - 1;
    while (!isa_is_usable(set))
        set--;
    return set;
}

const cpu_kernels *kernels_for(isa set, sheaf_type type)
{
    return tables[set][type_info_of(type)->widened - SHEAF_I32];
}

void widen(isa set, sheaf_type type, const void *values, size_t count, void *to, lookahead ahead)
{
    kernels_for(set, type == SHEAF_U64 ? SHEAF_I64 : SHEAF_I32)
        ->widen((int32_t)type, values, count, to, ahead);
}

void copy_as_reals(isa set, sheaf_type type, const void *values, size_t count, double *to)
{
    const cpu_kernels *kernels = kernels_for(set, type);
    if (is_integer(type) && width_of(type) == sizeof(int64_t))
        kernels->distributions->round_to_reals(values, count, type == SHEAF_U64, to);
    else
        kernels->to_reals(values, count, true, to, lookahead_from(values));
}

const double *as_reals(isa set, sheaf_type type, const void *values, size_t count, double *room)
{
    if (type == SHEAF_F64)
        return values;
    copy_as_reals(set, type, values, count, room);
    return room;
}

uint64_t widen_one(sheaf_type type, const void *element)
{
    const uint64_t bits = load_bits(element, width_of(type));
    uint64_t wide = 0;
    if (widened(type) == type)
        return bits;
    widen(ISA_SCALAR, type, &bits, 1, &wide, lookahead_from(&bits));
    return wide;
}

const char *sheaf_cpu_isa(void) { return isa_names[best_isa()]; }
