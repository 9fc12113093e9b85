#include "mpi/shuffle.h"

sheaf_status shuffle_begin(const call *c, shuffle *s)
{
    *s = (shuffle){allocate_zeroed(2 * (size_t)c->size, sizeof(uint64_t))};
    if (!s->sent_sizes)
        return SHEAF_ERR_MEMORY;
    s->received_sizes = s->sent_sizes + c->size;
    return SHEAF_OK;
}

void shuffle_end(shuffle *s)
{
    free(s->sent_sizes);
    message_buffer_free(&s->sent);
}

static size_t total_of(const uint64_t *sizes, int count)
{
    size_t total = 0;
    for (int i = 0; i < count; i++)
        total += sizes[i];
    return total;
}

/* In turn k a rank sends to the rank k above it, and receives from the rank k below it, modulo
 * their number. */
static sheaf_status exchange_around_ring(const call *c, const shuffle *s, message_buffer received)
{
    int to = c->rank;
    int from = to;
    size_t sent_at = total_of(s->sent_sizes, to);
    size_t received_end = total_of(s->received_sizes, from + 1);
    for (int turn = 0; turn < c->size; turn++) {
        received_end -= s->received_sizes[from];
        TRY(call_send_receive(c, to, s->sent.bytes + sent_at, s->sent_sizes[to], from,
                              received.bytes + received_end, s->received_sizes[from]));
        sent_at = to + 1 < c->size ? sent_at + s->sent_sizes[to] : 0;
        received_end = from > 0 ? received_end : received.size;
        to = (to + 1) % c->size;
        from = (from > 0 ? from : c->size) - 1;
    }
    return SHEAF_OK;
}

sheaf_status shuffle_run(call *c, sheaf_status status, const shuffle *s, message_buffer *received)
{
    TRY(call_duplicate_comm(c));
    TRY(call_agree(c, status));
    TRY_MPI(MPI_Alltoall, s->sent_sizes, 1, MPI_UINT64_T, s->received_sizes, 1, MPI_UINT64_T,
            c->private_comm);
    TRY(call_agree(c, message_buffer_extend(received, total_of(s->received_sizes, c->size))));
    return exchange_around_ring(c, s, *received);
}
