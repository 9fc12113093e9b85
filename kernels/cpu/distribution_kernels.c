/* Fills one table of distribution_kernels. The build compiles this file for each instruction set
 * and element type. The function NAME_entry fills the member NAME. */
#include "cpu/distribution_kernels.h"

#include "cpu/wide_keys.h"

static bool to_wide_keys_entry(const void *values, size_t count, int64_t zero, int64_t *keys)
{
    return to_wide_keys(values, count, zero, (uint64_t *)keys);
}

#if !ELEM_FLOAT
#include "cpu/columns.h"

static void sort_in_lanes_entry(key_matrix m) { sort_in_lanes(m); }
#endif

#if !ELEM_FLOAT && ELEM_BITS == 64
#include "cpu/bins.h"
#include "cpu/histogram.h"
#include "cpu/weights.h"

static void round_to_reals_entry(const void *values, size_t count, bool is_unsigned, double *to)
{
    round_to_reals(values, count, is_unsigned, (elem_bits *)to);
}

static size_t drop_special_entry(key_kind kind, int64_t *keys, size_t count, uint64_t *counts)
{
    return drop_special(kind, (elem_bits *)keys, count, counts);
}

static key_span find_bins_entry(const int64_t *keys, size_t count, bin_hash hash, binned_block *to)
{
    return find_bins((const elem_bits *)keys, count, hash, to);
}

static void find_places_entry(bin_edges e, const double *values, size_t count, uint64_t *places)
{
    find_places(e, (const elem_bits *)values, count, places);
}

static bool split_weights_entry(const double *weights, size_t count, split_weights *to)
{
    return split_all_weights(weights, count, to);
}
static bool are_weights_entry(const double *weights, size_t count, bool *has_zero)
{
    return are_weights(weights, count, has_zero);
}
static double add_weights_entry(const double *weights, size_t count)
{
    return add_weights(weights, count);
}

static size_t keep_within_entry(weighted_keys from, size_t count, key_span *span, weighted_keys to)
{
    return from.weights
               ? keep_within(from, count, span, to)
               : keep_within((weighted_keys){from.keys}, count, span, (weighted_keys){to.keys});
}

static size_t partition_weighted_entry(weighted_keys in_place, size_t count, int64_t pivot,
                                       weighted_keys spare)
{
    return partition_weighted(in_place, count, pivot, spare);
}
#endif

const distribution_kernels PASTE(KERNEL_TABLE, _distributions) = {
    .to_wide_keys = to_wide_keys_entry,
#if !ELEM_FLOAT
    .sort_in_lanes = sort_in_lanes_entry,
#endif
#if !ELEM_FLOAT && ELEM_BITS == 64
    .round_to_reals = round_to_reals_entry,
    .drop_special = drop_special_entry,
    .find_bins = find_bins_entry,
    .find_places = find_places_entry,
    .split_weights = split_weights_entry,
    .are_weights = are_weights_entry,
    .add_weights = add_weights_entry,
    .keep_within = keep_within_entry,
    .partition_weighted = partition_weighted_entry,
#endif
};
