/* A quickselect that uses rounded sums of the weights to choose which side to search. It visits the
 * keys in ascending order, and computes exact sums only where a target lies within the rounding
 * error of a running sum. */
#include "selection/weighted.h"

#include <float.h>

enum { MOST_SORTED_BY_INSERTION = 8 };

typedef struct weighted_search {
    isa isa;
    weighted_keys all, spare;
    size_t count;
    column_targets *targets;
    size_t next, end; /* the targets that are still to be found */
    double total, error;
    weight_around around;

    /* These are set when they are first needed. */
    size_t summed; /* the keys whose weights are in `running`, or 0 */
    weight_sum running;
    exact exact_total;
} weighted_search;

static void begin_exact_sums(weighted_search *s)
{
    if (s->around.total) {
        s->exact_total = *s->around.total;
        s->running = *s->around.before;
        return;
    }
    weight_sum_begin(&s->running);
    weight_sum_add(&s->running, s->isa, s->all.weights, s->count);
    exact_of_weight(&s->exact_total, &s->running);
    weight_sum_begin(&s->running);
}

static bool reaches_exactly(weighted_search *s, size_t keys)
{
    weight_target target;
    exact running;
    if (s->summed == 0)
        begin_exact_sums(s);
    weight_sum_add(&s->running, s->isa, s->all.weights + s->summed, keys - s->summed);
    s->summed = keys;
    exact_of_weight(&running, &s->running);
    weight_target_begin(&target, s->targets->probabilities[s->next], &s->exact_total);
    return reaches_target(&target, &running);
}

static double next_target_weight(const weighted_search *s)
{
    return s->targets->probabilities[s->next] * s->total;
}

/* If the total overflowed, the comparison has a NaN and this gives true, so the exact sums
 * decide. */
static bool may_reach(const weighted_search *s, double running)
{
    return s->next < s->end && !(running < next_target_weight(s) - s->error);
}

/* Answers the targets that the weight of the first `keys` keys reaches. Those must be the least
 * keys, with their greatest last. */
static void answer_reached_targets(weighted_search *s, size_t keys, double running)
{
    while (may_reach(s, running) &&
           (running > next_target_weight(s) + s->error || reaches_exactly(s, keys)))
        s->targets->found[s->next++] = s->all.keys[keys - 1];
}

static weighted_keys keys_from(weighted_keys all, size_t first)
{
    return (weighted_keys){all.keys + first, all.weights + first};
}

static void sort_by_insertion(weighted_keys k, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const int64_t key = k.keys[i];
        const double weight = k.weights[i];
        size_t place = i;
        for (; place > 0 && k.keys[place - 1] > key; place--) {
            k.keys[place] = k.keys[place - 1];
            k.weights[place] = k.weights[place - 1];
        }
        k.keys[place] = key;
        k.weights[place] = weight;
    }
}

/* The pivot is a median of three while `median_levels` lasts. After that it halves the span of the
 * keys, so the depth is bounded for any input. */
static int64_t choose_pivot(const int64_t *keys, size_t count, size_t median_levels)
{
    key_span span = NO_KEYS;
    if (median_levels == 0) {
        for (size_t i = 0; i < count; i++)
            span = spanning(span, (key_span){keys[i], keys[i]});
        return (int64_t)(((int128)span.least + span.greatest + 1) >> 1);
    }
    const int64_t middle = keys[count / 2];
    span = spanning((key_span){keys[count / 6], keys[count / 6]},
                    (key_span){keys[count - 1 - count / 6], keys[count - 1 - count / 6]});
    return middle < span.least ? span.least : middle > span.greatest ? span.greatest : middle;
}

