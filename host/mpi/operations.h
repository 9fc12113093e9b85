/* Sheaf's datatype, which is a page of a packet, and its two operations.
 *
 * MPI may call an operation on any number of whole pages, or on none, and gives it no way to fail.
 * So pages describe themselves, and the first page of a call has a header that carries what went
 * wrong. */
#ifndef SHEAF_MPI_OPERATIONS_H
#define SHEAF_MPI_OPERATIONS_H

#include "mpi/support.h"

enum { PAGE_BYTES = SHEAF_PAGE_WORDS * sizeof(uint64_t) };

typedef struct message_header {
    /* The least and the greatest of the ranks' fingerprints, and the ranks that had them. */
    uint64_t least_fingerprint, greatest_fingerprint;
    int32_t least_rank, greatest_rank;
    /* The status and the number of the lowest rank that failed. */
    int32_t status, failed_rank;
} message_header;

enum { HEADER_WORDS = sizeof(message_header) / sizeof(uint64_t) };

typedef struct operations {
    MPI_Datatype page;
    MPI_Op merge_opening, merge_pages; /* with a header, and without */
    /* The key of the attribute in which a communicator keeps Sheaf's duplicate of it. */
    int duplicate_key;
} operations;

/* They are made once, and last until MPI_Finalize. Without MPI_Init they last until every
 * communicator that was given here has been freed. */
sheaf_status operations_for(MPI_Comm comm, operations *found);

/* Between MPI_Init and MPI_Finalize. */
bool world_is_running(void);

#endif
