/* Fills one table of cpu_kernels. The build compiles this file for each instruction set and element
 * type. The function NAME_entry fills the member NAME: it takes untyped arrays, and inlines the
 * typed kernel. */
#include "cpu/kernels.h"

#include "cpu/buckets.h"
#include "cpu/convert.h"
#include "cpu/fast_sum.h"
#include "cpu/filter.h"
#include "cpu/fold.h"
#include "cpu/locate.h"
#include "cpu/network.h"
#include "cpu/threshold.h"
#include "cpu/widen.h"
#if ELEM_FLOAT
#include "cpu/float_sum.h"
#include "cpu/scaled_product.h"
#include "cpu/short_sum.h"
#else
#include "cpu/classify.h"
#include "cpu/counting.h"
#include "cpu/integer_sum.h"
#include "cpu/sets.h"
#include "cpu/sort.h"
#endif

INLINE void put(void *to, elem_bits value) { memcpy(to, &value, sizeof value); }

INLINE void fold_into(binary_op op, const void *values, size_t count, void *element,
                      lookahead ahead)
{
    const elem_bits folded = count == 1 ? vec_load_one(values) : fold(op, values, count, ahead);
    put(element, op_pair(op, vec_load_one(element), folded));
}

static void identity_entry(binary_op op, void *element) { put(element, op_identity(op)); }
static void fold_min(const void *v, size_t n, void *to, lookahead a)
{
    fold_into(OP_MIN, v, n, to, a);
}
static void fold_max(const void *v, size_t n, void *to, lookahead a)
{
    fold_into(OP_MAX, v, n, to, a);
}

#if ELEM_FLOAT

static double fast_sum_entry(const void *v, size_t n, lookahead ahead)
{
    return fast_sum(v, n, ahead);
}
static bool short_sum_entry(const void *v, size_t n, double *sum) { return short_sum(v, n, sum); }
static scaled scaled_product_entry(const void *values, size_t count)
{
    return scaled_product(values, count);
}
static scaled scaled_times_entry(scaled a, scaled b) { return scaled_times(a, b); }

static void exact_sum_entry(const void *values, size_t count, int64_t *cells, int32_t origin,
                            exponent_range *guess, lookahead ahead)
{
    float_sum(values, count, cells, origin, guess, ahead);
}

#else

static void fold_product(const void *v, size_t n, void *to, lookahead a)
{
    fold_into(OP_PRODUCT, v, n, to, a);
}
static void fold_and(const void *v, size_t n, void *to, lookahead a)
{
    fold_into(OP_AND, v, n, to, a);
}
static void fold_or(const void *v, size_t n, void *to, lookahead a)
{
    fold_into(OP_OR, v, n, to, a);
}
static void fold_xor(const void *v, size_t n, void *to, lookahead a)
{
    fold_into(OP_XOR, v, n, to, a);
}

static void exact_sum_entry(const void *values, size_t count, int64_t *cells, int32_t origin,
                            exponent_range *guess, lookahead ahead)
{
    (void)guess;
    integer_sum(values, count, 0, cells, origin, ahead);
}

static void widen_entry(int32_t kind, const void *values, size_t count, void *to, lookahead ahead)
{
    switch (kind) {
#if ELEM_BITS == 32
    case KIND_I8: widen_to_32(KIND_I8, 1, values, count, to, ahead); break;
    case KIND_U8: widen_to_32(KIND_U8, 1, values, count, to, ahead); break;
    case KIND_I16: widen_to_32(KIND_I16, 2, values, count, to, ahead); break;
    case KIND_U16: widen_to_32(KIND_U16, 2, values, count, to, ahead); break;
    case KIND_F16: widen_to_32(KIND_F16, 2, values, count, to, ahead); break;
#endif
    default: widen_to_64(UNSIGNED_TO_I64, values, count, to, ahead);
    }
}

#endif

#if !ELEM_FLOAT && ELEM_BITS == 64
#include "cpu/key_numbers.h"

