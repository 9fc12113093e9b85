/* Fills one table. The build compiles this file for each instruction set and element type. */
#include "cpu/distribution_kernels.h"

#include "cpu/wide_keys.h"

static bool wide_keys(const void *values, size_t count, int64_t zero, int64_t *keys)
{
    return to_wide_keys(values, count, zero, (uint64_t *)keys);
}

#if !ELEM_FLOAT
#include "cpu/columns.h"

static void sort_lanes(key_matrix m) { sort_in_lanes(m); }
#endif

#if !ELEM_FLOAT && ELEM_BITS == 64
#include "cpu/bins.h"
#include "cpu/histogram.h"
#include "cpu/weights.h"

static void reals_of(const void *values, size_t count, bool is_unsigned, double *to)
{
    round_to_reals(values, count, is_unsigned, (elem_bits *)to);
}

static size_t keep_binned(key_kind kind, int64_t *keys, size_t count, uint64_t *counts)
{
    return drop_apart(kind, (elem_bits *)keys, count, counts);
}

static key_span bins_of(const int64_t *keys, size_t count, bin_hash hash, binned_block *to)
{
    return find_bins((const elem_bits *)keys, count, hash, to);
}

static void places_of(bin_edges e, const double *values, size_t count, uint64_t *places)
{
    find_places(e, (const elem_bits *)values, count, places);
}

static bool split(const double *weights, size_t count, split_weights *to)
{
    return split_all_weights(weights, count, to);
}
static bool all_valid(const double *weights, size_t count, bool *has_zero)
{
    return are_weights(weights, count, has_zero);
}
static double total_of(const double *weights, size_t count) { return add_weights(weights, count); }

static size_t filter(weighted_keys from, size_t count, key_span *span, weighted_keys to)
{
    return from.weights
               ? keep_within(from, count, span, to)
               : keep_within((weighted_keys){from.keys}, count, span, (weighted_keys){to.keys});
}

static size_t divide(weighted_keys in_place, size_t count, int64_t pivot, weighted_keys spare)
{
    return partition_weighted(in_place, count, pivot, spare);
}
#endif

const distribution_kernels PASTE(KERNEL_TABLE, _distributions) = {
    .to_wide_keys = wide_keys,
#if !ELEM_FLOAT
    .sort_in_lanes = sort_lanes,
#endif
#if !ELEM_FLOAT && ELEM_BITS == 64
    .round_to_reals = reals_of,
    .drop_apart = keep_binned,
    .find_bins = bins_of,
    .find_places = places_of,
    .split_weights = split,
    .are_weights = all_valid,
    .add_weights = total_of,
    .keep_within = filter,
    .partition_weighted = divide,
#endif
};
