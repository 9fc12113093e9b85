#include "core/wide_sum.h"

enum { FEWEST_FOR_VECTORS = 32 };

sum_form sum_form_of(powers p, sheaf_type type)
{
    sum_form f = {p, type};
    const bool of_integers = is_plain_sum(&f) && is_integer(type);
    f.origin = of_integers ? 0 : F64_ORIGIN * degree_in(&f);
    f.cell_count = (size_t)(of_integers ? INTEGER_CELLS : REAL_CELLS(degree_in(&f)));
    return f;
}

INLINE void note_used(wide_sum *w, size_t begin, size_t end)
{
    if (begin < w->used_begin)
        w->used_begin = begin;
    if (end > w->used_end)
        w->used_end = end;
}

static void carry(const sum_form *f, wide_sum *w)
{
    for (size_t infinity = 0; infinity < CELL_DIGITS; infinity++)
        w->cells[infinity] = w->cells[infinity] != 0;
    digits_carry(w->cells + CELL_DIGITS, f->cell_count - CELL_DIGITS, w->cells + CELL_DIGITS);
    note_used(w, 0, f->cell_count);
    w->uncarried = 1;
}

INLINE void note_adds(const sum_form *f, wide_sum *w, uint64_t adds)
{
    w->uncarried += adds;
    if (w->uncarried > MOST_UNCARRIED)
        carry(f, w);
}

/* The guessed exponent ranges are kept, since the next values are probably like the last. */
void wide_sum_reset(const sum_form *f, wide_sum *w)
{
    if (w->used_begin < w->used_end)
        memset(w->cells + w->used_begin, 0, (w->used_end - w->used_begin) * sizeof *w->cells);
    w->uncarried = 0;
    w->used_begin = f->cell_count;
    w->used_end = 0;
}

INLINE void add_term(wide_sum *w, int32_t origin, term t)
{
    const size_t cell = t.finite ? wide_share_of(0, origin + t.exponent).cell : 0;
    wide_add_term(w->cells, origin, t);
    if (t.magnitude != 0 || !t.finite)
        note_used(w, cell, cell + 3);
}

INLINE void add_value(sheaf_type type, wide_sum *w, const void *value)
{
    if (type == SHEAF_F64) {
        add_term(w, F64_ORIGIN, term_of_float(load_bits(value, 8), 64));
    } else if (type == SHEAF_F32) {
        add_term(w, F64_ORIGIN, term_of_float(load_bits(value, 4), 32));
    } else {
        const int64_t bits =
            type == SHEAF_I32 ? (int32_t)load_bits(value, 4) : (int64_t)load_bits(value, 8);
        w->cells[CELL_DIGITS] += (uint32_t)bits;
        w->cells[CELL_DIGITS + 1] += type == SHEAF_U64 ? (uint32_t)(bits >> 32) : bits >> 32;
        note_used(w, CELL_DIGITS, CELL_DIGITS + 2);
    }
}

INLINE void add_each(sheaf_type type, wide_sum *w, const char *values, size_t count, size_t width)
{
    for (size_t i = 0; i < count; i++)
        add_value(type, w, values + i * width);
}

void wide_sum_add_one(const sum_form *f, wide_sum *w, const void *value)
{
    add_value(f->type, w, value);
    note_adds(f, w, 1);
}

void wide_sum_add_real(const sum_form *f, wide_sum *w, double value)
{
    if (value == 0)
        return;
    add_term(w, f->origin, term_of_real(value, f->origin));
    note_adds(f, w, 1);
}

void wide_sum_add_product(const sum_form *f, wide_sum *w, product p)
{
    wide_add_product(w->cells, f->origin, p, degree_in(f));
    note_used(w, 0, f->cell_count);
    note_adds(f, w, 1);
}

INLINE void add_values(const sum_form *f, wide_sum *w, sheaf_type type, const tile *t)
{
    const cpu_kernels *kernels = kernels_for(t->isa, type);
    if (type != SHEAF_U64) {
        kernels->exact_sum(t->values, t->count, w->cells, f->origin, w->guesses,
                           tile_lookahead(t, type));
        return;
    }
    kernels->offset_u64_sum(t->values, t->count, w->cells, f->origin, tile_lookahead(t, type));
    wide_add(w->cells, (int64_t)t->count, f->origin + 63);
}