/* `before` and `through` are the rounded sums of the weights up to `begin` and up to `end`. */
static void search(weighted_search *s, size_t begin, size_t end, double before, double through,
                   size_t median_levels)
{
    const distribution_kernels *kernels = wide_kernels_for(s->isa);
    while (end - begin > MOST_SORTED_BY_INSERTION && may_reach(s, through)) {
        const weighted_keys own = keys_from(s->all, begin);
        const int64_t pivot = choose_pivot(own.keys, end - begin, median_levels);
        size_t below = kernels->partition_weighted(own, end - begin, pivot, s->spare);
        const bool is_least = below == 0;
        if (is_least) /* the copies of the pivot go first, and need no sorting */
            below = pivot == INT64_MAX
                        ? end - begin
                        : kernels->partition_weighted(own, end - begin, pivot + 1, s->spare);
        const double running = before + kernels->add_weights(own.weights, below);
        median_levels -= median_levels > 0;
        if (is_least)
            answer_reached_targets(s, begin + below, running);
        else
            search(s, begin, begin + below, before, running, median_levels);
        begin += below;
        before = running;
    }
    if (!may_reach(s, through))
        return;
    sort_by_insertion(keys_from(s->all, begin), end - begin);
    for (; begin < end; begin++) {
        before += s->all.weights[begin];
        answer_reached_targets(s, begin + 1, before);
    }
}

bool select_weighted(column_targets *t, span targets, weighted_keys from, size_t count,
                     weighted_keys spare, weight_around around)
{
    weighted_search s;
    const double own = wide_kernels_for(t->job->isa)->add_weights(from.weights, count);
    double before = 0;
    s.total = own;
    if (around.total) {
        exact_of_weight(&s.exact_total, around.before);
        before = exact_round(&s.exact_total, SHEAF_F64);
        s.total = exact_round(around.total, SHEAF_F64);
    }
    /* A running sum and the total are each rounded fewer than `count` times, and the target weight
     * a few times more. */
    s.error = (double)(count + 4) * 2 * DBL_EPSILON * s.total + DBL_MIN;
    s.isa = t->job->isa;
    s.all = from;
    s.spare = spare;
    s.count = count;
    s.targets = t;
    s.next = targets.begin;
    s.end = targets.begin + targets.count;
    s.around = around;
    s.summed = 0;
    search(&s, 0, count, before, before + own, 2 * (size_t)bits_in(count));
    return s.next == s.end;
}

sheaf_status reserve_weighted(buffer *memory, size_t count, bool has_weights, weighted_keys *room)
{
    const size_t bytes = round_up((count + PIECE_SLACK) * sizeof(int64_t), BLOCK_ALIGNMENT);
    TRY(buffer_reserve(memory, (1 + has_weights) * bytes, 0));
    *room = (weighted_keys){(int64_t *)memory->bytes,
                            has_weights ? (double *)(memory->bytes + bytes) : NULL};
    return SHEAF_OK;
}

typedef struct weighted_worker {
    column_reader reader;
    column_targets targets;
    buffer memory[2];
    weighted_keys column, spare;
} weighted_worker;

static sheaf_status answer_column(weighted_worker *w, size_t cell)
{
    const uint64_t length = w->reader.job->layout.length;
    key_span extremes = NO_KEYS;
    size_t count = 0;
    column_reader_seek(&w->reader, (span){cell * length, length});
    while (w->reader.walk.left > 0) {
        key_span own = ALL_KEYS;
        size_t kept = 0;
        TRY(read_piece(&w->reader, &own, keys_from(w->column, count), &kept));
        extremes = spanning(extremes, own);
        count += kept;
    }
    if (count > 0) /* the whole column is in memory, so its weights reach every target */
        (void)select_weighted(&w->targets, targets_find_ends(&w->targets, extremes), w->column,
                              count, w->spare, (weight_around){NULL});
    return targets_put(&w->targets, cell, count == 0);
}

static sheaf_status answer_all(weighted_worker *w, const column_job *job, span cells)
{
    TRY(targets_begin(&w->targets, job));
    TRY(column_reader_begin(&w->reader, job, false));
    TRY(reserve_weighted(&w->memory[0], job->layout.length, true, &w->column));
    TRY(reserve_weighted(&w->memory[1], job->layout.length, true, &w->spare));
    for (size_t cell = cells.begin; cell < cells.begin + cells.count; cell++)
        TRY(answer_column(w, cell));
    return SHEAF_OK;
}

sheaf_status answer_weighted_columns(const column_job *job, span cells)
{
    weighted_worker w = {0};
    const sheaf_status status = answer_all(&w, job, cells);
    buffer_release(&w.targets.memory);
    buffer_release(&w.reader.tiles);
    buffer_release(&w.memory[0]);
    buffer_release(&w.memory[1]);
    return status;
}
