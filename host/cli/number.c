#include "number.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a number holds any 64-bit integer");

static bool is_float(sheaf_type type) { return dtype_of(type).kind == 'f'; }

bool is_number(sheaf_type type) { return type < SHEAF_RECORDS && sheaf_type_size(type) > 0; }

dtype dtype_of(sheaf_type type)
{
    return (dtype){sheaf_type_name(type)[0], sheaf_type_size(type), false};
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

number number_load(dtype d, const unsigned char *bytes)
{
    union {
        unsigned char bytes[sizeof(long double)];
        uint64_t bits;
        float f32;
        double f64;
        long double longest;
    } v = {{0}};
    for (size_t i = 0; i < d.size; i++)
        v.bytes[i] = bytes[d.swapped ? d.size - 1 - i : i];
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
    default: return store_integer(how == TO_FLAG ? n != 0 : n, dtype_of(type), element);
    }
    return stored == n || isnan(n) || (how == MAY_ROUND && isfinite(stored));
}

static bool reads_back(number_text *t, number n, sheaf_type type, int decimals, int rounding)
{
    fesetround(rounding);
    (void)snprintf(t->text, sizeof t->text, "%.*Le", decimals, n);
    fesetround(FE_TONEAREST);
    uint64_t element = 0;
    return number_store(type == SHEAF_F32 ? strtof(t->text, NULL) : strtod(t->text, NULL), type,
                        MAY_ROUND, &element) &&
           number_load(dtype_of(type), (const unsigned char *)&element) == n;
}

number_text text_of(sheaf_type type, const void *element)
{
    number_text t;
    const number n = number_load(dtype_of(type), element);
    if (!is_float(type) || !isfinite(n)) {
        (void)snprintf(t.text, sizeof t.text, "%.0Lf", n);
        return t;
    }
    /* A power of two has more room above it than below, so the farther decimal may serve. */
    int decimals = 0;
    while (!reads_back(&t, n, type, decimals, FE_TONEAREST) &&
           !reads_back(&t, n, type, decimals, n > 0 ? FE_UPWARD : FE_DOWNWARD))
        decimals++;

    /* Numbers of everyday size go without an exponent. */
    const int exponent = (int)strtol(strchr(t.text, 'e') + 1, NULL, 10);
    if (exponent >= -4 && exponent <= DBL_DIG)
        (void)snprintf(t.text, sizeof t.text, "%.*f", decimals > exponent ? decimals - exponent : 0,
                       strtod(t.text, NULL));
    return t;
}
