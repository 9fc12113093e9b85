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
    for (size_t rung = d->first_rung; sorted >> rung != 0; rung++)
        retained += has_run(sorted, rung) ? run_length(d->collapses, rung) : 0;
    return retained;
}

sheaf_status sketch_hold(const sketch_kind *k, sketch *s, uint64_t count)
{
    const uint64_t sorted = sorted_part(&k->design, count);
    TRY(buffer_reserve(&s->pending, (count - sorted) * k->order.width,
                       s->waiting * k->order.width));
    return buffer_reserve(&s->keys, key_bytes(k, sorted), key_bytes(k, s->sorted));
}

sheaf_status sketch_reserve(const sketch_kind *k, sketch *s, uint64_t total)
{
    const design *d = &k->design;
    const uint64_t sorted = sorted_part(d, total);
    const size_t most_waiting = lesser(total, greater(d->exact_limit, (size_t)1 << d->first_rung));
    TRY(buffer_reserve(&s->pending, most_waiting * k->order.width, s->waiting * k->order.width));
    if (sorted == 0)
        return SHEAF_OK;
    /* Two halves, between which a carry goes back and forth; each holds a merge of the longest
     * runs. */
    const size_t longest = run_length(d->collapses, bits_in(sorted) - 1);
    TRY(buffer_reserve(&s->scratch, 4 * longest * k->order.width, 0));
    return sketch_hold(k, s, total);
}

sheaf_status sketch_compact(const sketch_kind *k, sketch *s)
{
    buffer_release(&s->scratch);
    TRY(buffer_trim(&s->pending, s->waiting * k->order.width));
    return buffer_trim(&s->keys, key_bytes(k, s->sorted));
}

void sketch_release(sketch *s)
{
    buffer_release(&s->pending);
    buffer_release(&s->keys);
    buffer_release(&s->scratch);
}

static char *scratch_half(const sketch *s, size_t which)
{
    return s->scratch.bytes + which % 2 * (s->scratch.capacity / 2);
}

/* Takes the side that evens the two totals, so that actual errors tend to cancel. */
static keep choose_side(const design *d, sketch *s, size_t rung)
{
    if (!collapses_at(d->collapses, rung))
        return KEEP_ALL;
    const int64_t weight = (int64_t)run_weight(d->collapses, rung);
    const bool evens = s->lean <= 0;
    s->lean += evens ? weight : -weight;
    return evens ? KEEP_EVENS : KEEP_ODDS;
}

/* The run may lie in the first half of the scratch, or already in its place. */
void sketch_take_run(const sketch_kind *k, sketch *s, size_t rung, const void *run,
                     const void *least, const void *greatest)
{
    const order *o = &k->order;
    if (s->sorted == 0 || order_compare(o, least, sketch_extreme(k, s, LEAST_KEY)) < 0)
        memcpy(sketch_extreme(k, s, LEAST_KEY), least, o->width);
    if (s->sorted == 0 || order_compare(o, greatest, sketch_extreme(k, s, GREATEST_KEY)) > 0)
        memcpy(sketch_extreme(k, s, GREATEST_KEY), greatest, o->width);

    const uint64_t before = s->sorted;
    s->sorted += (uint64_t)1 << rung;
    for (size_t half = 1; has_run(before, rung); rung++, half++) {
        order_merge(o, sketch_run(k, s, rung), run, run_length(k->design.collapses, rung),
                    choose_side(&k->design, s, rung), scratch_half(s, half));
        run = scratch_half(s, half);
    }
    if (run != sketch_run(k, s, rung))
        memcpy(sketch_run(k, s, rung), run, run_length(k->design.collapses, rung) * o->width);
}

/* Sorts the whole units among the values, and returns how many values that was. */
static size_t take_units(const sketch_kind *k, sketch *s, const char *values, size_t count)
{
    const size_t rung = k->design.first_rung;
    const size_t unit = (size_t)1 << rung;
    size_t taken = 0;
    for (; count - taken >= unit; taken += unit) {
        char *run = has_run(s->sorted, rung) ? scratch_half(s, 0) : sketch_run(k, s, rung);
        order_sort(&k->order, values + taken * k->order.width, unit, run, scratch_half(s, 1));
        sketch_take_run(k, s, rung, run, run, run + (unit - 1) * k->order.width);
    }
    return taken;
}

static void keep_waiting(const sketch_kind *k, sketch *s, const char *values, size_t count)
{
    if (count > 0)
        memmove(s->pending.bytes + s->waiting * k->order.width, values, count * k->order.width);
    s->waiting += count;
}

/* Leaves less than a unit waiting. */
static void drain(const sketch_kind *k, sketch *s)
{
    const size_t waiting = s->waiting;
    const size_t taken = take_units(k, s, s->pending.bytes, waiting);
    if (taken > 0) {
        s->waiting = 0;
        keep_waiting(k, s, s->pending.bytes + taken * k->order.width, waiting - taken);
    }
}

void sketch_add(const sketch_kind *k, sketch *s, const void *values, size_t count)
{
    const char *next = values;
    if (sketch_count(s) + count > k->design.exact_limit) {
        drain(k, s);
        const size_t unit = (size_t)1 << k->design.first_rung;
        const size_t filling = lesser(count, (unit - s->waiting) % unit);
        keep_waiting(k, s, next, filling);
        drain(k, s);
        if (count == filling)
            return;
        const size_t taken =
            filling + take_units(k, s, next + filling * k->order.width, count - filling);
        next += taken * k->order.width;
        count -= taken;
    }
    keep_waiting(k, s, next, count);
}

void sketch_take_rest(const sketch_kind *k, sketch *s, int64_t lean, const void *values,
                      size_t count)
{
    s->lean += lean;
    sketch_add(k, s, values, count);
}

void sketch_merge(const sketch_kind *k, sketch *s, const sketch *other)
{
    for (size_t rung = k->design.first_rung; other->sorted >> rung != 0; rung++)
        if (has_run(other->sorted, rung))
            sketch_take_run(k, s, rung, sketch_run(k, other, rung),
                            sketch_extreme(k, other, LEAST_KEY),
                            sketch_extreme(k, other, GREATEST_KEY));
    sketch_take_rest(k, s, other->lean, other->pending.bytes, other->waiting);
}
