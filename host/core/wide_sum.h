/* The exact sum of x^i * y^j over a tile's two operands, in the form of common/wide.h. */
#ifndef SHEAF_CORE_WIDE_SUM_H
#define SHEAF_CORE_WIDE_SUM_H

#include "core/exact.h"
#include "core/tile.h"

typedef struct powers {
    int32_t x, y;
    bool of_magnitudes; /* the sum of |x| */
} powers;

typedef struct sum_form {
    powers powers;
    sheaf_type type; /* of x in a tile */
    int32_t origin;
    size_t cell_count;
} sum_form;

sum_form sum_form_of(powers p, sheaf_type type);

static inline int32_t degree_in(const sum_form *f) { return f->powers.x + f->powers.y; }
static inline bool is_plain_sum(const sum_form *f) { return f->powers.x == 1 && f->powers.y == 0; }

static inline monomial monomial_of(const sum_form *f, const tile *t)
{
    if (f->powers.y == 2)
        return (monomial){{t->second, (int32_t)t->second_type, 2}};
    return (monomial){{t->values, (int32_t)f->type, f->powers.x},
                      {t->second, (int32_t)t->second_type, f->powers.y}};
}

/* Converts a double to a term. In a sum of integers the double is a whole number, so the bits that
 * are shifted out are zero. */
static inline term term_of_real(double value, int32_t origin)
{
    term t = term_of_float(load_bits(&value, sizeof value), 64);
    if (t.exponent < -origin) {
        t.magnitude = t.magnitude == 0 ? 0 : t.magnitude >> (-origin - t.exponent);
        t.exponent = -origin;
    }
    return t;
}

/* The most adds between carries. Each adds less than 2^34 to any cell, so this many leave room for
 * a merge or a batch. */
enum { MOST_UNCARRIED = 1 << 24 };

typedef struct wide_sum {
    uint64_t uncarried;
    /* Cells outside these are zero. A table's many small sums touch only a few. */
    size_t used_begin, used_end;
    exponent_range guesses[PRODUCT_PIECES];
    int64_t cells[];
} wide_sum;

static inline size_t wide_sum_size(const sum_form *f)
{
    return sizeof(wide_sum) + f->cell_count * sizeof(int64_t);
}

/* Room for any wide sum. */
typedef struct wide_room {
    _Alignas(wide_sum) char bytes[sizeof(wide_sum) + REAL_CELLS(MOST_FACTORS) * sizeof(int64_t)];
} wide_room;

static inline wide_sum *sum_in(wide_room *room) { return (wide_sum *)room->bytes; }

/* A view of a sum: its two counts of infinities, and the digits that may not be zero. */
typedef struct digit_span {
    const int64_t *infinities, *digits;
    size_t first, count;
    uint64_t uncarried;
} digit_span;

/* A new one must be all zeros, and then be reset. */
void wide_sum_reset(const sum_form *f, wide_sum *w);

/* Gaps must be zeros. */
void wide_sum_add_tile(const sum_form *f, wide_sum *w, const tile *t);
/* Adds one element to a sum of x. */
void wide_sum_add_one(const sum_form *f, wide_sum *w, const void *value);
void wide_sum_add_real(const sum_form *f, wide_sum *w, double value);
void wide_sum_add_product(const sum_form *f, wide_sum *w, product p);
void wide_sum_add_digits(const sum_form *f, wide_sum *w, digit_span more);

/* The same sum negated, in `room`. */
digit_span negated_digits(digit_span d, int64_t room[REAL_CELLS(MOST_FACTORS)]);

/* The span has one extra digit at the top, for a carry. */
digit_span wide_sum_digits(const sum_form *f, const wide_sum *w);

/* Returns the sum rounded once to f64, or its infinity or NaN. */
double wide_sum_round(const sum_form *f, const wide_sum *w);

/* Converts the finite part of a sum. */
void exact_from_span(exact *x, const sum_form *f, digit_span span);

#endif
