/* A binary operation that is written once, and runs as a vector loop and as a device kernel.
 *
 * SHEAF_BINARY_EXPRESSION(max_abs, double, 0, fabs(a) > fabs(b) ? fabs(a) : fabs(b))
 * SHEAF_BINARY_BODY(gcd, int64_t, 0, while (b) { int64_t r = a % b; a = b; b = r; } return
 * llabs(a);)
 *
 * Each defines a constructor of that name in your file: `sheaf_status max_abs(sheaf_fn **fn)`. The
 * type is int32_t, int64_t, float or double, and the operands are a and b. Every lane starts from
 * the identity, so it is applied many times.
 *
 * Your compiler makes the vector loops, so optimise the file (-O2 from GCC 12, else -O3). On x86 a
 * comparison vectorises where fmin and fmax do not. A device compiles the text as OpenCL C or as
 * CUDA, which know the usual <math.h> functions but none of your own, nor your macros. If it
 * cannot, the add gives SHEAF_ERR_DEVICE with the compiler's log. On CUDA this needs NVRTC at run
 * time. An f32 division or square root may round differently from the CPU, on a device whose
 * sheaf_device_info lacks rounds_f32_division. */
#ifndef SHEAF_EXPRESSION_H
#define SHEAF_EXPRESSION_H

#include "sheaf/fn.h"

#define SHEAF_BINARY_EXPRESSION(name, type, identity, ...) \
    SHEAF_PRIVATE_DEFINE(name, type, identity, "return " #__VA_ARGS__ ";", return (__VA_ARGS__);)

#define SHEAF_BINARY_BODY(name, type, identity, ...) \
    SHEAF_PRIVATE_DEFINE(name, type, identity, #__VA_ARGS__, __VA_ARGS__)

/* The rest is what those macros expand to, and is not for use by itself. */

/* Folds the values into one element. */
typedef void sheaf_private_fold(const void *values, size_t count, void *element);

typedef struct sheaf_private_expression {
    size_t size;
    const char *name;
    const char *body;
    const void *identity;
    uint32_t element_size;
    uint32_t is_float;
    sheaf_private_fold *baseline;
    sheaf_private_fold *avx2;
    sheaf_private_fold *avx512;
} sheaf_private_expression;

SHEAF_API sheaf_status sheaf_private_fn_expression(const sheaf_private_expression *definition,
                                                   sheaf_fn **fn);

#ifdef __x86_64__
#define SHEAF_PRIVATE_TARGET(features) __attribute__((target(features)))
#else
#define SHEAF_PRIVATE_TARGET(features)
#endif

/* The slots are independent, so the compiler can vectorise the loop without reordering any
 * operation. */
// NOLINTBEGIN(bugprone-macro-parentheses,performance-no-int-to-ptr)
#define SHEAF_PRIVATE_FOLD(fold, apply, type, identity)                                \
    static void fold(const void *values, size_t count, void *element)                  \
    {                                                                                  \
        enum { SLOTS = 256 / sizeof(type) };                                           \
        const type *next = (const type *)values;                                       \
        type result = *(type *)element;                                                \
        if (count >= 2 * (size_t)SLOTS) {                                              \
            type slots[SLOTS];                                                         \
            for (size_t s = 0; s < SLOTS; s++)                                         \
                slots[s] = (identity);                                                 \
            for (; count >= SLOTS; count -= SLOTS, next += SLOTS) {                    \
                for (size_t line = 0; line < 256; line += 64)                          \
                    __builtin_prefetch((const void *)((uintptr_t)next + 4096 + line)); \
                for (size_t s = 0; s < SLOTS; s++)                                     \
                    slots[s] = apply(slots[s], next[s]);                               \
            }                                                                          \
            for (size_t s = 0; s < SLOTS; s++)                                         \
                result = apply(result, slots[s]);                                      \
        }                                                                              \
        for (size_t i = 0; i < count; i++)                                             \
            result = apply(result, next[i]);                                           \
        *(type *)element = result;                                                     \
    }

#define SHEAF_PRIVATE_DEFINE(name, type, identity, text, ...)                                      \
    static inline __attribute__((always_inline)) type name##_apply(type a, type b){                \
        __VA_ARGS__} SHEAF_PRIVATE_FOLD(name##_baseline, name##_apply, type, identity)             \
        SHEAF_PRIVATE_TARGET("avx2") SHEAF_PRIVATE_FOLD(name##_avx2, name##_apply, type, identity) \
            SHEAF_PRIVATE_TARGET("avx512f,avx512dq") SHEAF_PRIVATE_FOLD(                           \
                name##_avx512, name##_apply, type, identity) static inline sheaf_status            \
            name(sheaf_fn **fn)                                                                    \
    {                                                                                              \
        typedef char the_type_must_be_signed[(int64_t)(type)-1 < 0 ? 1 : -1]                       \
            __attribute__((unused));                                                               \
        const type start = (identity);                                                             \
        const sheaf_private_expression definition = {                                              \
            sizeof definition, #name,           text,        &start,       sizeof(type),           \
            (type)0.5 > 0,     name##_baseline, name##_avx2, name##_avx512};                       \
        return sheaf_private_fn_expression(&definition, fn);                                       \
    }
// NOLINTEND(bugprone-macro-parentheses,performance-no-int-to-ptr)

#endif
