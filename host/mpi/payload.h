/* A *payload* is an accumulator, a table or a grid that is sent in its saved form. */
#ifndef SHEAF_MPI_PAYLOAD_H
#define SHEAF_MPI_PAYLOAD_H

#include "mpi/support.h"

/* At most one of the three is set. */
typedef struct payload {
    sheaf_acc *acc;
    sheaf_table *table;
    sheaf_grid *grid;
} payload;

/* Appends the size of the payload's saved form, and then that form. */
sheaf_status payload_pack(payload c, message_buffer *p);

/* Decodes a payload of the same kind and function as `own` at `next`, and advances `next`. It is
 * merged into `total`, or becomes the total if there is none yet. */
sheaf_status payload_unpack(payload own, const char **next, payload *total);

void payload_swap(payload a, payload b);
void payload_free(payload *c);

#endif
