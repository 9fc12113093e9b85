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
    call_note(c, name, strlen(name));
    call_note(c, sheaf_version(), strlen(sheaf_version()));
    return SHEAF_OK;
}

void call_note_number(call *c, int64_t number)
{
    c->fingerprint = scrambled(c->fingerprint + GOLDEN) ^ (uint64_t)number;
}

void call_note(call *c, const void *bytes, size_t size)
{
    call_note_number(c, (int64_t)checksum_of(bytes, size));
}

void call_note_fn(call *c, const sheaf_fn *fn)
{
    const char *description = sheaf_fn_describe(fn);
    const size_t used = strlen(c->text);
    call_note(c, description, strlen(description));
    call_note_number(c, sheaf_fn_input_type(fn));
    call_note_number(c, (int64_t)sheaf_image_size(fn));
    if (used + 1 < sizeof c->text)
        (void)snprintf(c->text + used, sizeof c->text - used, "; %s of %s", description,
                       sheaf_type_name(sheaf_fn_input_type(fn)));
}

sheaf_status call_note_root(call *c, int root)
{
    call_note_number(c, root);
    return root >= 0 && root < c->size
               ? SHEAF_OK
               : FAIL(SHEAF_ERR_ARGUMENT, "the root is %d, and the ranks are 0 to %d", root,
                      c->size - 1);
}

sheaf_status call_note_accs(call *c, sheaf_acc *const *accs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!accs || !accs[i])
            return FAIL(SHEAF_ERR_ARGUMENT, "accumulator %zu is null", i);
        call_note_fn(c, sheaf_acc_fn(accs[i]));
    }
    return SHEAF_OK;
}

static sheaf_status share_failure(const call *c, const call_header *h)
{
    char message[PAGE_BYTES] = "";
    (void)snprintf(message, sizeof message, "%s", sheaf_last_error());
    TRY_MPI(MPI_Bcast, message, sizeof message, MPI_CHAR, h->failed_rank, c->comm);
    return FAIL((sheaf_status)h->status, "rank %d: %s", h->failed_rank, message);
}

sheaf_status call_open_with(const call *c, sheaf_status status, uint64_t *page)
{
    call_header h = {c->fingerprint, c->fingerprint, c->rank, c->rank, (int32_t)status, c->rank};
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
sheaf_status call_connect(call *c)
{
    void *handle = NULL;
    int found = 0;
    TRY_MPI(MPI_Comm_get_attr, c->comm, c->operations.duplicate_key, &handle, &found);
    if (found) {
        c->own = MPI_Comm_f2c((MPI_Fint)(intptr_t)handle);
        return SHEAF_OK;
    }
    TRY_MPI(MPI_Comm_dup, c->comm, &c->own);
    TRY_MPI(MPI_Comm_set_attr, c->comm, c->operations.duplicate_key,
            (void *)(intptr_t)MPI_Comm_c2f(c->own)); // NOLINT(*-no-int-to-ptr)
    return SHEAF_OK;
}

sheaf_status call_swap(const call *c, int to, const void *sent, size_t sent_size, int from,
                       void *received, size_t received_size)
{
    for (size_t done = 0; done < greater(sent_size, received_size); done += LONGEST_MESSAGE) {
        const size_t out = lesser(sent_size - lesser(done, sent_size), LONGEST_MESSAGE);
        const size_t in = lesser(received_size - lesser(done, received_size), LONGEST_MESSAGE);
        TRY_MPI(MPI_Sendrecv, out ? (const char *)sent + done : NULL, (int)out, MPI_BYTE,
                out ? to : MPI_PROC_NULL, 0, in ? (char *)received + done : NULL, (int)in, MPI_BYTE,
                in ? from : MPI_PROC_NULL, 0, c->own, MPI_STATUS_IGNORE);
    }
    return SHEAF_OK;
}
