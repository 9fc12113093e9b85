#include "cells/scatter.h"

#include "cells/merge.h"

enum {
    MIN_MEAN_RUN = 128,   /* with a shorter mean run, a tile is scattered value by value */
    CACHED_CELLS = 8192,  /* with more cells than this, the kernel prefetches them */
    SAMPLE_LENGTH = 64,   /* the values of a tile that are sampled */
    FLUSHED_AT_ONCE = 512 /* cells */
};

static size_t fixed_bytes(sum_kind kind) { return fixed_words(kind) * sizeof(int64_t); }

size_t scatter_bytes_per_cell(const sheaf_fn *fn)
{
    size_t bytes = sizeof(uint64_t);
    EACH_STATEFUL (p, fn) {
        const cell_form *form = &p->combiner->cell;
        const sum_kind kind = kind_of_powers(form->sum.powers);
        bytes += form->kind == CELL_SUM ? limbs_of(kind) * sizeof(double) + fixed_bytes(kind)
                                        : sizeof(located);
    }
    return bytes;
}

sheaf_status scatter_begin(scatterer *s, isa set, const sheaf_fn *fn, const input *in)
{
    TRY(feeder_begin(&s->feeder, set, fn, in, 1, lesser(in->count, LONGEST_FEED)));
    s->fixed = allocate(fn->store_count * sizeof *s->fixed);
    return s->fixed ? SHEAF_OK : SHEAF_ERR_MEMORY;
}

void scatter_release(scatterer *s)
{
    for (size_t i = 0; s->fixed && i < s->feeder.fn->store_count; i++)
        buffer_release(&s->fixed[i].words);
    release(s->fixed);
    narrow_free(s->cells);
    feeder_release(&s->feeder);
}

static fixed_column *fixed_for(const scatterer *s, const column *c)
{
    return &s->fixed[c - s->cells->columns];
}

static fixed_sums sums_in(const scatterer *s, const column *c, size_t first)
{
    const fixed_column *own = fixed_for(s, c);
    return (fixed_sums){c->sums.kind, own->unit,
                        (int64_t *)(own->words.bytes + first * fixed_bytes(c->sums.kind))};
}

sheaf_status scatter_reserve(scatterer *s, size_t count)
{
    const size_t had = round_up(s->used, FIXED_CELL_MULTIPLE);
    const size_t wanted = round_up(count, FIXED_CELL_MULTIPLE);
    if (count <= s->used)
        return SHEAF_OK;
    TRY(narrow_reserve(&s->cells, s->feeder.fn, count, s->used));
    EACH_COLUMN (c, s->cells) {
        const size_t each = holds_sums(c) ? fixed_bytes(c->sums.kind) : 0;
        TRY(buffer_reserve(&fixed_for(s, c)->words, wanted * each, had * each));
        if (holds_sums(c))
            memset(sums_in(s, c, had).words, 0, (wanted - had) * each);
    }
    s->used = count;
    return SHEAF_OK;
}

void scatter_reset(scatterer *s)
{
    if (s->cells)
        narrow_reset(s->cells, s->used, false);
    s->used = 0;
}

/* Whether no sum comes before this column. The first sum's fixed-point words also count each cell's
 * values. */
static bool keeps_counts(const scatterer *s, const column *c)
{
    for (const column *before = s->cells->columns; before < c; before++)
        if (holds_sums(before))
            return false;
    return true;
}

static sheaf_status spill_fixed(column *c, size_t cell, fixed_sums f)
{
    for (size_t j = 0; j < fixed_digits(f.kind); j++) {
        const int unit = f.unit + FIXED_DIGIT_BITS * (int)j;
        TRY(spill_add_real(&c->spills, cell, form_of(c), ldexp((uint32_t)f.words[j], unit)));
        TRY(spill_add_real(&c->spills, cell, form_of(c),
                           ldexp((double)(f.words[j] >> 32), unit + 32)));
    }
    return SHEAF_OK;
}

