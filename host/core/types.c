#include "core/types.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/kind.h"

const type_info type_table[LAST_TYPE + 1] = {
    [SHEAF_I8] = {"i8", SIGNED_INTEGER, 1, SHEAF_I32},
    [SHEAF_I16] = {"i16", SIGNED_INTEGER, 2, SHEAF_I32},
    [SHEAF_I32] = {"i32", SIGNED_INTEGER, 4, SHEAF_I32},
    [SHEAF_I64] = {"i64", SIGNED_INTEGER, 8, SHEAF_I64},
    [SHEAF_U8] = {"u8", UNSIGNED_INTEGER, 1, SHEAF_I32},
    [SHEAF_U16] = {"u16", UNSIGNED_INTEGER, 2, SHEAF_I32},
    [SHEAF_U32] = {"u32", UNSIGNED_INTEGER, 4, SHEAF_I64},
    [SHEAF_U64] = {"u64", UNSIGNED_INTEGER, 8, SHEAF_I64},
    [SHEAF_F16] = {"f16", FLOATING, 2, SHEAF_F32, 11, -24},
    [SHEAF_F32] = {"f32", FLOATING, 4, SHEAF_F32, 24, -149},
    [SHEAF_F64] = {"f64", FLOATING, 8, SHEAF_F64, 53, -1074},
    [SHEAF_STRING] = {"string"},
};

#define IS_KIND(name) ((int)KIND_##name == SHEAF_##name)
_Static_assert(IS_KIND(I32) && IS_KIND(I64) && IS_KIND(F32) && IS_KIND(F64) && IS_KIND(U8) &&
                   IS_KIND(I8) && IS_KIND(I16) && IS_KIND(U16) && IS_KIND(U32) && IS_KIND(U64) &&
                   IS_KIND(F16),
               "kernels take a sheaf_type as a kind");

size_t sheaf_type_size(sheaf_type type) { return width_of(type); }

const char *sheaf_type_name(sheaf_type type)
{
    return is_record(type)            ? "record"
           : type_info_of(type)->name ? type_info_of(type)->name
                                      : "unknown";
}

int128 integer_value(sheaf_type type, const void *element)
{
    const size_t unused = 64 - 8 * width_of(type);
    const uint64_t bits = load_bits(element, width_of(type));
    return is_unsigned(type) ? (int128)bits : (int64_t)(bits << unused) >> unused;
}

static double real_of_half(uint64_t bits)
{
    const int field = (int)(bits >> 10 & 31);
    const double fraction = (double)(bits & 1023);
    const double magnitude = field == 31  ? (double)(fraction == 0 ? INFINITY : NAN)
                             : field == 0 ? ldexp(fraction, -24)
                                          : ldexp(1024 + fraction, field - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

double real_value(sheaf_type type, const void *element)
{
    const union {
        uint64_t bits;
        float f32;
        double f64;
    } number = {load_bits(element, width_of(type))};
    switch (type) {
    case SHEAF_F64: return number.f64;
    case SHEAF_F32: return (double)number.f32;
    case SHEAF_F16: return real_of_half(number.bits);
    default:
        return is_unsigned(type) ? (double)number.bits
                                 : (double)(int64_t)integer_value(type, element);
    }
}

int128 greatest_integer(sheaf_type type)
{
    return ((int128)1 << (8 * width_of(type) - !is_unsigned(type))) - 1;
}
int128 least_integer(sheaf_type type)
{
    return is_unsigned(type) ? 0 : -greatest_integer(type) - 1;
}

/* A significand that rounds up to the next power of two carries into the exponent's field. */
uint16_t half_of_real(double value)
{
    const double magnitude = fmin(fabs(value), 0x1p16);
    const int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
    const int bits = ((exponent + 14) << 10) + (int)nearbyint(ldexp(magnitude, 10 - exponent));
    return (uint16_t)(isnan(value) ? 0x7E00 : signbit(value) ? bits | 0x8000 : bits);
}

type_label label_of(sheaf_type type)
{
    type_label label;
    if (is_record(type))
        (void)snprintf(label.text, sizeof label.text, "record%zu", width_of(type));
    else if (width_of(type) == 0 && type != SHEAF_STRING)
        (void)snprintf(label.text, sizeof label.text, "unknown type %d", (int)type);
    else
        (void)snprintf(label.text, sizeof label.text, "%s", sheaf_type_name(type));
    return label;
}

sheaf_type type_from_label(const char *label)
{
    for (sheaf_type type = SHEAF_I32; type <= (sheaf_type)LAST_TYPE; type++)
        if (is_number(type) && strcmp(label, sheaf_type_name(type)) == 0)
            return type;
    const unsigned long size = strtoul(label + strcspn(label, "0123456789"), NULL, 10);
    const sheaf_type record = SHEAF_RECORD(size % (SHEAF_MAX_RECORD_SIZE + 1));
    return is_record(record) && strcmp(label, label_of(record).text) == 0 ? record : 0;
}

sheaf_status require_number(sheaf_type type, const char *user)
{
    if (is_number(type))
        return SHEAF_OK;
    return FAIL(SHEAF_ERR_ARGUMENT, "%s takes numbers, not %s", user, label_of(type).text);
}

sheaf_status require_element(sheaf_type type, const char *user)
{
    if (is_number(type) || is_record(type))
        return SHEAF_OK;
    return FAIL(SHEAF_ERR_ARGUMENT, "%s takes numbers or records of 1 to %d bytes, not %s", user,
                SHEAF_MAX_RECORD_SIZE, label_of(type).text);
}
