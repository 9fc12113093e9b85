#include "core/prepare.h"

#include "core/strided.h"

/* The room has the widened values, then the second operand, and then a field. */
static size_t numbers_room(bool is_needed, size_t count)
{
    return is_needed ? round_up(count * sizeof(uint64_t), BLOCK_ALIGNMENT) : 0;
}

static bool rewrites_second(sheaf_type second, bool has_gaps)
{
    return second != 0 && (has_gaps || widened_in_value(second) != second);
}

size_t prepare_room(const sheaf_fn *fn, sheaf_type second, bool has_gaps, size_t count)
{
    return numbers_room(fn->converts_input || has_gaps, count) +
           numbers_room(rewrites_second(second, has_gaps), count) +
           (fn->has_fields ? count * width_of(fn->input) : 0);
}

static char *second_room(const preparer *p)
{
    return p->room + numbers_room(p->fn->converts_input || p->source->gaps > 0, p->source->count);
}

static char *field_room(const preparer *p)
{
    const tile *t = p->source;
    return second_room(p) + numbers_room(rewrites_second(t->second_type, t->gaps > 0), t->count);
}

/* Widens the values and fills the gaps, if either is needed. Each pass prefetches a share of
 * `next`. */
static const void *rewrite(preparer *p, prefetch_range *next, const void *values, sheaf_type from,
                           sheaf_type to, uint64_t gap, char *room)
{
    const tile *t = p->source;
    if (from != to) {
        widen(t->isa, from, values, t->count, room,
              lookahead_for(take_prefetch_share(next, p->passes_left + 1), values,
                            t->count * width_of(from)));
        values = room;
    }
    if (t->gaps == 0 || (values == t->values && t->gaps_hold && *t->gaps_hold == gap))
        return values;
    kernels_for(t->isa, to)
        ->blend(values, t->count, t->keep, gap, room,
                lookahead_for(take_prefetch_share(next, p->passes_left + 2), values,
                              t->count * width_of(to)));
    return room;
}

void prepare_begin(preparer *p, const sheaf_fn *fn, const tile *t, char *room)
{
    p->fn = fn;
    p->source = t;
    p->room = room;
    p->last = NULL;
    p->passes_left = fn->store_count;
    p->next = t->next;
    p->prepared = *t;
    if (fn->wants_second && rewrites_second(t->second_type, t->gaps > 0)) {
        p->prepared.second_type = widened_in_value(t->second_type);
        p->prepared.second = rewrite(p, &(prefetch_range){0}, t->second, t->second_type,
                                     p->prepared.second_type, 0, second_room(p));
    }
}

static bool take_same_form(const store *a, const store *b, bool has_gaps)
{
    return a->field_offset == b->field_offset && a->combiner->input == b->combiner->input &&
           a->combiner->tile_type == b->combiner->tile_type &&
           (!has_gaps || a->combiner->gap == b->combiner->gap);
}

const tile *prepare_for(preparer *p, const store *s)
{
    const combiner *c = s->combiner;
    const tile *t = p->source;
    if ((p->fn->converts_input || t->gaps > 0) &&
        !(p->last && take_same_form(p->last, s, t->gaps > 0))) {
        const char *values = t->values;
        if (takes_field(p->fn, c)) {
            copy_strided(field_room(p), values + s->field_offset, (ptrdiff_t)width_of(p->fn->input),
                         width_of(c->input), t->count);
            values = field_room(p);
        }
        p->prepared.values = rewrite(p, &p->next, values, c->input, c->tile_type, c->gap, p->room);
        p->last = s;
    }
    p->prepared.next = take_prefetch_share(&p->next, p->passes_left--);
    return &p->prepared;
}
