#include "mpi/operations.h"

#include <pthread.h>

/* Ties go by rank, so that the order of MPI's merges cannot matter. */
static void merge_headers(message_header *into, const message_header *h)
{
    if (h->least_fingerprint < into->least_fingerprint ||
        (h->least_fingerprint == into->least_fingerprint && h->least_rank < into->least_rank)) {
        into->least_fingerprint = h->least_fingerprint;
        into->least_rank = h->least_rank;
    }
    if (h->greatest_fingerprint > into->greatest_fingerprint ||
        (h->greatest_fingerprint == into->greatest_fingerprint &&
         h->greatest_rank < into->greatest_rank)) {
        into->greatest_fingerprint = h->greatest_fingerprint;
        into->greatest_rank = h->greatest_rank;
    }
    if (h->status != SHEAF_OK && (into->status == SHEAF_OK || h->failed_rank < into->failed_rank)) {
        into->status = h->status;
        into->failed_rank = h->failed_rank;
    }
}

// NOLINTBEGIN(readability-non-const-parameter): MPI fixes the signatures
static void merge_opening(void *other, void *pages, int *count, MPI_Datatype *type)
{
    for (size_t at = 0; at < (size_t)*count * SHEAF_PAGE_WORDS; at += SHEAF_PAGE_WORDS) {
        uint64_t *ours = (uint64_t *)pages + at;
        const uint64_t *theirs = (const uint64_t *)other + at;
        merge_headers((message_header *)ours, (const message_header *)theirs);
        sheaf_packet_merge(ours + HEADER_WORDS, theirs + HEADER_WORDS,
                           SHEAF_PAGE_WORDS - HEADER_WORDS);
    }
}

static void merge_pages(void *other, void *pages, int *count, MPI_Datatype *type)
{
    for (size_t at = 0; at < (size_t)*count * SHEAF_PAGE_WORDS; at += SHEAF_PAGE_WORDS)
        sheaf_packet_merge((uint64_t *)pages + at, (const uint64_t *)other + at, SHEAF_PAGE_WORDS);
}
// NOLINTEND(readability-non-const-parameter)

/* The operations are shared, and freed with their last *holder*: a communicator with an attribute
 * whose delete callback releases them. */
static struct {
    pthread_mutex_t lock;
    size_t holders;
    int holder_key;
    operations made;
} shared = {PTHREAD_MUTEX_INITIALIZER};

static int free_duplicate(MPI_Comm comm, int key, void *handle, void *unused)
{
    int ended = 0;
    MPI_Finalized(&ended);
    if (ended)
        return MPI_SUCCESS;
    MPI_Comm duplicate = MPI_Comm_f2c((MPI_Fint)(intptr_t)handle);
    return MPI_Comm_free(&duplicate);
}

static void free_operations(void)
{
    operations *o = &shared.made;
    if (o->page != MPI_DATATYPE_NULL)
        MPI_Type_free(&o->page);
    if (o->merge_opening != MPI_OP_NULL)
        MPI_Op_free(&o->merge_opening);
    if (o->merge_pages != MPI_OP_NULL)
        MPI_Op_free(&o->merge_pages);
    if (o->duplicate_key != MPI_KEYVAL_INVALID)
        MPI_Comm_free_keyval(&o->duplicate_key);
    if (shared.holder_key != MPI_KEYVAL_INVALID)
        MPI_Comm_free_keyval(&shared.holder_key);
}

static int drop_holder(MPI_Comm comm, int key, void *value, void *unused)
{
    pthread_mutex_lock(&shared.lock);
    if (--shared.holders == 0)
        free_operations();
    pthread_mutex_unlock(&shared.lock);
    return MPI_SUCCESS;
}

static sheaf_status make_operations(void)
{
    operations *o = &shared.made;
    *o = (operations){MPI_DATATYPE_NULL, MPI_OP_NULL, MPI_OP_NULL, MPI_KEYVAL_INVALID};
    shared.holder_key = MPI_KEYVAL_INVALID;
    TRY_MPI(MPI_Type_contiguous, SHEAF_PAGE_WORDS, MPI_UINT64_T, &o->page);
    TRY_MPI(MPI_Type_commit, &o->page);
    TRY_MPI(MPI_Op_create, merge_opening, true, &o->merge_opening);
    TRY_MPI(MPI_Op_create, merge_pages, true, &o->merge_pages);
    TRY_MPI(MPI_Comm_create_keyval, MPI_COMM_NULL_COPY_FN, free_duplicate, &o->duplicate_key, NULL);
    TRY_MPI(MPI_Comm_create_keyval, MPI_COMM_NULL_COPY_FN, drop_holder, &shared.holder_key, NULL);
    return SHEAF_OK;
}

static sheaf_status hold(MPI_Comm holder)
{
    void *value = NULL;
    int is_held = 0;
    TRY(shared.holders == 0 ? make_operations() : SHEAF_OK);
    TRY_MPI(MPI_Comm_get_attr, holder, shared.holder_key, &value, &is_held);
    if (!is_held)
        TRY_MPI(MPI_Comm_set_attr, holder, shared.holder_key, NULL);
    shared.holders += !is_held;
    return SHEAF_OK;
}

bool world_is_running(void)
{
    int begun = 0;
    int ended = 0;
    MPI_Initialized(&begun);
    MPI_Finalized(&ended);
    return begun && !ended;
}

/* MPI_Finalize frees MPI_COMM_SELF first, while every call still works. */
sheaf_status operations_for(MPI_Comm comm, operations *found)
{
    pthread_mutex_lock(&shared.lock);
    const sheaf_status status = hold(world_is_running() ? MPI_COMM_SELF : comm);
    if (shared.holders == 0)
        free_operations();
    *found = shared.made;
    pthread_mutex_unlock(&shared.lock);
    return status;
}
