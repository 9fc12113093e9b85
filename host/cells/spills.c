#include "cells/spills.h"

enum {
    CARRY_DIGITS = 2, /* above its terms, a spill has room for the sum of 2^63 of them */
    SPARE_DIGITS = 2  /* a spill grows by this much more than it must, on either side */
};

typedef struct spill {
    uint32_t first, count; /* of its digits */
    uint64_t uncarried;
    int64_t cells[];
} spill;

/* A spill that grows moves to the end of its page. The holes are removed when the page itself
 * grows. */
struct spill_page {
    size_t used, capacity;       /* in words */
    uint32_t places[SPILL_PAGE]; /* one more than the word at which each spill begins, or 0 */
    int64_t words[];
};

static size_t words_of(size_t digits)
{
    return sizeof(spill) / sizeof(int64_t) + CELL_DIGITS + digits;
}

static spill *spill_in(spill_page *page, size_t cell)
{
    const uint32_t place = page ? page->places[cell % SPILL_PAGE] : 0;
    return place > 0 ? (spill *)&page->words[place - 1] : NULL;
}

static spill *spill_of(const spills *s, size_t cell)
{
    return spill_in(s->pages[cell / SPILL_PAGE], cell);
}

sheaf_status spills_begin(spills *s, size_t cells)
{
    const size_t count = divide_up(cells, SPILL_PAGE);
    s->pages = allocate(count * sizeof(spill_page *));
    s->page_count = s->pages ? count : 0;
    return s->pages ? SHEAF_OK : SHEAF_ERR_MEMORY;
}

sheaf_status spills_reserve_all(spills *s, const sum_form *f)
{
    enum { REACH_OF_A_TERM = 8 }; /* a spill reserves up to this many digits above a term's own */
    s->reserved_digits = f->cell_count + REACH_OF_A_TERM;
    const size_t capacity = SPILL_PAGE * words_of(s->reserved_digits);
    for (spill_page **page = s->pages; page < s->pages + s->page_count; page++) {
        buffer room = {0};
        TRY(buffer_reserve(&room, sizeof **page + capacity * sizeof(int64_t), 0));
        *page = (spill_page *)room.bytes;
        **page = (spill_page){.capacity = capacity};
    }
    return SHEAF_OK;
}

void spills_clear(spills *s, bool keeps_memory)
{
    for (spill_page **page = s->pages; page < s->pages + s->page_count; page++) {
        if (*page && !keeps_memory) {
            release(*page);
            *page = NULL;
        } else if (*page && (*page)->used > 0) {
            **page = (spill_page){.capacity = (*page)->capacity};
        }
    }
}

void spills_release(spills *s)
{
    if (s->pages)
        spills_clear(s, false);
    release(s->pages);
}

size_t spills_memory(const spills *s)
{
    size_t bytes = s->page_count * sizeof(spill_page *);
    for (size_t i = 0; i < s->page_count; i++)
        bytes += s->pages[i] ? sizeof(spill_page) + s->pages[i]->capacity * sizeof(int64_t) : 0;
    return bytes;
}

size_t next_spill(const spills *s, size_t cell, size_t end)
{
    while (cell < end && !spill_of(s, cell)) {
        const spill_page *page = s->pages[cell / SPILL_PAGE];
        cell = page && page->used > 0 ? cell + 1 : round_up(cell + 1, SPILL_PAGE);
    }
    return lesser(cell, end);
}

static digit_span trimmed_span(digit_span d)
{
    while (d.count > 0 && d.digits[d.count - 1] == 0)
        d.count--;
    for (; d.count > 0 && *d.digits == 0; d.count--, d.first++)
        d.digits++;
    return d;
}

digit_span spill_digits(const spills *s, size_t cell)
{
    const spill *own = spill_of(s, cell);
    return trimmed_span(
        (digit_span){own->cells, own->cells + CELL_DIGITS, own->first, own->count, own->uncarried});
}

static spill *append_spill(spill_page *page, size_t cell, size_t digits)
{
    page->places[cell % SPILL_PAGE] = (uint32_t)page->used + 1;
    page->used += words_of(digits);
    return spill_in(page, cell);
}

static sheaf_status grow_page(spill_page **page, size_t more)
{
    size_t live = 0;
    for (size_t cell = 0; *page && cell < SPILL_PAGE; cell++)
        live += spill_in(*page, cell) ? words_of(spill_in(*page, cell)->count) : 0;
    const size_t capacity = live + live / 2 + 4 * more;
    spill_page *grown = allocate(sizeof *grown + capacity * sizeof(int64_t));
    if (!grown)
        return SHEAF_ERR_MEMORY;
    grown->capacity = capacity;
    for (size_t cell = 0; *page && cell < SPILL_PAGE; cell++) {
        const spill *own = spill_in(*page, cell);
        if (own)
            memcpy(append_spill(grown, cell, own->count), own,
                   words_of(own->count) * sizeof(int64_t));
    }
    release(*page);
    *page = grown;
    return SHEAF_OK;
}

