/* Errors and memory for this library, which has only the core's public calls. */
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
void *zeros(size_t count, size_t size);

/* Bytes on their way. All zeros is an empty one. */
typedef struct parcel {
    char *bytes;
    size_t size;
} parcel;

/* Makes it longer, keeping what it holds. */
sheaf_status parcel_extend(parcel *p, size_t more);
void parcel_free(parcel *p);

/* An output like the caller's, to be handed over once all ranks have succeeded. Its data is for
 * free(). It has room for `most`, or less if the caller's has. */
sheaf_status output_aside(const sheaf_output *callers, size_t most, sheaf_output *aside);
void output_hand_over(const sheaf_output *aside, sheaf_status status, sheaf_output *callers);

#endif
