/* The exact sum of products of two doubles, at any scale.
 *
 * A product is its rounded value and an error. Both go through a chain of *accumulators*: running
 * sums that start from a bias so large that their exponents never change. What an addition rounds
 * off is then known exactly, and goes to the next accumulator. With the products below 2^top, two
 * accumulators take every bit of those that are at least 2^(top - 36), and each further one reaches
 * 45 bits lower.
 *
 * Ordinary blocks take one pass. Others are scaled, and their few small products are added one by
 * one. A block with many small products goes to spread_products. */
#ifndef SHEAF_CPU_PAIR_SUM_H
#define SHEAF_CPU_PAIR_SUM_H

#include "common/error_free.h"
#include "common/product.h"
#include "cpu/splitter.h"
#include "cpu/spread_products.h"

enum {
    /* The most that an accumulator can add, since its bias is 2^8 above a product. */
    PAIR_VECTORS = 128,
    ACCUMULATOR_BITS = 45,
    MOST_ACCUMULATORS = 3,
    ERROR_BITS = 53, /* how far an error lies below its product */
    BITMAP_VECTORS = 64,
    PROBED_VECTORS = 4,
    PROBE_HEADROOM = 6,
    /* Between these tops no bias overflows, and no accumulator has a subnormal. */
    LEAST_TOP = -800,
    GREATEST_TOP = 1000
};

#define PAIR_BLOCK (PAIR_VECTORS * WIDE_LANES)

/* The method that summed the last block, from quickest to slowest. It is kept in the `splits` of
 * the guess. */
enum { PAIRS_PLAIN, PAIRS_SCALED, PAIRS_SCALED_DEEP, PAIRS_SPREAD };

typedef struct accumulators {
    wide_real rounded[MOST_ACCUMULATORS], errors[MOST_ACCUMULATORS];
} accumulators;

INLINE uint64_t bits_of_power(int32_t exponent) { return (uint64_t)(exponent + 1023) << 52; }
INLINE int32_t unit_of_accumulator(int32_t top, int32_t accumulator)
{
    return top - 44 - ACCUMULATOR_BITS * accumulator;
}
INLINE uint64_t bias_with_unit(int32_t unit)
{
    return bits_of_power(unit + 52) | (uint64_t)1 << 51;
}
INLINE int32_t least_exponent_taken(int32_t top, int32_t depth)
{
    return top - 36 - ACCUMULATOR_BITS * (depth - 2);
}

/* The least exponent e such that the magnitudes are below 2^e. It is 1025 for an infinity or a
 * NaN. */
INLINE int32_t top_of_greatest(upper_max greatest)
{
    return (int32_t)(upper_max_total(greatest) >> 20) - 1022;
}

INLINE void accumulators_begin(accumulators *acc, int32_t top, int32_t depth)
{
    for (int32_t j = 0; j < depth; j++) {
        acc->rounded[j] = AS(wide_real, wide_splat(bias_with_unit(unit_of_accumulator(top, j))));
        acc->errors[j] =
            AS(wide_real, wide_splat(bias_with_unit(unit_of_accumulator(top - ERROR_BITS, j))));
    }
}

INLINE void accumulators_add(accumulators *acc, int32_t depth, wide_real rounded, wide_real error)
{
    UNROLL
    for (int32_t j = 0; j < depth; j++) {
        rounded = fast_two_sum(&acc->rounded[j], rounded);
        error = fast_two_sum(&acc->errors[j], error);
    }
}

/* Adds an accumulator's total to the wide sum. The products in it had been divided by 2^scale. */
INLINE void flush_accumulator(wide_real accumulator, int32_t unit, int32_t scale,
                              GLOBAL int64_t *cells)
{
    add_product_units(cells, (int64_t)wide_total(AS(wide_bits, accumulator) - bias_with_unit(unit)),
                      unit + scale + 2 * F64_ORIGIN);
}

INLINE void accumulators_end(const accumulators *acc, int32_t top, int32_t depth, int32_t scale,
                             GLOBAL int64_t *cells)
{
    UNROLL
    for (int32_t j = 0; j < depth; j++) {
        flush_accumulator(acc->rounded[j], unit_of_accumulator(top, j), scale, cells);
        flush_accumulator(acc->errors[j], unit_of_accumulator(top - ERROR_BITS, j), scale, cells);
    }
}