static sheaf_status grow_spill(spills *s, size_t cell, size_t first, size_t end)
{
    spill_page **page = &s->pages[cell / SPILL_PAGE];
    const spill *old = spill_in(*page, cell);
    if (s->reserved_digits > 0) {
        first = 0;
        end = s->reserved_digits;
    } else if (first < end) {
        first -= lesser(first, SPARE_DIGITS);
        end += SPARE_DIGITS;
    }
    if (old && old->count > 0) {
        first = lesser(first, old->first);
        end = greater(end, old->first + old->count);
    }
    if (!*page || (*page)->capacity - (*page)->used < words_of(end - first))
        TRY(grow_page(page, words_of(end - first)));
    old = spill_in(*page, cell);
    spill *grown =
        memset(append_spill(*page, cell, end - first), 0, words_of(end - first) * sizeof(int64_t));
    *grown = (spill){(uint32_t)first, (uint32_t)(end - first), old ? old->uncarried : 0};
    if (old)
        memcpy(grown->cells, old->cells, CELL_DIGITS * sizeof(int64_t));
    if (old && old->count > 0)
        memcpy(grown->cells + CELL_DIGITS + (old->first - first), old->cells + CELL_DIGITS,
               old->count * sizeof(int64_t));
    return SHEAF_OK;
}

/* Finds the cell's spill, and grows it to hold the digits from `first` to `end`. That range may be
 * empty. */
INLINE sheaf_status spill_for(spills *s, size_t cell, size_t first, size_t end, spill **found)
{
    end += first < end ? CARRY_DIGITS : 0;
    *found = spill_of(s, cell);
    if (*found &&
        (first == end || ((*found)->first <= first && end <= (*found)->first + (*found)->count)))
        return SHEAF_OK;
    TRY(grow_spill(s, cell, first, end));
    *found = spill_of(s, cell);
    return SHEAF_OK;
}

/* Carries the digits before they can overflow. The counts of infinities are not clamped, so that a
 * term can be subtracted again. */
static void note_adds(spill *own, uint64_t adds)
{
    own->uncarried += adds;
    if (own->uncarried > MOST_UNCARRIED) {
        digits_carry(own->cells + CELL_DIGITS, own->count, own->cells + CELL_DIGITS);
        own->uncarried = 1;
    }
}

/* A digit that has not been carried may overflow into the next, so this reserves one more. */
static sheaf_status spill_for_span(spills *s, size_t cell, digit_span d, spill **found)
{
    return spill_for(s, cell, d.first, d.first + d.count + (d.count > 0), found);
}

sheaf_status spill_reserve(spills *s, size_t cell, digit_span more)
{
    return spill_for_span(s, cell, trimmed_span(more), &(spill *){NULL});
}

sheaf_status spill_add_digits(spills *s, size_t cell, digit_span more)
{
    spill *own = NULL;
    more = trimmed_span(more);
    if (more.count == 0 && more.infinities[CELL_PLUS_INFINITY] == 0 &&
        more.infinities[CELL_MINUS_INFINITY] == 0)
        return SHEAF_OK;
    TRY(spill_for_span(s, cell, more, &own));
    for (size_t i = 0; i < CELL_DIGITS; i++)
        own->cells[i] += more.infinities[i] != 0;
    for (size_t i = 0; i < more.count; i++)
        own->cells[CELL_DIGITS + more.first - own->first + i] += more.digits[i];
    note_adds(own, more.uncarried);
    return SHEAF_OK;
}

/* `sign` is 1 or -1. */
INLINE sheaf_status add_product(spills *s, size_t cell, int32_t origin, product p, int32_t words,
                                int64_t sign)
{
    const size_t first = p.finite ? (size_t)(origin + p.exponent) / DIGIT_BITS : 0;
    spill *own = NULL;
    if (p.finite && (p.words[0] | p.words[1]) == 0)
        return SHEAF_OK;
    TRY(spill_for(s, cell, first, p.finite ? first + 2 * (size_t)words + 2 : 0, &own));
    if (p.finite) {
        p.negative ^= sign < 0;
        origin -= (int32_t)own->first * DIGIT_BITS;
        if (words == 1 && p.words[0] <= INT64_MAX)
            wide_add_term(own->cells, origin, word_of(p, 0));
        else
            wide_add_product(own->cells, origin, p, words);
        note_adds(own, 1);
    } else {
        own->cells[CELL_PLUS_INFINITY] += sign * counts_as_plus_infinity(word_of(p, 0));
        own->cells[CELL_MINUS_INFINITY] += sign * counts_as_minus_infinity(word_of(p, 0));
    }
    return SHEAF_OK;
}

sheaf_status spill_add_real(spills *s, size_t cell, const sum_form *f, double value)
{
    const term t = term_of_real(value, f->origin);
    return add_product(s, cell, f->origin,
                       (product){{t.magnitude}, t.exponent, t.negative, t.finite}, 1, 1);
}

sheaf_status spill_add_product(spills *s, size_t cell, const sum_form *f, product p)
{
    return add_product(s, cell, f->origin, p, p.words[1] != 0 ? 2 : 1, 1);
}

sheaf_status spill_add_term(spills *s, size_t cell, const sum_form *f, const tile *t, size_t i)
{
    if (f->type == SHEAF_F64 && is_plain_sum(f))
        return spill_add_real(s, cell, f, ((const double *)t->values)[i]);
    if (f->type == SHEAF_F64 && f->powers.x == 2)
        return add_product(s, cell, f->origin, product_at((monomial){{t->values, KIND_F64, 2}}, i),
                           2, 1);
    return add_product(s, cell, f->origin, product_at(monomial_of(f, t), i), degree_in(f), 1);
}

void spill_subtract_term(spills *s, size_t cell, const sum_form *f, const tile *t, size_t i)
{
    /* The room is there, so this cannot fail. */
    (void)add_product(s, cell, f->origin, product_at(monomial_of(f, t), i), degree_in(f), -1);
}
