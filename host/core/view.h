#ifndef SHEAF_CORE_VIEW_H
#define SHEAF_CORE_VIEW_H

#include <inttypes.h>

#include "core/types.h"

/* Whose buffer a view has. It is kept in one of the view's spare words. */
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

typedef struct strings {
    const char *bytes;
    size_t size;
    size_t offset_width;
    sheaf_view bounds; /* overlapping records of two offsets, which can be masked like any array */
} strings;

sheaf_status view_of_strings(const sheaf_view *view, strings *found);

static inline sheaf_status string_check(const strings *s, int64_t begin, int64_t end)
{
    if (begin < 0 || end < begin || (uint64_t)end > s->size)
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "a string's offsets, %" PRId64 " and %" PRId64
                    ", fall or overrun the %zu bytes",
                    begin, end, s->size);
    if (end - begin > SHEAF_MAX_RECORD_SIZE)
        return FAIL(SHEAF_ERR_ARGUMENT, "a string has %" PRId64 " bytes, and the limit is %d",
                    end - begin, SHEAF_MAX_RECORD_SIZE);
    return SHEAF_OK;
}

/* Checks each of them. */
sheaf_status strings_check(const strings *s);

#endif
