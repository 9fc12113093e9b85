/* Columns that are too long to copy. All the threads read one together: first for its extremes,
 * then to count and weigh it in equal buckets between them, and then to gather the buckets that
 * hold targets. Those are selected from in memory. A bucket too full to gather is divided in the
 * same way. */
#include "dispatch/team.h"
#include "selection/weighted.h"

enum { BUCKET_BITS = 13, BUCKETS = 1 << BUCKET_BITS, VALUES_PER_GATHERED_KEY = 4 };

typedef struct long_worker {
    _Alignas(BLOCK_ALIGNMENT) column_reader reader;
    buffer piece_memory, spare_memory;
    weighted_keys piece;
    uint64_t kept;
    key_span seen;
    sum_rows weights;
    /* Where the next key of each bucket is gathered, and where that bucket ends. The two are equal
     * for a bucket that is not being gathered. */
    uint64_t next[BUCKETS], end[BUCKETS];
} long_worker;

typedef struct wanted_bucket {
    size_t number;
    span targets;
    uint64_t count;
    uint64_t before;
    size_t gathered_at;
} wanted_bucket;

/* One division of a span of keys into buckets. */
typedef struct division {
    key_span keys;
    uint32_t shift;
    uint64_t *counts; /* BUCKETS for each worker */
    wanted_bucket *wanted;
    weight_sum *weight_before; /* the weight of the keys below each wanted bucket */
    size_t wanted_count;
} division;

typedef enum pass_kind { FIND_EXTREMES, COUNT, GATHER } pass_kind;

typedef struct long_column {
    const column_job *job;
    size_t cell;
    size_t room; /* for gathered keys */
    column_targets targets;
    long_worker *workers;
    exact total_weight;
    buffer gathered_memory;
    weighted_keys gathered;

    /* What the workers are doing. */
    pass_kind pass;
    key_span pass_keys;
    const division *division;
    span batch; /* of wanted buckets */
} long_column;

static size_t bucket_of(const division *d, int64_t key)
{
    return ((uint64_t)key - (uint64_t)d->keys.least) >> d->shift;
}

static key_span keys_of_buckets(const division *d, size_t first, size_t last)
{
    const int128 greatest = d->keys.least + ((int128)(last + 1) << d->shift) - 1;
    return (key_span){(int64_t)(d->keys.least + ((int128)first << d->shift)),
                      greatest < d->keys.greatest ? (int64_t)greatest : d->keys.greatest};
}

static sheaf_status count_piece(const long_column *c, long_worker *w, size_t count)
{
    const division d = *c->division;
    uint64_t *counts = d.counts + (size_t)(w - c->workers) * BUCKETS;
    uint64_t *buckets = (uint64_t *)w->piece.keys;
    for (size_t i = 0; i < count; i++) {
        buckets[i] = bucket_of(&d, w->piece.keys[i]);
        counts[buckets[i]]++;
    }
    for (size_t done = 0; w->piece.weights && done < count; done += BIN_BLOCK)
        TRY(sum_rows_add(&w->weights, c->job->isa, (factor){w->piece.weights + done, KIND_F64},
                         lesser(BIN_BLOCK, count - done), buckets + done));
    return SHEAF_OK;
}

static void gather_piece(const long_column *c, long_worker *w, size_t count)
{
    const division d = *c->division;
    const weighted_keys from = w->piece;
    const weighted_keys to = c->gathered;
    for (size_t i = 0; i < count; i++) {
        const size_t bucket = bucket_of(&d, from.keys[i]);
        if (w->next[bucket] == w->end[bucket])
            continue;
        const uint64_t place = w->next[bucket]++;
        to.keys[place] = from.keys[i];
        if (to.weights)
            to.weights[place] = from.weights[i];
    }
}

static sheaf_status read_share(void *shared, size_t number)
{
    const long_column *c = shared;
    long_worker *w = &c->workers[number];
    const span share = even_share(c->job->layout.length, number, c->job->workers);
    w->kept = 0;
    w->seen = NO_KEYS;
    column_reader_seek(&w->reader,
                       (span){c->cell * c->job->layout.length + share.begin, share.count});
    while (w->reader.walk.left > 0) {
        key_span own = c->pass_keys;
        size_t count = 0;
        TRY(read_piece(&w->reader, &own, w->piece, &count));
        w->kept += count;
        w->seen = spanning(w->seen, own);
        if (c->pass == COUNT)
            TRY(count_piece(c, w, count));
        else if (c->pass == GATHER)
            gather_piece(c, w, count);
    }
    return SHEAF_OK;
}

/* Reads the column's keys that lie in `keys`, and then narrows that span to their extremes. */
static sheaf_status make_pass(long_column *c, pass_kind pass, const division *d, key_span *keys)
{
    c->pass = pass;
    c->division = d;
    c->pass_keys = *keys;
    TRY(team_run(c->job->workers, read_share, c));
    *keys = NO_KEYS;
    for (size_t i = 0; i < c->job->workers; i++)
        *keys = spanning(*keys, c->workers[i].seen);
    return SHEAF_OK;
}

