#include "core/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[MESSAGE_BYTES];
static _Thread_local uint64_t errors;

void set_last_error(const char *format, ...)
{
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_error, message, strlen(message) + 1);
    errors++;
}

uint64_t errors_so_far(void) { return errors; }

sheaf_status sheaf_fail(sheaf_status status, const char *message)
{
    return FAIL(status, "%s", message ? message : "");
}

const char *sheaf_last_error(void) { return last_error; }
const char *sheaf_version(void) { return SHEAF_VERSION; }
