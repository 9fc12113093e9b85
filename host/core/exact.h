/* Exact arithmetic on wide sums, and the one rounding at its end. */
#ifndef SHEAF_CORE_EXACT_H
#define SHEAF_CORE_EXACT_H

#include "common/wide.h"
#include "core/types.h"

/* The longest number is a product of two sums whose terms have four factors between them. */
enum { EXACT_DIGITS = 2 * REAL_CELLS(2) + 8 };

/* The number is its digits times 2^exponent. The lowest digit comes first, and the highest is not
 * zero, so zero has no digits. */
typedef struct exact {
    size_t length;
    int32_t exponent;
    bool negative;
    uint32_t digits[EXACT_DIGITS];
} exact;

/* Propagates the carries through a wide sum's digits. The last digit must not produce a carry.
 * Afterwards no digit exceeds 2^31 in magnitude, equal sums have equal digits, and a small sum of
 * either sign has few nonzero digits. */
void digits_carry(const int64_t *digits, size_t count, int64_t *carried);

/* 0 if a wide sum is finite, and otherwise its infinity or NaN. */
double wide_infinity_or_nan(const int64_t *cells);

/* Takes digits of a wide sum, the first of which is worth 2^exponent. */
void exact_from_digits(exact *x, const int64_t *digits, size_t count, int32_t exponent);
void exact_from_count(exact *x, uint64_t count);

/* The result may be neither operand. */
void exact_multiply(exact *product, const exact *a, const exact *b);
void exact_subtract(exact *difference, const exact *a, const exact *b);

/* False if the integer x is 2^64 or more in size. */
bool exact_to_integer(const exact *x, int128 *value);

/* Each rounds once, to nearest even, to the precision of a float type. What is too large for the
 * type becomes infinite when it is converted. Zero is +0. The divisor must not be zero, nor a ratio
 * under a root negative. */
double exact_round(const exact *x, sheaf_type type);
double exact_round_ratio(const exact *dividend, const exact *divisor, sheaf_type type);
double exact_round_sqrt(const exact *x, sheaf_type type);
double exact_round_root(const exact *dividend, const exact *divisor, sheaf_type type);

#endif
