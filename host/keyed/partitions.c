#include "keyed/partitions.h"

#include "dispatch/cpu.h"
#include "dispatch/team.h"
#include "keyed/order.h"

static void plan_partitions(const survey *s, size_t wanted, partitioning *p)
{
    const int64_t *abbreviations = (const int64_t *)s->abbreviations.bytes;
    size_t bounds = 0;
    wanted = lesser(lesser(wanted, MOST_PARTITIONS), s->abbreviation_count);
    for (size_t i = 1; i < wanted; i++) {
        p->bounds[bounds] = abbreviations[i * s->abbreviation_count / wanted];
        bounds += bounds == 0 || p->bounds[bounds] > p->bounds[bounds - 1];
    }
    p->count = bounds + 1;
    if (bounds == 0)
        return;
    const uint64_t reach = (uint64_t)p->bounds[bounds - 1] - (uint64_t)*p->bounds;
    p->shift = bits_in(reach / LOOKUP_BUCKETS);
    /* A bound moves to the start of its bucket if it can, so that few rows need a search. */
    const uint64_t origin = (uint64_t)*p->bounds;
    for (size_t bucket = 0, partition = 1; bucket < LOOKUP_BUCKETS; bucket++) {
        const bool has_bound =
            partition < bounds && ((uint64_t)p->bounds[partition] - origin) >> p->shift == bucket;
        if (has_bound && bucket > 0)
            p->bounds[partition++] = (int64_t)(origin + (bucket << p->shift));
        p->partitions_in[bucket].first = (uint16_t)partition;
        while (partition < bounds &&
               ((uint64_t)p->bounds[partition] - origin) >> p->shift == bucket)
            partition++;
        p->partitions_in[bucket].last = (uint16_t)partition;
    }
}

partitioning *partitions_create(const survey *s, size_t wanted, size_t worker_count)
{
    partitioning *p = allocate(sizeof *p);
    if (p) {
        p->source = s->sample.source;
        p->prefix = s->prefix;
        p->worker_count = worker_count;
        p->rows.in = p->source->in;
        plan_partitions(s, wanted, p);
    }
    return p;
}

void partitions_free(partitioning *p)
{
    if (!p)
        return;
    buffer_release(&p->partition_numbers);
    buffer_release(&p->places);
    rows_release(&p->rows);
    release(p);
}

size_t partitioned_bytes_per_row(const partitioning *p)
{
    return bytes_per_row(&p->rows) + sizeof(uint16_t);
}

word_range words_in_partition(const partitioning *p, size_t partition)
{
    if (partition == 0 || partition + 1 == p->count)
        return (word_range){0};
    return (word_range){p->bounds[partition - 1],
                        (uint64_t)p->bounds[partition] - (uint64_t)p->bounds[partition - 1]};
}

INLINE size_t partition_of(const partitioning *p, int64_t abbreviation)
{
    const size_t bucket =
        lesser(((uint64_t)abbreviation - (uint64_t)*p->bounds) >> p->shift, LOOKUP_BUCKETS - 1);
    size_t partition = p->partitions_in[bucket].first;
    for (size_t last = p->partitions_in[bucket].last; partition < last;) {
        const size_t middle = (partition + last) / 2;
        if (abbreviation < p->bounds[middle])
            last = middle;
        else
            partition = middle + 1;
    }
    return abbreviation < *p->bounds ? 0 : partition;
}

static uint32_t *places_of(const partitioning *p, size_t worker)
{
    return (uint32_t *)p->places.bytes + worker * MOST_PARTITIONS;
}

typedef sheaf_status tile_step(partitioning *p, const tile *t, uint16_t *partitions,
                               uint32_t *places);

static sheaf_status count_tile(partitioning *restrict p, const tile *t,
                               uint16_t *restrict partitions, uint32_t *restrict counts)
{
    const schema *s = p->source->schema;
    int64_t room[ROWS_PER_TILE];
    TRY(check_rows(p->source, t));
    const int64_t *words = words_of_rows(s, t, room);
    for (size_t i = 0; !words && i < t->count; i++)
        room[i] = abbreviate_key(s, key_of_row(s, t, NULL, i), p->prefix);
    const int64_t *abbreviations = words ? words : room;
    for (size_t i = 0; i < t->count; i++) {
        __builtin_prefetch(abbreviations + i + PREFETCH_BYTES / sizeof *abbreviations);
        partitions[i] = (uint16_t)partition_of(p, abbreviations[i]);
        counts[partitions[i]]++;
    }
    return SHEAF_OK;
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is a tile_step
static sheaf_status move_tile(partitioning *p, const tile *t, uint16_t *partitions, uint32_t *next)
{
    uint32_t places[ROWS_PER_TILE];
    for (size_t i = 0; i < t->count; i++)
        places[i] = next[partitions[i]]++;
    rows_put(&p->rows, t, places);
    return SHEAF_OK;
}

static sheaf_status walk_share(partitioning *p, size_t worker, tile_step *step)
{
    const keyed_input *source = p->source;
    const span own = even_share(p->pass.count, worker, p->worker_count);
    uint16_t *partitions = (uint16_t *)p->partition_numbers.bytes + own.begin;
    buffer tiles = {0};
    tile_walk walk;
    sheaf_status status = tile_walk_begin(&walk, source->isa, source->schema->fn, source->in,
                                          (span){p->pass.begin + own.begin, own.count}, &tiles);
    while (status == SHEAF_OK && walk.left > 0) {
        const tile t = tile_walk_next(&walk, ROWS_PER_TILE);
        status = step(p, &t, partitions, places_of(p, worker));
        partitions += t.count;
    }
    buffer_release(&tiles);
    return status;
}

static sheaf_status count_share(void *shared, size_t worker)
{
    return walk_share(shared, worker, count_tile);
}
static sheaf_status move_share(void *shared, size_t worker)
{
    return walk_share(shared, worker, move_tile);
}

sheaf_status partition_rows(partitioning *p, span pass)
{
    const size_t place_bytes = p->worker_count * MOST_PARTITIONS * sizeof(uint32_t);
    uint32_t place = 0;
    p->pass = pass;
    TRY(rows_reserve(&p->rows, pass.count, 0));
    TRY(buffer_reserve(&p->partition_numbers, pass.count * sizeof(uint16_t), 0));
    TRY(buffer_reserve(&p->places, place_bytes, 0));
    memset(p->places.bytes, 0, place_bytes);
    TRY(team_run(p->worker_count, count_share, p));
    for (size_t partition = 0; partition < p->count; p->ends[partition++] = place) {
        for (size_t worker = 0; worker < p->worker_count; worker++) {
            const uint32_t rows = places_of(p, worker)[partition];
            places_of(p, worker)[partition] = place;
            place += rows;
        }
    }
    return team_run(p->worker_count, move_share, p);
}