static sheaf_status count_buckets(long_column *c, const division *d, key_span *seen)
{
    for (long_worker *w = c->workers; c->job->has_weights && w < c->workers + c->job->workers;
         w++) {
        sum_rows_reset(&w->weights);
        TRY(sum_rows_reserve(&w->weights, BUCKETS, (digit_range){0}));
        while (w->weights.count < BUCKETS)
            (void)sum_rows_take(&w->weights);
    }
    *seen = d->keys;
    return make_pass(c, COUNT, d, seen);
}

/* Gives the bucket's count, and adds its weight to a sum. */
static uint64_t weigh_bucket(const long_column *c, const division *d, size_t bucket,
                             weight_sum *sum)
{
    uint64_t count = 0;
    for (size_t i = 0; i < c->job->workers; i++) {
        count += d->counts[i * BUCKETS + bucket];
        if (c->job->has_weights && d->counts[i * BUCKETS + bucket] > 0)
            weight_sum_add_digits(sum, sum_rows_digits(&c->workers[i].weights, bucket));
    }
    return count;
}

static bool is_reached(const long_column *c, size_t target, uint64_t count,
                       const weight_sum *weight)
{
    weight_target threshold;
    exact running;
    if (!c->job->has_weights)
        return c->targets.indices[target] < count;
    weight_target_begin(&threshold, c->targets.probabilities[target], &c->total_weight);
    exact_of_weight(&running, weight);
    return reaches_target(&threshold, &running);
}

static sheaf_status refuse_changed_input(void)
{
    return FAIL(SHEAF_ERR_MISMATCH, "the input changed while it was being read");
}

static sheaf_status find_wanted(const long_column *c, division *d, wanted_bucket whole,
                                weight_sum running)
{
    const size_t end = whole.targets.begin + whole.targets.count;
    size_t next = whole.targets.begin;
    uint64_t before = whole.before;
    for (size_t bucket = 0; bucket < BUCKETS && next < end; bucket++) {
        const size_t first = next;
        if (c->job->has_weights)
            d->weight_before[d->wanted_count] = running;
        const uint64_t count = weigh_bucket(c, d, bucket, &running);
        while (count > 0 && next < end && is_reached(c, next, before + count, &running))
            next++;
        if (next > first)
            d->wanted[d->wanted_count++] =
                (wanted_bucket){bucket, {first, next - first}, count, before};
        before += count;
    }
    return next == end ? SHEAF_OK : refuse_changed_input();
}

static sheaf_status select_in_share(void *shared, size_t number)
{
    long_column *c = shared;
    const division *d = c->division;
    column_targets *t = &c->targets;
    for (size_t i = c->batch.begin + number; i < c->batch.begin + c->batch.count;
         i += c->job->workers) {
        const wanted_bucket *b = &d->wanted[i];
        int64_t *keys = c->gathered.keys + b->gathered_at;
        weighted_keys spare;
        if (c->job->has_weights) {
            TRY(reserve_weighted(&c->workers[number].spare_memory, b->count, true, &spare));
            if (!select_weighted(
                    t, b->targets, (weighted_keys){keys, c->gathered.weights + b->gathered_at},
                    b->count, spare, (weight_around){&d->weight_before[i], &c->total_weight}))
                return refuse_changed_input();
            continue;
        }
        select_indices(kernels_for(c->job->isa, SHEAF_I64), keys, sizeof *keys, b->count,
                       t->indices + b->targets.begin, b->targets.count, b->before);
        for (size_t target = b->targets.begin; target < b->targets.begin + b->targets.count;
             target++)
            t->found[target] = keys[t->indices[target] - b->before];
    }
    return SHEAF_OK;
}

static sheaf_status gather_and_select(long_column *c, const division *d, span batch)
{
    const wanted_bucket *last = &d->wanted[batch.begin + batch.count - 1];
    key_span keys = keys_of_buckets(d, d->wanted[batch.begin].number, last->number);
    size_t count = 0;
    for (wanted_bucket *b = &d->wanted[batch.begin]; b <= last; b++) {
        b->gathered_at = count;
        for (size_t i = 0; i < c->job->workers; i++) {
            c->workers[i].next[b->number] = count;
            count += d->counts[i * BUCKETS + b->number];
            c->workers[i].end[b->number] = count;
        }
    }
    TRY(reserve_weighted(&c->gathered_memory, count, c->job->has_weights, &c->gathered));
    TRY(make_pass(c, GATHER, d, &keys));
    for (const long_worker *w = c->workers; w < c->workers + c->job->workers; w++)
        if (memcmp(w->next, w->end, sizeof w->end) != 0)
            return refuse_changed_input();
    c->batch = batch;
    return team_run(lesser(c->job->workers, batch.count), select_in_share, c);
}

static sheaf_status resolve(long_column *c, key_span keys, wanted_bucket whole,
                            const weight_sum *before);

