#include "fns/quantiles/sketch.h"

#include <string.h>

static size_t key_bytes(const sketch_kind *k, uint64_t sorted)
{
    return sorted == 0 ? 0
                       : (EXTREME_KEYS + keys_below(&k->design, bits_in(sorted))) * k->order.width;
}

size_t retained_for(const design *d, uint64_t count)
{
    const uint64_t sorted = sorted_part(d, count);
    size_t retained = count - sorted + (sorted > 0 ? 2 : 0);
    for (size_t level = d->first_level; sorted >> level != 0; level++)
        retained += has_run(sorted, level) ? run_length(d->collapses, level) : 0;
    return retained;
}

sheaf_status sketch_reserve_exactly(const sketch_kind *k, sketch *s, uint64_t count)
{
    const uint64_t sorted = sorted_part(&k->design, count);
    TRY(buffer_reserve(&s->pending, (count - sorted) * k->order.width,
                       s->waiting * k->order.width));
    return buffer_reserve(&s->keys, key_bytes(k, sorted), key_bytes(k, s->sorted));
}

/* The highest level for which bucket counting can make a run from `count` values, or 0. */
static size_t counted_level(const sketch_kind *k, uint64_t count)
{
    size_t level = lesser(bits_in(count / 2), LAST_COUNTED_LEVEL);
    while (level >= FIRST_COUNTED_LEVEL && fullest_bucket(&k->design, level) == 0)
        level--;
    return k->order.kernels && level >= FIRST_COUNTED_LEVEL ? level : 0;
}

sheaf_status sketch_reserve(const sketch_kind *k, sketch *s, uint64_t total)
{
    const design *d = &k->design;
    const uint64_t sorted = sorted_part(d, total);
    const size_t most_waiting = lesser(total, greater(d->exact_limit, (size_t)1 << d->first_level));
    TRY(buffer_reserve(&s->pending, most_waiting * k->order.width, s->waiting * k->order.width));
    if (sorted == 0)
        return SHEAF_OK;
    /* The scratch has two halves, which successive merges write to in turn. Each holds a merge of
     * the longest runs. */
    const size_t longest = run_length(d->collapses, bits_in(sorted) - 1);
    TRY(buffer_reserve(&s->scratch, 4 * longest * k->order.width, 0));
    const size_t counted = counted_level(k, sorted);
    if (counted > 0)
        TRY(buffer_reserve(
            &s->buckets,
            counting_work_bytes(run_length(d->collapses, counted), (size_t)1 << counted), 0));
    return sketch_reserve_exactly(k, s, total);
}

sheaf_status sketch_compact(const sketch_kind *k, sketch *s)
{
    buffer_release(&s->scratch);
    buffer_release(&s->buckets);
    TRY(buffer_trim(&s->pending, s->waiting * k->order.width));
    return buffer_trim(&s->keys, key_bytes(k, s->sorted));
}

void sketch_release(sketch *s)
{
    buffer_release(&s->pending);
    buffer_release(&s->keys);
    buffer_release(&s->scratch);
    buffer_release(&s->buckets);
}

static char *scratch_half(const sketch *s, size_t which)
{
    return s->scratch.bytes + which % 2 * (s->scratch.capacity / 2);
}

/* Keeps the even or the odd keys, whichever brings the bias toward zero, so that the errors tend to
 * cancel. */
static keep choose_side(const design *d, sketch *s, size_t level)
{
    if (!collapses_at(d->collapses, level))
        return KEEP_ALL;
    const int64_t weight = (int64_t)run_weight(d->collapses, level);
    const bool evens = s->bias <= 0;
    s->bias += evens ? weight : -weight;
    return evens ? KEEP_EVENS : KEEP_ODDS;
}

/* The run may lie in the first half of the scratch, or already in its place. */
void sketch_take_run(const sketch_kind *k, sketch *s, size_t level, const void *run,
                     const void *least, const void *greatest)
{
    const order *o = &k->order;
    if (s->sorted == 0 || order_compare(o, least, sketch_extreme(k, s, LEAST_KEY)) < 0)
        memcpy(sketch_extreme(k, s, LEAST_KEY), least, o->width);
    if (s->sorted == 0 || order_compare(o, greatest, sketch_extreme(k, s, GREATEST_KEY)) > 0)
        memcpy(sketch_extreme(k, s, GREATEST_KEY), greatest, o->width);

    const uint64_t before = s->sorted;
    s->sorted += (uint64_t)1 << level;
    for (size_t half = 1; has_run(before, level); level++, half++) {
        order_merge(o, sketch_run(k, s, level), run, run_length(k->design.collapses, level),
                    choose_side(&k->design, s, level), scratch_half(s, half));
        run = scratch_half(s, half);
    }
    if (run != sketch_run(k, s, level))
        memcpy(sketch_run(k, s, level), run, run_length(k->design.collapses, level) * o->width);
}