/* The magnitude of an integer becomes a u64, and that of a float an f64. */
__attribute__((noinline)) static void add_magnitudes(const sum_form *f, wide_sum *w, const tile *t)
{
    enum { BLOCK = 1024 };
    _Alignas(CACHE_LINE) uint64_t magnitudes[BLOCK];
    const sum_form plain = sum_form_of((powers){1}, is_float(f->type) ? SHEAF_F64 : SHEAF_U64);
    for (size_t done = 0; done < t->count; done += BLOCK) {
        const size_t count = lesser(BLOCK, t->count - done);
        kernels_for(t->isa, f->type)
            ->to_magnitudes((const char *)t->values + done * width_of(f->type), count, magnitudes);
        wide_sum_add_tile(&plain, w, &(tile){magnitudes, count, .isa = t->isa});
    }
}

void wide_sum_add_tile(const sum_form *f, wide_sum *w, const tile *t)
{
    if (f->powers.of_magnitudes) {
        add_magnitudes(f, w, t);
        return;
    }
    if (t->count < FEWEST_FOR_VECTORS && is_plain_sum(f)) {
        if (f->type == SHEAF_F64)
            add_each(SHEAF_F64, w, t->values, t->count, sizeof(double));
        else
            add_each(f->type, w, t->values, t->count, width_of(f->type));
        note_adds(f, w, t->count);
        return;
    }
    if (is_plain_sum(f))
        add_values(f, w, f->type, t);
    else if (degree_in(f) == 1)
        add_values(f, w, t->second_type,
                   &(tile){t->second, t->count, .isa = t->isa, .next = t->next});
    else
        kernels_for(t->isa, SHEAF_F64)
            ->product_sum(monomial_of(f, t), t->count, w->cells, w->guesses,
                          tile_lookahead(t, SHEAF_F64));
    note_used(w, 0, f->cell_count);
    note_adds(f, w, t->count);
}

void wide_sum_add_digits(const sum_form *f, wide_sum *w, digit_span more)
{
    const size_t first = CELL_DIGITS + more.first;
    for (size_t i = 0; i < CELL_DIGITS; i++) {
        w->cells[i] += more.infinities[i];
        if (more.infinities[i] != 0)
            note_used(w, 0, CELL_DIGITS);
    }
    for (size_t i = 0; i < more.count; i++)
        w->cells[first + i] += more.digits[i];
    if (more.count > 0)
        note_used(w, first, first + more.count);
    note_adds(f, w, more.uncarried);
}

digit_span negated_digits(digit_span d, int64_t room[REAL_CELLS(MOST_FACTORS)])
{
    room[CELL_PLUS_INFINITY] = d.infinities[CELL_MINUS_INFINITY];
    room[CELL_MINUS_INFINITY] = d.infinities[CELL_PLUS_INFINITY];
    for (size_t i = 0; i < d.count; i++)
        room[CELL_DIGITS + i] = -d.digits[i];
    return (digit_span){room, room + CELL_DIGITS, d.first, d.count, d.uncarried};
}

double wide_sum_round(const sum_form *f, const wide_sum *w)
{
    const double special = wide_infinity_or_nan(w->cells);
    exact finite;
    exact_from_span(&finite, f, wide_sum_digits(f, w));
    return special != 0 ? special : exact_round(&finite, SHEAF_F64);
}

digit_span wide_sum_digits(const sum_form *f, const wide_sum *w)
{
    const size_t end = greater(lesser(w->used_end + 1, f->cell_count), CELL_DIGITS);
    const size_t begin = lesser(greater(w->used_begin, CELL_DIGITS), end);
    return (digit_span){w->cells, w->cells + begin, begin - CELL_DIGITS, end - begin, w->uncarried};
}

void exact_from_span(exact *x, const sum_form *f, digit_span span)
{
    exact_from_digits(x, span.digits, span.count, (int32_t)span.first * DIGIT_BITS - f->origin);
}
