#include "core/state.h"

#include <inttypes.h>

#include "core/strided.h"
#include "core/tiles.h"

state *state_create(const sheaf_fn *fn)
{
    state *s = allocate(round_up(sizeof *s + fn->state_size, BLOCK_ALIGNMENT));
    if (s) {
        s->fn = fn;
        state_reset(s);
    }
    return s;
}

void state_free(state *s)
{
    if (!s)
        return;
    EACH_STATEFUL (p, s->fn)
        if (p->combiner->steps->destroy)
            p->combiner->steps->destroy(p->combiner, state_of(s, p));
    release(s);
}

void state_reset(state *s)
{
    EACH_STATEFUL (p, s->fn)
        p->combiner->steps->reset(p->combiner, state_of(s, p));
    s->count = 0;
    s->torn = false;
}

sheaf_status state_check(const state *s)
{
    if (s->torn)
        return FAIL(SHEAF_ERR_CALLBACK, "a merge of %s failed part-way; reset the accumulator",
                    s->fn->description);
    return SHEAF_OK;
}

sheaf_status check_total(uint64_t count, uint64_t more)
{
    if (more > INT64_MAX - count)
        return FAIL(SHEAF_ERR_OVERFLOW, "%" PRIu64 " values and %" PRIu64 " more would reach 2^63",
                    count, more);
    return SHEAF_OK;
}

sheaf_status state_reserve(state *s, uint64_t more)
{
    TRY(state_check(s));
    TRY(check_total(s->count, more));
    EACH_STATEFUL (p, s->fn)
        if (p->combiner->steps->reserve)
            TRY(p->combiner->steps->reserve(p->combiner, state_of(s, p), s->count + more));
    return SHEAF_OK;
}

static sheaf_status add_field(state *s, const part *p, const tile *t, void *field)
{
    tile own = *t;
    own.values = field;
    copy_strided(field, (const char *)t->values + p->field_offset,
                 (ptrdiff_t)width_of(s->fn->input), width_of(p->combiner->input), t->count);
    return p->combiner->steps->add(p->combiner, state_of(s, p), &own);
}

INLINE sheaf_status add_to_parts(state *s, const tile *t, void *field, bool heavy)
{
    EACH_STATEFUL (p, s->fn)
        if (p->combiner->heavy == heavy)
            TRY(takes_field(s->fn, p) ? add_field(s, p, t, field)
                                      : p->combiner->steps->add(p->combiner, state_of(s, p), t));
    return SHEAF_OK;
}

/* The parts that cannot take it whole get it in slices that fit the first-level cache. */
static sheaf_status add_long_tile(state *s, const tile *t)
{
    enum { SLICE = 2048 };
    EACH_STATEFUL (p, s->fn)
        if (p->combiner->takes_long_tiles)
            TRY(p->combiner->steps->add(p->combiner, state_of(s, p), t));
    for (size_t begin = 0; begin < t->count; begin += SLICE) {
        const tile slice = tile_slice(t, s->fn->input, begin, lesser(SLICE, t->count - begin));
        EACH_STATEFUL (p, s->fn)
            if (!p->combiner->takes_long_tiles)
                TRY(p->combiner->steps->add(p->combiner, state_of(s, p), &slice));
    }
    s->count += t->count;
    return SHEAF_OK;
}

sheaf_status state_add(state *s, const tile *t, void *field)
{
    if (t->count > LONGEST_TILE)
        return add_long_tile(s, t);
    TRY(add_to_parts(s, t, field, true));
    TRY(add_to_parts(s, t, field, false));
    s->count += t->count;
    return SHEAF_OK;
}

static sheaf_status merge_parts(state *s, const state *other, bool fallible)
{
    EACH_STATEFUL (p, s->fn) {
        if (p->combiner->fallible == fallible) {
            TRY(p->combiner->steps->merge(p->combiner, state_of(s, p), state_of(other, p)));
            s->torn = true;
        }
    }
    return SHEAF_OK;
}

sheaf_status state_merge(state *s, const state *other)
{
    TRY(state_check(s));
    TRY(state_check(other));
    if (other->count == 0)
        return SHEAF_OK;
    TRY(state_reserve(s, other->count));
    /* What may fail goes first, so that only a second such part can leave the state torn. */
    TRY(merge_parts(s, other, true));
    TRY(merge_parts(s, other, false));
    s->torn = false;
    s->count += other->count;
    return SHEAF_OK;
}

sheaf_status state_encode(const state *s, byte_writer *out)
{
    put_varint(out, s->count);
    EACH_STATEFUL (p, s->fn)
        if (s->count > 0)
            TRY(p->combiner->steps->encode(p->combiner, state_of(s, p), out));
    return SHEAF_OK;
}

sheaf_status state_decode(state *s, byte_reader *in)
{
    TRY(get_varint(in, INT64_MAX, &s->count));
    EACH_STATEFUL (p, s->fn)
        if (s->count > 0)
            TRY(p->combiner->steps->decode(p->combiner, state_of(s, p), s->count, in));
    return SHEAF_OK;
}

sheaf_status state_extract(const state *s, const part *parts, size_t count, results *out)
{
    TRY(state_check(s));
    for (const part *p = parts; p < parts + count; p++) {
        TRY(results_expect(out, p->combiner->name, p->combiner->output));
        if (s->count > 0 || !p->without_defaults)
            TRY(p->combiner->steps->extract(p->combiner, state_of(s, p), s->count, out));
    }
    return SHEAF_OK;
}
