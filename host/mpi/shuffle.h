/* An all-to-all exchange. Every rank sends a range of one buffer to each rank, and receives their
 * ranges end to end, in the order of the ranks. */
#ifndef SHEAF_MPI_SHUFFLE_H
#define SHEAF_MPI_SHUFFLE_H

#include "mpi/call.h"

typedef struct shuffle {
    uint64_t *sent_sizes, *received_sizes; /* for each rank */
    message_buffer sent;
} shuffle;

/* shuffle_end must be called even if shuffle_begin fails. */
sheaf_status shuffle_begin(const call *c, shuffle *s);
void shuffle_end(shuffle *s);

/* The call must have opened. It returns the same status on every rank. */
sheaf_status shuffle_run(call *c, sheaf_status status, const shuffle *s, message_buffer *received);

#endif
