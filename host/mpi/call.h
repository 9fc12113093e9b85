/* One collective call. It opens with an allreduce that compares the ranks' calls, and that has the
 * same length whatever they are. A rank that fails then goes on taking part, and passes its status
 * to the next agreement. */
#ifndef SHEAF_MPI_CALL_H
#define SHEAF_MPI_CALL_H

#include "mpi/ballot.h"

/* What is kept with a communicator. All but the memory's address is the same on every rank. */
typedef struct channel {
    MPI_Comm own; /* a duplicate for messages between pairs, once one is needed */
    ballot *message;
    size_t room, length;
    size_t recent_calls, recent_most;
} channel;

typedef struct call {
    MPI_Comm comm;
    int size;
    voter voter;
    channel *channel;
    char text[160];
} call;

/* This fails only if the call cannot communicate at all. */
sheaf_status call_begin(call *c, MPI_Comm comm, const char *name);

/* Each adds to what the ranks must have in common. */
void call_note(call *c, const void *bytes, size_t size);
void call_note_number(call *c, int64_t number);
void call_note_fn(call *c, const sheaf_fn *fn);
sheaf_status call_note_accs(call *c, sheaf_acc *const *accs, size_t count);

/* Both give every rank the same status. Opening also merges the voter's images, into the channel's
 * message. */
sheaf_status call_open(call *c, sheaf_status status);
sheaf_status call_agree(const call *c, sheaf_status status);

/* After opening, makes the channel's own communicator ready. */
sheaf_status call_connect(const call *c);

/* Sends and receives at once, any number of bytes. */
sheaf_status call_swap(const call *c, int to, const void *sent, size_t sent_size, int from,
                       void *received, size_t received_size);

#endif
