#include "fns/quantiles/query.h"

uint64_t sketch_rank_error(const sketch_kind *k, const sketch *s)
{
    return (total_collapsed(&k->design, sketch_count(s)) + 1) / 2;
}

static bool is_within_limit(const order *o, const void *key, const void *limit, bool or_equal)
{
    return order_compare(o, key, limit) < (or_equal ? 1 : 0);
}

static size_t rank_in_run(const order *o, const char *run, size_t length, const void *limit,
                          bool or_equal)
{
    size_t low = 0;
    while (low < length) {
        const size_t middle = (low + length) / 2;
        if (is_within_limit(o, run + middle * o->width, limit, or_equal))
            low = middle + 1;
        else
            length = middle;
    }
    return low;
}

static uint64_t rank_in_runs(const sketch_kind *k, const sketch *s, const void *limit,
                             bool or_equal)
{
    const order *o = &k->order;
    const uint64_t collapses = k->design.collapses;
    if (s->sorted == 0 || !is_within_limit(o, sketch_extreme(k, s, LEAST_KEY), limit, or_equal))
        return 0;
    if (is_within_limit(o, sketch_extreme(k, s, GREATEST_KEY), limit, or_equal))
        return s->sorted;

    uint64_t rank = 0;
    for (size_t level = k->design.first_level; s->sorted >> level != 0; level++)
        if (has_run(s->sorted, level))
            rank += run_weight(collapses, level) * rank_in_run(o, sketch_run(k, s, level),
                                                               run_length(collapses, level), limit,
                                                               or_equal);
    if (s->bias > 0 && rank < (uint64_t)s->bias / 2)
        return 0;
    return lesser(rank - (uint64_t)(s->bias / 2), s->sorted);
}

uint64_t sketch_rank_of(const sketch_kind *k, const sketch *s, const void *value, bool or_equal)
{
    const order *o = &k->order;
    uint64_t limit_room = 0;
    uint64_t room = 0;
    const void *limit = order_key(o, value, &limit_room);
    uint64_t rank = rank_in_runs(k, s, limit, or_equal);
    for (size_t i = 0; i < s->waiting; i++)
        rank += is_within_limit(o, order_key(o, s->pending.bytes + i * o->width, &room), limit,
                                or_equal);
    return rank;
}

static bool comes_before(const walk *w, size_t a, size_t b)
{
    return order_compare(&w->kind->order, w->heap[a].key, w->heap[b].key) < 0;
}

static void sift_down(walk *w, size_t parent)
{
    for (size_t child = 2 * parent + 1; child < w->cursors;
         parent = child, child = 2 * parent + 1) {
        child += child + 1 < w->cursors && comes_before(w, child + 1, child);
        if (!comes_before(w, child, parent))
            return;
        const cursor later = w->heap[parent];
        w->heap[parent] = w->heap[child];
        w->heap[child] = later;
    }
}

size_t walk_room(const sketch_kind *k, const sketch *s)
{
    return 2 * order_room(s->waiting) * k->order.width;
}

static void include_pending(walk *w, const sketch *s, char *run)
{
    const order *o = &w->kind->order;
    const char *last = run + (s->waiting - 1) * o->width;
    order_sort(o, s->pending.bytes, s->waiting, run, run + walk_room(w->kind, s) / 2);
    w->heap[w->cursors++] = (cursor){run, last + o->width, 1};
    if (!w->least || order_compare(o, run, w->least) < 0)
        w->least = run;
    if (!w->greatest || order_compare(o, last, w->greatest) > 0)
        w->greatest = last;
}

void walk_begin(walk *w, const sketch_kind *k, const sketch *s, char *room)
{
    const uint64_t collapses = k->design.collapses;
    *w = (walk){.kind = k, .count = sketch_count(s), .bias = s->bias};
    if (s->sorted > 0) {
        w->least = sketch_extreme(k, s, LEAST_KEY);
        w->greatest = sketch_extreme(k, s, GREATEST_KEY);
    }
    for (size_t level = k->design.first_level; s->sorted >> level != 0; level++) {
        if (has_run(s->sorted, level)) {
            const char *run = sketch_run(k, s, level);
            w->heap[w->cursors++] =
                (cursor){run, run + run_length(collapses, level) * k->order.width,
                         run_weight(collapses, level)};
        }
    }
    if (s->waiting > 0)
        include_pending(w, s, room);
    for (size_t i = w->cursors; i-- > 0;)
        sift_down(w, i);
}

const void *walk_to(walk *w, uint64_t index)
{
    if (index == 0 || (w->bias < 0 && index < (uint64_t)-w->bias / 2))
        return w->least;
    const uint64_t target = index + (uint64_t)(w->bias / 2);
    if (index == w->count - 1 || target >= w->count)
        return w->greatest;

    cursor *first = w->heap;
    while (w->passed + first->weight <= target) {
        w->passed += first->weight;
        first->key += w->kind->order.width;
        if (first->key == first->end)
            *first = w->heap[--w->cursors];
        sift_down(w, 0);
    }
    return first->key;
}
