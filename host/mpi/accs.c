/* Allreduce and reduce of accumulators. */
#include "mpi/accs.h"

/* Counts those that have no image in the message, and lists them unless `rest` is null. */
static size_t list_the_rest(const voter *v, cargo *rest)
{
    size_t found = 0;
    for (size_t i = 0, offset = sizeof(ballot); i < v->count; i++) {
        const size_t size = image_at(v->accs[i], offset);
        if (size == 0 && rest)
            rest[found] = (cargo){v->accs[i]};
        found += size == 0;
        offset += size;
    }
    return found;
}

static sheaf_status merge_the_rest(const call *c, int root)
{
    const size_t count = list_the_rest(&c->voter, NULL);
    if (count == 0)
        return SHEAF_OK;
    cargo *rest = zeros(count, sizeof *rest);
    list_the_rest(&c->voter, rest);
    const sheaf_status status =
        merge_along_tree(c, rest ? SHEAF_OK : SHEAF_ERR_MEMORY, rest, count, root);
    free(rest);
    return status;
}

sheaf_status reduce_accs(call *c, sheaf_status status, sheaf_acc *const *accs, size_t count,
                         int root)
{
    if (status == SHEAF_OK)
        status = call_note_accs(c, accs, count);
    c->voter.accs = accs;
    c->voter.count = count;
    TRY(call_open(c, status));
    TRY(merge_the_rest(c, root));
    if (root == EVERY_RANK || root == c->voter.rank)
        ballot_restore(&c->voter, c->channel->message);
    return SHEAF_OK;
}

sheaf_status sheaf_mpi_allreduce(sheaf_acc *const *accs, size_t count, MPI_Comm comm)
{
    call c;
    TRY(call_begin(&c, comm, __func__));
    return reduce_accs(&c, SHEAF_OK, accs, count, EVERY_RANK);
}

/* This is an allreduce too, since every rank must learn of a failure. */
sheaf_status sheaf_mpi_reduce(sheaf_acc *const *accs, size_t count, int root, MPI_Comm comm)
{
    call c;
    TRY(call_begin(&c, comm, __func__));
    call_note_number(&c, root);
    const sheaf_status status =
        root >= 0 && root < c.size
            ? SHEAF_OK
            : FAIL(SHEAF_ERR_ARGUMENT, "the root is %d, and the ranks are 0 to %d", root,
                   c.size - 1);
    return reduce_accs(&c, status, accs, count, root);
}
