/* Accumulators: the steps of a CombineFn. */
#ifndef SHEAF_ACC_H
#define SHEAF_ACC_H

#include "sheaf/context.h"
#include "sheaf/fn.h"

typedef struct sheaf_acc sheaf_acc;

/* Creates, adds and extracts in one call. */
SHEAF_API sheaf_status sheaf_combine(sheaf_ctx *ctx, const sheaf_fn *fn, sheaf_view values,
                                     sheaf_output *out);

/* An accumulator of no values. */
SHEAF_API sheaf_status sheaf_acc_create(const sheaf_fn *fn, sheaf_acc **acc);
SHEAF_API void sheaf_acc_free(sheaf_acc *acc);

/* Empties it, keeping its memory. */
SHEAF_API void sheaf_acc_reset(sheaf_acc *acc);

/* The values must be of the function's input type. An accumulator takes up to 2^63 - 1 in all. */
SHEAF_API sheaf_status sheaf_acc_add(sheaf_ctx *ctx, sheaf_acc *acc, sheaf_view values);

/* Adds one element of the input type, on the calling thread. Its index, for argmin and the like, is
 * the number of values taken before it. */
SHEAF_API sheaf_status sheaf_acc_add_one(sheaf_acc *acc, const void *value);

/* Start from {.size = sizeof(sheaf_add_options)}. An element is taken if no option drops it. */
typedef struct sheaf_add_options {
    size_t size;
    /* SHEAF_U8 or SHEAF_I32 flags in the shape of the values. Nonzero keeps an element. The value
     * of an element that is masked out is never checked or used. */
    const sheaf_view *mask;
    /* Weights, or y, of any numeric type, in the shape of the values; a stride of zero broadcasts.
     * Parts that take one operand ignore it. */
    const sheaf_view *second;
    /* Nonzero drops an element if either operand is NaN. */
    uint64_t skip_nan;
    /* The index of the element at (i, j, ...) is index_origin + i * index_strides[0] + ...,
     * whatever is masked. With null strides it is index_origin plus the element's position in the
     * view. */
    int64_t index_origin;
    const int64_t *index_strides;
    /* For tables: a hint from 0 to 256, which is checked and has no other effect. Threads share the
     * work of a frequent key anyway. */
    uint64_t fanout;
    /* One element of the input type, a number. Values equal to it are dropped: either zero drops
     * both, and a NaN drops every NaN. */
    const void *fill;
    /* Nonzero means that a set flag of the mask drops its element, as in NumPy's masked arrays. */
    uint64_t invert_mask;
    /* As in Arrow, in host memory: element i, in C order, is kept if bit first_valid_bit + i is
     * set. Bit 0 is the least significant bit of the first byte. */
    const uint8_t *valid_bits;
    uint64_t first_valid_bit;
    /* For tables without windows: nonzero gives every key a row, with a count of 0 if all its
     * elements were dropped. The keys of dropped elements must then be valid. */
    uint64_t keep_keys;
} sheaf_add_options;

SHEAF_API sheaf_status sheaf_acc_add_with(sheaf_ctx *ctx, sheaf_acc *acc, sheaf_view values,
                                          const sheaf_add_options *options);

/* Adds all that `other`, a different accumulator, has taken. Their functions must be equal in type
 * and parameters, or this gives SHEAF_ERR_MISMATCH. */
SHEAF_API sheaf_status sheaf_acc_merge(sheaf_acc *acc, const sheaf_acc *other);

/* The same, with the other's values negated: so the counts add, and an exact sum becomes an exact
 * difference. It takes count, sums, moments, norm2, and norm1 unless the type is unsigned. Any
 * other function gives SHEAF_ERR_UNSUPPORTED. A difference of unsigned integers is best asked for
 * as i64. */
SHEAF_API sheaf_status sheaf_acc_subtract(sheaf_acc *acc, const sheaf_acc *other);

/* Frees working memory. The result stays the same, and more values may follow. */
SHEAF_API sheaf_status sheaf_acc_compact(sheaf_acc *acc);

/* The results of all parts, one after another, or those of one part. More values may follow. */
SHEAF_API sheaf_status sheaf_acc_extract(const sheaf_acc *acc, sheaf_output *out);
SHEAF_API sheaf_status sheaf_acc_extract_part(const sheaf_acc *acc, size_t part, sheaf_output *out);

/* Its function, which lives as long as it does, and the number of values that it has taken. */
SHEAF_API const sheaf_fn *sheaf_acc_fn(const sheaf_acc *acc);
SHEAF_API uint64_t sheaf_acc_count(const sheaf_acc *acc);

/* Saves the state in the portable form of docs/saved-state.md. Sets `size` to the bytes written or,
 * with SHEAF_ERR_CAPACITY, to the bytes needed. `bytes` may be null if the capacity is 0. */
SHEAF_API sheaf_status sheaf_acc_encode(const sheaf_acc *acc, void *bytes, size_t capacity,
                                        size_t *size);

/* Makes an accumulator from saved bytes. The function may be null if it was built in; otherwise it
 * must be the one that was saved. Damaged or cut bytes give SHEAF_ERR_CORRUPT. */
SHEAF_API sheaf_status sheaf_acc_decode(const sheaf_fn *fn, const void *bytes, size_t size,
                                        sheaf_acc **acc);

#endif
