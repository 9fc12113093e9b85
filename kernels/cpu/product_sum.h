/* The exact sum of a monomial, into a wide sum whose origin is F64_ORIGIN times the degree.
 *
 * One fused multiply-add recovers what a product of doubles rounded off. Products of two factors go
 * to cpu/pair_sum.h. A product of three is split into four doubles, which go to float_sum. Where
 * those would overflow or underflow, or the processor has no fused multiply-add, the factors are
 * multiplied as integers. */
#ifndef SHEAF_CPU_PRODUCT_SUM_H
#define SHEAF_CPU_PRODUCT_SUM_H

#include "common/product.h"
#include "cpu/float_sum.h"

static void sum_as_integers(monomial m, size_t begin, size_t end, GLOBAL int64_t *cells)
{
    for (size_t i = begin; i < end; i++)
        wide_add_product(cells, F64_ORIGIN * degree_of(m), product_at(m, i), degree_of(m));
}

#if HAS_FMA
#include "cpu/pair_sum.h"
#include "cpu/small_integers.h"

INLINE bool widen_i64(GLOBAL const elem_bits *integers, size_t count, bool is_signed,
                      GLOBAL elem_bits *reals)
{
    wide_bits too_large = wide_splat(0);
    for (size_t i = 0; i < count; i += WIDE_LANES) {
        const wide_bits v = vec_load(integers + i);
        too_large += excess_bits(v, is_signed);
        vec_store(reals + i, small_integer_to_real(v));
    }
    return wide_total(too_large) == 0;
}

/* A block of a factor as doubles: the array itself if it is f64, or else a converted copy in
 * `room`. Null if the conversion would not be exact. */
static GLOBAL const elem_bits *as_reals(factor f, size_t begin, size_t count,
                                        GLOBAL elem_bits *room)
{
    GLOBAL double *reals = (GLOBAL double *)room;
    if (f.kind == KIND_F64)
        return (GLOBAL const elem_bits *)f.array + begin;
    if (f.kind == KIND_I64 || f.kind == KIND_U64)
        return widen_i64((GLOBAL const elem_bits *)f.array + begin, count, f.kind == KIND_I64, room)
                   ? room
                   : NULL;
    if (f.kind == KIND_I32)
        for (size_t i = 0; i < count; i++)
            reals[i] = ((GLOBAL const int32_t *)f.array)[begin + i];
    else
        for (size_t i = 0; i < count; i++)
            reals[i] = (double)((GLOBAL const float *)f.array)[begin + i];
    return room;
}

/* Whether products of three such values can neither overflow nor lose bits to underflow. */
static bool is_safe_block(GLOBAL const elem_bits *block, size_t count)
{
    const bit_range range = split_block(0, 0, block, count, NULL, lookahead_from(block));
    return range.low >= F64_ORIGIN - F64_ORIGIN / MOST_FACTORS &&
           range.high <= F64_ORIGIN + (F64_SPAN - F64_ORIGIN - 1) / MOST_FACTORS;
}

/* `rounded` may be a. */
INLINE void split_products(GLOBAL const elem_bits *a, GLOBAL const elem_bits *b, size_t count,
                           GLOBAL elem_bits *rounded, GLOBAL elem_bits *error)
{
    for (size_t i = 0; i < count; i += WIDE_LANES) {
        const wide_real left = AS(wide_real, vec_load(a + i));
        const wide_real right = AS(wide_real, vec_load(b + i));
        const wide_real nearest = left * right;
        vec_store(rounded + i, AS(wide_bits, nearest));
        vec_store(error + i, AS(wide_bits, wide_product_error(left, right, nearest)));
    }
}

static bool sum_as_reals(monomial m, size_t begin, size_t count, GLOBAL int64_t *cells,
                         exponent_range *guesses, GLOBAL elem_bits *work, lookahead ahead)
{
    const int32_t degree = degree_of(m);
    const int32_t origin = F64_ORIGIN * degree;
    GLOBAL elem_bits *pieces = work + (size_t)2 * PRODUCT_BLOCK;
    GLOBAL elem_bits *error = pieces + (size_t)2 * PRODUCT_BLOCK;
    GLOBAL const elem_bits *x = as_reals(m.x.power > 0 ? m.x : m.y, begin, count, work);
    GLOBAL const elem_bits *y =
        m.x.power > 0 && m.y.power > 0 ? as_reals(m.y, begin, count, work + PRODUCT_BLOCK) : x;
    if (!x || !y)
        return false;
    if (degree == 2) {
        const pair_block block = {x, y, count, ahead};
        return sum_pairs(block, cells, guesses);
    }
    if (degree == 1) {
        float_sum(x, count, cells, origin, guesses, ahead);
        return true;
    }
    if (!is_safe_block(x, count) || !is_safe_block(y, count))
        return false;

    split_products(x, y, count, pieces, pieces + PRODUCT_BLOCK);
    for (size_t p = 0; p < 2; p++) {
        GLOBAL elem_bits *piece = pieces + p * PRODUCT_BLOCK;
        split_products(piece, x, count, piece, error);
        float_sum(error, count, cells, origin, &guesses[2 + p], ahead);
        float_sum(piece, count, cells, origin, &guesses[p], ahead);
    }
    return true;
}

/* Doubles are not copied into `work`, so its size does not limit their blocks. */
INLINE size_t longest_block(monomial m)
{
    const bool has_doubles = m.x.kind == KIND_F64 && (m.y.power == 0 || m.y.kind == KIND_F64);
    return degree_of(m) != 2 ? PRODUCT_BLOCK
           : has_doubles     ? PAIR_BLOCK
                             : lesser(PAIR_BLOCK, PRODUCT_BLOCK);
}

#endif

/* There are PRODUCT_PIECES guesses, and PRODUCT_WORK elements of work. */
// NOLINTBEGIN(readability-non-const-parameter): only some instruction sets use them
INLINE void product_sum(monomial m, size_t count, GLOBAL int64_t *cells, exponent_range *guesses,
                        GLOBAL elem_bits *work, lookahead ahead)
{
    size_t done = 0;
#if HAS_FMA
    const size_t whole = count - count % (degree_of(m) == 2 ? WIDE_LANES : SPLIT_STEP);
    while (done < whole) {
        const size_t block = lesser(longest_block(m), whole - done);
        if (!sum_as_reals(m, done, block, cells, guesses, work,
                          lookahead_after(ahead, done * sizeof(double))))
            sum_as_integers(m, done, done + block, cells);
        done += block;
    }
#else
    (void)guesses, (void)work, (void)ahead;
#endif
    sum_as_integers(m, done, count, cells);
}
// NOLINTEND(readability-non-const-parameter)

#endif
