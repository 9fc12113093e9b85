/* Threads first take even shares of the input, and then even shares of the partitions. */
#include "keyed/build.h"

#include "common/fixed.h"
#include "dispatch/team.h"
#include "keyed/survey.h"

enum { PASS_BYTES = 512 << 20 }; /* the working memory; longer input takes several passes */

_Static_assert(PASS_BYTES / sizeof(row) <= MOST_FIXED_TERMS,
               "the totals of a pass cannot overflow");

typedef struct pass {
    row_source *source;
    span rows;
    survey survey;
    size_t threads, shares;
    atomic_bool found_unsorted;
    spill spills[MOST_FANOUT];
    totals totals[MOST_FANOUT];
    ledger ledgers[MOST_FANOUT];
} pass;

static span share_of(const pass *r, size_t share)
{
    const span own = even_share(r->rows.count, share, r->shares);
    return (span){r->rows.begin + own.begin, own.count};
}

static sheaf_status add_stretch(const tile *t, size_t begin, size_t end, state *into, char *room)
{
    const tile stretch = tile_slice(t, into->fn->input, begin, end - begin);
    TRY(state_reserve(into, stretch.count));
    return state_add(into, &stretch, room);
}

/* Sorted keys come in runs, which go straight to the kernels. */
static sheaf_status take_runs(pass *r, tile_walk *walk, writer *w)
{
    uint64_t words[ROWS_A_TILE];
    uint64_t current = 0;
    unsigned char room[sizeof current];
    while (walk->left > 0 && !r->found_unsorted) {
        const tile t = tile_walk_next(walk, ROWS_A_TILE);
        TRY(first_words(r->source, &t, words));
        for (size_t begin = 0, end = 0; begin < t.count; begin = end) {
            if (words[begin] < current) {
                r->found_unsorted = true;
                return SHEAF_OK;
            }
            if (words[begin] != current)
                TRY(write_state(w, stored_word(w->schema, current, room), (time_span){0, 0}));
            current = words[begin];
            while (end < t.count && words[end] == current)
                end++;
            TRY(add_stretch(&t, begin, end, w->state, walk->room));
        }
    }
    return write_state(w, stored_word(w->schema, current, room), (time_span){0, 0});
}

static sheaf_status deal_rows(pass *r, size_t share, tile_walk *walk, shard *frequent)
{
    uint64_t words[ROWS_A_TILE];
    int64_t room[ROWS_A_TILE];
    size_t place = share_of(r, share).begin - r->rows.begin;
    TRY(spill_begin(&r->spills[share], r->survey.partitioning, walk->left));
    spill own = r->spills[share];
    while (walk->left > 0) {
        const tile t = tile_walk_next(walk, ROWS_A_TILE);
        TRY(first_words(r->source, &t, words));
        const any_i64 *payloads = payloads_of(r->source, &t, place, room);
        place += t.count;
        if (r->survey.totals.slots > 0)
            totals_take(&r->totals[share], r->survey.totals, r->source, &t, words, payloads, &own);
        else if (frequent)
            TRY(shard_take(frequent, words, payloads, t.count, &own));
        else
            for (size_t i = 0; i < t.count; i++)
                spill_row(&own, words[i], payloads[i]);
    }
    return SHEAF_OK;
}

static sheaf_status take_unsorted(pass *r, size_t share, tile_walk *walk, writer *w)
{
    if (r->survey.totals.slots > 0) {
        TRY(totals_begin(&r->totals[share], r->survey.totals));
        TRY(deal_rows(r, share, walk, NULL));
        return totals_sort(&r->totals[share], r->survey.totals, r->source->isa);
    }
    if (r->survey.frequent.count == 0)
        return deal_rows(r, share, walk, NULL);
    shard *frequent = shard_create(&r->survey.frequent, r->source, share_of(r, share).begin);
    sheaf_status status = frequent ? deal_rows(r, share, walk, frequent) : SHEAF_ERR_MEMORY;
    if (status == SHEAF_OK)
        status = shard_write(frequent, w);
    shard_free(frequent);
    return status;
}

static sheaf_status take_share(pass *r, size_t share)
{
    const row_source *source = r->source;
    buffer tiles = {0};
    tile_walk walk;
    writer w;
    sheaf_status status = writer_begin(&w, source->schema);
    if (status == SHEAF_OK)
        status = tile_walk_begin(&walk, source->isa, source->schema->fn, source->in,
                                 share_of(r, share), &tiles);
    if (status == SHEAF_OK)
        status =
            r->survey.looks_sorted ? take_runs(r, &walk, &w) : take_unsorted(r, share, &walk, &w);
    buffer_release(&tiles);
    return writer_end(&w, status, &r->ledgers[share]);
}

