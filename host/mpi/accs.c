/* Allreduce and reduce of accumulators. States of fixed size go in one packet, whose first page
 * also carries the message header. A state with a sum that spans too many digits for that packet is
 * sent again in a wide one. All other states merge along a tree. */
#include "mpi/accs.h"

#include "core/last_error.h"

typedef struct reduction {
    call *call;
    sheaf_acc *const *accs, *const *totals;
    size_t count;
    size_t pages;
    uint64_t *words, *wide_words;
    bool *needs_wide;  /* one flag for each accumulator */
    payload *for_tree; /* the accumulators, and then their totals */
    size_t tree_count;
} reduction;

static bool goes_in_packet(const sheaf_acc *acc) { return sheaf_image_size(sheaf_acc_fn(acc)) > 0; }

static sheaf_packet packet_at(const reduction *r, uint64_t *words, bool is_wide)
{
    return (sheaf_packet){words, is_wide ? 0 : HEADER_WORDS, (size_t)r->call->rank,
                          (size_t)r->call->size, is_wide};
}

static size_t pages_of(const sheaf_packet *p) { return divide_up(p->used, SHEAF_PAGE_WORDS); }

/* In the wide packet each accumulator starts a page, so that any subset fits in the memory reserved
 * for all of them. */
static void end_page(sheaf_packet *p) { p->used = pages_of(p) * SHEAF_PAGE_WORDS; }

static sheaf_status check_totals(const reduction *r)
{
    for (size_t i = 0; r->totals != r->accs && i < r->count; i++) {
        if (!r->totals || !r->totals[i])
            return FAIL(SHEAF_ERR_ARGUMENT, "total %zu is null", i);
        if (!sheaf_fn_equal(sheaf_acc_fn(r->accs[i]), sheaf_acc_fn(r->totals[i])))
            return FAIL(SHEAF_ERR_MISMATCH,
                        "total %zu has a different function from its accumulator", i);
    }
    return SHEAF_OK;
}

/* All the memory for packets is allocated first, so that the opening allreduce can report a failure
 * to every rank. */
static sheaf_status prepare(reduction *r)
{
    sheaf_packet packet = packet_at(r, NULL, false);
    sheaf_packet wide = packet_at(r, NULL, true);
    TRY(fingerprint_accs(r->call, r->accs, r->count));
    TRY(check_totals(r));
    for (size_t i = 0; i < r->count; i++) {
        r->tree_count += !goes_in_packet(r->accs[i]);
        if (goes_in_packet(r->accs[i])) {
            sheaf_packet_put(&packet, r->accs[i]);
            sheaf_packet_put(&wide, r->accs[i]);
            end_page(&wide);
        }
    }
    r->pages = pages_of(&packet);
    r->words = allocate_zeroed((r->pages + pages_of(&wide)) * PAGE_BYTES +
                                   2 * r->tree_count * sizeof(payload) + r->count,
                               1);
    if (!r->words)
        return SHEAF_ERR_MEMORY;
    r->wide_words = r->words + r->pages * SHEAF_PAGE_WORDS;
    r->for_tree = (payload *)(r->wide_words + wide.used);
    r->needs_wide = (bool *)(r->for_tree + 2 * r->tree_count);

    packet = packet_at(r, r->words, false);
    for (size_t i = 0, listed = 0; i < r->count; i++) {
        if (goes_in_packet(r->accs[i])) {
            sheaf_packet_put(&packet, r->accs[i]);
        } else {
            r->for_tree[listed].acc = r->accs[i];
            r->for_tree[r->tree_count + listed++].acc = r->totals[i];
        }
    }
    return SHEAF_OK;
}

/* Every rank has the same merged packet, so all agree on which sums need the wide one. */
static sheaf_status merge_wide_sums(const reduction *r)
{
    sheaf_packet packet = packet_at(r, r->words, false);
    sheaf_packet wide = packet_at(r, r->wide_words, true);
    for (size_t i = 0; i < r->count; i++) {
        const sheaf_status status = goes_in_packet(r->accs[i])
                                        ? sheaf_packet_get(&packet, sheaf_acc_fn(r->accs[i]), NULL)
                                        : SHEAF_OK;
        r->needs_wide[i] = status == SHEAF_ERR_CAPACITY;
        if (!r->needs_wide[i]) {
            TRY(status);
            continue;
        }
        sheaf_packet_put(&wide, r->accs[i]);
        end_page(&wide);
    }
    return call_merge_pages(r->call, r->wide_words, pages_of(&wide));
}

static void take_totals(const reduction *r)
{
    sheaf_packet packet = packet_at(r, r->words, false);
    sheaf_packet wide = packet_at(r, r->wide_words, true);
    for (size_t i = 0; i < r->count; i++) {
        const sheaf_fn *fn = sheaf_acc_fn(r->totals[i]);
        if (goes_in_packet(r->totals[i]))
            (void)sheaf_packet_get(&packet, fn, r->totals[i]);
        if (r->needs_wide[i]) {
            (void)sheaf_packet_get(&wide, fn, r->totals[i]);
            end_page(&wide);
        }
    }
}

static sheaf_status run(reduction *r, sheaf_status status, int root)
{
    if (status == SHEAF_OK)
        status = prepare(r);
    if (status != SHEAF_OK)
        return call_agree(r->call, status);
    TRY(call_open_with(r->call, SHEAF_OK, r->words));
    TRY(call_merge_pages(r->call, r->words + SHEAF_PAGE_WORDS, r->pages - 1));
    TRY(merge_wide_sums(r));
    if (r->tree_count > 0)
        TRY(merge_along_tree(r->call, r->for_tree, r->for_tree + r->tree_count, r->tree_count,
                             root));
    if (root == EVERY_RANK || root == r->call->rank)
        take_totals(r);
    return SHEAF_OK;
}

sheaf_status reduce_accs(call *c, sheaf_status status, sheaf_acc *const *accs,
                         sheaf_acc *const *totals, size_t count, int root)
{
    reduction r = {c, accs, totals, count};
    status = RECOVERING(run(&r, status, root));
    free(r.words);
    return status;
}

sheaf_status sheaf_mpi_allreduce(sheaf_acc *const *accs, size_t count, MPI_Comm comm)
{
    call c;
    TRY(call_begin(&c, comm, __func__));
    return reduce_accs(&c, SHEAF_OK, accs, accs, count, EVERY_RANK);
}

sheaf_status sheaf_mpi_allreduce_into(sheaf_acc *const *accs, sheaf_acc *const *totals,
                                      size_t count, MPI_Comm comm)
{
    call c;
    TRY(call_begin(&c, comm, __func__));
    return reduce_accs(&c, SHEAF_OK, accs, totals, count, EVERY_RANK);
}

/* This is an allreduce too, since every rank must learn of a failure. */
sheaf_status sheaf_mpi_reduce(sheaf_acc *const *accs, size_t count, int root, MPI_Comm comm)
{
    call c;
    TRY(call_begin(&c, comm, __func__));
    return reduce_accs(&c, fingerprint_root(&c, root), accs, accs, count, root);
}
