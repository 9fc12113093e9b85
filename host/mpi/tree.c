#include "mpi/tree.h"

typedef struct tree_merge {
    call *call;
    const payload *own, *results;
    payload *totals;
    size_t count;
    int root;
    size_t place; /* this rank's number, counted from the root */
    message_buffer message;
    sheaf_status status;
    /* This rank or another has failed, so only empty messages are sent. */
    bool has_failed;
} tree_merge;

static int rank_at(const tree_merge *t, size_t place)
{
    return (int)((place + (size_t)t->root) % (size_t)t->call->size);
}

static void record_status(tree_merge *t, sheaf_status status)
{
    t->status = t->status != SHEAF_OK ? t->status : status;
    t->has_failed |= status != SHEAF_OK;
}

static void pack(tree_merge *t, const payload *all)
{
    t->message.size = 0;
    for (size_t i = 0; i < t->count && !t->has_failed; i++)
        record_status(t, payload_pack(all[i], &t->message));
}

static void unpack(tree_merge *t)
{
    const char *next = t->message.bytes;
    for (size_t i = 0; i < t->count && !t->has_failed; i++)
        record_status(t, payload_unpack(t->own[i], &next, &t->totals[i]));
}

static void free_totals(tree_merge *t)
{
    for (size_t i = 0; t->totals && i < t->count; i++)
        payload_free(&t->totals[i]);
}

/* The sender offers a size, and the receiver replies with the bytes that it will take: all, or none
 * if it has no memory. */
static sheaf_status send_to(const tree_merge *t, size_t place)
{
    const int rank = rank_at(t, place);
    const size_t offered = t->has_failed ? 0 : t->message.size;
    size_t taken = 0;
    TRY(call_send_receive(t->call, rank, &offered, sizeof offered, rank, &taken, sizeof taken));
    return call_send_receive(t->call, rank, t->message.bytes, taken, rank, NULL, 0);
}

static sheaf_status receive_from(tree_merge *t, size_t place)
{
    const int rank = rank_at(t, place);
    size_t size = 0;
    TRY(call_send_receive(t->call, rank, NULL, 0, rank, &size, sizeof size));
    t->has_failed |= size == 0;
    t->message.size = 0;
    if (!t->has_failed)
        record_status(t, message_buffer_extend(&t->message, size));
    TRY(call_send_receive(t->call, rank, &t->message.size, sizeof size, rank, NULL, 0));
    return call_send_receive(t->call, rank, NULL, 0, rank, t->message.bytes, t->message.size);
}

/* Returns the span of places in this place's subtree. Its children are itself plus each power of
 * two below the span, and its parent is itself minus the span. */
static size_t subtree_span(const tree_merge *t)
{
    return t->place > 0 ? t->place & (0 - t->place) : (size_t)1 << bits_in((size_t)t->call->size);
}

static sheaf_status merge_up(tree_merge *t)
{
    pack(t, t->own);
    for (size_t distance = 1;
         distance < subtree_span(t) && t->place + distance < (size_t)t->call->size; distance *= 2) {
        if (distance == 1)
            unpack(t);
        TRY(receive_from(t, t->place + distance));
        unpack(t);
    }
    if (subtree_span(t) > 1 && t->place + 1 < (size_t)t->call->size)
        pack(t, t->totals);
    free_totals(t);
    return t->place > 0 ? send_to(t, t->place - subtree_span(t)) : SHEAF_OK;
}

static sheaf_status broadcast_down(tree_merge *t)
{
    if (t->place > 0)
        TRY(receive_from(t, t->place - subtree_span(t)));
    for (size_t distance = subtree_span(t) / 2; distance > 0; distance /= 2)
        if (t->place + distance < (size_t)t->call->size)
            TRY(send_to(t, t->place + distance));
    return SHEAF_OK;
}

/* The root decodes its result from the same bytes as the other ranks, so that all get the same
 * state. */
static sheaf_status run(tree_merge *t, bool to_every_rank)
{
    TRY(call_duplicate_comm(t->call));
    TRY(merge_up(t));
    if (to_every_rank)
        TRY(broadcast_down(t));
    const bool gets_totals = to_every_rank || t->place == 0;
    if (gets_totals)
        unpack(t);
    TRY(call_agree(t->call, t->status));
    for (size_t i = 0; i < t->count && gets_totals && !t->has_failed; i++)
        payload_swap(t->results[i], t->totals[i]);
    return SHEAF_OK;
}

sheaf_status merge_along_tree(call *c, const payload *own, const payload *results, size_t count,
                              int root)
{
    tree_merge t = {c,       own,
                    results, allocate_zeroed(count, sizeof(payload)),
                    count,   root == EVERY_RANK ? 0 : root};
    t.place = (size_t)(c->rank - t.root) + (c->rank < t.root ? (size_t)c->size : 0);
    record_status(&t, t.totals ? SHEAF_OK : SHEAF_ERR_MEMORY);
    const sheaf_status status = run(&t, root == EVERY_RANK);
    free_totals(&t);
    free(t.totals);
    message_buffer_free(&t.message);
    return status;
}
