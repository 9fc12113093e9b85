/* Threads take even shares of the rows. If a thread's cells would not stay in its cache, or are too
 * many to keep as full states, the rows are first dealt into parts, a pass at a time. */
#include "keyed/build.h"

#include "dispatch/cpu.h"
#include "dispatch/team.h"
#include "keyed/collector.h"
#include "keyed/parts.h"
#include "keyed/revise.h"

enum {
    MOST_WORKERS = 256,
    WORKING_BYTES = 480 << 20, /* for all the collectors, and for the dealt rows */
    DEALT_BYTES = 384 << 20,
    DEALT_TILE_BYTES = 256 << 10,
    CACHED_KEYS = 1 << 18,
    KEYS_A_PART = 8192,
    ROWS_A_PART = 32768
};

typedef struct building {
    keyed_input source;
    survey survey;
    size_t worker_count;
    collector *collectors;
    partitioning *parts; /* null if the rows are not dealt */
    size_t apart;        /* the collectors whose lists are being joined */
} building;

/* A direct cell costs something even if no row comes to it. */
static word_range if_at_most(const collector *c, word_range r, size_t most)
{
    const keyed_input *source = c->index.source;
    const bool fits = r.count <= lesser(most, keys_that_fit(source, c->memory) / 2);
    return fits && has_plain_words(source->schema) ? r : (word_range){0};
}

static sheaf_status collect_tiles(const building *b, collector *c, span own, buffer *tiles)
{
    const keyed_input *source = &b->source;
    const size_t cheap = source->scatters ? own.count / 32 : c->gatherer.most_live;
    tile_walk walk;
    TRY(tile_walk_begin(&walk, source->isa, source->schema->fn, source->in, own, tiles));
    TRY(collector_restart(c,
                          if_at_most(c, b->survey.usual, greater(2 * b->survey.distinct, cheap))));
    c->salt = source->in->salt + own.begin;
    while (walk.left > 0) {
        const tile t = tile_walk_next(&walk, ROWS_A_TILE);
        TRY(check_rows(source, &t));
        TRY(collector_take(c, &t));
    }
    return SHEAF_OK;
}

static sheaf_status collect_input(void *shared, size_t worker)
{
    const building *b = shared;
    buffer tiles = {0};
    const sheaf_status status =
        collect_tiles(b, &b->collectors[worker],
                      even_share(b->source.in->count, worker, b->worker_count), &tiles);
    buffer_release(&tiles);
    return status;
}

/* Shares are even, and so may cut a part. That spreads a hot key over the threads. */
static sheaf_status collect_dealt(void *shared, size_t worker)
{
    const building *b = shared;
    const partitioning *p = b->parts;
    const span own = even_share(p->ends[p->count - 1], worker, b->worker_count);
    const size_t length = lesser(ROWS_A_TILE, divide_up(DEALT_TILE_BYTES, dealt_bytes_a_row(p)));
    collector *c = &b->collectors[worker];
    c->salt = b->source.in->salt + p->pass.begin + own.begin;
    c->index.report.partitioned += own.count;
    for (size_t part = 0, row = own.begin; row < own.begin + own.count; part++) {
        const size_t end = lesser(p->ends[part], own.begin + own.count);
        if (row < end)
            TRY(collector_restart(c, if_at_most(c, words_in_part(p, part), end - row)));
        while (row < end) {
            const tile t = rows_at(&p->rows, b->source.isa, row, lesser(length, end - row));
            TRY(collector_take(c, &t));
            row += t.count;
        }
    }
    return SHEAF_OK;
}

static sheaf_status collect_in_parts(building *b, size_t wanted)
{
    if (!(b->parts = parts_create(&b->survey, wanted, b->worker_count)))
        return SHEAF_ERR_MEMORY;
    const uint64_t rows = b->source.in->count;
    const size_t length =
        divide_up(rows, divide_up(rows, DEALT_BYTES / dealt_bytes_a_row(b->parts)));
    for (uint64_t begin = 0; begin < rows; begin += length) {
        TRY(parts_deal(b->parts, (span){begin, lesser(length, rows - begin)}));
        TRY(team_run(b->worker_count, collect_dealt, b));
    }
    rows_release(&b->parts->rows);
    return SHEAF_OK;
}

/* Sorted keys come a few at a time, whatever their number. */
static size_t parts_wanted(const building *b, size_t most_live)
{
    const size_t distinct = b->survey.distinct;
    const size_t fitting = keys_that_fit(&b->source, WORKING_BYTES / b->worker_count);
    if (b->survey.looks_sorted)
        return 1;
    if (b->source.scatters)
        return distinct > lesser(CACHED_KEYS, fitting) ? divide_up(distinct, KEYS_A_PART) : 1;
    return distinct + distinct / 4 < most_live
               ? 1
               : lesser(b->source.in->count / ROWS_A_PART, distinct);
}

static sheaf_status finish(void *shared, size_t worker)
{
    return collector_finish(&((building *)shared)->collectors[worker]);
}

static sheaf_status join_pair(void *shared, size_t pair)
{
    const building *b = shared;
    collector *first = &b->collectors[2 * pair * b->apart];
    return blocks_absorb(b->source.schema, first->flushed.lists, first[b->apart].flushed.lists);
}

static sheaf_status collect(building *b, block_list *built)
{
    keyed_input *source = &b->source;
    const size_t workers = b->worker_count;
    size_t most_live = 0;
    TRY(survey_keys(source, &b->survey));
    TRY(scatter_suits(source->isa, source->schema->fn, source->in, &source->scatters));
    if (!source->scatters)
        TRY(live_states_that_fit(source->schema->fn, source->in, WORKING_BYTES / 2 / workers,
                                 &most_live));
    const size_t parts = parts_wanted(b, most_live);
    const size_t memory = (size_t)(WORKING_BYTES - (parts > 1 ? DEALT_BYTES : 0)) / workers;
    for (size_t i = 0; i < workers; i++)
        TRY(collector_begin(&b->collectors[i], source, memory,
                            b->survey.looks_sorted ? KEYS_A_PART : SIZE_MAX,
                            parts > 1 ? 0 : most_live));
    TRY(parts > 1 ? collect_in_parts(b, parts) : team_run(workers, collect_input, b));
    TRY(team_run(workers, finish, b));
    for (b->apart = 1; b->apart < workers; b->apart *= 2)
        TRY(team_run(divide_up(workers - b->apart, 2 * b->apart), join_pair, b));
    return blocks_absorb(source->schema, built, b->collectors->flushed.lists);
}

sheaf_status build_on_cpu(sheaf_ctx *ctx, const keyed_input *source, block_list *built)
{
    building b = {*source,
                  .worker_count = lesser(threads_for(ctx, source->in->count), MOST_WORKERS)};
    if (!(b.collectors = allocate(b.worker_count * sizeof *b.collectors)))
        return SHEAF_ERR_MEMORY;
    const sheaf_status status = collect(&b, built);
    if (status == SHEAF_OK)
        ctx_count_cpu(ctx, source->in->count);
    for (collector *c = b.collectors; c < b.collectors + b.worker_count; c++) {
        if (status == SHEAF_OK) {
            ctx_count_cells(ctx, &c->index.report);
            ctx_count_cells(ctx, &c->scatterer.feeder.report);
        }
        collector_release(c);
    }
    parts_free(b.parts);
    survey_release(&b.survey);
    release(b.collectors);
    return status;
}
