#include "mpi/shuffle.h"

sheaf_status shuffle_begin(const call *c, shuffle *s)
{
    *s = (shuffle){zeros(2 * (size_t)c->size, sizeof(uint64_t))};
    if (!s->sent_sizes)
        return SHEAF_ERR_MEMORY;
    s->received_sizes = s->sent_sizes + c->size;
    return SHEAF_OK;
}

void shuffle_end(shuffle *s)
{
    free(s->sent_sizes);
    parcel_free(&s->sent);
}

static size_t total_of(const uint64_t *sizes, int count)
{
    size_t total = 0;
    for (int i = 0; i < count; i++)
        total += sizes[i];
    return total;
}

/* In each turn a rank sends one further up the ring, and receives from one further down. */
static sheaf_status go_round(const call *c, const shuffle *s, parcel received)
{
    int to = c->rank;
    int from = to;
    size_t sent_at = total_of(s->sent_sizes, to);
    size_t received_end = total_of(s->received_sizes, from + 1);
    for (int turn = 0; turn < c->size; turn++) {
        received_end -= s->received_sizes[from];
        TRY(call_swap(c, to, s->sent.bytes + sent_at, s->sent_sizes[to], from,
                      received.bytes + received_end, s->received_sizes[from]));
        sent_at = to + 1 < c->size ? sent_at + s->sent_sizes[to] : 0;
        received_end = from > 0 ? received_end : received.size;
        to = (to + 1) % c->size;
        from = (from > 0 ? from : c->size) - 1;
    }
    return SHEAF_OK;
}

sheaf_status shuffle_run(call *c, sheaf_status status, const shuffle *s, parcel *received)
{
    TRY(call_connect(c));
    TRY(call_agree(c, status));
    TRY_MPI(MPI_Alltoall, s->sent_sizes, 1, MPI_UINT64_T, s->received_sizes, 1, MPI_UINT64_T,
            c->own);
    TRY(call_agree(c, parcel_extend(received, total_of(s->received_sizes, c->size))));
    return go_round(c, s, *received);
}
