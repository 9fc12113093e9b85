#include "allocate.h"

#include <stdarg.h>

static void *present(void *block)
{
    if (!block)
        die(EXIT_BAD_INPUT, "out of memory");
    return block;
}

void *zeroed(size_t count, size_t size)
{
    return present(calloc(count ? count : 1, size ? size : 1));
}
void *resized(void *block, size_t size) { return present(realloc(block, size ? size : 1)); }

char *formatted(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return present(length < 0 ? NULL : text);
}
