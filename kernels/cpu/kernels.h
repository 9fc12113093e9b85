/* The CPU kernels as the host sees them: one table for each instruction set and element type.
 * Kernels need the default floating-point mode, and arrays that are aligned as their elements. */
#ifndef SHEAF_CPU_KERNELS_H
#define SHEAF_CPU_KERNELS_H

#include "common/binary_op.h"
#include "common/buckets.h"
#include "common/exponent_range.h"
#include "common/keep.h"
#include "common/key_slots.h"
#include "common/lookahead.h"
#include "common/matching.h"
#include "common/missing.h"
#include "common/product.h"
#include "common/runs.h"
#include "common/scaled.h"
#include "cpu/cell_kernels.h"
#include "cpu/distribution_kernels.h"

typedef struct cpu_kernels {
    const cell_kernels *cells;
    const distribution_kernels *distributions;
    /* Folds the values into one element. Floats have only min and max. */
    void (*fold[OP_COUNT])(const void *values, size_t count, void *element, lookahead ahead);
    void (*identity)(binary_op op, void *element);
    /* Floats only. */
    double (*fast_sum)(const void *values, size_t count, lookahead ahead);
    bool (*short_sum)(const void *values, size_t count, double *sum); /* see cpu/short_sum.h */
    scaled (*scaled_product)(const void *values, size_t count);
    scaled (*scaled_times)(scaled a, scaled b);
    /* Adds fewer than 2^31 values to a wide sum, touching any one cell at most count + 2 times. */
    void (*exact_sum)(const void *values, size_t count, int64_t *cells, int32_t origin,
                      exponent_range *guess, lookahead ahead);
    /* In the table for i64: the same for u64, less 2^63 for each value. */
    void (*offset_u64_sum)(const void *values, size_t count, int64_t *cells, int32_t origin,
                           lookahead ahead);
    /* In the table for f64, but for factors of any type. See cpu/product_sum.h. */
    void (*product_sum)(monomial m, size_t count, int64_t *cells, exponent_range *guesses,
                        lookahead ahead);
    /* In the table for f64. See cpu/complex.h. */
    void (*split_complex)(const void *pairs, size_t count, void *reals, void *imaginaries);
    /* See cpu/filter.h. */
    void (*keep_flagged)(const void *flags, size_t width, bool inverted, size_t count,
                         uint16_t *keep);
    void (*drop_missing)(missing_test test, const void *values, size_t count, uint16_t *keep,
                         uint64_t identity, void *to, lookahead ahead);
    size_t (*count_kept)(const uint16_t *keep, size_t begin, size_t end);
    void (*blend)(const void *values, size_t count, const uint16_t *keep, uint64_t identity,
                  void *to, lookahead ahead);
    size_t (*pack)(const void *values, size_t count, const uint16_t *keep, void *to);
    /* See cpu/widen.h. The first is in the table for i64 if the kind is u64, and else for i32. */
    void (*widen)(int32_t kind, const void *values, size_t count, void *to, lookahead ahead);
    void (*to_reals)(const void *values, size_t count, bool is_signed, void *to, lookahead ahead);
    void (*to_magnitudes)(const void *values, size_t count, uint64_t *to);
    /* See cpu/threshold.h. */
    size_t (*keep_at_most)(const void *values, size_t count, int64_t flip, int64_t limit, void *to);

    /* See cpu/locate.h. */
    int64_t (*least_index)(const void *values, size_t count, const void *target,
                           const int64_t *indices, int64_t first_index, const uint16_t *keep);
    /* See cpu/network.h. */
    void (*sort_run)(const void *values, size_t count, size_t length, void *run, void *work);
    void (*merge_runs)(const void *a, const void *b, size_t length, keep kept, void *out);
    /* See cpu/buckets.h. */
    bool (*collapse_by_counting)(const void *values, size_t count, counted_collapse c);

    /* See cpu/convert.h. As members of a set, the two zeros have one key. */
    void (*to_keys)(const void *values, size_t count, void *keys);
    void (*to_member_keys)(const void *values, size_t count, void *keys);
    void (*from_keys)(const void *keys, size_t count, void *values);

    /* The rest take keys, and are in the tables for integers. See cpu/partition.h and what includes
     * it. */
    size_t (*partition)(void *keys, size_t count, int64_t pivot);
    size_t (*classify)(void *keys, size_t count, const void *cuts, size_t cut_count,
                       const uint8_t *wanted, uint64_t *counts);
    size_t (*count_below)(const void *sorted, size_t count, int64_t key);
    bool (*is_sorted)(const void *keys, size_t count);
    void (*select_range)(void *keys, size_t count, size_t first, size_t end);
    size_t (*match)(matching m, size_t begin, size_t end, uint16_t *keep);
    void (*merge_sorted)(const void *a, size_t a_count, const void *b, size_t b_count, void *out);

    /* See cpu/key_numbers.h. */
    size_t (*number_directly)(const int64_t *keys, size_t count, int64_t first, size_t limit,
                              int64_t *numbers, uint16_t *outside);
    size_t (*number_by_first_slot)(key_slots table, const int64_t *keys, size_t count,
                                   int64_t *numbers, uint16_t *others);

    /* See cpu/counting.h. The second is in the table for i64. */
    void (*hash_keys)(const void *keys, size_t count, uint64_t *hashes);
    void (*count_in_rows)(const uint64_t *hashes, size_t count, const uint64_t *multipliers,
                          size_t depth, uint32_t width, uint64_t *counters);
} cpu_kernels;

/* Each list is i32, i64, f32, f64. */
#define KERNEL_TABLES(isa) \
    kernels_##isa##_i32, kernels_##isa##_i64, kernels_##isa##_f32, kernels_##isa##_f64
#define KERNEL_TABLE_ADDRESSES(isa) \
    &kernels_##isa##_i32, &kernels_##isa##_i64, &kernels_##isa##_f32, &kernels_##isa##_f64

#endif
