#include "mpi/ballot.h"

#include <pthread.h>
#include <stdio.h>

#define EACH_IMAGE(i, offset, v)                                    \
    for (size_t i = 0, (offset) = sizeof(ballot); (i) < (v)->count; \
         (offset) += image_at((v)->accs[(i)++], offset))            \
        if (image_at((v)->accs[i], offset) > 0)

size_t image_at(const sheaf_acc *acc, size_t offset)
{
    const size_t size = sheaf_image_size(sheaf_acc_fn(acc));
    return offset + size <= LONGEST_MESSAGE ? size : 0;
}

size_t ballot_bytes(const voter *v)
{
    size_t bytes = sizeof(ballot);
    for (size_t i = 0; i < v->count; i++)
        bytes += image_at(v->accs[i], bytes);
    return bytes;
}

static void record(ballot *b, sheaf_status status, int rank)
{
    b->status = (int32_t)status;
    b->failed_rank = rank;
    (void)snprintf(b->message, sizeof b->message, "%s", status ? sheaf_last_error() : "");
}

void ballot_cast(const voter *v, sheaf_status status, ballot *message)
{
    *message = (ballot){v->print, v->print, v->rank, v->rank};
    EACH_IMAGE (i, offset, v)
        if (status == SHEAF_OK)
            status = sheaf_image_of(v->accs[i], (char *)message + offset);
    record(message, status, v->rank);
}

sheaf_status ballot_outcome(const ballot *message, const char *own_call)
{
    if (message->status != SHEAF_OK)
        return FAIL(message->status, "rank %d: %s", message->failed_rank, message->message);
    if (message->least_print != message->greatest_print)
        return FAIL(SHEAF_ERR_MISMATCH, "ranks %d and %d made unlike calls; this rank's is %s",
                    message->least_rank, message->greatest_rank, own_call);
    return SHEAF_OK;
}

void ballot_restore(const voter *v, const ballot *message)
{
    EACH_IMAGE (i, offset, v)
        (void)sheaf_image_restore(v->accs[i], (const char *)message + offset);
}

/* Ties go by rank, so that the order of MPI's merges cannot matter. */
static void merge_ballots(ballot *into, const ballot *b)
{
    if (b->least_print < into->least_print ||
        (b->least_print == into->least_print && b->least_rank < into->least_rank)) {
        into->least_print = b->least_print;
        into->least_rank = b->least_rank;
    }
    if (b->greatest_print > into->greatest_print ||
        (b->greatest_print == into->greatest_print && b->greatest_rank < into->greatest_rank)) {
        into->greatest_print = b->greatest_print;
        into->greatest_rank = b->greatest_rank;
    }
    if (b->status != SHEAF_OK && (into->status == SHEAF_OK || b->failed_rank < into->failed_rank)) {
        into->status = b->status;
        into->failed_rank = b->failed_rank;
        memcpy(into->message, b->message, sizeof into->message);
    }
}

static int voter_key = MPI_KEYVAL_INVALID;

static void make_voter_key(void)
{
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &voter_key, NULL);
}

/* The images mean something only if they come from ranks that made the very call that this one
 * did. */
// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
static void merge_messages(void *other, void *message, int *count, MPI_Datatype *type)
{
    ballot *into = message;
    const voter *v = NULL;
    int found = 0;
    merge_ballots(into, other);
    MPI_Type_get_attr(*type, voter_key, &v, &found);
    if (!found) {
        record(into, FAIL(SHEAF_ERR_MPI, "MPI gave the operation a different datatype"), 0);
        return;
    }
    if (into->least_print != v->print || into->greatest_print != v->print)
        return;
    EACH_IMAGE (i, offset, v) {
        if (into->status != SHEAF_OK)
            return;
        const sheaf_status status = sheaf_image_merge(
            sheaf_acc_fn(v->accs[i]), (char *)message + offset, (const char *)other + offset);
        if (status != SHEAF_OK)
            record(into, status, v->rank);
    }
}

sheaf_status box_open(const voter *v, size_t bytes, ballot_box *box)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_voter_key);
    *box = (ballot_box){MPI_DATATYPE_NULL, MPI_OP_NULL};
    TRY_MPI(MPI_Type_contiguous, (int)(bytes / sizeof(uint64_t)), MPI_UINT64_T, &box->type);
    TRY_MPI(MPI_Type_commit, &box->type);
    TRY_MPI(MPI_Type_set_attr, box->type, voter_key, (void *)v);
    TRY_MPI(MPI_Op_create, merge_messages, true, &box->op);
    return SHEAF_OK;
}

void box_close(ballot_box *box)
{
    if (box->type != MPI_DATATYPE_NULL)
        MPI_Type_free(&box->type);
    if (box->op != MPI_OP_NULL)
        MPI_Op_free(&box->op);
}
