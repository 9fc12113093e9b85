#ifndef SHEAF_CORE_TYPES_H
#define SHEAF_CORE_TYPES_H

#include <stdbool.h>

#include "base/portable.h"
#include "core/status.h"
#include "sheaf/view.h"

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

static inline bool is_integer(sheaf_type type) { return type == SHEAF_I32 || type == SHEAF_I64; }
static inline bool is_float(sheaf_type type) { return type == SHEAF_F32 || type == SHEAF_F64; }
static inline bool is_number(sheaf_type type) { return is_integer(type) || is_float(type); }

static inline bool is_record(sheaf_type type)
{
    return type > SHEAF_RECORDS && type <= SHEAF_RECORD(SHEAF_MAX_RECORD_SIZE);
}

static inline size_t width_of(sheaf_type type)
{
    switch (type) {
    case SHEAF_U8: return 1;
    case SHEAF_I32:
    case SHEAF_F32: return 4;
    case SHEAF_I64:
    case SHEAF_F64: return 8;
    default: return is_record(type) ? (size_t)type - SHEAF_RECORDS : 0;
    }
}

/* Strings have no width, and are counted in bytes. */
static inline size_t elements_in(sheaf_type type, size_t size)
{
    const size_t width = width_of(type);
    return width > 0 ? size / width : size;
}

/* The integers of a number's width. */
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

/* For messages and descriptions: "f64", "record16", "unknown type 9". */
typedef struct type_label {
    char text[32];
} type_label;

type_label label_of(sheaf_type type);

/* The number or record type with that label, or 0. */
sheaf_type type_labelled(const char *label);

/* These fail in the name of `user`. An element is a number or a record. */
sheaf_status require_number(sheaf_type type, const char *user);
sheaf_status require_element(sheaf_type type, const char *user);

static inline sheaf_status require_element_or_string(sheaf_type type, const char *user)
{
    return type == SHEAF_STRING ? SHEAF_OK : require_element(type, user);
}

#endif
