#include "core/types.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t sheaf_type_size(sheaf_type type) { return width_of(type); }

const char *sheaf_type_name(sheaf_type type)
{
    switch (type) {
    case SHEAF_I32: return "i32";
    case SHEAF_I64: return "i64";
    case SHEAF_F32: return "f32";
    case SHEAF_F64: return "f64";
    case SHEAF_U8: return "u8";
    case SHEAF_STRING: return "string";
    default: return is_record(type) ? "record" : "unknown";
    }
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

sheaf_type type_labelled(const char *label)
{
    for (sheaf_type type = SHEAF_I32; type <= SHEAF_F64; type++)
        if (strcmp(label, sheaf_type_name(type)) == 0)
            return type;
    const unsigned long size = strtoul(label + strcspn(label, "0123456789"), NULL, 10);
    const sheaf_type record = SHEAF_RECORD(size % (SHEAF_MAX_RECORD_SIZE + 1));
    return is_record(record) && strcmp(label, label_of(record).text) == 0 ? record : 0;
}

sheaf_status require_number(sheaf_type type, const char *user)
{
    if (is_number(type))
        return SHEAF_OK;
    return FAIL(SHEAF_ERR_ARGUMENT, "%s takes i32, i64, f32 or f64, not %s", user,
                label_of(type).text);
}

sheaf_status require_element(sheaf_type type, const char *user)
{
    if (is_number(type) || is_record(type))
        return SHEAF_OK;
    return FAIL(SHEAF_ERR_ARGUMENT,
                "%s takes i32, i64, f32, f64 or records of 1 to %d bytes, not %s", user,
                SHEAF_MAX_RECORD_SIZE, label_of(type).text);
}
