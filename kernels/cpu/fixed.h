/* The kernels of common/fixed.h, in the table for f64. */
#ifndef SHEAF_CPU_FIXED_H
#define SHEAF_CPU_FIXED_H

#include "common/fixed.h"
#include "cpu/cell_sums.h"

/* A term is cut into digits this many terms before it is added to its cell, so that the cutting and
 * the adding overlap in the processor. */
enum { FIXED_PIPELINE_DEPTH = 32 };

INLINE wide_real power_of_two(int32_t exponent)
{
    return AS(wide_real, wide_splat((uint64_t)(exponent + 1023) << 52));
}

/* Adding this to a much smaller number rounds that to a multiple of 2^unit. The low bits of the sum
 * then say how many units it has. */
INLINE wide_real rounder_for(int32_t unit) { return 1.5 * power_of_two(unit + 52); }

/* Adds x to the digits, and gives a mask of the lanes where they cannot hold it. */
INLINE wide_bits cut_into_digits(fixed_sums f, wide_real x, vec_bits *digits)
{
    const size_t count = fixed_digits(f.kind);
    const wide_bits fits =
        MASK(wide_bits, wide_abs(x) < power_of_two(f.unit + FIXED_DIGIT_BITS * (int32_t)count - 1));
    wide_real taken = ZERO_VECTOR;
    UNROLL
    for (size_t j = count; j-- > 0;) {
        const wide_real rounder = rounder_for(f.unit + FIXED_DIGIT_BITS * (int32_t)j);
        x = j + 1 < count ? x - taken : x;
        digits[j] += AS(vec_bits, x + rounder) - AS(vec_bits, rounder);
        taken = x + rounder - rounder;
    }
    return ~(fits & MASK(wide_bits, x == taken));
}

INLINE wide_bits cut_reals(fixed_sums f, wide_real x, wide_real y, vec_bits *digits)
{
    if (f.kind == SUM_OF_VALUES)
        return cut_into_digits(f, x, digits);
    const wide_real factor = f.kind == SUM_OF_PRODUCTS ? y : x;
    const wide_real nearest = x * factor;
    const wide_bits has_underflowed =
        MASK(wide_bits, nearest == 0) & MASK(wide_bits, x != 0) & MASK(wide_bits, factor != 0);
    return has_underflowed | cut_into_digits(f, nearest, digits) |
           cut_into_digits(f, product_error(x, factor, nearest), digits);
}

/* Each round makes the lanes of the first half of the vectors alternate with those of the second.
 * So log2(count) rounds turn columns into rows, and log2(LANES) rounds turn rows into columns. */
INLINE void interleave_halves(vec_bits *v, size_t count, size_t rounds)
{
    UNROLL
    for (size_t round = 0; round < rounds; round++) {
        vec_key mixed[MOST_FIXED_WORDS];
        UNROLL
        for (size_t i = 0; i < count / 2; i++) {
            mixed[2 * i] = AS(vec_key, v[i]);
            mixed[2 * i + 1] = AS(vec_key, v[count / 2 + i]);
            vec_interleave(&mixed[2 * i], &mixed[2 * i + 1]);
        }
        UNROLL
        for (size_t i = 0; i < count; i++)
            v[i] = AS(vec_bits, mixed[i]);
    }
}

/* Writes a row of words for each of `count` terms from the i-th, and returns a bit for each miss. A
 * miss's row has zero digits, and a count of one. */
INLINE uint32_t cut_terms(fixed_sums f, const scattered_terms *t, size_t i, size_t count,
                          uint64_t *rows)
{
    const size_t words = fixed_words(f.kind);
    const wide_real x = x_of(&(cell_row){t->x}, i, count);
    vec_bits v[MOST_FIXED_WORDS] = {ZERO_VECTOR};
    wide_bits misses = ZERO_VECTOR;
    if (t->type == TERMS_OF_REALS) {
        misses = cut_reals(f, x, y_of(f.kind, &(cell_row){.y = t->y}, i, count), v);
    } else {
        v[0] = AS(vec_bits, x) & (((uint64_t)1 << FIXED_DIGIT_BITS) - 1);
        v[1] = t->type == TERMS_OF_I64 ? AS(vec_bits, AS(vec_key, x) >> FIXED_DIGIT_BITS)
                                       : AS(vec_bits, x) >> FIXED_DIGIT_BITS;
    }
    v[words - 1] = vec_splat(1);
    interleave_halves(v, words, (size_t)__builtin_ctzll(words));
    UNROLL
    for (size_t j = 0; j < words; j++)
        vec_store(rows + j * LANES, v[j]);
    const uint32_t bits = wide_sign_bits(misses) & low_bits(count);
    for (uint32_t left = bits; __builtin_expect(left != 0, 0); left &= left - 1)
        memset(rows + (size_t)__builtin_ctz(left) * words, 0, (words - 1) * sizeof *rows);
    return bits;
}

