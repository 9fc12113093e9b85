/* The kernels of bins, histograms and exact quantiles as the host sees them. See cpu/kernels.h. */
#ifndef SHEAF_CPU_DISTRIBUTION_KERNELS_H
#define SHEAF_CPU_DISTRIBUTION_KERNELS_H

#include "common/bins.h"

enum { BIN_SLOT_BYTES = 16 };

/* Each key's bin, and the offset in bytes of that bin's first slot. */
typedef struct binned_block {
    _Alignas(64) int64_t tops[BIN_BLOCK];
    uint64_t slot_offsets[BIN_BLOCK];
} binned_block;

/* Weight i adds its three shares to digits[i] and the next two, in a wide sum of f64. */
typedef struct split_weights {
    _Alignas(64) int64_t digits[BIN_BLOCK];
    int64_t shares[3][BIN_BLOCK];
    key_span used; /* the digits of the weights that are not zero */
} split_weights;

/* Bin i is from edges[i] to edges[i + 1]. A value's *place* is 0 below the first edge, i + 1 in bin
 * i, bins + 1 above the last edge, and bins + 2 for a NaN. */
typedef struct bin_edges {
    const double *edges;
    size_t bins;
    /* If `step` is not 0 the bins are uniform: edge i is edges[0] + i * step, and (edge i -
     * edges[0]) * scale rounds to i. */
    double step, scale;
} bin_edges;

enum { PLACES_OUTSIDE = 3 };

/* Keys in memory: row r of column c is at r * row_step + c * column_step. */
typedef struct key_matrix {
    void *keys;
    size_t rows, columns, row_step, column_step;
} key_matrix;

enum { MOST_COLUMN_BYTES_IN_LANES = 2048 };

typedef struct weighted_keys {
    int64_t *keys;
    double *weights; /* or null, where a kernel says so */
} weighted_keys;

typedef struct distribution_kernels {
    /* See cpu/wide_keys.h. */
    bool (*to_wide_keys)(const void *values, size_t count, int64_t zero, int64_t *keys);
    /* See cpu/columns.h. In the tables for integers. */
    void (*sort_in_lanes)(key_matrix m);

    /* The rest are in the table for i64. */
    void (*round_to_reals)(const void *values, size_t count, bool is_unsigned, double *to);
    /* See cpu/bins.h. */
    size_t (*drop_special)(key_kind kind, int64_t *keys, size_t count, uint64_t *counts);
    key_span (*find_bins)(const int64_t *keys, size_t count, bin_hash hash, binned_block *to);
    /* See cpu/histogram.h. */
    void (*find_places)(bin_edges e, const double *values, size_t count, uint64_t *places);
    /* See cpu/weights.h. */
    bool (*split_weights)(const double *weights, size_t count, split_weights *to);
    bool (*are_weights)(const double *weights, size_t count, bool *has_zero);
    double (*add_weights)(const double *weights, size_t count);
    size_t (*keep_within)(weighted_keys from, size_t count, key_span *span, weighted_keys to);
    size_t (*partition_weighted)(weighted_keys in_place, size_t count, int64_t pivot,
                                 weighted_keys spare);
} distribution_kernels;

#endif
