#ifndef SHEAF_CORE_VIEW_H
#define SHEAF_CORE_VIEW_H

#include "core/types.h"

/* The bytes that a view covers, counted from its first element. */
typedef struct extent {
    int64_t begin, end;
} extent;

/* Checks all but the type, naming the view by its `role`, and counts the elements. */
sheaf_status view_check(const sheaf_view *view, const char *role, uint64_t *count, extent *covered);

#endif
