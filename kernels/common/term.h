/* A float taken apart with integer operations alone. */
#ifndef SHEAF_COMMON_TERM_H
#define SHEAF_COMMON_TERM_H

#include "common/wide.h"

/* A finite term is magnitude * 2^exponent. In any other, the magnitude is 0 for a NaN and 1 for an
 * infinity. */
typedef struct term {
    uint64_t magnitude;
    int32_t exponent;
    bool negative;
    bool finite;
} term;

INLINE term term_of_float(uint64_t bits, int32_t width)
{
    const int32_t mantissa_bits = width == 32 ? 23 : 52;
    const int32_t all_ones = width == 32 ? 0xFF : 0x7FF;
    const int32_t field = (int32_t)(bits >> mantissa_bits) & all_ones;
    const int32_t subnormal = field == 0;
    const uint64_t mantissa = bits & (((uint64_t)1 << mantissa_bits) - 1);
    const uint64_t magnitude = mantissa | (uint64_t)!subnormal << mantissa_bits;
    const term t = {field == all_ones ? mantissa == 0 : magnitude,
                    field + subnormal - all_ones / 2 - mantissa_bits, bits >> (width - 1) != 0,
                    field != all_ones};
    return t;
}

/* Without a branch, since signs are often random. */
INLINE int64_t with_sign(uint64_t magnitude, bool negative)
{
    const uint64_t flip = 0 - (uint64_t)negative;
    return (int64_t)((magnitude ^ flip) - flip);
}

/* For a term that is not finite. A NaN counts as both infinities. */
INLINE bool counts_as_plus_infinity(term t) { return t.magnitude == 0 || !t.negative; }
INLINE bool counts_as_minus_infinity(term t) { return t.magnitude == 0 || t.negative; }

/* The magnitude must be below 2^63. */
INLINE void wide_add_term(GLOBAL int64_t *cells, int32_t origin, term t)
{
    if (t.finite) {
        wide_add(cells, with_sign(t.magnitude, t.negative), origin + t.exponent);
    } else {
        cells[CELL_PLUS_INFINITY] += counts_as_plus_infinity(t);
        cells[CELL_MINUS_INFINITY] += counts_as_minus_infinity(t);
    }
}

#endif
