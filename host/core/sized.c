#include "core/sized.h"

#include <string.h>

#include "base/portable.h"

enum { LARGEST_STRUCT = 4096 };

static sheaf_status size_of(const void *callers, const char *type_name, size_t *size)
{
    memcpy(size, callers, sizeof *size);
    if (*size < sizeof *size || *size > LARGEST_STRUCT || *size % sizeof *size != 0)
        return FAIL(SHEAF_ERR_ARGUMENT, "%s has size %zu: set its size member to sizeof(%s)",
                    type_name, *size, type_name);
    return SHEAF_OK;
}

sheaf_status sized_read(void *ours, size_t our_size, const void *callers, const char *type_name)
{
    size_t size = 0;
    memset(ours, 0, our_size);
    if (!callers)
        return SHEAF_OK;
    TRY(size_of(callers, type_name, &size));
    for (size_t i = our_size; i < size; i++)
        if (((const char *)callers)[i] != 0)
            return FAIL(SHEAF_ERR_UNSUPPORTED, "%s sets a member that is newer than Sheaf %s",
                        type_name, SHEAF_VERSION);
    memcpy(ours, callers, lesser(size, our_size));
    return SHEAF_OK;
}

sheaf_status sized_write(void *callers, const void *ours, size_t our_size, const char *type_name)
{
    size_t size = 0;
    TRY(size_of(callers, type_name, &size));
    memset(callers, 0, size);
    memcpy(callers, ours, lesser(size, our_size));
    memcpy(callers, &size, sizeof size);
    return SHEAF_OK;
}
