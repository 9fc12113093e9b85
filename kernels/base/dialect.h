/* Device kernels are written in the part of OpenCL C that this file also gives to CUDA. A variable
 * that a work-group shares is declared GROUP_SHARED, and a pointer to one is __local. */
#ifndef SHEAF_BASE_DIALECT_H
#define SHEAF_BASE_DIALECT_H

#define uint16_t ushort
#define int32_t int
#define uint32_t uint
#define int64_t long
#define uint64_t ulong
#define GLOBAL __global
#ifndef NULL
#define NULL 0
#endif

#ifdef __OPENCL_C_VERSION__

#pragma OPENCL FP_CONTRACT OFF
#if HAS_WIDE_REAL
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define GROUP_SHARED __local

#else

/* Every CUDA card has these features. The build passes --fmad=false, so that multiplications and
 * additions are not fused. */
#define CPU_SHAPE 0
#define HAS_WIDE_REAL 1
#define KEEPS_SUBNORMALS 1
#define HAS_WIDE_ATOMICS 1

/* The launch bounds ask for only one group on a multiprocessor. Otherwise the assembler would spill
 * registers to fit more groups. */
#define __kernel extern "C" __global__ __launch_bounds__(LARGEST_GROUP, 1)
#define __global
#define __local
#define GROUP_SHARED __shared__
#define INLINE static __device__ __forceinline__
#define barrier(fence) __syncthreads()

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

INLINE size_t get_local_id(uint) { return threadIdx.x; }
INLINE size_t get_local_size(uint) { return blockDim.x; }
INLINE size_t get_group_id(uint) { return blockIdx.x; }
INLINE size_t get_num_groups(uint) { return gridDim.x; }
INLINE size_t get_global_id(uint) { return get_group_id(0) * blockDim.x + threadIdx.x; }
INLINE size_t get_global_size(uint) { return get_num_groups(0) * blockDim.x; }

INLINE uint as_uint(uint bits) { return bits; }
INLINE uint as_uint(int bits) { return (uint)bits; }
INLINE uint as_uint(float bits) { return __float_as_uint(bits); }
INLINE ulong as_ulong(ulong bits) { return bits; }
INLINE ulong as_ulong(long bits) { return (ulong)bits; }
INLINE ulong as_ulong(double bits) { return (ulong)__double_as_longlong(bits); }
#define as_int(bits) ((int)as_uint(bits))
#define as_long(bits) ((long)as_ulong(bits))
#define as_float(bits) __uint_as_float(as_uint(bits))
#define as_double(bits) __longlong_as_double(as_long(bits))

INLINE ulong mul_hi(ulong a, ulong b) { return __umul64hi(a, b); }
INLINE uint popcount(ulong bits) { return (uint)__popcll(bits); }
INLINE uint clz(ulong bits) { return (uint)__clzll((long)bits); }

#define atomic_add atomicAdd
#define atomic_max atomicMax
#define atomic_cmpxchg atomicCAS
#define atomic_inc(word) atomicAdd(word, 1U)
#define atom_add(word, value) atomicAdd((unsigned long long *)(word), value)
#define atom_cmpxchg(word, expected, value) atomicCAS((unsigned long long *)(word), expected, value)
#define atom_or(word, value) atomicOr((unsigned long long *)(word), value)
#define atom_xchg(word, value) atomicExch((unsigned long long *)(word), value)
INLINE ulong atom_max(ulong *word, ulong value)
{
    return atomicMax((unsigned long long *)word, value);
}
INLINE long atom_min(long *word, long value) { return atomicMin((long long *)word, value); }

#endif

/* Keeps the code of a rarely taken loop small. */
#define DO_NOT_UNROLL _Pragma("unroll 1")

#endif
