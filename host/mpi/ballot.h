/* The message of an MPI_Allreduce: each rank's *ballot*, and then the images of its fixed states.
 *
 * MPI needs the same length on every rank, and gives an operation no way to fail. So the length is
 * settled beforehand, and the ballot carries what went wrong. */
#ifndef SHEAF_MPI_BALLOT_H
#define SHEAF_MPI_BALLOT_H

#include "mpi/support.h"

typedef struct ballot {
    /* The extremes of the ranks' fingerprints of their calls, and who had them. */
    _Alignas(SHEAF_IMAGE_ALIGNMENT) uint64_t least_print;
    uint64_t greatest_print;
    int32_t least_rank, greatest_rank;
    /* Of the lowest rank that failed. */
    int32_t status, failed_rank;
    char message[224];
} ballot;

/* One rank's side of the message. */
typedef struct voter {
    int rank;
    uint64_t print;
    sheaf_acc *const *accs;
    size_t count;
} voter;

/* The size of the accumulator's image if it goes in the message at `offset`, and otherwise 0. */
size_t image_at(const sheaf_acc *acc, size_t offset);
size_t ballot_bytes(const voter *v);

/* A failure is cast with this thread's last error, and no images. */
void ballot_cast(const voter *v, sheaf_status status, ballot *message);
sheaf_status ballot_outcome(const ballot *message, const char *own_call);
void ballot_restore(const voter *v, const ballot *message);

/* How MPI sees the message: one element, so that the operation never gets a piece of it. */
typedef struct ballot_box {
    MPI_Datatype type;
    MPI_Op op;
} ballot_box;

/* The voter must outlive the box. */
sheaf_status box_open(const voter *v, size_t bytes, ballot_box *box);
void box_close(ballot_box *box);

#endif