/* Sorts the whole units among the values, and returns how many values that was. */
static size_t take_units(const sketch_kind *k, sketch *s, const char *values, size_t count)
{
    const size_t level = k->design.first_level;
    const size_t unit = (size_t)1 << level;
    size_t taken = 0;
    for (; count - taken >= unit; taken += unit) {
        char *run = has_run(s->sorted, level) ? scratch_half(s, 0) : sketch_run(k, s, level);
        order_sort(&k->order, values + taken * k->order.width, unit, run, scratch_half(s, 1));
        sketch_take_run(k, s, level, run, run, run + (unit - 1) * k->order.width);
    }
    return taken;
}

static bool take_counted(const sketch_kind *k, sketch *s, const void *values, size_t level)
{
    uint64_t extremes[2];
    const counted_collapse c = {run_length(k->design.collapses, level),
                                fullest_bucket(&k->design, level),
                                scratch_half(s, 0),
                                extremes,
                                s->buckets.bytes,
                                k->order.key_kernels->select_range};
    if (!k->order.kernels->collapse_by_counting(values, (size_t)1 << level, c))
        return false;
    sketch_take_run(k, s, level, c.run, extremes, (char *)extremes + k->order.width);
    return true;
}

/* As take_units, but uses bucket counting instead of sorting wherever it can. */
static size_t take_batches(const sketch_kind *k, sketch *s, const char *values, size_t count)
{
    size_t taken = 0;
    for (size_t level; (level = counted_level(k, count - taken)) > 0; taken += (size_t)1 << level)
        if (!take_counted(k, s, values + taken * k->order.width, level))
            take_units(k, s, values + taken * k->order.width, (size_t)1 << level);
    return taken + take_units(k, s, values + taken * k->order.width, count - taken);
}

static void append_pending(const sketch_kind *k, sketch *s, const char *values, size_t count)
{
    if (count > 0)
        memmove(s->pending.bytes + s->waiting * k->order.width, values, count * k->order.width);
    s->waiting += count;
}

/* Sorts the pending values into runs, until less than a unit of them is left. */
static void sort_pending(const sketch_kind *k, sketch *s)
{
    const size_t waiting = s->waiting;
    const size_t taken = take_units(k, s, s->pending.bytes, waiting);
    if (taken > 0) {
        s->waiting = 0;
        append_pending(k, s, s->pending.bytes + taken * k->order.width, waiting - taken);
    }
}

void sketch_add(const sketch_kind *k, sketch *s, const void *values, size_t count)
{
    const char *next = values;
    const bool collapses = sketch_count(s) + count > k->design.exact_limit;
    if (collapses)
        sort_pending(k, s);
    if (collapses && count > 0) {
        const size_t taken = take_batches(k, s, next, count);
        const size_t filling =
            lesser(count - taken, ((size_t)1 << k->design.first_level) - s->waiting);
        append_pending(k, s, next + taken * k->order.width, filling);
        sort_pending(k, s);
        next += (taken + filling) * k->order.width;
        count -= taken + filling;
    }
    append_pending(k, s, next, count);
}

void sketch_take_rest(const sketch_kind *k, sketch *s, int64_t bias, const void *values,
                      size_t count)
{
    s->bias += bias;
    sketch_add(k, s, values, count);
}

void sketch_merge(const sketch_kind *k, sketch *s, const sketch *other)
{
    for (size_t level = k->design.first_level; other->sorted >> level != 0; level++)
        if (has_run(other->sorted, level))
            sketch_take_run(k, s, level, sketch_run(k, other, level),
                            sketch_extreme(k, other, LEAST_KEY),
                            sketch_extreme(k, other, GREATEST_KEY));
    sketch_take_rest(k, s, other->bias, other->pending.bytes, other->waiting);
}
