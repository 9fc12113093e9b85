/* What a kernel that translate_ptx.py has turned into C shares with the stand-in driver. */
#ifndef SHEAF_CUDA_TRANSLATED_H
#define SHEAF_CUDA_TRANSLATED_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;
typedef float f32;
typedef double f64;
__extension__ typedef unsigned __int128 u128;
__extension__ typedef __int128 s128;

typedef union reg {
    u8 u8;
    u16 u16;
    u32 u32;
    u64 u64;
    s8 s8;
    s16 s16;
    s32 s32;
    s64 s64;
    f32 f32;
    f64 f64;
} reg;

/* A stretch of memory in one of PTX's spaces. */
typedef struct space {
    char *bytes;
    size_t size;
} space;

typedef struct group {
    u32 id, count, size;
    space parameters, shared;
    /* Both end the program if the access is misaligned or out of bounds. */
    void *(*in_space)(space s, u64 address, size_t size);
    void *(*in_allocation)(u64 address, size_t size);
} group;

typedef struct thread {
    u32 id;
    int resume_at;
    space local;
} thread;

#define at_param(g, t, address, size) (g)->in_space((g)->parameters, address, size)
#define at_shared(g, t, address, size) (g)->in_space((g)->shared, address, size)
#define at_local(g, t, address, size) (g)->in_space((t)->local, address, size)
#define at_global(g, t, address, size) (g)->in_allocation(address, size)

static inline u64 insert_bits(u64 bits, u64 into, u32 first, u32 count)
{
    const u64 field = (count < 64 ? ((u64)1 << count) - 1 : UINT64_MAX) << first;
    return (into & ~field) | (bits << first & field);
}

enum { ENDED = -1, MOST_PARAMETERS = 16 };

typedef struct translated_kernel {
    /* Runs a thread until it ends or reaches a barrier, and gives the barrier's number. */
    int (*run)(const group *g, thread *t, reg *registers);
    size_t register_count, parameter_bytes, shared_bytes, local_bytes;
    size_t parameter_count;
    struct {
        size_t offset, size;
    } parameters[MOST_PARAMETERS];
} translated_kernel;

#endif
