#include "core/state.h"

#include <inttypes.h>

#include "core/prepare.h"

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
    s->is_half_merged = false;
}

sheaf_status state_check(const state *s)
{
    if (s->is_half_merged)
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

static sheaf_status add_to_stores(state *s, const tile *t, char *room, bool to_long, bool to_short)
{
    preparer prepared;
    prepare_begin(&prepared, s->fn, t, room);
    EACH_STATEFUL (p, s->fn)
        if (p->combiner->takes_long_tiles ? to_long : to_short)
            TRY(p->combiner->steps->add(p->combiner, state_of(s, p), prepare_for(&prepared, p)));
    return SHEAF_OK;
}

/* The parts that cannot take a long tile whole get it in slices that fit the first-level cache. */
__attribute__((noinline)) static sheaf_status add_prepared(state *s, const tile *t, char *room)
{
    enum { SLICE = 2048 };
    const bool is_long = t->count > LONGEST_TILE;
    TRY(add_to_stores(s, t, room, true, !is_long));
    for (size_t begin = 0; is_long && begin < t->count; begin += SLICE) {
        const tile slice = tile_slice(t, s->fn->input, begin, lesser(SLICE, t->count - begin));
        TRY(add_to_stores(s, &slice, room, false, true));
    }
    s->count += t->count - t->gaps;
    return SHEAF_OK;
}

/* Short rows and small groups make many tiles, and most need no conversion, so those skip the
 * preparer. */
sheaf_status state_add(state *s, const tile *t, char *room)
{
    const sheaf_fn *fn = s->fn;
    if (fn->converts_input || fn->wants_second || t->gaps > 0 || t->next.bytes > 0 ||
        t->count > LONGEST_TILE)
        return add_prepared(s, t, room);
    EACH_STATEFUL (p, fn)
        TRY(p->combiner->steps->add(p->combiner, state_of(s, p), t));
    s->count += t->count;
    return SHEAF_OK;
}

static sheaf_status merge_parts(state *s, const state *other, bool may_fail)
{
    EACH_STATEFUL (p, s->fn) {
        if ((p->combiner->fallible && p->combiner->custom) == may_fail) {
            TRY(p->combiner->steps->merge(p->combiner, state_of(s, p), state_of(other, p)));
            s->is_half_merged = true;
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
    EACH_STATEFUL (p, s->fn)
        if (p->combiner->steps->reserve_merge)
            TRY(p->combiner->steps->reserve_merge(p->combiner, state_of(s, p), state_of(other, p)));
    /* The merges that may fail go first, so the state is left half merged only if there are two of
     * them. */
    TRY(merge_parts(s, other, true));
    TRY(merge_parts(s, other, false));
    s->is_half_merged = false;
    s->count += other->count;
    return SHEAF_OK;
}

sheaf_status state_encode(const state *s, byte_writer *out)
{
    put_varint(out, s->count);
    for (const part *p = s->fn->parts; s->count > 0 && p < s->fn->parts + s->fn->part_count; p++)
        for (const store *own = p->stores; own < p->stores + p->store_count; own++)
            TRY(own->combiner->steps->encode(own->combiner, state_of(s, own), out));
    return SHEAF_OK;
}

sheaf_status state_append(const state *s, buffer *bytes, size_t *size)
{
    for (;;) {
        byte_writer out = {(unsigned char *)bytes->bytes, bytes->capacity, *size};
        TRY(state_encode(s, &out));
        if (out.size <= out.capacity) {
            *size = out.size;
            return SHEAF_OK;
        }
        TRY(buffer_reserve(bytes, 2 * out.size, *size));
    }
}

/* Each part saves its own copy of a state that it shares. This checks that a later copy equals the
 * first. */
static sheaf_status skip_repeat(const state *s, const store *p, byte_reader *in)
{
    unsigned char bytes[REAL_CELLS(MOST_FACTORS) * sizeof(int32_t) + 32];
    byte_writer first = {bytes, sizeof bytes};
    const void *repeat = NULL;
    TRY(p->combiner->steps->encode(p->combiner, state_of(s, p), &first));
    TRY(get_span(in, first.size, &repeat));
    return memcmp(bytes, repeat, first.size) == 0
               ? SHEAF_OK
               : CORRUPT("two parts disagree on a sum that they share");
}

sheaf_status state_decode(state *s, byte_reader *in)
{
    TRY(get_varint(in, INT64_MAX, &s->count));
    for (const part *p = s->fn->parts; s->count > 0 && p < s->fn->parts + s->fn->part_count; p++) {
        for (size_t i = 0; i < p->store_count; i++) {
            const store *own = &p->stores[i];
            TRY(p->is_repeat[i]
                    ? skip_repeat(s, own, in)
                    : own->combiner->steps->decode(own->combiner, state_of(s, own), s->count, in));
        }
    }
    return SHEAF_OK;
}

sheaf_status state_extract(const state *s, const part *parts, size_t count, results *out)
{
    TRY(state_check(s));
    for (const part *p = parts; p < parts + count; p++) {
        const combiner *c = p->combiner;
        const void *states[MOST_SOURCES] = {NULL};
        for (size_t i = 0; i < p->store_count; i++)
            states[i] = state_of(s, &p->stores[i]);
        TRY(results_expect(out, c->name, c->output));
        if (s->count > 0 || !p->without_defaults)
            TRY(c->steps->extract(c, c->steps->source ? states : states[0], s->count, out));
    }
    return SHEAF_OK;
}
