#include "number.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a number holds any 64-bit integer");

static bool is_float(sheaf_type type) { return type == SHEAF_F32 || type == SHEAF_F64; }

dtype dtype_of(sheaf_type type)
{
    return (dtype){is_float(type) ? 'f' : 'i', sheaf_type_size(type), false};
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

static bool close_enough(number n, number stored, bool may_round)
{
    return stored == n || isnan(n) || (may_round && isfinite(stored));
}

bool number_store(number n, sheaf_type type, bool may_round, void *element)
{
    switch (type) {
    case SHEAF_U8: *(uint8_t *)element = n != 0; return true;
    case SHEAF_F32: return close_enough(n, *(float *)element = (float)n, may_round);
    case SHEAF_F64: return close_enough(n, *(double *)element = (double)n, may_round);
    case SHEAF_I32:
        return n >= INT32_MIN && n <= INT32_MAX && (*(int32_t *)element = (int32_t)n) == n;
    default: return n >= INT64_MIN && n <= INT64_MAX && (*(int64_t *)element = (int64_t)n) == n;
    }
}

static bool reads_back(number_text *t, number n, sheaf_type type, int decimals, int rounding)
{
    fesetround(rounding);
    (void)snprintf(t->text, sizeof t->text, "%.*Le", decimals, n);
    fesetround(FE_TONEAREST);
    return (type == SHEAF_F32 ? strtof(t->text, NULL) : strtod(t->text, NULL)) == n;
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
