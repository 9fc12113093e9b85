#include "mpi/tree.h"

typedef struct climb {
    call *call;
    const cargo *own, *results;
    cargo *totals;
    size_t count;
    int root;
    size_t place; /* counted from the root */
    parcel parcel;
    sheaf_status status;
    bool is_lost; /* this rank or another has failed, so only empty parcels need pass */
} climb;

static int rank_at(const climb *t, size_t place)
{
    return (int)((place + (size_t)t->root) % (size_t)t->call->size);
}

static void note(climb *t, sheaf_status status)
{
    t->status = t->status != SHEAF_OK ? t->status : status;
    t->is_lost |= status != SHEAF_OK;
}

static void pack(climb *t, const cargo *all)
{
    t->parcel.size = 0;
    for (size_t i = 0; i < t->count && !t->is_lost; i++)
        note(t, cargo_pack(all[i], &t->parcel));
}

static void unpack(climb *t)
{
    const char *next = t->parcel.bytes;
    for (size_t i = 0; i < t->count && !t->is_lost; i++)
        note(t, cargo_unpack(t->own[i], &next, &t->totals[i]));
}

static void free_totals(climb *t)
{
    for (size_t i = 0; t->totals && i < t->count; i++)
        cargo_free(&t->totals[i]);
}

/* The receiver answers the size with as many bytes as it takes: all, or none if it has no room. */
static sheaf_status send_to(const climb *t, size_t place)
{
    const int rank = rank_at(t, place);
    const size_t offered = t->is_lost ? 0 : t->parcel.size;
    size_t taken = 0;
    TRY(call_swap(t->call, rank, &offered, sizeof offered, rank, &taken, sizeof taken));
    return call_swap(t->call, rank, t->parcel.bytes, taken, rank, NULL, 0);
}

static sheaf_status receive_from(climb *t, size_t place)
{
    const int rank = rank_at(t, place);
    size_t size = 0;
    TRY(call_swap(t->call, rank, NULL, 0, rank, &size, sizeof size));
    t->is_lost |= size == 0;
    t->parcel.size = 0;
    if (!t->is_lost)
        note(t, parcel_extend(&t->parcel, size));
    TRY(call_swap(t->call, rank, &t->parcel.size, sizeof size, rank, NULL, 0));
    return call_swap(t->call, rank, NULL, 0, rank, t->parcel.bytes, t->parcel.size);
}

/* A place's children are itself plus each power of two below its reach, and its parent is itself
 * less that reach. */
static size_t reach_of(const climb *t)
{
    return t->place > 0 ? t->place & (0 - t->place) : (size_t)1 << bits_in((size_t)t->call->size);
}

static sheaf_status go_up(climb *t)
{
    pack(t, t->own);
    for (size_t apart = 1; apart < reach_of(t) && t->place + apart < (size_t)t->call->size;
         apart *= 2) {
        if (apart == 1)
            unpack(t);
        TRY(receive_from(t, t->place + apart));
        unpack(t);
    }
    if (reach_of(t) > 1 && t->place + 1 < (size_t)t->call->size)
        pack(t, t->totals);
    free_totals(t);
    return t->place > 0 ? send_to(t, t->place - reach_of(t)) : SHEAF_OK;
}

static sheaf_status go_down(climb *t)
{
    if (t->place > 0)
        TRY(receive_from(t, t->place - reach_of(t)));
    for (size_t apart = reach_of(t) / 2; apart > 0; apart /= 2)
        if (t->place + apart < (size_t)t->call->size)
            TRY(send_to(t, t->place + apart));
    return SHEAF_OK;
}

/* The root too takes its result from the bytes that the others get. */
static sheaf_status run(climb *t, bool to_every_rank)
{
    TRY(call_connect(t->call));
    TRY(go_up(t));
    if (to_every_rank)
        TRY(go_down(t));
    const bool gets_totals = to_every_rank || t->place == 0;
    if (gets_totals)
        unpack(t);
    TRY(call_agree(t->call, t->status));
    for (size_t i = 0; i < t->count && gets_totals && !t->is_lost; i++)
        cargo_swap(t->results[i], t->totals[i]);
    return SHEAF_OK;
}

sheaf_status merge_along_tree(call *c, const cargo *own, const cargo *results, size_t count,
                              int root)
{
    climb t = {c, own, results, zeros(count, sizeof(cargo)), count, root == EVERY_RANK ? 0 : root};
    t.place = (size_t)(c->rank - t.root) + (c->rank < t.root ? (size_t)c->size : 0);
    note(&t, t.totals ? SHEAF_OK : SHEAF_ERR_MEMORY);
    const sheaf_status status = run(&t, root == EVERY_RANK);
    free_totals(&t);
    free(t.totals);
    parcel_free(&t.parcel);
    return status;
}