static size_t number_directly_entry(const int64_t *keys, size_t count, int64_t first, size_t limit,
                                    int64_t *numbers, uint16_t *outside)
{
    return number_directly((const elem_bits *)keys, count, (elem_bits)first, limit,
                           (elem_bits *)numbers, outside);
}

static size_t number_by_first_slot_entry(key_slots table, const int64_t *keys, size_t count,
                                         int64_t *numbers, uint16_t *others)
{
    return number_by_first_slot(table, (const elem_bits *)keys, count, (elem_bits *)numbers,
                                others);
}

static void offset_u64_sum_entry(const void *values, size_t count, int64_t *cells, int32_t origin,
                                 lookahead ahead)
{
    integer_sum(values, count, SIGN_BIT, cells, origin, ahead);
}
#endif

#if ELEM_FLOAT && ELEM_BITS == 64
#include "cpu/complex.h"
#include "cpu/product_sum.h"

static void split_complex_entry(const void *pairs, size_t count, void *reals, void *imaginaries)
{
    split_complex(pairs, count, reals, imaginaries);
}

static void product_sum_entry(monomial m, size_t count, int64_t *cells, exponent_range *guesses,
                              lookahead ahead)
{
    _Alignas(CACHE_LINE) elem_bits work[PRODUCT_WORK];
    product_sum(m, count, cells, guesses, work, ahead);
}
#endif

static void to_reals_entry(const void *values, size_t count, bool is_signed, void *to,
                           lookahead ahead)
{
    widen_to_64(is_signed ? TO_REALS : UNSIGNED_TO_REALS, values, count, to, ahead);
}

static void to_magnitudes_entry(const void *values, size_t count, uint64_t *to)
{
    widen_to_64(TO_MAGNITUDES, values, count, to, lookahead_from(values));
}

static void keep_flagged_entry(const void *flags, size_t width, bool inverted, size_t count,
                               uint16_t *keep)
{
    if (width == 1)
        keep_flagged(flags, 1, inverted, count, keep);
    else
        keep_flagged(flags, sizeof(elem_bits), inverted, count, keep);
}

/* The two usual tests are passed as constants, so that the compiler specialises the loop for
 * each. */
static void drop_missing_entry(missing_test test, const void *values, size_t count, uint16_t *keep,
                               uint64_t identity, void *to, lookahead ahead)
{
    if (!test.has_fill)
        drop_missing((missing_test){.drops_nan = true}, values, count, keep, (elem_bits)identity,
                     to, ahead);
    else if (!test.drops_nan)
        drop_missing((missing_test){test.fill, .has_fill = true}, values, count, keep,
                     (elem_bits)identity, to, ahead);
    else
        drop_missing(test, values, count, keep, (elem_bits)identity, to, ahead);
}

static size_t count_kept_entry(const uint16_t *keep, size_t begin, size_t end)
{
    return count_kept(keep, begin, end);
}

static void blend_entry(const void *values, size_t count, const uint16_t *keep, uint64_t identity,
                        void *to, lookahead ahead)
{
    blend(values, count, keep, (elem_bits)identity, to, ahead);
}

static size_t pack_entry(const void *values, size_t count, const uint16_t *keep, void *to)
{
    return pack(values, count, keep, to);
}

static size_t keep_at_most_entry(const void *values, size_t count, int64_t flip, int64_t limit,
                                 void *to)
{
    return keep_at_most(values, count, (elem_bits)flip, (elem_key)limit, to);
}

static int64_t least_index_entry(const void *values, size_t count, const void *target,
                                 const int64_t *indices, int64_t first_index, const uint16_t *keep)
{
    return least_index(values, 0, count, vec_load_one(target), indices, first_index, keep);
}

static void sort_run_entry(const void *values, size_t count, size_t length, void *run, void *work)
{
    sort_run(values, count, length, run, work);
}

static void merge_runs_entry(const void *a, const void *b, size_t length, keep kept, void *out)
{
    merge_runs(a, b, length, kept, out);
}

static bool collapse_by_counting_entry(const void *values, size_t count, counted_collapse c)
{
    return collapse_by_counting(values, count, c);
}

