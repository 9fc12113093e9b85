#ifndef SHEAF_CORE_STRIDED_H
#define SHEAF_CORE_STRIDED_H

#include <string.h>

#include "base/portable.h"

INLINE void copy_each(char *to, const char *from, ptrdiff_t stride, size_t width, size_t count)
{
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * width, from + (ptrdiff_t)i * stride, width);
}

/* Packs elements that lie `stride` bytes apart. The usual widths are moved without a call. */
static inline void copy_strided(char *to, const char *from, ptrdiff_t stride, size_t width,
                                size_t count)
{
    if (stride == (ptrdiff_t)width)
        memcpy(to, from, count * width);
    else if (width == 8)
        copy_each(to, from, stride, 8, count);
    else if (width == 4)
        copy_each(to, from, stride, 4, count);
    else if (width == 2)
        copy_each(to, from, stride, 2, count);
    else if (width == 1)
        copy_each(to, from, stride, 1, count);
    else
        copy_each(to, from, stride, width, count);
}

#endif
