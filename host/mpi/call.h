/* One collective call. It *opens* with an allreduce that compares the fingerprints of the ranks'
 * calls. That message is always one page, so even mismatched calls complete it. A rank that fails
 * later keeps taking part in the communication, and reports its status at the next call_agree. */
#ifndef SHEAF_MPI_CALL_H
#define SHEAF_MPI_CALL_H

#include "mpi/operations.h"

typedef struct call {
    MPI_Comm comm;
    /* A duplicate of `comm` for point-to-point messages, which call_duplicate_comm sets. */
    MPI_Comm private_comm;
    int rank, size;
    operations operations;
    uint64_t fingerprint;
    char text[160];
} call;

/* This fails only if the call cannot communicate at all. */
sheaf_status call_begin(call *c, MPI_Comm comm, const char *name);

/* Each adds something that must be equal on all ranks to the call's fingerprint. */
void fingerprint_bytes(call *c, const void *bytes, size_t size);
void fingerprint_number(call *c, int64_t number);
void fingerprint_fn(call *c, const sheaf_fn *fn);
sheaf_status fingerprint_root(call *c, int root);
sheaf_status fingerprint_accs(call *c, sheaf_acc *const *accs, size_t count);

/* Both return the same status on every rank. The first also fills in the header of a page, and
 * merges the page across the ranks. */
sheaf_status call_open_with(const call *c, sheaf_status status, uint64_t *page);
sheaf_status call_agree(const call *c, sheaf_status status);

/* Both need a call that has opened. The first merges more pages, and the second finds or makes the
 * duplicate communicator. */
sheaf_status call_merge_pages(const call *c, uint64_t *words, size_t pages);
sheaf_status call_duplicate_comm(call *c);

/* Sends and receives at once, any number of bytes. */
sheaf_status call_send_receive(const call *c, int to, const void *sent, size_t sent_size, int from,
                               void *received, size_t received_size);

#endif
