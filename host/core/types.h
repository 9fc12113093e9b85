#ifndef SHEAF_CORE_TYPES_H
#define SHEAF_CORE_TYPES_H

#include <stdbool.h>

#include "core/status.h"
#include "sheaf/view.h"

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

/* A record may need the alignment of any power of two that divides its size, up to 16. */
static inline bool is_aligned(sheaf_type type, uint64_t address)
{
    const size_t width = width_of(type);
    return (address & (width - 1) & ~width & 15) == 0;
}

/* For messages and descriptions: "f64", "record16", "unknown type 9". */
typedef struct type_label {
    char text[32];
} type_label;

type_label label_of(sheaf_type type);

/* The number or record type with that label, or 0. */
sheaf_type type_labelled(const char *label);

/* Both fail in the name of `user`. An element is a number or a record. */
sheaf_status require_number(sheaf_type type, const char *user);
sheaf_status require_element(sheaf_type type, const char *user);

#endif