typedef struct pair_block {
    GLOBAL const elem_bits *x, *y;
    size_t count; /* whole vectors, up to PAIR_BLOCK */
    lookahead ahead;
} pair_block;

INLINE wide_real reals_from(GLOBAL const elem_bits *values, size_t i)
{
    return AS(wide_real, vec_load(values + i));
}

INLINE int32_t probed_top(pair_block b)
{
    upper_max greatest = ZERO_VECTOR;
    for (size_t i = 0; i < lesser(b.count, PROBED_VECTORS * WIDE_LANES); i += WIDE_LANES)
        greatest = upper_max_with(greatest,
                                  AS(wide_bits, wide_abs(reals_from(b.x, i) * reals_from(b.y, i))));
    return top_of_greatest(greatest) + PROBE_HEADROOM;
}

/* Returns false, with nothing added, if some product is zero or does not fit two accumulators. */
static bool sum_plain_pairs(pair_block b, GLOBAL int64_t *cells)
{
    const int32_t top = probed_top(b);
    if (top < LEAST_TOP || top > GREATEST_TOP)
        return false;
    const uint64_t least = bits_of_power(least_exponent_taken(top, 2));
    upper_max above_least = ZERO_VECTOR; /* a smaller product wraps round, and is the greatest */
    accumulators acc;
    accumulators_begin(&acc, top, 2);
    for (size_t i = 0; i < b.count; i += WIDE_LANES) {
        const wide_real rounded = reals_from(b.x, i) * reals_from(b.y, i);
        prefetch_next(&b.ahead, WIDE_LANES);
        prefetch_stream(b.y + i, WIDE_LANES);
        above_least = upper_max_with(above_least, AS(wide_bits, wide_abs(rounded)) - least);
        accumulators_add(&acc, 2, rounded,
                         wide_product_error(reals_from(b.x, i), reals_from(b.y, i), rounded));
    }
    if (upper_max_total(above_least) >= (bits_of_power(top) - least) >> 32)
        return false;
    accumulators_end(&acc, top, 2, 0, cells);
    return true;
}

typedef struct pair_tops {
    int32_t x, y;
} pair_tops;

INLINE pair_tops tops_of(pair_block b)
{
    upper_max x = ZERO_VECTOR;
    upper_max y = ZERO_VECTOR;
    for (size_t i = 0; i < b.count; i += WIDE_LANES) {
        x = upper_max_with(x, vec_load(b.x + i) & ~WIDE_SIGN);
        y = upper_max_with(y, vec_load(b.y + i) & ~WIDE_SIGN);
    }
    const pair_tops tops = {top_of_greatest(x), top_of_greatest(y)};
    return tops;
}

/* The products that were too small for the accumulators: a bit for each, in its own lane's word. */
typedef struct small_pairs {
    uint64_t bitmaps[PAIR_VECTORS / BITMAP_VECTORS][WIDE_LANES];
    size_t count;
} small_pairs;

/* The operands are scaled to below 4, which is exact for any pair whose product is not small. */
enum { SCALED_TOP = 4 };

INLINE int32_t scale_for_top(int32_t top) { return top - 2 < -1022 ? -1022 : top - 2; }

