#include "core/sum_rows.h"

enum {
    SHARES = 3,
    STEP = 8,         /* addresses that are loaded together, so that no load waits for a store */
    CARRY_DIGITS = 2, /* above a term's shares, for 2^63 terms */
    MOST_UNCARRIED_IN_ROWS = 1 << 29
};

static size_t width_in(digit_range d) { return d.end - d.first; }
static size_t pitch_of(digit_range d) { return CELL_DIGITS + width_in(d); }
static int64_t *row_at(const sum_rows *r, size_t row)
{
    return (int64_t *)r->cells.bytes + row * pitch_of(r->digits);
}

void sum_rows_reset(sum_rows *r) { *r = (sum_rows){r->cells}; }

static digit_range union_of(digit_range a, digit_range b)
{
    if (a.end == 0 || b.end == 0)
        return a.end == 0 ? b : a;
    return (digit_range){lesser(a.first, b.first), greater(a.end, b.end)};
}

sheaf_status sum_rows_reserve(sum_rows *r, size_t count, digit_range digits)
{
    const digit_range old = r->digits;
    const digit_range wider = union_of(old, digits);
    const size_t row_bytes = pitch_of(wider) * sizeof(int64_t);
    TRY(buffer_reserve(&r->cells, greater(count, r->count) * row_bytes,
                       r->count * pitch_of(old) * sizeof(int64_t)));
    r->digits = wider;
    /* Widening moves each row to a higher address, so the last row is moved first. */
    for (size_t row = width_in(wider) > width_in(old) ? r->count : 0; row-- > 0;) {
        int64_t saved[2 * REAL_CELLS(1)];
        int64_t *to = row_at(r, row);
        memcpy(saved, (int64_t *)r->cells.bytes + row * pitch_of(old),
               pitch_of(old) * sizeof *saved);
        memcpy(memset(to, 0, row_bytes), saved, CELL_DIGITS * sizeof *to);
        if (old.end > 0)
            memcpy(to + CELL_DIGITS + old.first - wider.first, saved + CELL_DIGITS,
                   width_in(old) * sizeof *to);
    }
    return SHEAF_OK;
}

sheaf_status sum_rows_reserve_typical(sum_rows *r, size_t count)
{
    enum { USUAL_PITCH = CELL_DIGITS + 2 + SHARES + CARRY_DIGITS };
    return buffer_reserve(&r->cells, count * USUAL_PITCH * sizeof(int64_t),
                          r->count * pitch_of(r->digits) * sizeof(int64_t));
}

digit_range digits_to_hold(digit_span sum)
{
    return sum.count == 0 ? (digit_range){0}
                          : (digit_range){sum.first, sum.first + sum.count + CARRY_DIGITS + 1};
}

size_t sum_rows_take(sum_rows *r)
{
    const size_t row = r->next_free > 0 ? r->next_free - 1 : r->count++;
    r->next_free = r->next_free > 0 ? (size_t)*row_at(r, row) : 0;
    memset(row_at(r, row), 0, pitch_of(r->digits) * sizeof(int64_t));
    return row;
}

digit_span sum_rows_digits(const sum_rows *r, size_t row)
{
    return (digit_span){row_at(r, row), row_at(r, row) + CELL_DIGITS, r->digits.first,
                        width_in(r->digits), r->uncarried};
}

void sum_rows_add_digits(sum_rows *r, size_t row, digit_span more)
{
    int64_t *cells = row_at(r, row);
    for (size_t i = 0; i < CELL_DIGITS; i++)
        cells[i] |= more.infinities[i] != 0;
    for (size_t i = 0; i < more.count; i++)
        cells[CELL_DIGITS + more.first - r->digits.first + i] += more.digits[i];
}

/* A free row is zero, except that its first cell links it to the next free row. */
void sum_rows_join(sum_rows *r, size_t from, size_t into)
{
    sum_rows_add_digits(r, into, sum_rows_digits(r, from));
    memset(row_at(r, from), 0, pitch_of(r->digits) * sizeof(int64_t));
    *row_at(r, from) = (int64_t)r->next_free;
    r->next_free = from + 1;
}