static void to_keys_entry(const void *v, size_t n, void *to) { convert(TO_KEYS, v, n, to); }
static void to_member_keys_entry(const void *v, size_t n, void *to)
{
    convert(TO_MEMBER_KEYS, v, n, to);
}
static void from_keys_entry(const void *keys, size_t n, void *to)
{
    convert(FROM_KEYS, keys, n, to);
}

#if !ELEM_FLOAT
static void hash_keys_entry(const void *keys, size_t count, uint64_t *hashes)
{
    hash_keys(keys, count, hashes);
}

static size_t partition_entry(void *keys, size_t count, int64_t pivot)
{
    return partition(keys, count, (elem_key)pivot);
}

static size_t classify_entry(void *keys, size_t count, const void *cuts, size_t cut_count,
                             const uint8_t *wanted, uint64_t *counts)
{
    return (size_t)(classify(keys, count, cuts, cut_count, wanted, counts, keys) -
                    (elem_bits *)keys);
}

static size_t count_below_entry(const void *sorted, size_t count, int64_t key)
{
    return first_not_below(sorted, 0, count, (elem_key)key);
}

static bool is_sorted_entry(const void *keys, size_t count) { return is_sorted(keys, count); }

static void select_range_entry(void *keys, size_t count, size_t first, size_t end)
{
    select_range(keys, count, first, end);
}

static size_t match_entry(matching m, size_t begin, size_t end, uint16_t *keep)
{
    return match(m, begin, end, keep);
}

static void merge_sorted_entry(const void *a, size_t a_count, const void *b, size_t b_count,
                               void *out)
{
    merge_sorted(a, a_count, b, b_count, out);
}
#endif

extern const cell_kernels PASTE(KERNEL_TABLE, _cells);
extern const distribution_kernels PASTE(KERNEL_TABLE, _distributions);

const cpu_kernels KERNEL_TABLE = {
    .fold[OP_MIN] = fold_min,
    .fold[OP_MAX] = fold_max,
#if ELEM_FLOAT
    .fast_sum = fast_sum_entry,
    .short_sum = short_sum_entry,
    .scaled_product = scaled_product_entry,
    .scaled_times = scaled_times_entry,
#else
    .widen = widen_entry,
    .fold[OP_PRODUCT] = fold_product,
    .fold[OP_AND] = fold_and,
    .fold[OP_OR] = fold_or,
    .fold[OP_XOR] = fold_xor,
#endif
    .cells = &PASTE(KERNEL_TABLE, _cells),
    .distributions = &PASTE(KERNEL_TABLE, _distributions),
    .identity = identity_entry,
    .exact_sum = exact_sum_entry,
#if ELEM_FLOAT && ELEM_BITS == 64
    .product_sum = product_sum_entry,
    .split_complex = split_complex_entry,
#endif
    .keep_flagged = keep_flagged_entry,
    .drop_missing = drop_missing_entry,
    .count_kept = count_kept_entry,
    .blend = blend_entry,
    .to_reals = to_reals_entry,
    .to_magnitudes = to_magnitudes_entry,
    .pack = pack_entry,
    .keep_at_most = keep_at_most_entry,
    .least_index = least_index_entry,
    .sort_run = sort_run_entry,
    .merge_runs = merge_runs_entry,
    .collapse_by_counting = collapse_by_counting_entry,
    .to_keys = to_keys_entry,
    .to_member_keys = to_member_keys_entry,
    .from_keys = from_keys_entry,
#if !ELEM_FLOAT
    .hash_keys = hash_keys_entry,
#if ELEM_BITS == 64
    .offset_u64_sum = offset_u64_sum_entry,
    .count_in_rows = count_in_rows,
    .number_directly = number_directly_entry,
    .number_by_first_slot = number_by_first_slot_entry,
#endif
    .partition = partition_entry,
    .classify = classify_entry,
    .count_below = count_below_entry,
    .is_sorted = is_sorted_entry,
    .select_range = select_range_entry,
    .match = match_entry,
    .merge_sorted = merge_sorted_entry,
#endif
};
