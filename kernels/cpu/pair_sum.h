/* The exact sum of products of two doubles, in one pass. It serves where the rounded products fit a
 * window of two splits, since what they rounded off then fits the same window, one split lower. */
#ifndef SHEAF_CPU_PAIR_SUM_H
#define SHEAF_CPU_PAIR_SUM_H

#include "cpu/splitter.h"

enum { PAIR_SPLITS = 2 };

/* Whether products of `degree` such values can neither overflow nor lose bits to underflow. */
INLINE bool multiplies_safely(bit_range range, int32_t degree)
{
    return range.low >= F64_ORIGIN - F64_ORIGIN / degree &&
           range.high <= F64_ORIGIN + (F64_SPAN - F64_ORIGIN - 1) / degree;
}

typedef struct split_pairs {
    bit_range x, y;
    int64_t rounded[PAIR_SPLITS], errors[PAIR_SPLITS];
} split_pairs;

INLINE split_window window_of_errors(split_window rounded)
{
    const split_window window = {rounded.lowest - SPLIT_BITS, rounded.splits};
    return window;
}

/* With no splits it only finds the ranges. */
INLINE split_pairs split_pair_block(int32_t splits, int32_t lowest, bool squares,
                                    GLOBAL const elem_bits *x, GLOBAL const elem_bits *y,
                                    size_t count, lookahead ahead)
{
    const split_window window = {lowest, splits};
    magnitudes seen_x = no_magnitudes();
    magnitudes seen_y = seen_x;
    splitter rounded;
    splitter errors;
    splitter_begin(&rounded, window, count);
    splitter_begin(&errors, window_of_errors(window), count);
    for (size_t i = 0; i < count; i += WIDE_LANES) {
        const wide_real left = AS(wide_real, vec_load(x + i));
        const wide_real right = squares ? left : AS(wide_real, vec_load(y + i));
        const wide_real nearest = left * right;
        prefetch_next(&ahead, WIDE_LANES);
        prefetch_stream(y + i, squares ? 0 : WIDE_LANES);
        magnitudes_note(&seen_x, AS(wide_bits, left));
        magnitudes_note(&seen_y, AS(wide_bits, right));
        splitter_add(&rounded, splits, nearest);
        splitter_add(&errors, splits, wide_product_error(left, right, nearest));
    }

    split_pairs found = {bit_range_of(seen_x), bit_range_of(squares ? seen_x : seen_y), {0}, {0}};
    splitter_end(&rounded, splits, found.rounded);
    splitter_end(&errors, splits, found.errors);
    return found;
}

/* False, with nothing added, if the guess did not suit this block; there is then a new guess. */
static bool sum_pairs(GLOBAL const elem_bits *x, GLOBAL const elem_bits *y, size_t count,
                      GLOBAL int64_t *cells, split_window *guess, lookahead ahead)
{
    const split_window window = *guess;
    const bool is_usable =
        window.splits == PAIR_SPLITS && window_of_errors(window).lowest >= LOWEST_UNIT;
    const split_pairs found =
        !is_usable ? split_pair_block(0, 0, false, x, y, count, ahead)
        : x == y   ? split_pair_block(PAIR_SPLITS, window.lowest, true, x, y, count, ahead)
                   : split_pair_block(PAIR_SPLITS, window.lowest, false, x, y, count, ahead);
    if (!multiplies_safely(found.x, 2) || !multiplies_safely(found.y, 2))
        return false;

    const bit_range rounded = {found.x.low + found.y.low - F64_ORIGIN + SPLIT_BITS,
                               found.x.high + found.y.high - F64_ORIGIN};
    if (rounded.low > rounded.high)
        return true;
    if (!is_usable || !window_holds(window, rounded)) {
        *guess = window_around(rounded);
        return false;
    }
    add_totals(window, found.rounded, cells, 2 * F64_ORIGIN);
    add_totals(window_of_errors(window), found.errors, cells, 2 * F64_ORIGIN);
    return true;
}

#endif
