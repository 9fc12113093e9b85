/* Threads take even shares of the rows. If a thread's cells would not stay in its cache, or are too
 * many to keep as full states, the rows are first *dealt* into parts by ranges of keys, a pass at a
 * time. */
#include "keyed/build.h"

#include "dispatch/cpu.h"
#include "dispatch/team.h"
#include "keyed/collector.h"
#include "keyed/order.h"
#include "keyed/revise.h"
#include "keyed/survey.h"

enum {
    MOST_WORKERS = 256,
    WORKING_BYTES = 480 << 20, /* for all the collectors, and for the dealt rows */
    DEALT_BYTES = 384 << 20,
    CACHED_KEYS = 1 << 18,
    KEYS_A_PART = 8192,
    ROWS_A_PART = 32768
};

typedef struct worker {
    collector collector;
    buffer tiles;
    uint32_t next[MOST_PARTS]; /* its rows in each part, and then the place for the next */
} worker;

typedef struct building {
    const keyed_input *source;
    survey survey;
    size_t worker_count, apart;
    worker *workers;

    span pass;
    partitioning *parts; /* null if the rows are not dealt */
    buffer part_numbers; /* of the pass's rows */
    row_store dealt;
    size_t part_ends[MOST_PARTS];
} building;

static sheaf_status begin_share(const building *b, size_t number, tile_walk *walk)
{
    const keyed_input *source = b->source;
    const span own = even_share(b->pass.count, number, b->worker_count);
    return tile_walk_begin(walk, source->isa, source->schema->fn, source->in,
                           (span){b->pass.begin + own.begin, own.count}, &b->workers[number].tiles);
}

/* A direct cell costs something even if no row comes to it. */
static word_range if_worthwhile(const collector *c, word_range r, size_t rows)
{
    const schema *s = c->index.source->schema;
    return has_plain_words(s) &&
                   r.count <= lesser(rows, keys_that_fit(c->index.source, c->memory) / 2)
               ? r
               : (word_range){0};
}

static sheaf_status collect_input(void *shared, size_t number)
{
    const building *b = shared;
    collector *c = &b->workers[number].collector;
    tile_walk walk;
    TRY(begin_share(b, number, &walk));
    c->salt = b->source->in->salt + walk.reader.position;
    const size_t worth = greater(2 * b->survey.distinct,
                                 !b->source->scatters ? c->gatherer.most_live : walk.left / 32);
    TRY(collector_restart(c, if_worthwhile(c, b->survey.usual, worth)));
    while (walk.left > 0) {
        const tile t = tile_walk_next(&walk, ROWS_A_TILE);
        TRY(check_rows(b->source, &t));
        TRY(collector_take(c, &t));
    }
    return SHEAF_OK;
}

static uint16_t *part_numbers_of(const building *b, size_t number)
{
    return (uint16_t *)b->part_numbers.bytes +
           even_share(b->pass.count, number, b->worker_count).begin;
}

static sheaf_status count_parts(void *shared, size_t number)
{
    const building *b = shared;
    const schema *s = b->source->schema;
    const partitioning *restrict plan = b->parts;
    uint32_t *restrict counts = memset(b->workers[number].next, 0, sizeof b->workers->next);
    uint16_t *restrict parts = part_numbers_of(b, number);
    int64_t room[ROWS_A_TILE];
    tile_walk walk;
    TRY(begin_share(b, number, &walk));
    while (walk.left > 0) {
        const tile t = tile_walk_next(&walk, ROWS_A_TILE);
        TRY(check_rows(b->source, &t));
        const int64_t *words = words_of_rows(s, &t, room);
        for (size_t i = 0; !words && i < t.count; i++)
            room[i] = lead_of(s, key_of_row(s, &t, NULL, i), b->survey.prefix);
        const int64_t *leads = words ? words : room;
        for (size_t i = 0, count = t.count; i < count; i++) {
            __builtin_prefetch(leads + i + PREFETCH_BYTES / sizeof *leads);
            counts[ *parts++ = (uint16_t)part_of(plan, leads[i])]++;
        }
    }
    return SHEAF_OK;
}

static void allot_places(building *b)
{
    uint32_t place = 0;
    for (size_t part = 0; part < b->parts->count; b->part_ends[part++] = place) {
        for (worker *w = b->workers; w < b->workers + b->worker_count; w++) {
            place += w->next[part];
            w->next[part] = place - w->next[part];
        }
    }
}

static sheaf_status deal(void *shared, size_t number)
{
    building *b = shared;
    uint32_t *next = b->workers[number].next;
    const uint16_t *parts = part_numbers_of(b, number);
    uint32_t places[ROWS_A_TILE];
    tile_walk walk;
    TRY(begin_share(b, number, &walk));
    while (walk.left > 0) {
        const tile t = tile_walk_next(&walk, ROWS_A_TILE);
        for (size_t i = 0, count = t.count; i < count; i++)
            places[i] = next[*parts++]++;
        rows_put(&b->dealt, &t, places);
    }
    return SHEAF_OK;
}

/* The first and the last part have no bound, and so no range. */
static word_range words_in_part(const partitioning *p, size_t part)
{
    if (part == 0 || part + 1 == p->count)
        return (word_range){0};
    return (word_range){p->bounds[part - 1],
                        (uint64_t)p->bounds[part] - (uint64_t)p->bounds[part - 1]};
}