void sum_rows_count_adds(sum_rows *r, uint64_t uncarried)
{
    r->uncarried += uncarried;
    if (r->uncarried <= MOST_UNCARRIED_IN_ROWS)
        return;
    for (size_t row = 0; row < r->count; row++)
        digits_carry(row_at(r, row) + CELL_DIGITS, width_in(r->digits),
                     row_at(r, row) + CELL_DIGITS);
    r->uncarried = r->count;
}

/* Splits weights that include infinities, NaNs, or integers that no double holds. Infinities and
 * NaNs are recorded in their rows here. */
static void split_slowly(sum_rows *r, factor weights, size_t count, const uint64_t *rows,
                         split_weights *to)
{
    to->used = (key_span){INT64_MAX, 0};
    for (size_t i = 0; i < count; i++) {
        const term t = term_at(weights, i);
        const uint64_t magnitude = t.finite ? t.magnitude : 0;
        const uint32_t position = magnitude > 0 ? (uint32_t)(F64_ORIGIN + t.exponent) : 0;
        const uint128 shifted = (uint128)magnitude << position % DIGIT_BITS;
        to->digits[i] = position / DIGIT_BITS;
        for (size_t k = 0; k < SHARES; k++)
            to->shares[k][i] = with_sign((uint32_t)(shifted >> k * DIGIT_BITS), t.negative);
        if (magnitude > 0)
            to->used =
                (key_span){(int64_t)lesser((size_t)to->used.least, position / DIGIT_BITS),
                           (int64_t)greater((size_t)to->used.greatest, position / DIGIT_BITS)};
        row_at(r, rows[i])[CELL_PLUS_INFINITY] |= !t.finite && counts_as_plus_infinity(t);
        row_at(r, rows[i])[CELL_MINUS_INFINITY] |= !t.finite && counts_as_minus_infinity(t);
    }
}

INLINE void add_shares(int64_t *to, const split_weights *split, size_t i)
{
    UNROLL
    for (size_t k = 0; k < SHARES; k++)
        to[k] += split->shares[k][i];
}

sheaf_status sum_rows_add(sum_rows *r, isa set, factor weights, size_t count, const uint64_t *rows)
{
    const sheaf_type type = (sheaf_type)weights.kind;
    _Alignas(BLOCK_ALIGNMENT) double reals[BIN_BLOCK];
    split_weights split;
    if (type != SHEAF_F64)
        kernels_for(set, type)->to_reals(weights.array, count, type != SHEAF_U64, reals,
                                         lookahead_from(weights.array));
    if (!wide_kernels_for(set)->split_weights(type == SHEAF_F64 ? weights.array : reals, count,
                                              &split))
        split_slowly(r, weights, count, rows, &split);
    if (split.used.least > split.used.greatest)
        return SHEAF_OK;
    TRY(sum_rows_reserve(r, r->count,
                         (digit_range){(size_t)split.used.least,
                                       (size_t)split.used.greatest + SHARES + CARRY_DIGITS}));

    const size_t pitch = pitch_of(r->digits);
    const size_t first = r->digits.first;
    int64_t *digits = row_at(r, 0) + CELL_DIGITS;
    /* The digit of a zero is 0, which may lie below the rows' first. */
    for (size_t i = 0; i < count; i++)
        split.digits[i] =
            (int64_t)(rows[i] * pitch + (greater((size_t)split.digits[i], first) - first));
    size_t i = 0;
    for (; i + STEP <= count; i += STEP) {
        int64_t *to[STEP];
        UNROLL
        for (size_t k = 0; k < STEP; k++)
            to[k] = digits + split.digits[i + k];
        UNROLL
        for (size_t k = 0; k < STEP; k++)
            add_shares(to[k], &split, i + k);
    }
    for (; i < count; i++)
        add_shares(digits + split.digits[i], &split, i);
    sum_rows_count_adds(r, count);
    return SHEAF_OK;
}
