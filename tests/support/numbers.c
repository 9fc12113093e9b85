/* The element types, read and written without Sheaf's help. */
#include "harness.h"

enum { HALF_INFINITY = 0x7C00, HALF_SIGN = 0x8000 };

bool is_float(sheaf_type type) { return sheaf_type_name(type)[0] == 'f'; }
bool is_unsigned(sheaf_type type) { return sheaf_type_name(type)[0] == 'u'; }

sheaf_type nth_type(size_t n)
{
    static const sheaf_type turns[] = {SHEAF_I32, SHEAF_I64, SHEAF_F32, SHEAF_F64, SHEAF_U8,
                                       SHEAF_F16, SHEAF_I16, SHEAF_U64, SHEAF_F64, SHEAF_F32,
                                       SHEAF_I64, SHEAF_I32, SHEAF_I8,  SHEAF_U16, SHEAF_U32};
    return turns[n % COUNT(turns)];
}

/* Infinity's bits give 2^16, which is where rounding takes it to be. */
static double half_magnitude(unsigned bits)
{
    return bits < 1024 ? bits * 0x1p-24 : (bits % 1024 + 1024) * 0x1p-25 * (1U << bits / 1024);
}

static number half_value(unsigned bits)
{
    const unsigned rest = bits % HALF_SIGN;
    const number magnitude = rest < HALF_INFINITY    ? half_magnitude(rest)
                             : rest == HALF_INFINITY ? INFINITY
                                                     : NAN;
    return bits & HALF_SIGN ? -magnitude : magnitude;
}

static uint16_t nearest_half(number value)
{
    const number size = fabsl(value);
    unsigned bits = 0;
    for (unsigned step = HALF_SIGN / 2; step > 0; step /= 2)
        bits += bits + step < HALF_INFINITY && half_magnitude(bits + step) <= size ? step : 0;
    const number middle = (half_magnitude(bits) + half_magnitude(bits + 1)) / 2;
    bits += size > middle || (size == middle && bits % 2);
    return (uint16_t)((isnan(value) ? 0x7E00 : bits) | (signbit(value) ? HALF_SIGN : 0));
}

number element(sheaf_type type, const void *data, size_t i)
{
    switch (type) {
    case SHEAF_I8: return ((const int8_t *)data)[i];
    case SHEAF_U8: return ((const uint8_t *)data)[i];
    case SHEAF_I16: return ((const int16_t *)data)[i];
    case SHEAF_U16: return ((const uint16_t *)data)[i];
    case SHEAF_I32: return ((const int32_t *)data)[i];
    case SHEAF_U32: return ((const uint32_t *)data)[i];
    case SHEAF_I64: return ((const int64_t *)data)[i];
    case SHEAF_U64: return ((const uint64_t *)data)[i];
    case SHEAF_F16: return half_value(((const uint16_t *)data)[i]);
    case SHEAF_F32: return ((const float *)data)[i];
    default: return ((const double *)data)[i];
    }
}

void set_element(sheaf_type type, void *data, size_t i, number value)
{
    const size_t width = sheaf_type_size(type);
    if (type == SHEAF_F64)
        ((double *)data)[i] = (double)value;
    else if (type == SHEAF_F32)
        ((float *)data)[i] = (float)value;
    else if (type == SHEAF_F16)
        ((uint16_t *)data)[i] = nearest_half(value);
    else
        memcpy((char *)data + i * width,
               &(uint64_t){value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value}, width);
}

number as_type(sheaf_type type, number value)
{
    void *room = scratch(sizeof(uint64_t));
    set_element(type, room, 0, value);
    return element(type, room, 0);
}
