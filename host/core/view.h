#ifndef SHEAF_CORE_VIEW_H
#define SHEAF_CORE_VIEW_H

#include <inttypes.h>

#include "core/types.h"

/* The API that owns a view's device buffer. It is stored in the view's spare[API_OF_VIEW]. */
typedef enum device_api { API_OPENCL, API_CUDA, DEVICE_APIS } device_api;
enum { API_OF_VIEW = 0 };

/* The bytes that a view covers, counted from its first element. */
typedef struct extent {
    int64_t begin, end;
} extent;

/* Checks all but the type, naming the view by its `role`, and counts the elements. */
sheaf_status view_check(const sheaf_view *view, const char *role, uint64_t *count, extent *covered);

bool output_overlaps(const sheaf_output *out, const void *first, extent covered);

static inline bool is_offsets(const sheaf_view *view)
{
    return is_offset_type(view->type) && view->rank == 1 && !view->buffer &&
           (view->data || view->shape[0] == 0) &&
           view->strides[0] == (ptrdiff_t)width_of(view->type) &&
           is_aligned(view->type, (uintptr_t)view->data);
}

/* What the offsets of some strings refer to. */
typedef struct strings {
    const char *bytes; /* null if the elements are not strings */
    size_t size;
    size_t offset_width;
} strings;

/* Checks a view of strings. `bounds` becomes a view with one record for each string, holding its
 * two offsets, so that it can be filtered like any array. */
sheaf_status view_of_strings(const sheaf_view *view, strings *found, sheaf_view *bounds);

/* Returns string i, which must be checked before it is read. Invalid offsets wrap around, so the
 * check can recover them for its message. */
static inline string_ref string_at(const strings *s, const void *offsets, size_t i)
{
    const uint64_t begin = (uint64_t)integer_at(offsets, s->offset_width, i);
    // NOLINTNEXTLINE(*-no-int-to-ptr)
    return (string_ref){(const char *)((uintptr_t)s->bytes + begin),
                        (uint64_t)integer_at(offsets, s->offset_width, i + 1) - begin};
}

sheaf_status refuse_string(const strings *s, string_ref one);

/* Whether the string lies within the bytes, and is no longer than the limit. */
static inline bool string_is_valid(const strings *s, string_ref one)
{
    const uint64_t begin = (uintptr_t)one.bytes - (uintptr_t)s->bytes;
    return begin <= s->size && one.size <= lesser(s->size - begin, SHEAF_MAX_RECORD_SIZE);
}

static inline sheaf_status string_check(const strings *s, string_ref one)
{
    return string_is_valid(s, one) ? SHEAF_OK : refuse_string(s, one);
}

/* Checks each of the first `count` strings. */
sheaf_status strings_check(const strings *s, const void *offsets, size_t count);

#endif
