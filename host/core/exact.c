#include "core/exact.h"

#include <math.h>
#include <string.h>

/* Leaves in `digit` the signed low half of the sum, and returns the carry. */
static int64_t split_digit(int64_t sum, int64_t *digit)
{
    *digit = (int32_t)sum;
    return (sum - *digit) >> DIGIT_BITS;
}

void digits_carry(const int64_t *digits, size_t count, int64_t *carried)
{
    int64_t carry = 0;
    for (size_t i = 0; i < count; i++)
        carry = split_digit(digits[i] + carry, &carried[i]);
}

double wide_infinity_or_nan(const int64_t *cells)
{
    return (cells[CELL_PLUS_INFINITY] ? (double)INFINITY : 0) -
           (cells[CELL_MINUS_INFINITY] ? (double)INFINITY : 0);
}

static void trim(exact *x)
{
    while (x->length > 0 && x->digits[x->length - 1] == 0)
        x->length--;
}

/* Turns digits in two's complement, whose sign is that of the last carry, into a magnitude. */
static void to_sign_and_magnitude(exact *x, int64_t carry)
{
    x->negative = carry < 0;
    if (x->negative) {
        uint64_t one = 1;
        for (size_t i = 0; i < x->length; i++, one >>= DIGIT_BITS) {
            one += (uint32_t)~x->digits[i];
            x->digits[i] = (uint32_t)one;
        }
    }
    trim(x);
}

void exact_from_digits(exact *x, const int64_t *digits, size_t count, int32_t exponent)
{
    size_t first = 0;
    while (count > first && digits[count - 1] == 0)
        count--;
    while (first < count && digits[first] == 0)
        first++;

    int64_t carry = 0;
    x->exponent = exponent + (int32_t)first * DIGIT_BITS;
    x->length = 0;
    for (size_t i = first; i <= count; i++, carry >>= DIGIT_BITS) {
        carry += i < count ? digits[i] : 0;
        x->digits[x->length++] = (uint32_t)carry;
    }
    to_sign_and_magnitude(x, carry);
}

void exact_from_count(exact *x, uint64_t count)
{
    const int64_t digits[] = {(uint32_t)count, (int64_t)(count >> DIGIT_BITS)};
    exact_from_digits(x, digits, 2, 0);
}

void exact_multiply(exact *product, const exact *a, const exact *b)
{
    product->length = a->length + b->length;
    product->exponent = a->exponent + b->exponent;
    product->negative = a->negative != b->negative;
    memset(product->digits, 0, product->length * sizeof *product->digits);
    for (size_t i = 0; i < a->length; i++) {
        uint64_t carry = 0;
        for (size_t j = 0; j < b->length; j++, carry >>= DIGIT_BITS) {
            carry += (uint64_t)a->digits[i] * b->digits[j] + product->digits[i + j];
            product->digits[i + j] = (uint32_t)carry;
        }
        product->digits[i + b->length] = (uint32_t)carry;
    }
    trim(product);
}

/* A number that is not zero lies in [2^(top - 1), 2^top). */
static int32_t top_of(const exact *x)
{
    return x->exponent + (int32_t)x->length * DIGIT_BITS - __builtin_clz(x->digits[x->length - 1]);
}

/* Returns 32 bits of the magnitude, the lowest of which is worth 2^exponent. */
static uint32_t bits_at(const exact *x, int32_t exponent)
{
    const int32_t offset = exponent - x->exponent;
    const size_t index = (size_t)(offset >> 5); /* wraps, if below the first digit */
    const uint64_t low = index < x->length ? x->digits[index] : 0;
    const uint64_t high = index + 1 < x->length ? x->digits[index + 1] : 0;
    return (uint32_t)((high << DIGIT_BITS | low) >> (offset & (DIGIT_BITS - 1)));
}

static void copy(exact *to, const exact *from)
{
    memcpy(to, from, offsetof(exact, digits) + from->length * sizeof *from->digits);
}

void exact_subtract(exact *difference, const exact *a, const exact *b)
{
    if (a->length == 0 || b->length == 0) {
        copy(difference, b->length == 0 ? a : b);
        difference->negative ^= b->length != 0;
        return;
    }
    const int32_t top = top_of(a) > top_of(b) ? top_of(a) : top_of(b);
    int64_t carry = 0;
    difference->exponent = a->exponent < b->exponent ? a->exponent : b->exponent;
    difference->length = 0;
    for (int32_t at = difference->exponent; at <= top + 1; at += DIGIT_BITS, carry >>= DIGIT_BITS) {
        carry += (a->negative ? -1 : 1) * (int64_t)bits_at(a, at) -
                 (b->negative ? -1 : 1) * (int64_t)bits_at(b, at);
        difference->digits[difference->length++] = (uint32_t)carry;
    }
    to_sign_and_magnitude(difference, carry);
}

static uint64_t word_at(const exact *x, int32_t exponent)
{
    return (uint64_t)bits_at(x, exponent + DIGIT_BITS) << DIGIT_BITS | bits_at(x, exponent);
}

