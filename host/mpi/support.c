#include "mpi/support.h"

#include <stdarg.h>
#include <stdio.h>

void set_last_error(const char *format, ...)
{
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    (void)sheaf_fail(SHEAF_ERR_MPI, message);
}

sheaf_status status_of_mpi(int code, const char *call)
{
    if (code == MPI_SUCCESS)
        return SHEAF_OK;
    char cause[MPI_MAX_ERROR_STRING] = "";
    MPI_Error_string(code, cause, &(int){0});
    return FAIL(SHEAF_ERR_MPI, "%s failed: %s", call, cause);
}

void *allocate_zeroed(size_t count, size_t size)
{
    void *block = calloc(greater(count, 1), greater(size, 1));
    if (!block)
        set_last_error("out of memory: could not allocate %zu times %zu bytes", count, size);
    return block;
}

sheaf_status message_buffer_extend(message_buffer *p, size_t more)
{
    char *bytes = realloc(p->bytes, greater(p->size + more, 1));
    if (!bytes)
        return FAIL(SHEAF_ERR_MEMORY, "out of memory: could not allocate %zu bytes",
                    p->size + more);
    *p = (message_buffer){bytes, p->size + more};
    return SHEAF_OK;
}

void message_buffer_free(message_buffer *p)
{
    free(p->bytes);
    *p = (message_buffer){0};
}

sheaf_status temporary_output(const sheaf_output *callers, size_t most, sheaf_output *temporary)
{
    if (!callers)
        return FAIL(SHEAF_ERR_ARGUMENT, "an output is null");
    REQUIRE_DATA(callers, "output");
    const size_t capacity = lesser(callers->capacity, most);
    *temporary = (sheaf_output){
        callers->type, allocate_zeroed(capacity, sheaf_type_size(callers->type)), capacity};
    return temporary->data ? SHEAF_OK : SHEAF_ERR_MEMORY;
}

void commit_output(const sheaf_output *temporary, sheaf_status status, sheaf_output *callers)
{
    if (temporary->data && (status == SHEAF_OK || status == SHEAF_ERR_CAPACITY))
        callers->count = temporary->count;
    if (temporary->data && status == SHEAF_OK && temporary->count > 0)
        memcpy(callers->data, temporary->data, temporary->count * sheaf_type_size(temporary->type));
}