INLINE void accumulate_scaled_pairs(pair_block b, pair_tops tops, int32_t depth, accumulators *acc,
                                    small_pairs *small)
{
    const wide_real x_factor = AS(wide_real, wide_splat(bits_of_power(-scale_for_top(tops.x))));
    const wide_real y_factor = AS(wide_real, wide_splat(bits_of_power(-scale_for_top(tops.y))));
    const wide_real least =
        AS(wide_real, wide_splat(bits_of_power(least_exponent_taken(SCALED_TOP, depth))));
    accumulators_begin(acc, SCALED_TOP, depth);
    small->count = 0;
    for (size_t i = 0, word = 0; word < PAIR_VECTORS / BITMAP_VECTORS; word++) {
        wide_bits bitmap = wide_splat(0);
        for (const size_t end = lesser(b.count, i + BITMAP_VECTORS * WIDE_LANES); i < end;
             i += WIDE_LANES) {
            const wide_real x = reals_from(b.x, i) * x_factor;
            const wide_real y = reals_from(b.y, i) * y_factor;
            const wide_bits is_small = MASK(wide_bits, wide_abs(x * y) < least);
            const wide_real kept = AS(wide_real, AS(wide_bits, x) & ~is_small);
            prefetch_next(&b.ahead, WIDE_LANES);
            prefetch_stream(b.y + i, WIDE_LANES);
            bitmap += bitmap - (is_small & MASK(wide_bits, reals_from(b.x, i) != 0) &
                                MASK(wide_bits, reals_from(b.y, i) != 0));
            accumulators_add(acc, depth, kept * y, wide_product_error(kept, y, kept * y));
        }
        wide_to_lanes(bitmap, small->bitmaps[word]);
        for (size_t lane = 0; lane < WIDE_LANES; lane++)
            small->count +=
                small->bitmaps[word][lane] != 0 ? popcount(small->bitmaps[word][lane]) : 0;
    }
}

static void add_small_pairs(pair_block b, const small_pairs *small, GLOBAL int64_t *cells)
{
    const monomial m = {{b.x, KIND_F64, 1}, {b.y, KIND_F64, 1}};
    for (size_t word = 0; word * BITMAP_VECTORS * WIDE_LANES < b.count; word++) {
        const size_t last = lesser(b.count / WIDE_LANES, (word + 1) * BITMAP_VECTORS) - 1;
        for (size_t lane = 0; lane < WIDE_LANES; lane++)
            for (uint64_t left = small->bitmaps[word][lane]; left != 0; left &= left - 1)
                wide_add_product(
                    cells, 2 * F64_ORIGIN,
                    product_at(m, (last - (63 - clz(left & (0 - left)))) * WIDE_LANES + lane), 2);
    }
}

/* False, with nothing added, if too many products are small. */
INLINE bool sum_scaled_pairs(pair_block b, pair_tops tops, int32_t depth, GLOBAL int64_t *cells,
                             small_pairs *small)
{
    accumulators acc;
    accumulate_scaled_pairs(b, tops, depth, &acc, small);
    if (small->count > 2 + b.count / (depth == MOST_ACCUMULATORS ? 12 : 64))
        return false;
    accumulators_end(&acc, SCALED_TOP, depth, scale_for_top(tops.x) + scale_for_top(tops.y), cells);
    if (small->count > 0)
        add_small_pairs(b, small, cells);
    return true;
}

/* Records the method that worked in guess->splits. guess->lowest counts down the blocks until the
 * next quicker method is tried again. */
INLINE void remember_method(exponent_range *guess, int32_t method)
{
    enum { BLOCKS_KEPT = 7 };
    const bool is_new = method != guess->splits;
    guess->lowest = is_new ? BLOCKS_KEPT : guess->lowest - 1;
    guess->splits = method;
    if (guess->lowest < 0) {
        guess->splits--;
        guess->lowest = 0;
    }
}

/* False, with nothing added, if an operand is not finite. */
static bool sum_pairs(pair_block b, GLOBAL int64_t *cells, exponent_range *guess)
{
    small_pairs small;
    if (guess->splits == PAIRS_PLAIN && sum_plain_pairs(b, cells))
        return true;
    const pair_tops tops = tops_of(b);
    if (tops.x > 1024 || tops.y > 1024)
        return false;
    if (guess->splits <= PAIRS_SCALED && sum_scaled_pairs(b, tops, 2, cells, &small)) {
        remember_method(guess, PAIRS_SCALED);
        return true;
    }
    const bool is_deep = guess->splits <= PAIRS_SCALED_DEEP &&
                         sum_scaled_pairs(b, tops, MOST_ACCUMULATORS, cells, &small);
    if (!is_deep)
        spread_products(b.x, b.y, b.count, cells);
    remember_method(guess, is_deep ? PAIRS_SCALED_DEEP : PAIRS_SPREAD);
    return true;
}

#endif
