/* Threads take even shares of the rows. If a thread's cells would not stay in its cache, or are too
 * many to keep as full states, the rows are first partitioned by key, in passes that fit the
 * working memory. */
#include "keyed/build.h"

#include "dispatch/cpu.h"
#include "dispatch/team.h"
#include "keyed/collector.h"
#include "keyed/partitions.h"
#include "keyed/revise.h"

enum {
    MOST_WORKERS = 256,
    WORKING_BYTES = 480 << 20, /* for all the collectors and the partitioned rows */
    PARTITIONED_BYTES = 384 << 20,
    PARTITION_TILE_BYTES = 256 << 10,
    CACHED_KEYS = 1 << 18,
    KEYS_PER_PARTITION = 8192,
    ROWS_PER_PARTITION = 32768
};

typedef struct building {
    keyed_input source;
    survey survey;
    size_t worker_count;
    collector *collectors;
    partitioning *partitions; /* null if the rows are not partitioned */
    size_t merge_distance;    /* the distance between the collectors that are being merged */
} building;

/* Returns the range if it is short enough to index directly, and otherwise an empty one. Each word
 * in it costs a cell, even if no row has that word. */
static word_range direct_range_if_short(const collector *c, word_range r, size_t most)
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
    TRY(collector_restart(
        c, direct_range_if_short(c, b->survey.usual, greater(2 * b->survey.distinct, cheap))));
    c->salt = source->in->salt + own.begin;
    while (walk.left > 0) {
        const tile t = tile_walk_next(&walk, ROWS_PER_TILE);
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

/* Shares are even, so several threads may share a partition. That spreads a frequent key over the
 * threads. */
static sheaf_status collect_partitioned(void *shared, size_t worker)
{
    const building *b = shared;
    const partitioning *p = b->partitions;
    const span own = even_share(p->ends[p->count - 1], worker, b->worker_count);
    const size_t length =
        lesser(ROWS_PER_TILE, divide_up(PARTITION_TILE_BYTES, partitioned_bytes_per_row(p)));
    collector *c = &b->collectors[worker];
    c->salt = b->source.in->salt + p->pass.begin + own.begin;
    c->index.report.partitioned += own.count;
    for (size_t partition = 0, row = own.begin; row < own.begin + own.count; partition++) {
        const size_t end = lesser(p->ends[partition], own.begin + own.count);
        if (row < end)
            TRY(collector_restart(
                c, direct_range_if_short(c, words_in_partition(p, partition), end - row)));
        while (row < end) {
            const tile t = rows_at(&p->rows, b->source.isa, row, lesser(length, end - row));
            TRY(collector_take(c, &t));
            row += t.count;
        }
    }
    return SHEAF_OK;
}

static sheaf_status partition_and_collect(building *b, size_t wanted)
{
    if (!(b->partitions = partitions_create(&b->survey, wanted, b->worker_count)))
        return SHEAF_ERR_MEMORY;
    const uint64_t rows = b->source.in->count;
    const size_t length = divide_up(
        rows, divide_up(rows, PARTITIONED_BYTES / partitioned_bytes_per_row(b->partitions)));
    for (uint64_t begin = 0; begin < rows; begin += length) {
        TRY(partition_rows(b->partitions, (span){begin, lesser(length, rows - begin)}));
        TRY(team_run(b->worker_count, collect_partitioned, b));
    }
    rows_release(&b->partitions->rows);
    return SHEAF_OK;
}

/* Sorted input needs no partitions, since only a few of its keys are in use at a time. */
static size_t partitions_wanted(const building *b, size_t most_live)
{
    const size_t distinct = b->survey.distinct;
    const size_t fitting = keys_that_fit(&b->source, WORKING_BYTES / b->worker_count);
    if (b->survey.looks_sorted)
        return 1;
    if (b->source.scatters)
        return distinct > lesser(CACHED_KEYS, fitting) ? divide_up(distinct, KEYS_PER_PARTITION)
                                                       : 1;
    return distinct + distinct / 4 < most_live
               ? 1
               : lesser(b->source.in->count / ROWS_PER_PARTITION, distinct);
}

static sheaf_status finish(void *shared, size_t worker)
{
    return collector_finish(&((building *)shared)->collectors[worker]);
}

static sheaf_status join_pair(void *shared, size_t pair)
{
    const building *b = shared;
    collector *first = &b->collectors[2 * pair * b->merge_distance];
    return blocks_absorb(b->source.schema, first->flushed.lists,
                         first[b->merge_distance].flushed.lists);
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
    const size_t partitions = partitions_wanted(b, most_live);
    const size_t memory =
        (size_t)(WORKING_BYTES - (partitions > 1 ? PARTITIONED_BYTES : 0)) / workers;
    for (size_t i = 0; i < workers; i++)
        TRY(collector_begin(&b->collectors[i], source, memory,
                            b->survey.looks_sorted ? KEYS_PER_PARTITION : SIZE_MAX,
                            partitions > 1 ? 0 : most_live));
    TRY(partitions > 1 ? partition_and_collect(b, partitions)
                       : team_run(workers, collect_input, b));
    TRY(team_run(workers, finish, b));
    for (b->merge_distance = 1; b->merge_distance < workers; b->merge_distance *= 2)
        TRY(team_run(divide_up(workers - b->merge_distance, 2 * b->merge_distance), join_pair, b));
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
    partitions_free(b.partitions);
    survey_release(&b.survey);
    release(b.collectors);
    return status;
}