static sheaf_status resolve_wanted(long_column *c, const division *d)
{
    for (span batch = {0}; batch.begin < d->wanted_count; batch.begin += greater(batch.count, 1)) {
        const wanted_bucket *first = &d->wanted[batch.begin];
        size_t left = d->shift > 0 ? c->room : 0;
        for (batch.count = 0;
             batch.begin + batch.count < d->wanted_count && first[batch.count].count <= left;
             batch.count++)
            left -= first[batch.count].count;
        TRY(batch.count > 0 ? gather_and_select(c, d, batch)
                            : resolve(c, keys_of_buckets(d, first->number, first->number), *first,
                                      &d->weight_before[c->job->has_weights ? batch.begin : 0]));
    }
    return SHEAF_OK;
}

static void find_all_at(long_column *c, span targets, int64_t key)
{
    for (size_t i = 0; i < targets.count; i++)
        c->targets.found[targets.begin + i] = key;
}

/* `before` is the weight of the lesser keys. It is null for the whole column, whose total weight is
 * then computed here. */
static sheaf_status divide(long_column *c, division *d, wanted_bucket whole,
                           const weight_sum *before)
{
    key_span seen;
    weight_sum running;
    TRY(count_buckets(c, d, &seen));
    if (seen.least == seen.greatest) {
        find_all_at(c, whole.targets, seen.least);
        return SHEAF_OK;
    }
    weight_sum_begin(&running);
    if (!before && c->job->has_weights) {
        for (size_t bucket = 0; bucket < BUCKETS; bucket++)
            (void)weigh_bucket(c, d, bucket, &running);
        exact_of_weight(&c->total_weight, &running);
        weight_sum_begin(&running);
    }
    TRY(find_wanted(c, d, whole, before ? *before : running));
    return resolve_wanted(c, d);
}

/* Answers the targets of `whole`, which lie in that span of keys. */
static sheaf_status resolve(long_column *c, key_span keys, wanted_bucket whole,
                            const weight_sum *before)
{
    if (keys.least == keys.greatest || whole.targets.count == 0) {
        find_all_at(c, whole.targets, keys.least);
        return SHEAF_OK;
    }
    const size_t most_wanted = lesser(whole.targets.count, BUCKETS);
    division d = {
        keys,
        (uint32_t)greater(bits_in((uint64_t)keys.greatest - (uint64_t)keys.least), BUCKET_BITS) -
            BUCKET_BITS,
        allocate(c->job->workers * BUCKETS * sizeof *d.counts),
        allocate(most_wanted * sizeof *d.wanted),
        allocate((c->job->has_weights ? most_wanted : 1) * sizeof *d.weight_before)};
    const sheaf_status status =
        d.counts && d.wanted && d.weight_before ? divide(c, &d, whole, before) : SHEAF_ERR_MEMORY;
    c->division = NULL;
    release(d.counts);
    release(d.wanted);
    release(d.weight_before);
    return status;
}

static sheaf_status answer_column(long_column *c)
{
    key_span extremes = ALL_KEYS;
    uint64_t count = 0;
    TRY(make_pass(c, FIND_EXTREMES, NULL, &extremes));
    for (size_t i = 0; i < c->job->workers; i++)
        count += c->workers[i].kept;
    if (count > 0 && !c->job->has_weights)
        targets_set_count(&c->targets, count);
    const span targets = c->job->has_weights ? targets_find_ends(&c->targets, extremes)
                                             : (span){0, c->targets.count};
    if (count > 0)
        TRY(resolve(c, extremes, (wanted_bucket){.targets = targets}, NULL));
    return targets_put(&c->targets, c->cell, count == 0);
}

static sheaf_status answer_all(long_column *c)
{
    TRY(targets_begin(&c->targets, c->job));
    for (long_worker *w = c->workers; w < c->workers + c->job->workers; w++) {
        TRY(column_reader_begin(&w->reader, c->job, false));
        TRY(reserve_weighted(&w->piece_memory, COLUMN_PIECE, c->job->has_weights, &w->piece));
    }
    for (; c->cell < c->job->layout.cell_count; c->cell++)
        TRY(answer_column(c));
    return SHEAF_OK;
}

sheaf_status answer_long_columns(const column_job *job)
{
    long_column c = {job, .room = job->layout.length / VALUES_PER_GATHERED_KEY,
                     .workers = allocate(job->workers * sizeof *c.workers)};
    if (!c.workers)
        return SHEAF_ERR_MEMORY;
    const sheaf_status status = answer_all(&c);
    for (long_worker *w = c.workers; w < c.workers + job->workers; w++) {
        buffer_release(&w->reader.tiles);
        buffer_release(&w->piece_memory);
        buffer_release(&w->spare_memory);
        buffer_release(&w->weights.cells);
    }
    buffer_release(&c.targets.memory);
    buffer_release(&c.gathered_memory);
    release(c.workers);
    return status;
}
