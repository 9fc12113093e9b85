/* One collective call. It opens with an allreduce that compares the ranks' calls, and that is
 * one page whatever they are. A rank that fails then goes on taking part, and passes its status
 * to the next agreement. */
#ifndef SHEAF_MPI_CALL_H
#define SHEAF_MPI_CALL_H

#include "mpi/operations.h"

typedef struct call {
    MPI_Comm comm;
    MPI_Comm own; /* a duplicate for messages between pairs, once it has connected */
    int rank, size;
    operations operations;
    uint64_t fingerprint;
    char text[160];
} call;

/* This fails only if the call cannot communicate at all. */
sheaf_status call_begin(call *c, MPI_Comm comm, const char *name);

/* Each adds to what the ranks must have in common. */
void call_note(call *c, const void *bytes, size_t size);
void call_note_number(call *c, int64_t number);
void call_note_fn(call *c, const sheaf_fn *fn);
sheaf_status call_note_root(call *c, int root);
sheaf_status call_note_accs(call *c, sheaf_acc *const *accs, size_t count);

/* Both give every rank the same status. The first also merges a page, whose header it fills in. */
sheaf_status call_open_with(const call *c, sheaf_status status, uint64_t *page);
sheaf_status call_agree(const call *c, sheaf_status status);

/* After opening: merges more pages; and makes the call's own communicator ready. */
sheaf_status call_merge_pages(const call *c, uint64_t *words, size_t pages);
sheaf_status call_connect(call *c);

/* Sends and receives at once, any number of bytes. */
sheaf_status call_swap(const call *c, int to, const void *sent, size_t sent_size, int from,
                       void *received, size_t received_size);

#endif
