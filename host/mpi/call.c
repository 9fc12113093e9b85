#include "mpi/call.h"

#include <stdio.h>

#include "common/hash.h"
#include "core/checksum.h"

/* MPI 4 can also give communicators from a session, with no MPI_Init. */
static bool is_usable(MPI_Comm comm)
{
    return world_is_running() || (MPI_VERSION >= 4 && comm != MPI_COMM_NULL &&
                                  comm != MPI_COMM_WORLD && comm != MPI_COMM_SELF);
}

sheaf_status call_begin(call *c, MPI_Comm comm, const char *name)
{
    int is_inter = 0;
    *c = (call){comm, MPI_COMM_NULL};
    if (!is_usable(comm))
        return FAIL(SHEAF_ERR_MPI, "%s must come between MPI_Init and MPI_Finalize", name);
    if (comm == MPI_COMM_NULL)
        return FAIL(SHEAF_ERR_ARGUMENT, "%s: the communicator is null", name);
    TRY_MPI(MPI_Comm_test_inter, comm, &is_inter);
    if (is_inter)
        return FAIL(SHEAF_ERR_UNSUPPORTED, "%s does not take an intercommunicator", name);
    TRY_MPI(MPI_Comm_rank, comm, &c->rank);
    TRY_MPI(MPI_Comm_size, comm, &c->size);
    TRY(operations_for(comm, &c->operations));
    (void)snprintf(c->text, sizeof c->text, "%s", name);
    fingerprint_bytes(c, name, strlen(name));
    fingerprint_bytes(c, sheaf_version(), strlen(sheaf_version()));
    return SHEAF_OK;
}

void fingerprint_number(call *c, int64_t number)
{
    c->fingerprint = scrambled(c->fingerprint + GOLDEN) ^ (uint64_t)number;
}

void fingerprint_bytes(call *c, const void *bytes, size_t size)
{
    fingerprint_number(c, (int64_t)checksum_of(bytes, size));
}

void fingerprint_fn(call *c, const sheaf_fn *fn)
{
    const char *description = sheaf_fn_describe(fn);
    const size_t used = strlen(c->text);
    fingerprint_bytes(c, description, strlen(description));
    fingerprint_number(c, sheaf_fn_input_type(fn));
    fingerprint_number(c, (int64_t)sheaf_image_size(fn));
    if (used + 1 < sizeof c->text)
        (void)snprintf(c->text + used, sizeof c->text - used, "; %s of %s", description,
                       sheaf_type_name(sheaf_fn_input_type(fn)));
}

sheaf_status fingerprint_root(call *c, int root)
{
    fingerprint_number(c, root);
    return root >= 0 && root < c->size
               ? SHEAF_OK
               : FAIL(SHEAF_ERR_ARGUMENT, "the root is %d, and the ranks are 0 to %d", root,
                      c->size - 1);
}

sheaf_status fingerprint_accs(call *c, sheaf_acc *const *accs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!accs || !accs[i])
            return FAIL(SHEAF_ERR_ARGUMENT, "accumulator %zu is null", i);
        fingerprint_fn(c, sheaf_acc_fn(accs[i]));
    }
    return SHEAF_OK;
}

static sheaf_status share_failure(const call *c, const message_header *h)
{
    char message[PAGE_BYTES] = "";
    (void)snprintf(message, sizeof message, "%s", sheaf_last_error());
    TRY_MPI(MPI_Bcast, message, sizeof message, MPI_CHAR, h->failed_rank, c->comm);
    return FAIL((sheaf_status)h->status, "rank %d: %s", h->failed_rank, message);
}

sheaf_status call_open_with(const call *c, sheaf_status status, uint64_t *page)
{
    message_header h = {c->fingerprint, c->fingerprint, c->rank, c->rank, (int32_t)status, c->rank};
    memcpy(page, &h, sizeof h);
    TRY_MPI(MPI_Allreduce, MPI_IN_PLACE, page, 1, c->operations.page, c->operations.merge_opening,
            c->comm);
    memcpy(&h, page, sizeof h);
    if (h.status != SHEAF_OK)
        return share_failure(c, &h);
    if (h.least_fingerprint != h.greatest_fingerprint)
        return FAIL(SHEAF_ERR_MISMATCH, "ranks %d and %d made unlike calls; this rank's is %s",
                    h.least_rank, h.greatest_rank, c->text);
    return status;
}

sheaf_status call_agree(const call *c, sheaf_status status)
{
    return call_open_with(c, status, (uint64_t[SHEAF_PAGE_WORDS]){0});
}

sheaf_status call_merge_pages(const call *c, uint64_t *words, size_t pages)
{
    const size_t most = LONGEST_MESSAGE / PAGE_BYTES;
    for (size_t done = 0; done < pages; done += most)
        TRY_MPI(MPI_Allreduce, MPI_IN_PLACE, words + done * SHEAF_PAGE_WORDS,
                (int)lesser(most, pages - done), c->operations.page, c->operations.merge_pages,
                c->comm);
    return SHEAF_OK;
}

/* The attribute is the duplicate's Fortran handle, which needs no memory. */
sheaf_status call_duplicate_comm(call *c)
{
    void *handle = NULL;
    int found = 0;
    TRY_MPI(MPI_Comm_get_attr, c->comm, c->operations.duplicate_key, &handle, &found);
    if (found) {
        c->private_comm = MPI_Comm_f2c((MPI_Fint)(intptr_t)handle);
        return SHEAF_OK;
    }
    TRY_MPI(MPI_Comm_dup, c->comm, &c->private_comm);
    TRY_MPI(MPI_Comm_set_attr, c->comm, c->operations.duplicate_key,
            (void *)(intptr_t)MPI_Comm_c2f(c->private_comm)); // NOLINT(*-no-int-to-ptr)
    return SHEAF_OK;
}

sheaf_status call_send_receive(const call *c, int to, const void *sent, size_t sent_size, int from,
                               void *received, size_t received_size)
{
    for (size_t done = 0; done < greater(sent_size, received_size); done += LONGEST_MESSAGE) {
        const size_t out = lesser(sent_size - lesser(done, sent_size), LONGEST_MESSAGE);
        const size_t in = lesser(received_size - lesser(done, received_size), LONGEST_MESSAGE);
        TRY_MPI(MPI_Sendrecv, out ? (const char *)sent + done : NULL, (int)out, MPI_BYTE,
                out ? to : MPI_PROC_NULL, 0, in ? (char *)received + done : NULL, (int)in, MPI_BYTE,
                in ? from : MPI_PROC_NULL, 0, c->private_comm, MPI_STATUS_IGNORE);
    }
    return SHEAF_OK;
}
