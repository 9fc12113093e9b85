#ifndef SHEAF_CORE_VIEW_H
#define SHEAF_CORE_VIEW_H

#include "core/types.h"

/* The bytes that a view covers, counted from its first element. */
typedef struct extent {
    int64_t begin, end;
} extent;

/* Checks all but the type, naming the view by its `role`, and counts the elements. */
sheaf_status view_check(const sheaf_view *view, const char *role, uint64_t *count, extent *covered);

static inline bool is_offsets(const sheaf_view *view)
{
    return is_integer(view->type) && view->rank == 1 && !view->buffer &&
           (view->data || view->shape[0] == 0) &&
           view->strides[0] == (ptrdiff_t)width_of(view->type) &&
           is_aligned(view->type, (uintptr_t)view->data);
}

static inline int64_t offset_in(const void *offsets, size_t width, size_t i)
{
    return width == sizeof(int32_t) ? ((const int32_t *)offsets)[i] : ((const int64_t *)offsets)[i];
}

typedef struct strings {
    const char *bytes;
    size_t size;
    size_t offset_width;
    sheaf_view bounds; /* overlapping records of two offsets, which can be masked like any array */
} strings;

sheaf_status view_of_strings(const sheaf_view *view, strings *found);

#endif
