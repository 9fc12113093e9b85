/* The exact sum of finite products whose exponents lie too far apart for cpu/pair_sum.h. Lanes
 * multiply the significands, shifted to a boundary between digits, and cut the product into three
 * integers. Those are added to that digit's row of a small table. */
#ifndef SHEAF_CPU_SPREAD_PRODUCTS_H
#define SHEAF_CPU_SPREAD_PRODUCTS_H

#include "common/error_free.h"
#include "common/wide.h"
#include "cpu/stream.h"
#include "cpu/terms.h"

enum { PRODUCT_DIGITS = 2 * 2048 / DIGIT_BITS, PIECE_BITS = 48, PIECES = 3, SPREAD_VECTORS = 8 };

/* A negative position arises only when subnormals were scaled. The bits of `units` that fall below
 * position 0 are then zeros, so the shift loses nothing. */
INLINE void add_product_units(GLOBAL int64_t *cells, int64_t units, int32_t position)
{
    if (units != 0)
        wide_add(cells, position < 0 ? units >> -position : units, position < 0 ? 0 : position);
}

/* Converts an integer below 2^53 to a double. Its low 52 bits and its top bit are converted
 * separately, since the trick of adding a bias takes only 52. */
INLINE wide_real real_of_significand(wide_bits magnitude)
{
    const uint64_t bias = (uint64_t)(1023 + 52) << 52;
    return (AS(wide_real, magnitude << 12 >> 12 | bias) - 0x1p52) +
           AS(wide_real, (0 - (magnitude >> 52)) & bias);
}

/* Takes from `rest` its nearest multiple of 2^unit, and gives that in units. */
INLINE wide_bits take_piece(wide_real *rest, int32_t unit)
{
    const wide_bits bias = wide_splat((uint64_t)(1023 + 52 + unit) << 52 | (uint64_t)1 << 51);
    const wide_real biased = *rest + AS(wide_real, bias);
    *rest -= biased - AS(wide_real, bias);
    return AS(wide_bits, biased) - bias;
}

typedef struct product_pieces {
    uint64_t digits[SPREAD_VECTORS * WIDE_LANES];
    uint64_t pieces[PIECES][SPREAD_VECTORS * WIDE_LANES];
} product_pieces;

INLINE void cut_products(wide_bits x_bits, wide_bits y_bits, size_t at, product_pieces *to)
{
    const wide_terms x = terms_of(x_bits);
    const wide_terms y = terms_of(y_bits);
    const wide_bits position = x.position + y.position;
    const wide_bits signed_shift =
        ((position & (DIGIT_BITS - 1)) + 1023) << 52 | ((x_bits ^ y_bits) & WIDE_SIGN);
    const wide_real left = real_of_significand(x.magnitude) * AS(wide_real, signed_shift);
    const wide_real right = real_of_significand(y.magnitude);
    wide_real rounded = left * right;
    wide_real error = wide_product_error(left, right, rounded);
    wide_to_lanes(position >> 5, to->digits + at);
    wide_to_lanes(take_piece(&rounded, 2 * PIECE_BITS), to->pieces[2] + at);
    wide_to_lanes(take_piece(&rounded, PIECE_BITS) + take_piece(&error, PIECE_BITS),
                  to->pieces[1] + at);
    wide_to_lanes(take_piece(&rounded, 0) + take_piece(&error, 0), to->pieces[0] + at);
}

/* The count is whole vectors, and at most 16,384: that many pieces cannot overflow. */
static void spread_products(GLOBAL const elem_bits *x, GLOBAL const elem_bits *y, size_t count,
                            GLOBAL int64_t *cells)
{
    uint64_t totals[PRODUCT_DIGITS][PIECES];
    for (size_t digit = 0; digit < PRODUCT_DIGITS; digit++)
        totals[digit][0] = totals[digit][1] = totals[digit][2] = 0;
    for (size_t done = 0; done < count; done += SPREAD_VECTORS * WIDE_LANES) {
        const size_t step = lesser(count - done, SPREAD_VECTORS * WIDE_LANES);
        product_pieces cut;
        for (size_t i = 0; i < step; i += WIDE_LANES) {
            prefetch_stream(x + done + i, WIDE_LANES);
            prefetch_stream(y + done + i, WIDE_LANES);
            cut_products(vec_load(x + done + i), vec_load(y + done + i), i, &cut);
        }
        for (size_t i = 0; i < step; i++) {
            UNROLL
            for (size_t piece = 0; piece < PIECES; piece++)
                totals[cut.digits[i]][piece] += cut.pieces[piece][i];
        }
    }
    for (int32_t digit = 0; digit < PRODUCT_DIGITS; digit++)
        for (int32_t piece = 0; piece < PIECES; piece++)
            add_product_units(cells, (int64_t)totals[digit][piece],
                              digit * DIGIT_BITS + piece * PIECE_BITS);
}

#endif
