#include "cells/resident.h"

#include "dispatch/schedule.h"

bool goes_to_device_cells(const sheaf_ctx *ctx, const sheaf_fn *fn, const input *in)
{
    bool found = false;
    for (size_t i = 0; i < ctx->device_count; i++)
        found |= device_holds_cells(ctx->devices[i]);
    return found && !fn->lacks_narrow_cells && in->count > 0 && !runs_on_cpu(ctx, in);
}

/* In narrow cells a fast sum is exact. */
uint32_t reduction_in_cell(const combiner *c)
{
    return c->reduction == ONLY(REDUCE_FAST_SUM) ? REDUCE_X : (uint32_t)__builtin_ctz(c->reduction);
}

uint32_t wanted_in_cells(const sheaf_fn *fn)
{
    uint32_t wanted = 0;
    EACH_STATEFUL (s, fn)
        wanted |= ONLY(reduction_in_cell(s->combiner));
    return wanted;
}

static void release_spills(spills *each)
{
    for (size_t i = 0; i < CELL_SUM_COUNT; i++) {
        spills_release(&each[i]);
        each[i] = (spills){0};
    }
}

void resident_release_spills(resident_cells *r) { release_spills(r->spills); }

/* The spills of one feed. They are kept apart until the whole feed has succeeded. */
typedef struct new_spills {
    size_t cell_count;
    const sum_form *forms[CELL_SUM_COUNT];
    spills spills[CELL_SUM_COUNT];
} new_spills;

static sheaf_status take_spills(void *shared, const spilled_term *terms, size_t count)
{
    new_spills *more = shared;
    for (const spilled_term *t = terms; t < terms + count; t++) {
        spills *own = &more->spills[t->sum - FIRST_SUM];
        if (!own->pages)
            TRY(spills_begin(own, more->cell_count));
        TRY(spill_add_product(own, t->cell, more->forms[t->sum - FIRST_SUM],
                              (product){{t->low, t->high}, t->exponent, t->is_negative, true}));
    }
    return SHEAF_OK;
}

static void forget_spills(void *shared) { release_spills(((new_spills *)shared)->spills); }

static sheaf_status move_spills(sheaf_status (*step)(spills *, size_t, digit_span), spills *into,
                                const spills *from, size_t count)
{
    if (from->pages && !into->pages)
        TRY(spills_begin(into, count));
    for (size_t cell = 0; from->pages && (cell = next_spill(from, cell, count)) < count; cell++)
        TRY(step(into, cell, spill_digits(from, cell)));
    return SHEAF_OK;
}

static sheaf_status feed_and_keep(resident_cells *r, const cell_feed *feed, new_spills *more,
                                  cell_status *status)
{
    TRY(device_feed_cells(r->device, r->cells, feed, status));
    if (status->has_failed)
        return SHEAF_OK;
    for (size_t i = 0; i < CELL_SUM_COUNT; i++)
        TRY(move_spills(spill_reserve, &r->spills[i], &more->spills[i], more->cell_count));
    for (size_t i = 0; i < CELL_SUM_COUNT; i++)
        (void)move_spills(spill_add_digits, &r->spills[i], &more->spills[i], more->cell_count);
    device_keep_cells(r->cells);
    return SHEAF_OK;
}

sheaf_status resident_try(resident_cells *r, cell_feed feed, cell_status *outcome)
{
    new_spills more = {r->cells->count};
    feed.take_spills = take_spills;
    feed.forget_spills = forget_spills;
    feed.shared = &more;
    EACH_STATEFUL (s, r->fn)
        if (s->combiner->cell.kind == CELL_SUM)
            more.forms[reduction_in_cell(s->combiner) - FIRST_SUM] = &s->combiner->cell.sum;
    const sheaf_status status = feed_and_keep(r, &feed, &more, outcome);
    release_spills(more.spills);
    return status;
}

sheaf_status resident_feed(resident_cells *r, const input *in, const cell_layout *l)
{
    cell_status outcome;
    TRY(resident_try(r,
                     (cell_feed){in, 0, in->count, .length = l ? l->length : 0, l ? l->inner : 0,
                                 l ? &l->order : NULL},
                     &outcome));
    return outcome.has_failed ? refuse_cell_number(in->streams[STREAM_KEY].type, outcome.bad_number,
                                                   r->cells->count)
                              : SHEAF_OK;
}

/* Some cells as they were read from the device. */
typedef struct read_cells {
    const uint64_t *words;
    size_t first, count;
    uint32_t wanted;
} read_cells;

static const uint64_t *words_of(read_cells from, uint32_t reduction)
{
    return from.words + words_before(from.wanted, reduction) * from.count;
}

static sheaf_status load_sums(column *c, read_cells from, uint32_t sum)
{
    for (size_t j = 0; j < limbs_of(c->sums.kind); j++)
        memcpy(c->sums.limbs + j * c->sums.pitch + from.first, words_of(from, sum) + j * from.count,
               from.count * sizeof(double));
    for (size_t i = 0; i < from.count; i++) {
        const uint64_t flags = from.words[WORD_OF_FLAGS * from.count + i] >> flag_shift(sum);
        const int64_t infinities[] = {(flags & FLAG_PLUS_INFINITY) != 0,
                                      (flags & FLAG_MINUS_INFINITY) != 0};
        if (flags & (FLAG_PLUS_INFINITY | FLAG_MINUS_INFINITY))
            TRY(spill_add_digits(&c->spills, from.first + i, (digit_span){infinities, infinities}));
    }
    return SHEAF_OK;
}

static void load_extremes(column *c, read_cells from, uint32_t reduction)
{
    const sheaf_type type = type_in(c);
    const uint64_t *merits = words_of(from, reduction);
    for (size_t i = 0; i < from.count; i++) {
        const extreme_columns e = extremes_from(c, from.first + i);
        const int64_t bits = bits_of_extreme_key(reduction, is_float(type), (int64_t)merits[i]);
        if (from.words[WORD_OF_COUNT * from.count + i] == 0)
            continue;
        store_bits(e.values, width_of(type),
                   is_float(type) ? bits_of_real(type, real_value(SHEAF_F64, &bits))
                                  : (uint64_t)bits);
        if (e.indices)
            *e.indices = (int64_t)merits[from.count + i];
    }
}

sheaf_status resident_load(const resident_cells *r, narrow_cells *into)
{
    enum { READ_AT_ONCE = 1 << 17 };
    const size_t count = r->cells->count;
    for (read_cells from = {.wanted = r->cells->wanted}; from.first < count;
         from.first += from.count) {
        from.count = lesser(READ_AT_ONCE, count - from.first);
        TRY(device_read_cells(r->device, r->cells, from.first, from.count, &from.words));
        memcpy(into->counts.own + from.first, from.words + WORD_OF_COUNT * from.count,
               from.count * sizeof(uint64_t));
        EACH_COLUMN (c, into) {
            if (holds_sums(c))
                TRY(load_sums(c, from, reduction_in_cell(c->store->combiner)));
            else
                load_extremes(c, from, reduction_in_cell(c->store->combiner));
        }
    }
    EACH_COLUMN (c, into)
        if (holds_sums(c))
            TRY(move_spills(spill_add_digits, &c->spills,
                            &r->spills[reduction_in_cell(c->store->combiner) - FIRST_SUM], count));
    return SHEAF_OK;
}