bool exact_to_integer(const exact *x, int128 *value)
{
    const int128 magnitude = word_at(x, 0);
    *value = x->negative ? -magnitude : magnitude;
    return x->length == 0 || top_of(x) <= 64;
}

/* Rounds (bits + a fraction, if `inexact`) * 2^exponent. There must be 55 to 63 bits. */
static double round_bits(uint64_t bits, bool inexact, int32_t exponent, bool negative,
                         sheaf_type type)
{
    const int32_t precision = type_info_of(type)->precision;
    const int32_t least_unit = type_info_of(type)->least_exponent;
    const int32_t excess = 64 - __builtin_clzll(bits) - precision;
    const int32_t dropped = exponent + excess < least_unit ? least_unit - exponent : excess;
    if (dropped > 63)
        return negative ? -0.0 : 0.0;

    const uint64_t half = (uint64_t)1 << (dropped - 1);
    const uint64_t rest = bits & (2 * half - 1);
    uint64_t kept = bits >> dropped;
    kept += rest > half || (rest == half && (inexact || kept % 2 == 1));
    const double magnitude = ldexp((double)kept, exponent + dropped);
    return negative ? -magnitude : magnitude;
}

static bool has_bits_below(const exact *x, int32_t exponent)
{
    for (int32_t at = exponent; at > x->exponent; at -= DIGIT_BITS)
        if (bits_at(x, at - DIGIT_BITS) != 0)
            return true;
    return false;
}

double exact_round(const exact *x, sheaf_type type)
{
    if (x->length == 0)
        return 0;
    const int32_t exponent = top_of(x) - 63;
    return round_bits(word_at(x, exponent), has_bits_below(x, exponent), exponent, x->negative,
                      type);
}

/* Long division of the magnitudes, for a quotient of up to `bits` bits in units of 2^exponent. */
static uint128 divide(const exact *dividend, const exact *divisor, int32_t bits, int32_t exponent,
                      bool *inexact)
{
    const uint64_t by = divisor->length <= 2 ? word_at(divisor, divisor->exponent) : 0;
    /* The divisor fits in 64 bits, as a count does, so one division is enough. */
    if (bits < 64 && by > 0) {
        const int32_t unit = exponent + divisor->exponent;
        const uint128 top = (uint128)word_at(dividend, unit + 64) << 64 | word_at(dividend, unit);
        *inexact = top % by != 0 || has_bits_below(dividend, unit);
        return top / by;
    }
    exact step;
    exact remainders[2];
    exact *remainder = &remainders[0];
    copy(&step, divisor);
    copy(remainder, dividend);
    step.negative = remainder->negative = false;

    uint128 quotient = 0;
    for (int32_t bit = bits - 1; bit >= 0; bit--) {
        exact *trial = remainder == remainders ? remainder + 1 : remainders;
        step.exponent = divisor->exponent + exponent + bit;
        exact_subtract(trial, remainder, &step);
        if (!trial->negative) {
            remainder = trial;
            quotient |= (uint128)1 << bit;
        }
    }
    *inexact = remainder->length != 0;
    return quotient;
}

enum { RATIO_BITS = 56 };

double exact_round_ratio(const exact *dividend, const exact *divisor, sheaf_type type)
{
    if (dividend->length == 0)
        return 0;
    bool inexact = false;
    const int32_t exponent = top_of(dividend) - top_of(divisor) - RATIO_BITS;
    const uint128 quotient = divide(dividend, divisor, RATIO_BITS + 1, exponent, &inexact);
    return round_bits((uint64_t)quotient, inexact, exponent,
                      dividend->negative != divisor->negative, type);
}

/* Rounds the square root of a number of 2 * RATIO_BITS bits or a few more. The root is in units of
 * 2^exponent. */
static double round_root(uint128 square, bool inexact, int32_t exponent, sheaf_type type)
{
    uint64_t root = (uint64_t)sqrt((double)square); /* within a few units */
    while ((uint128)root * root > square)
        root--;
    while ((uint128)(root + 1) * (root + 1) <= square)
        root++;
    return round_bits(root, inexact || (uint128)root * root != square, exponent, false, type);
}

double exact_round_sqrt(const exact *x, sheaf_type type)
{
    if (x->length == 0)
        return 0;
    const int32_t exponent = (top_of(x) >> 1) - RATIO_BITS;
    return round_root((uint128)word_at(x, 2 * exponent + 64) << 64 | word_at(x, 2 * exponent),
                      has_bits_below(x, 2 * exponent), exponent, type);
}

double exact_round_root(const exact *dividend, const exact *divisor, sheaf_type type)
{
    if (dividend->length == 0)
        return 0;
    bool inexact = false;
    const int32_t exponent = ((top_of(dividend) - top_of(divisor)) >> 1) - RATIO_BITS;
    const uint128 square = divide(dividend, divisor, 2 * RATIO_BITS + 2, 2 * exponent, &inexact);
    return round_root(square, inexact, exponent, type);
}
