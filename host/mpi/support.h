/* Errors and memory for the MPI library, which can use only the public calls of the main
 * library. */
#ifndef SHEAF_MPI_SUPPORT_H
#define SHEAF_MPI_SUPPORT_H

#include <stdlib.h>
#include <string.h>

#include "base/portable.h"
#include "core/status.h"
#include "sheaf/mpi.h"
#include "sheaf/transport.h"

/* MPI counts are int, so anything longer is split. The tests make it small. */
#ifndef LONGEST_MESSAGE
#define LONGEST_MESSAGE ((size_t)1 << 30)
#endif

sheaf_status status_of_mpi(int code, const char *call);
#define TRY_MPI(function, ...) TRY(status_of_mpi(function(__VA_ARGS__), #function))

/* Zeroed, for free(). Null, with the last error set, if there is no memory. */
void *allocate_zeroed(size_t count, size_t size);

/* The bytes of a message. All zeros is an empty one. */
typedef struct message_buffer {
    char *bytes;
    size_t size;
} message_buffer;

/* Makes it longer, keeping what it holds. */
sheaf_status message_buffer_extend(message_buffer *p, size_t more);
void message_buffer_free(message_buffer *p);

/* The first makes a temporary output of the caller's type, with room for `most` results or the
 * caller's capacity if that is less. Its data is for free(). The second copies it to the caller's
 * output, once all ranks have succeeded. */
sheaf_status temporary_output(const sheaf_output *callers, size_t most, sheaf_output *temporary);
void commit_output(const sheaf_output *temporary, sheaf_status status, sheaf_output *callers);

#endif
