/* Exact products of up to three numbers of any types, by integer operations alone. */
#ifndef SHEAF_COMMON_PRODUCT_H
#define SHEAF_COMMON_PRODUCT_H

#include "common/kind.h"
#include "common/term.h"

enum {
    MOST_FACTORS = 3,
    PRODUCT_PIECES = 4, /* the doubles that a product is split into, at most */
    PRODUCT_BLOCK = 512,
    PRODUCT_WORK = 5 * PRODUCT_BLOCK /* doubles of working memory */
};

typedef struct factor {
    GLOBAL const void *array;
    int32_t kind; /* i32, i64, u64, f32 or f64 */
    int32_t power;
} factor;

/* x^power * y^power, element by element. x comes at most twice, and y at most once. */
typedef struct monomial {
    factor x, y;
} monomial;

INLINE int32_t degree_of(monomial m) { return m.x.power + m.y.power; }

INLINE term term_of_integer(int64_t value)
{
    const term t = {(uint64_t)with_sign((uint64_t)value, value < 0), 0, value < 0, true};
    return t;
}

INLINE term term_of_unsigned(uint64_t value)
{
    const term t = {value, 0, false, true};
    return t;
}

INLINE term term_at(factor f, size_t i)
{
    switch (f.kind) {
    case KIND_I32: return term_of_integer(((GLOBAL const int32_t *)f.array)[i]);
    case KIND_I64: return term_of_integer(((GLOBAL const any_i64 *)f.array)[i]);
    case KIND_U64: return term_of_unsigned((uint64_t)((GLOBAL const any_i64 *)f.array)[i]);
    case KIND_F32: return term_of_float(((GLOBAL const any_u32 *)f.array)[i], 32);
    default: return term_of_float((uint64_t)((GLOBAL const any_i64 *)f.array)[i], 64);
    }
}

/* A term with a longer magnitude, least word first. */
typedef struct product {
    uint64_t words[MOST_FACTORS];
    int32_t exponent;
    bool negative;
    bool finite;
} product;

/* An infinity's magnitude is 1 and a NaN's is 0, so that infinity times zero comes out as NaN. */
INLINE void multiply_by(product *p, term t)
{
    uint64_t carry = 0;
    UNROLL
    for (size_t w = 0; w < MOST_FACTORS; w++) {
        const uint64_t high = mul_hi(p->words[w], t.magnitude);
        p->words[w] = p->words[w] * t.magnitude + carry;
        carry = high + (p->words[w] < carry);
    }
    p->exponent += t.exponent;
    p->negative ^= t.negative;
    p->finite &= t.finite;
}

/* `first`, perhaps squared, and perhaps times `other`. */
INLINE product product_of(term first, bool is_squared, bool has_other, term other)
{
    product p = {{first.magnitude, 0, 0}, first.exponent, first.negative, first.finite};
    if (is_squared)
        multiply_by(&p, first);
    if (has_other)
        multiply_by(&p, other);
    if (!p.finite)
        p.words[0] = (p.words[0] | p.words[1] | p.words[2]) != 0;
    return p;
}

INLINE product product_at(monomial m, size_t i)
{
    const term first = term_at(m.x.power > 0 ? m.x : m.y, i);
    const bool has_both = m.x.power > 0 && m.y.power > 0;
    return product_of(first, m.x.power > 1, has_both, has_both ? term_at(m.y, i) : first);
}

/* A finite product is the sum of one term for each word. If the product is not finite, word 0 gives
 * the infinity or NaN, and the others give zero. */
INLINE term word_of(product p, int32_t word)
{
    const term t = {p.finite || word == 0 ? p.words[word] : 0, p.exponent + 64 * word, p.negative,
                    p.finite || word > 0};
    return t;
}

INLINE void wide_add_product(GLOBAL int64_t *cells, int32_t origin, product p, int32_t degree)
{
    for (int32_t word = 0; word < degree; word++) {
        term half_word = word_of(p, word);
        const uint64_t upper = half_word.magnitude >> DIGIT_BITS;
        half_word.magnitude = (uint32_t)half_word.magnitude;
        wide_add_term(cells, origin, half_word);
        wide_add(cells, with_sign(upper, p.negative), origin + half_word.exponent + DIGIT_BITS);
    }
}

#endif