static sheaf_status flush_column(scatterer *s, column *c)
{
    const size_t words = fixed_words(c->sums.kind);
    uint64_t *counts = keeps_counts(s, c) ? s->cells->counts.own : NULL;
    for (size_t first = 0; first < s->used; first += FLUSHED_AT_ONCE) {
        const size_t count = lesser(FLUSHED_AT_ONCE, s->used - first);
        const fixed_sums f = sums_in(s, c, first);
        uint32_t missed[FLUSHED_AT_ONCE];
        const size_t misses = kernels_for(s->feeder.isa, SHEAF_F64)
                                  ->cells->fixed_to_limbs(f, sums_from(c, first), count, missed);
        for (const uint32_t *i = missed; i < missed + misses; i++)
            TRY(spill_fixed(c, first + *i, sums_in(s, c, first + *i)));
        for (size_t i = 0; counts && i < count; i++)
            counts[first + i] += (uint64_t)f.words[i * words + words - 1];
        memset(f.words, 0, count * fixed_bytes(f.kind));
    }
    fixed_for(s, c)->has_unit = false;
    return SHEAF_OK;
}

sheaf_status scatter_flush(scatterer *s)
{
    if (s->unflushed == 0)
        return SHEAF_OK;
    EACH_COLUMN (c, s->cells)
        if (holds_sums(c))
            TRY(flush_column(s, c));
    s->unflushed = 0;
    return SHEAF_OK;
}

/* The mean exponent of some of the values, which an outlier hardly moves. */
static int32_t typical_exponent(const double *x, size_t count)
{
    enum { BIAS = 1023, NOT_FINITE = 2047 };
    int32_t total = 0;
    int32_t taken = 0;
    for (size_t i = 0; i < count && taken < SAMPLE_LENGTH; i++) {
        const int32_t field = (int32_t)(load_bits(x + i, sizeof *x) >> 52 & NOT_FINITE);
        const bool is_normal = field != 0 && field != NOT_FINITE;
        total += is_normal ? field - BIAS : 0;
        taken += is_normal;
    }
    return taken > 0 ? total / taken : 0;
}

/* Chooses the exponent of the lowest fixed-point bit, so that the digits hold factors from 2^-37 to
 * 2^29 times the typical ones. */
static int32_t unit_for(sum_kind kind, const scattered_terms *t)
{
    enum { HEADROOM = 30, FARTHEST = 600 }; /* further from 1, a digit might not be a double */
    if (t->type != TERMS_OF_REALS)
        return 0;
    int32_t top = typical_exponent(t->x, t->count) + HEADROOM;
    if (kind != SUM_OF_VALUES)
        top += typical_exponent(t->y ? t->y : t->x, t->count) + HEADROOM;
    top = top < -FARTHEST ? -FARTHEST : top > FARTHEST ? FARTHEST : top;
    return top - FIXED_DIGIT_BITS * (int32_t)fixed_digits(kind);
}

static scattered_terms terms_for(scatterer *s, const column *c, const tile *t)
{
    const powers p = form_of(c)->powers;
    scattered_terms terms = {TERMS_OF_REALS,
                             t->values,
                             .count = t->count,
                             .ahead = tile_lookahead(t, SHEAF_F64),
                             .next_keys = (uintptr_t)t->keys + t->count * sizeof(int64_t),
                             .prefetches_cells = s->used > CACHED_CELLS};
    if (p.y > 0)
        terms.y = feeder_reals(&s->feeder, t, t->second, t->second_type, 1);
    if (p.x == 0)
        terms.x = terms.y;
    else if (c->sums.kind == SUM_OF_VALUES && (type_in(c) == SHEAF_I64 || type_in(c) == SHEAF_U64))
        terms.type = type_in(c) == SHEAF_I64 ? TERMS_OF_I64 : TERMS_OF_U64;
    else
        terms.x = feeder_reals(&s->feeder, t, t->values, type_in(c), 0);
    return terms;
}