static sheaf_status take_shares(void *shared, size_t thread)
{
    pass *r = shared;
    for (size_t share = thread; share < r->shares; share += r->threads)
        TRY(take_share(r, share));
    return SHEAF_OK;
}

static sheaf_status write_totals(void *shared, size_t thread)
{
    pass *r = shared;
    writer w;
    sheaf_status status = writer_begin(&w, r->source->schema);
    if (status == SHEAF_OK)
        status = totals_write(r->totals, r->shares, r->survey.totals.unit, thread, r->threads, &w);
    return writer_end(&w, status, &r->ledgers[thread]);
}

static size_t rows_in(const pass *r, size_t partition)
{
    size_t rows = 0;
    for (size_t share = 0; share < r->shares; share++)
        rows += spill_collect(&r->spills[share], partition, NULL);
    return rows;
}

/* A partition goes to the thread in whose even share of the rows its middle lies. */
static sheaf_status take_partitions(void *shared, size_t thread)
{
    pass *r = shared;
    const size_t partitions = r->survey.partitioning.count;
    size_t total = 1;
    for (size_t partition = 0; partition < partitions; partition++)
        total += rows_in(r, partition);

    sorter s = {r->source};
    sheaf_status status = writer_begin(&s.writer, r->source->schema);
    for (size_t partition = 0, before = 0; partition < partitions && status == SHEAF_OK;
         partition++) {
        const size_t rows = rows_in(r, partition);
        if ((before + rows / 2) * r->threads / total == thread)
            status = sorter_take(&s, r->spills, r->shares, partition);
        before += rows;
    }
    sorter_release(&s);
    return writer_end(&s.writer, status, &r->ledgers[thread]);
}

/* As a tree, so that no entry is merged more than a few times. */
static sheaf_status absorb_ledgers(pass *r, size_t count, ledger *built)
{
    for (size_t apart = 1; apart < count; apart *= 2)
        for (size_t i = 0; i + apart < count; i += 2 * apart)
            TRY(ledger_absorb(r->source->schema, &r->ledgers[i], &r->ledgers[i + apart]));
    return ledger_absorb(r->source->schema, built, &r->ledgers[0]);
}

static void release_ledgers(pass *r)
{
    for (size_t i = 0; i < r->shares; i++)
        ledger_release(r->source->schema, &r->ledgers[i]);
}

static sheaf_status run_pass(pass *r, ledger *built)
{
    TRY(survey_keys(r->source, r->rows, r->shares, &r->survey));
    if (r->survey.looks_sorted) {
        r->found_unsorted = false;
        TRY(team_run(r->threads, take_shares, r));
        if (!r->found_unsorted)
            return absorb_ledgers(r, r->shares, built);
        release_ledgers(r);
        r->survey.looks_sorted = false;
    }
    TRY(rows_reserve(r->source, r->rows.count));
    sheaf_status status = team_run(r->threads, take_shares, r);
    if (status == SHEAF_OK && r->survey.totals.slots > 0)
        status = team_run(r->threads, write_totals, r);
    for (size_t share = 0; share < r->shares; r->totals[share++] = (totals){0})
        release(r->totals[share].list);
    TRY(status);
    TRY(absorb_ledgers(r, r->shares, built));
    TRY(team_run(r->threads, take_partitions, r));
    return absorb_ledgers(r, r->threads, built);
}

sheaf_status build_on_cpu(sheaf_ctx *ctx, row_source *source, ledger *built)
{
    const input *in = source->in;
    const uint64_t passes = divide_up(in->count, PASS_BYTES / rows_plan(source));
    const uint64_t length = divide_up(in->count, passes);
    pass *r = allocate(sizeof *r);
    if (!r)
        return SHEAF_ERR_MEMORY;
    r->source = source;
    r->threads = lesser(threads_for(ctx, length), MOST_FANOUT);
    r->shares = in->fanout > 1 ? lesser(in->fanout, length) : r->threads;
    r->threads = lesser(r->threads, r->shares);

    sheaf_status status = SHEAF_OK;
    for (uint64_t begin = 0; begin < in->count && status == SHEAF_OK; begin += length) {
        r->rows = (span){begin, lesser(length, in->count - begin)};
        status = run_pass(r, built);
    }
    release_ledgers(r);
    for (size_t share = 0; share < r->shares; share++)
        buffer_release(&r->spills[share].memory);
    release(r);
    rows_release(source);
    if (status == SHEAF_OK)
        ctx_count_cpu(ctx, in->count);
    return status;
}
