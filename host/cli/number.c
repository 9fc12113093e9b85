#include "number.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "charconv.h"

_Static_assert(LDBL_MANT_DIG >= 64, "a number holds any 64-bit integer");

bool is_float(sheaf_type type) { return dtype_of(type).kind == 'f'; }

bool is_number(sheaf_type type) { return type < SHEAF_RECORDS && sheaf_type_size(type) > 0; }

dtype dtype_of(sheaf_type type) { return (dtype){sheaf_type_name(type)[0], sheaf_type_size(type)}; }

sheaf_type type_of(dtype d)
{
    for (sheaf_type type = SHEAF_I32; type <= SHEAF_F16; type++)
        if (is_number(type) && dtype_of(type).kind == d.kind && dtype_of(type).size == d.size)
            return type;
    return 0;
}

sheaf_type natural_type(dtype d)
{
    const bool usual_size = d.size == 1 || d.size == 2 || d.size == 4 || d.size == 8;
    if (d.kind == 'f' && d.size > 1 && (usual_size || d.size == sizeof(long double)))
        return d.size <= 4 ? SHEAF_F32 : SHEAF_F64;
    if ((d.kind == 'i' || d.kind == 'u' || d.kind == 'b') && usual_size)
        return d.size < 4 || (d.size == 4 && d.kind == 'i') ? SHEAF_I32 : SHEAF_I64;
    return 0;
}

sheaf_type common_type(sheaf_type a, sheaf_type b)
{
    if (a == b)
        return a;
    return is_float(a) || is_float(b) ? SHEAF_F64 : SHEAF_I64;
}

static number half_float(uint64_t bits)
{
    const int exponent = (int)(bits >> 10 & 31);
    const float fraction = (float)(bits & 1023);
    const float special = fraction == 0 ? INFINITY : NAN;
    const float finite =
        exponent == 0 ? ldexpf(fraction, -24) : ldexpf(1024 + fraction, exponent - 25);
    return copysignf(exponent == 31 ? special : finite, bits >> 15 ? -1 : 1);
}

number number_load(dtype d, const void *element)
{
    union {
        unsigned char bytes[sizeof(long double)];
        uint64_t bits;
        float f32;
        double f64;
        long double longest;
    } v = {{0}};
    memcpy(v.bytes, element, d.size);
    if (d.kind == 'i')
        return (number)((int64_t)(v.bits << (64 - 8 * d.size)) >> (64 - 8 * d.size));
    if (d.kind != 'f')
        return (number)v.bits;
    return d.size == 2 ? half_float(v.bits) : d.size == 4 ? v.f32 : d.size == 8 ? v.f64 : v.longest;
}

/* A significand that rounds up to the next power of two carries into the exponent's field. */
static uint16_t half_bits(number n)
{
    const number size = fminl(fabsl(n), 0x1p16L);
    const int exponent = size < 0x1p-14L ? -14 : ilogbl(size);
    const long bits = (exponent + 14) * 1024L + lrintl(ldexpl(size, 10 - exponent));
    return (uint16_t)(isnan(n) ? 0x7E00 : signbit(n) ? bits | 0x8000 : bits);
}

static bool store_integer(number n, dtype d, void *element)
{
    const number half = (number)((uint64_t)1 << (8 * d.size - 1));
    if (!(d.kind == 'u' ? n >= 0 && n < 2 * half : n >= -half && n < half))
        return false;
    const uint64_t bits = n < 0 ? (uint64_t)(int64_t)n : (uint64_t)n;
    memcpy(element, &bits, d.size);
    return n < 0 ? (int64_t)bits == n : bits == n;
}

bool number_store(number n, sheaf_type type, conversion how, void *element)
{
    number stored = 0;
    switch (type) {
    case SHEAF_F64: stored = *(double *)element = (double)n; break;
    case SHEAF_F32: stored = *(float *)element = (float)n; break;
    case SHEAF_F16: stored = half_float(*(uint16_t *)element = half_bits(n)); break;
    default:
        return store_integer(how == TO_FLAG ? n != 0 && !isnan(n) : n, dtype_of(type), element);
    }
    return stored == n || isnan(n) || (how == MAY_ROUND && isfinite(stored));
}

static bool reads_back_as_half(double half, int decimals, int rounding, double *shortened)
{
    number_text t;
    fesetround(rounding);
    (void)snprintf(t.text, sizeof t.text, "%.*e", decimals, half);
    fesetround(FE_TONEAREST);
    *shortened = strtod(t.text, NULL);
    return half_float(half_bits(*shortened)) == half;
}

/* The double with the fewest digits that rounds to this f16. A power of two has more room above it
 * than below, so the farther decimal may serve. */
static double shorten_half(double half)
{
    double shortened = half;
    for (int decimals = 0; isfinite(half); decimals++)
        if (reads_back_as_half(half, decimals, FE_TONEAREST, &shortened) ||
            reads_back_as_half(half, decimals, half > 0 ? FE_UPWARD : FE_DOWNWARD, &shortened))
            break;
    return shortened;
}

/* Rewrites a number of everyday size, such as 1.25e+01, without its exponent. It has no sign. */
static void drop_exponent(char *text, const char *end)
{
    if (end - text < 5 || end[-4] != 'e')
        return;
    const int exponent = (end[-3] == '-' ? -1 : 1) * (10 * (end[-2] - '0') + end[-1] - '0');
    if (exponent < -4 || exponent > DBL_DIG)
        return;
    char digits[DBL_DECIMAL_DIG];
    int count = 0;
    for (const char *c = text; *c != 'e'; c++)
        if (*c != '.')
            digits[count++] = *c;
    for (int i = exponent < 0 ? exponent : 0; i < count || i <= exponent; i++) {
        if (i == exponent + 1)
            *text++ = '.';
        *text++ = (char)(i >= 0 && i < count ? digits[i] : '0');
    }
    *text = '\0';
}

number_text text_of(sheaf_type type, const void *element)
{
    number_text t = {{0}};
    uint64_t wide = 0;
    if (type == SHEAF_F16) {
        const double shortened = shorten_half((double)number_load(dtype_of(type), element));
        return text_of(SHEAF_F64, &shortened);
    }
    if (!is_float(type) && sheaf_type_size(type) < sizeof wide) {
        number_store(number_load(dtype_of(type), element), SHEAF_I64, EXACTLY, &wide);
        return text_of(SHEAF_I64, &wide);
    }
    const char *end = to_chars(t.text, sizeof t.text - 1, type, element);
    drop_exponent(t.text + (t.text[0] == '-'), end);
    return t;
}