/* Shares are even, and so may cut a part. That spreads a hot key over the threads. */
static sheaf_status collect_dealt(void *shared, size_t number)
{
    const building *b = shared;
    collector *c = &b->workers[number].collector;
    const span own = even_share(b->part_ends[b->parts->count - 1], number, b->worker_count);
    const size_t length =
        lesser(ROWS_A_TILE, divide_up(WORKING_BYTES / MOST_WORKERS / 8, bytes_a_row(&b->dealt)));
    c->salt = b->source->in->salt + b->pass.begin + own.begin;
    c->index.report.partitioned += own.count;
    for (size_t part = 0, row = own.begin; row < own.begin + own.count; part++) {
        const size_t end = lesser(b->part_ends[part], own.begin + own.count);
        if (row < end)
            TRY(collector_restart(c, if_worthwhile(c, words_in_part(b->parts, part), end - row)));
        for (size_t count = 0; row < end; row += count) {
            count = lesser(length, end - row);
            const tile t = rows_at(&b->dealt, b->source->isa, row, count);
            TRY(collector_take(c, &t));
        }
    }
    return SHEAF_OK;
}

static sheaf_status collect_in_parts(building *b)
{
    const uint64_t rows = b->source->in->count;
    const size_t most = DEALT_BYTES / (bytes_a_row(&b->dealt) + sizeof(uint16_t));
    const size_t length = divide_up(rows, divide_up(rows, most));
    TRY(rows_reserve(&b->dealt, length, 0));
    TRY(buffer_reserve(&b->part_numbers, length * sizeof(uint16_t), 0));
    for (uint64_t begin = 0; begin < rows; begin += length) {
        b->pass = (span){begin, lesser(length, rows - begin)};
        TRY(team_run(b->worker_count, count_parts, b));
        allot_places(b);
        TRY(team_run(b->worker_count, deal, b));
        TRY(team_run(b->worker_count, collect_dealt, b));
    }
    rows_release(&b->dealt);
    return SHEAF_OK;
}

/* Sorted keys come a few at a time, whatever their number. */
static size_t parts_wanted(const building *b, size_t most_live)
{
    const uint64_t rows = b->source->in->count;
    const size_t distinct = b->survey.distinct;
    if (b->survey.looks_sorted)
        return 1;
    if (!b->source->scatters)
        return distinct + distinct / 4 < most_live ? 1 : lesser(rows / ROWS_A_PART, distinct);
    return distinct > lesser(CACHED_KEYS, keys_that_fit(b->source, WORKING_BYTES / b->worker_count))
               ? divide_up(distinct, KEYS_A_PART)
               : 1;
}

static sheaf_status finish(void *shared, size_t number)
{
    return collector_finish(&((building *)shared)->workers[number].collector);
}

static sheaf_status join_pair(void *shared, size_t pair)
{
    const building *b = shared;
    return blocks_absorb(b->source->schema, b->workers[2 * pair * b->apart].collector.flushed.lists,
                         b->workers[(2 * pair + 1) * b->apart].collector.flushed.lists);
}

static sheaf_status collect(building *b)
{
    const sheaf_fn *fn = b->source->schema->fn;
    TRY(survey_keys(b->source, &b->survey));
    size_t most_live = 0;
    if (!b->source->scatters)
        TRY(live_states_that_fit(fn, b->source->in, WORKING_BYTES / 2 / b->worker_count,
                                 &most_live));
    const size_t wanted = parts_wanted(b, most_live);
    const size_t memory =
        (size_t)(WORKING_BYTES - (wanted > 1 ? DEALT_BYTES : 0)) / b->worker_count;
    for (worker *w = b->workers; w < b->workers + b->worker_count; w++)
        TRY(collector_begin(&w->collector, b->source, memory,
                            b->survey.looks_sorted ? KEYS_A_PART : SIZE_MAX,
                            wanted > 1 ? 0 : most_live));
    if (wanted > 1) {
        if (!(b->parts = allocate(sizeof *b->parts)))
            return SHEAF_ERR_MEMORY;
        plan_parts(&b->survey, wanted, b->parts);
    }
    TRY(wanted > 1 ? collect_in_parts(b) : team_run(b->worker_count, collect_input, b));
    TRY(team_run(b->worker_count, finish, b));
    for (b->apart = 1; b->apart < b->worker_count; b->apart *= 2)
        TRY(team_run(divide_up(b->worker_count - b->apart, 2 * b->apart), join_pair, b));
    return SHEAF_OK;
}

sheaf_status build_on_cpu(sheaf_ctx *ctx, const keyed_input *source, block_list *built)
{
    const input *in = source->in;
    keyed_input planned = *source;
    TRY(scatter_suits(source->isa, source->schema->fn, in, &planned.scatters));
    building b = {&planned, .worker_count = lesser(threads_for(ctx, in->count), MOST_WORKERS),
                  .pass = {0, in->count}, .dealt = {in}};
    if (!(b.workers = allocate(b.worker_count * sizeof *b.workers)))
        return SHEAF_ERR_MEMORY;
    sheaf_status status = collect(&b);
    if (status == SHEAF_OK) {
        status = blocks_absorb(source->schema, built, b.workers->collector.flushed.lists);
        ctx_count_cpu(ctx, in->count);
    }
    for (worker *w = b.workers; w < b.workers + b.worker_count; w++) {
        if (status == SHEAF_OK) {
            ctx_count_cells(ctx, &w->collector.index.report);
            ctx_count_cells(ctx, &w->collector.scatterer.feeder.report);
        }
        collector_release(&w->collector);
        buffer_release(&w->tiles);
    }
    survey_release(&b.survey);
    rows_release(&b.dealt);
    buffer_release(&b.part_numbers);
    release(b.parts);
    release(b.workers);
    return status;
}
