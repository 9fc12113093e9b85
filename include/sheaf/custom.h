/* Your own combine functions. They run on the CPU, and compose with the built-in ones.
 *
 * Each must be associative and commutative, which sheaf_fn_check tests. Callbacks are called from
 * several threads at once. A state that one callback may change is given to no other meanwhile, but
 * several may read a const state together. All but destroy run in the default floating-point mode.
 * Names are copied, and `user` must outlive the function and its accumulators. Records and states
 * are aligned to 16 bytes at most. Two functions are equal if they were made from equal
 * arguments. */
#ifndef SHEAF_CUSTOM_H
#define SHEAF_CUSTOM_H

#include "sheaf/fn.h"

/* One or more contiguous input values, with masking already done. */
typedef struct sheaf_batch {
    const void *values;
    size_t count;
    const void *second;     /* null unless wanted */
    sheaf_type second_type; /* i32, i64, u64, f32 or f64: narrower types are widened */
    const int64_t *indices; /* if wanted; null means that they count up from first_index */
    int64_t first_index;
} sheaf_batch;

/* A full CombineFn. Start from {.size = sizeof(sheaf_custom_definition)}.
 *
 * A callback fails by returning a status, which the caller gets; sheaf_fail adds a message. Then:
 *   create   the state is not used again, nor destroyed
 *   add      the state is destroyed: batches go into a fresh one, so the accumulator is unchanged
 *   merge    it must have left the state as it was, and then the accumulator is unchanged. But if
 *            another CombineFn in the same composition has already merged, the accumulator gives
 *            SHEAF_ERR_CALLBACK until it is reset
 *   compact  it must have left the state with the same meaning
 *   decode   the state is destroyed */
typedef struct sheaf_custom_definition {
    size_t size;
    const char *name;
    const char *parameters; /* to display, and to tell saved states apart; or null */
    sheaf_type input;
    sheaf_type output;
    size_t most_results; /* by default 1; the results take at most 1 GiB */
    /* From 1 byte to 1 GiB. Sheaf provides the memory, zeroed, and never moves it. */
    size_t state_size;
    void *user;

    sheaf_status (*create)(void *user, void *state);
    sheaf_status (*add)(void *user, void *state, const sheaf_batch *batch);
    sheaf_status (*merge)(void *user, void *state, const void *other);
    /* `count` comes in as most_results; lower it to give fewer. */
    sheaf_status (*extract)(void *user, const void *state, void *results, size_t *count);

    /* The rest may be null. */
    sheaf_status (*compact)(void *user, void *state);
    /* The result for no input, in place of extracting from a new state. */
    sheaf_status (*default_value)(void *user, void *results, size_t *count);
    void (*destroy)(void *user, void *state);
    /* Sets `size`, and writes the bytes if they fit; it must return SHEAF_OK even if they do
     * not. */
    sheaf_status (*encode)(void *user, const void *state, void *bytes, size_t capacity,
                           size_t *size);
    /* Into a state just created. The bytes have passed a checksum, and may be misaligned. */
    sheaf_status (*decode)(void *user, void *state, const void *bytes, size_t size);

    /* Nonzero to have these in each batch; see sheaf_add_options. */
    uint32_t wants_second;
    uint32_t wants_indices;
} sheaf_custom_definition;

SHEAF_API sheaf_status sheaf_fn_custom(const sheaf_custom_definition *definition, sheaf_fn **fn);

/* A binary operation on numbers, called for each value. Every batch starts from the identity.
 * expression.h makes faster ones, which also run on devices. */
SHEAF_API sheaf_status sheaf_fn_binary_i32(const char *name, int32_t (*op)(int32_t, int32_t),
                                           int32_t identity, sheaf_fn **fn);
SHEAF_API sheaf_status sheaf_fn_binary_i64(const char *name, int64_t (*op)(int64_t, int64_t),
                                           int64_t identity, sheaf_fn **fn);
SHEAF_API sheaf_status sheaf_fn_binary_f32(const char *name, float (*op)(float, float),
                                           float identity, sheaf_fn **fn);
SHEAF_API sheaf_status sheaf_fn_binary_f64(const char *name, double (*op)(double, double),
                                           double identity, sheaf_fn **fn);

/* Combines `other` into `into`. */
typedef void sheaf_binary_callback(void *user, void *into, const void *other);

/* A binary function over records, or numbers. The identity, which is copied, is only the result for
 * no input, and never enters the function. If it is null, no input gives no output. */
SHEAF_API sheaf_status sheaf_fn_binary(const char *name, sheaf_type type,
                                       sheaf_binary_callback *combine, void *user,
                                       const void *identity, sheaf_fn **fn);

/* Reduces a list to one value of the same type. The list may be empty, or hold earlier results. */
typedef void sheaf_list_callback(void *user, const void *values, size_t count, void *result);

/* Buffers up to `buffer_size` values, or 20 if that is zero, and reduces past that, on merge and on
 * compact. A buffer takes at most 64 MiB. */
SHEAF_API sheaf_status sheaf_fn_list(const char *name, sheaf_type type, sheaf_list_callback *reduce,
                                     void *user, size_t buffer_size, sheaf_fn **fn);

#endif
