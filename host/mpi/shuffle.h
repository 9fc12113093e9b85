/* Every rank sends each a stretch of one parcel, and gets theirs end to end, by rank. */
#ifndef SHEAF_MPI_SHUFFLE_H
#define SHEAF_MPI_SHUFFLE_H

#include "mpi/call.h"

typedef struct shuffle {
    uint64_t *sent_sizes, *received_sizes; /* for each rank */
    parcel sent;
} shuffle;

/* The end is due even if the beginning fails. */
sheaf_status shuffle_begin(const call *c, shuffle *s);
void shuffle_end(shuffle *s);

/* In a call that has opened. It gives every rank the same status. */
sheaf_status shuffle_run(call *c, sheaf_status status, const shuffle *s, parcel *received);

#endif
