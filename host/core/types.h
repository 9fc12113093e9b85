#ifndef SHEAF_CORE_TYPES_H
#define SHEAF_CORE_TYPES_H

#include <stdbool.h>
#include <string.h>

#include "base/portable.h"
#include "core/status.h"
#include "sheaf/view.h"

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

typedef enum number_class { NOT_A_NUMBER, SIGNED_INTEGER, UNSIGNED_INTEGER, FLOATING } number_class;

typedef struct type_info {
    const char *name;
    number_class number;
    uint32_t width;
    sheaf_type widened;
    /* For floats: the bits of the significand, and the exponent of the smallest subnormal. */
    int32_t precision, least_exponent;
} type_info;

enum { LAST_TYPE = SHEAF_F16 };
extern const type_info type_table[LAST_TYPE + 1];

/* All zeros for a record or an unknown type. */
static inline const type_info *type_info_of(sheaf_type type)
{
    return &type_table[(unsigned)type <= LAST_TYPE ? type : SHEAF_NO_KEY];
}

static inline bool is_number(sheaf_type type) { return type_info_of(type)->number != NOT_A_NUMBER; }
static inline bool is_float(sheaf_type type) { return type_info_of(type)->number == FLOATING; }
static inline bool is_unsigned(sheaf_type type)
{
    return type_info_of(type)->number == UNSIGNED_INTEGER;
}
static inline bool is_integer(sheaf_type type) { return is_number(type) && !is_float(type); }
static inline bool is_offset_type(sheaf_type type)
{
    return type == SHEAF_I32 || type == SHEAF_I64;
}

/* Kernels take i32, i64, f32 and f64. Other numbers become one of those with the same value; but
 * u64 becomes i64 with the same order, by subtracting 2^63. Anything else stays as it is. */
static inline sheaf_type widened(sheaf_type type)
{
    return is_number(type) ? type_info_of(type)->widened : type;
}

/* As `widened`, for functions that need the value and not just the order: u64 stays u64. */
static inline sheaf_type widened_in_value(sheaf_type type)
{
    return type == SHEAF_U64 ? type : widened(type);
}

/* Whether saved state of this type needs format 2. Format 1 has only i32, i64, f32, f64 and
 * records. */
static inline bool needs_format_2(sheaf_type type) { return widened(type) != type; }

static inline bool is_record(sheaf_type type)
{
    return type > SHEAF_RECORDS && type <= SHEAF_RECORD(SHEAF_MAX_RECORD_SIZE);
}

static inline size_t width_of(sheaf_type type)
{
    return is_record(type) ? (size_t)type - SHEAF_RECORDS : type_info_of(type)->width;
}

/* Strings have no width, and are counted in bytes. */
static inline size_t elements_in(sheaf_type type, size_t size)
{
    const size_t width = width_of(type);
    return width > 0 ? size / width : size;
}

/* The type of the sort keys of a widened number: the signed integer of the same width. */
static inline sheaf_type key_type_of(sheaf_type type)
{
    return width_of(type) == sizeof(int32_t) ? SHEAF_I32 : SHEAF_I64;
}

/* A string as a tile holds it. */
typedef struct string_ref {
    const char *bytes;
    size_t size;
} string_ref;

/* The bytes that one of a function's inputs takes in a tile. */
static inline size_t tile_width(sheaf_type type)
{
    return type == SHEAF_STRING ? sizeof(string_ref) : width_of(type);
}

/* A record may need the alignment of any power of two that divides its size, up to 16. */
static inline bool is_aligned(sheaf_type type, uint64_t address)
{
    const size_t width = width_of(type);
    return (address & (width - 1) & ~width & 15) == 0;
}

/* An element of 1, 2, 4 or 8 bytes, which may be misaligned, in the low bits. */
static inline uint64_t load_bits(const void *element, size_t width)
{
    uint64_t bits = 0;
    if (width == 8)
        memcpy(&bits, element, 8);
    else if (width == 4)
        memcpy(&bits, element, 4);
    else
        memcpy(&bits, element, width);
    return bits;
}

static inline void store_bits(void *element, size_t width, uint64_t bits)
{
    if (width == 8)
        memcpy(element, &bits, 8);
    else if (width == 4)
        memcpy(element, &bits, 4);
    else
        memcpy(element, &bits, width);
}

/* Element i of an array of i32 or i64: offsets, or the keys of any numbers. */
static inline int64_t integer_at(const void *array, size_t width, size_t i)
{
    return width == sizeof(int32_t) ? (int32_t)((const any_u32 *)array)[i]
                                    : ((const any_i64 *)array)[i];
}

static inline void set_integer(void *array, size_t width, size_t i, int64_t value)
{
    if (width == sizeof(int32_t))
        ((any_u32 *)array)[i] = (uint32_t)value;
    else
        ((any_i64 *)array)[i] = value;
}

/* These read one number, which may be misaligned. integer_value takes only integers, and real_value
 * may round them. */
int128 integer_value(sheaf_type type, const void *element);
double real_value(sheaf_type type, const void *element);

/* These work on the bits of a float type. A NaN's magnitude bits are greater than infinity's. */
static inline uint64_t magnitude_bits(sheaf_type type, uint64_t bits)
{
    return bits & (type == SHEAF_F64 ? INT64_MAX : type == SHEAF_F32 ? INT32_MAX : INT16_MAX);
}

static inline uint64_t infinity_bits(sheaf_type type)
{
    return magnitude_bits(type, UINT64_MAX << (type_info_of(type)->precision - 1));
}

/* The limits of an integer type. */
int128 least_integer(sheaf_type type);
int128 greatest_integer(sheaf_type type);

/* The bits of the nearest f16, with ties to even. */
uint16_t half_of_real(double value);

/* For messages and descriptions: "f64", "record16", "unknown type 99". */
typedef struct type_label {
    char text[32];
} type_label;

type_label label_of(sheaf_type type);

/* The number or record type with that label, or 0. */
sheaf_type type_from_label(const char *label);

/* These name `user` in their messages. An element is a number or a record. */
sheaf_status require_number(sheaf_type type, const char *user);
sheaf_status require_element(sheaf_type type, const char *user);

static inline sheaf_status require_element_or_string(sheaf_type type, const char *user)
{
    return type == SHEAF_STRING ? SHEAF_OK : require_element(type, user);
}

#endif