/* A term that fixed point cannot hold is added directly to its cell. */
static sheaf_status scatter_sums(scatterer *s, column *c, const tile *t, const int64_t *numbers)
{
    uint32_t *missed = (uint32_t *)s->feeder.missed.bytes;
    fixed_column *own = fixed_for(s, c);
    scattered_terms terms = terms_for(s, c, t);
    terms.cells = numbers;
    if (!own->has_unit)
        own->unit = unit_for(c->sums.kind, &terms);
    own->has_unit = true;
    const size_t count = kernels_for(s->feeder.isa, SHEAF_F64)
                             ->cells->scatter_fixed(sums_in(s, c, 0), &terms, missed);
    for (const uint32_t *i = missed; i < missed + count; i++)
        TRY(feed_one_sum(&s->feeder, c, (size_t)numbers[*i], t, *i));
    s->misses += count;
    return SHEAF_OK;
}

static sheaf_status scatter_values(scatterer *s, const tile *t, const int64_t *numbers)
{
    preparer prepared;
    const size_t missed_before = s->misses;
    prepare_begin(&prepared, s->feeder.fn, t, s->feeder.walks->room);
    EACH_COLUMN (c, s->cells) {
        const tile *own = prepare_for(&prepared, c->store);
        const cell_row row = {own->values, .indices = own->indices, .first_index = own->first_index,
                              .ahead = tile_lookahead(own, type_in(c))};
        if (holds_sums(c))
            TRY(scatter_sums(s, c, own, numbers));
        else
            kernels_for(t->isa, type_in(c))
                ->cells->extremes_scattered(c->extremes, &row, numbers, t->count);
    }
    uint64_t *counts = s->cells->counts.own;
    if (keeps_counts(s, s->cells->columns + s->feeder.fn->store_count))
        for (size_t i = 0, count = t->count; i < count; i++)
            counts[numbers[i]]++;
    s->unflushed += t->count;
    s->feeder.report.scattered += t->count;
    /* After many misses, a flush lets the next tile choose another unit. */
    const bool has_drifted = s->misses - missed_before > t->count / 8 && s->unflushed >= s->used;
    return has_drifted || s->unflushed + LONGEST_FEED > MOST_FIXED_TERMS ? scatter_flush(s)
                                                                         : SHEAF_OK;
}

sheaf_status scatter_tile(scatterer *s, const tile *t, const int64_t *numbers)
{
    const size_t most_runs = t->count / MIN_MEAN_RUN;
    uint32_t ends[LONGEST_FEED / MIN_MEAN_RUN];
    size_t runs = 0;
    uint32_t end = 0;
    for (; end < t->count && runs < most_runs; ends[runs++] = end)
        for (const int64_t cell = numbers[end]; end < t->count && numbers[end] == cell;)
            end++;
    if (end < t->count)
        return scatter_values(s, t, numbers);
    for (size_t run = 0, begin = 0; run < runs; begin = ends[run++]) {
        const tile own = tile_slice(t, s->feeder.fn->input, begin, ends[run] - begin);
        TRY(feed_runs(&s->feeder, s->cells, (size_t)numbers[begin], &own,
                      &(uint32_t){(uint32_t)own.count}, 1));
    }
    return SHEAF_OK;
}

static sheaf_status try_sample(scatterer *s, const input *in)
{
    enum { SAMPLES = 8 };
    const int64_t numbers[SAMPLE_LENGTH] = {0};
    TRY(scatter_reserve(s, 1));
    for (size_t i = 0; i < SAMPLES; i++) {
        const tile t = feeder_read_packed(&s->feeder, in->count / SAMPLES * i, SAMPLE_LENGTH);
        TRY(t.count > 0 ? scatter_values(s, &t, numbers) : SHEAF_OK);
        TRY(scatter_flush(s));
    }
    return SHEAF_OK;
}

sheaf_status scatter_suits(isa set, const sheaf_fn *fn, const input *in, bool *suits)
{
    enum { FEWEST_SAMPLED = 16384, VALUES_PER_MISS = 8 };
    *suits = !fn->lacks_narrow_cells;
    if (!*suits || in->count < FEWEST_SAMPLED)
        return SHEAF_OK;
    scatterer s = {0};
    sheaf_status status = scatter_begin(&s, set, fn, in);
    if (status == SHEAF_OK)
        status = try_sample(&s, in);
    *suits = s.misses * VALUES_PER_MISS <= s.feeder.report.scattered;
    scatter_release(&s);
    return status;
}
