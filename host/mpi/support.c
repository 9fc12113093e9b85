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

void *zeros(size_t count, size_t size)
{
    void *block = calloc(greater(count, 1), greater(size, 1));
    if (!block)
        set_last_error("out of memory: could not allocate %zu times %zu bytes", count, size);
    return block;
}

sheaf_status parcel_extend(parcel *p, size_t more)
{
    char *bytes = realloc(p->bytes, greater(p->size + more, 1));
    if (!bytes)
        return FAIL(SHEAF_ERR_MEMORY, "out of memory: could not allocate %zu bytes",
                    p->size + more);
    *p = (parcel){bytes, p->size + more};
    return SHEAF_OK;
}

void parcel_free(parcel *p)
{
    free(p->bytes);
    *p = (parcel){0};
}

sheaf_status output_aside(const sheaf_output *callers, size_t most, sheaf_output *aside)
{
    if (!callers)
        return FAIL(SHEAF_ERR_ARGUMENT, "an output is null");
    REQUIRE_DATA(callers, "output");
    const size_t capacity = lesser(callers->capacity, most);
    *aside =
        (sheaf_output){callers->type, zeros(capacity, sheaf_type_size(callers->type)), capacity};
    return aside->data ? SHEAF_OK : SHEAF_ERR_MEMORY;
}

void output_hand_over(const sheaf_output *aside, sheaf_status status, sheaf_output *callers)
{
    if (aside->data && (status == SHEAF_OK || status == SHEAF_ERR_CAPACITY))
        callers->count = aside->count;
    if (aside->data && status == SHEAF_OK && aside->count > 0)
        memcpy(callers->data, aside->data, aside->count * sheaf_type_size(aside->type));
}