INLINE void add_row(fixed_sums f, int64_t cell, const uint64_t *row)
{
    enum { STEP = LANES < 4 ? LANES : 4 };
    typedef uint64_t some_words __attribute__((vector_size(STEP * sizeof(uint64_t)), may_alias));
    some_words *sum = (some_words *)(f.words + (size_t)cell * fixed_words(f.kind));
    UNROLL
    for (size_t j = 0; j < fixed_words(f.kind) / STEP; j++)
        sum[j] += ((const some_words *)row)[j];
}

/* Adds each term to its cell. A term that the digits cannot hold is listed in `missed`, but still
 * adds one to the cell's count. */
INLINE size_t scatter_fixed(fixed_sums f, scattered_terms t, uint32_t *missed)
{
    _Alignas(CACHE_LINE) uint64_t rows[FIXED_PIPELINE_DEPTH * MOST_FIXED_WORDS];
    const size_t words = fixed_words(f.kind);
    const size_t whole = t.count - t.count % LINE_ELEMENTS;
    uint32_t *next = missed;
    size_t first = 0;
    for (; first < whole; first += LINE_ELEMENTS) {
        uint64_t *line = rows + first % FIXED_PIPELINE_DEPTH * words;
        prefetch_next(&t.ahead, LINE_ELEMENTS);
        prefetch_address(t.next_keys + first * sizeof *t.cells);
        if (t.prefetches_cells) {
            UNROLL
            for (size_t i = 0; i < LINE_ELEMENTS; i++)
                __builtin_prefetch(f.words + (size_t)t.cells[first + i] * words);
        }
        if (first >= FIXED_PIPELINE_DEPTH) {
            UNROLL
            for (size_t i = 0; i < LINE_ELEMENTS; i++)
                add_row(f, t.cells[first - FIXED_PIPELINE_DEPTH + i], line + i * words);
        }
        for (size_t i = 0; i < LINE_ELEMENTS; i += LANES)
            next = list_lanes(next, cut_terms(f, &t, first + i, LANES, line + i * words), first + i,
                              1);
    }
    for (size_t i = whole - lesser(whole, FIXED_PIPELINE_DEPTH); i < whole; i++)
        add_row(f, t.cells[i], rows + i % FIXED_PIPELINE_DEPTH * words);
    for (; first < t.count; first += LANES) {
        const size_t count = lesser(LANES, t.count - first);
        next = list_lanes(next, cut_terms(f, &t, first, count, rows), first, 1);
        for (size_t i = 0; i < count; i++)
            add_row(f, t.cells[first + i], rows + i * words);
    }
    return (size_t)(next - missed);
}

/* An integer of up to 51 bits, times 2^unit. */
INLINE wide_real real_of_count(vec_bits count, int32_t unit)
{
    return AS(wide_real, AS(vec_bits, rounder_for(unit)) + count) - rounder_for(unit);
}

/* Adds fixed sum i to the limbs of cell i. A miss is listed as i, and leaves those limbs as they
 * were. */
INLINE size_t fixed_to_limbs(fixed_sums f, sum_columns c, size_t count, uint32_t *missed)
{
    const size_t words = fixed_words(f.kind);
    const size_t digits = fixed_digits(f.kind);
    uint32_t *next = missed;
    c.kind = f.kind;
    for (size_t i = 0; i < count; i += LANES) {
        vec_bits v[MOST_FIXED_WORDS];
        wide_real pieces[2 * MOST_FIXED_WORDS];
        UNROLL
        for (size_t j = 0; j < words; j++)
            v[j] = vec_load((const uint64_t *)f.words + i * words + j * LANES);
        interleave_halves(v, words, (size_t)__builtin_ctz(LANES));
        UNROLL
        for (size_t j = 0; j < digits; j++) {
            const int32_t unit = f.unit + FIXED_DIGIT_BITS * (int32_t)j;
            pieces[2 * j] = real_of_count(v[j] & UINT32_MAX, unit);
            pieces[2 * j + 1] = real_of_count(AS(vec_bits, AS(vec_key, v[j]) >> 32), unit + 32);
        }
        limbs l = limbs_load(c, i, LANES);
        limbs tried = l;
        const wide_bits faults = limbs_add_pieces(&tried, limbs_of(c.kind), pieces, 1, 2 * digits);
        next =
            list_lanes(next, limbs_accept(c.kind, &l, renormalised(c.kind, tried), faults), i, 1);
        limbs_store(c, i, LANES, l);
    }
    return (size_t)(next - missed);
}

#endif
