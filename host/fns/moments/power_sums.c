#include "fns/moments/power_sums.h"

#include <math.h>
#include <string.h>

#include "fns/sources.h"

_Static_assert((int)KIND_I32 == SHEAF_I32 && (int)KIND_I64 == SHEAF_I64 &&
                   (int)KIND_F32 == SHEAF_F32 && (int)KIND_F64 == SHEAF_F64,
               "kernels take a sheaf_type as a kind");

/* A value adds less than 2^34 to any cell, so this many leave room for a merge or a batch. */
enum { MOST_UNCARRIED = 1 << 24 };

enum { FEWEST_FOR_VECTORS = 32 };

typedef struct sums_state {
    uint64_t uncarried;
    /* Digits outside these cells are zero. A table's many small sums touch only a few. */
    size_t used_begin, used_end;
    split_window guesses[MOST_SUMS][PRODUCT_PIECES];
    int64_t cells[];
} sums_state;

static size_t cell_count(const power_sums *p, size_t term)
{
    return p->first_cell[term + 1] - p->first_cell[term];
}

static bool is_plain_sum(powers term) { return term.x == 1 && term.y == 0; }

static void note_used(sums_state *s, size_t begin, size_t end)
{
    s->used_begin = lesser(s->used_begin, begin);
    s->used_end = greater(s->used_end, end);
}

static void use_all(const power_sums *p, sums_state *s)
{
    note_used(s, 0, p->first_cell[p->term_count]);
}

/* The digits of one sum that may not be zero, with one to spare for a carry. */
typedef struct digits {
    const int64_t *cells;
    size_t first, count;
} digits;

static digits digits_of(const power_sums *p, const sums_state *s, size_t term)
{
    const size_t least = p->first_cell[term] + CELL_DIGITS;
    const size_t end = greater(lesser(s->used_end + 1, p->first_cell[term + 1]), least);
    const size_t begin = lesser(greater(s->used_begin, least), end);
    return (digits){s->cells + begin, begin - least, end - begin};
}

static void carry(const power_sums *p, sums_state *s)
{
    for (size_t i = 0; i < p->term_count; i++) {
        int64_t *cells = s->cells + p->first_cell[i];
        for (size_t infinity = 0; infinity < CELL_DIGITS; infinity++)
            cells[infinity] = cells[infinity] != 0;
        digits_carry(cells + CELL_DIGITS, cell_count(p, i) - CELL_DIGITS, cells + CELL_DIGITS);
    }
    use_all(p, s);
    s->uncarried = 1;
}

static void note_adds(const power_sums *p, sums_state *s, uint64_t adds)
{
    s->uncarried += adds;
    if (s->uncarried > MOST_UNCARRIED)
        carry(p, s);
}

/* The guesses stay: the next values are probably like the last. */
static void reset(const combiner *self, void *state)
{
    const power_sums *p = (const power_sums *)self;
    sums_state *s = state;
    s->uncarried = 0;
    if (s->used_begin < s->used_end)
        memset(s->cells + s->used_begin, 0, (s->used_end - s->used_begin) * sizeof *s->cells);
    s->used_begin = p->first_cell[p->term_count];
    s->used_end = 0;
}

INLINE void add_term(sums_state *s, int32_t origin, term t)
{
    const size_t cell = t.finite ? wide_share_of(0, origin + t.exponent).cell : 0;
    wide_add_term(s->cells, origin, t);
    if (t.magnitude != 0 || !t.finite)
        note_used(s, cell, cell + 3);
}

/* For the plain sum alone. */
INLINE void add_singly(const combiner *self, sums_state *s, const void *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (self->input == SHEAF_F64)
            add_term(s, F64_ORIGIN, term_of_float((uint64_t)((const any_i64 *)values)[i], 64));
        else if (self->input == SHEAF_F32)
            add_term(s, F64_ORIGIN, term_of_float(((const any_u32 *)values)[i], 32));
        else
            wide_add(s->cells,
                     self->input == SHEAF_I32 ? ((const int32_t *)values)[i]
                                              : ((const any_i64 *)values)[i],
                     0);
    }
    if (is_integer(self->input))
        use_all((const power_sums *)self, s);
    note_adds((const power_sums *)self, s, count);
}

static void add_one(const combiner *self, void *state, const void *value)
{
    add_singly(self, state, value, 1);
}

static void add_total(const combiner *self, void *state, int128 total, int32_t unit)
{
    const int32_t position = is_float(self->input) ? unit : 0;
    const size_t cell = wide_share_of(0, position).cell;
    sums_state *s = state;
    wide_add(s->cells, (int64_t)total, position);
    wide_add(s->cells, (int64_t)((total - (int64_t)total) >> 64), position + 64);
    note_used(s, cell, cell + 5);
    note_adds((const power_sums *)self, s, 1);
}

/* The sums of highest degree come first, and their arithmetic hides the wait for memory. */
static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    const power_sums *p = (const power_sums *)self;
    sums_state *s = state;
    if (t->count < FEWEST_FOR_VECTORS && self->add_one) {
        add_singly(self, s, t->values, t->count);
        return SHEAF_OK;
    }
    use_all(p, s);
    for (size_t i = 0; i < p->term_count; i++) {
        const powers term = p->terms[i];
        int64_t *cells = s->cells + p->first_cell[i];
        if (term.x + term.y == 1)
            kernels_for(t->isa, term.x ? self->input : t->second_type)
                ->exact_sum(term.x ? t->values : t->second, t->count, cells, p->origins[i],
                            s->guesses[i]);
        else
            kernels_for(t->isa, SHEAF_F64)
                ->product_sum((monomial){{t->values, (int32_t)self->input, term.x},
                                         {t->second, (int32_t)t->second_type, term.y}},
                              t->count, cells, s->guesses[i]);
    }
    note_adds(p, s, t->count);
    return SHEAF_OK;
}

static void add_cells(int64_t *restrict cells, const int64_t *restrict more, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cells[i] += more[i];
}

static sheaf_status merge(const combiner *self, void *state, const void *other)
{
    const power_sums *p = (const power_sums *)self;
    const sums_state *theirs = other;
    sums_state *s = state;
    if (theirs->used_begin < theirs->used_end)
        add_cells(s->cells + theirs->used_begin, theirs->cells + theirs->used_begin,
                  theirs->used_end - theirs->used_begin);
    note_used(s, theirs->used_begin, theirs->used_end);
    note_adds(p, s, theirs->uncarried);
    return SHEAF_OK;
}

static sheaf_status extract(const combiner *self, const void *state, uint64_t count, results *out)
{
    const power_sums *p = (const power_sums *)self;
    total sums[MOST_SUMS];
    for (size_t i = 0; i < p->term_count; i++) {
        const digits d = digits_of(p, state, i);
        exact_from_digits(&sums[i].value, d.cells, d.count,
                          (int32_t)d.first * DIGIT_BITS - p->origins[i]);
        sums[i].special = wide_special(((const sums_state *)state)->cells + p->first_cell[i]);
    }
    return p->finish(p, sums, count, out);
}

/* Carried digits are unique, and the finite part of an infinite sum does not depend on the split.
 */
static void encode_sum(const int64_t *infinities, digits d, byte_writer *out)
{
    int64_t carried[REAL_CELLS(MOST_FACTORS)];
    size_t first = 0;
    size_t end = d.count;
    digits_carry(d.cells, d.count, carried);
    while (end > 0 && carried[end - 1] == 0)
        end--;
    while (first < end && carried[first] == 0)
        first++;

    put_varint(out,
               (infinities[CELL_PLUS_INFINITY] != 0) + 2U * (infinities[CELL_MINUS_INFINITY] != 0));
    put_varint(out, end > 0 ? d.first + first : 0);
    put_varint(out, end - first);
    for (size_t i = first; i < end; i++)
        put_bytes(out, &(int32_t){(int32_t)carried[i]}, sizeof(int32_t));
}

static sheaf_status encode(const combiner *self, const void *state, byte_writer *out)
{
    const power_sums *p = (const power_sums *)self;
    for (size_t i = 0; i < p->term_count; i++)
        encode_sum(((const sums_state *)state)->cells + p->first_cell[i], digits_of(p, state, i),
                   out);
    return SHEAF_OK;
}

/* Whether `count` terms could add up to this. Merges keep that true, and so cannot overflow. */
static bool is_within_reach(const power_sums *p, size_t term, digits d, uint64_t count)
{
    const int32_t degree = p->terms[term].x + p->terms[term].y;
    const int32_t term_bits = p->origins[term] == 0 ? 64 : degree * F64_SPAN;
    if ((d.first + d.count) * DIGIT_BITS <= (size_t)term_bits)
        return true;
    exact sum;
    exact reach;
    exact spare;
    exact_from_digits(&sum, d.cells, d.count, (int32_t)d.first * DIGIT_BITS - term_bits);
    sum.negative = false;
    exact_from_count(&reach, count);
    exact_subtract(&spare, &reach, &sum);
    return !spare.negative;
}

static sheaf_status decode_sum(const power_sums *p, sums_state *s, size_t term, uint64_t count,
                               byte_reader *in)
{
    const bool may_be_infinite = is_float(p->base.input) || p->terms[term].y > 0;
    const size_t usable = cell_count(p, term) - CELL_DIGITS - 1;
    int64_t *cells = s->cells + p->first_cell[term];
    uint64_t infinities = 0;
    uint64_t first = 0;
    uint64_t length = 0;
    TRY(get_varint(in, may_be_infinite ? 3 : 0, &infinities));
    TRY(get_varint(in, usable, &first));
    TRY(get_varint(in, usable - first, &length));
    note_used(s, p->first_cell[term] + (infinities != 0 ? 0 : CELL_DIGITS + first),
              p->first_cell[term] + CELL_DIGITS + first + length);
    cells[CELL_PLUS_INFINITY] = (int64_t)(infinities & 1);
    cells[CELL_MINUS_INFINITY] = (int64_t)(infinities >> 1);
    for (size_t i = 0; i < length; i++) {
        int32_t digit = 0;
        TRY(get_bytes(in, &digit, sizeof digit));
        cells[CELL_DIGITS + first + i] = digit;
    }
    if (!is_within_reach(p, term, (digits){cells + CELL_DIGITS + first, first, length}, count))
        return CORRUPT("a sum is too large for its count of values");
    return SHEAF_OK;
}

static sheaf_status decode(const combiner *self, void *state, uint64_t count, byte_reader *in)
{
    const power_sums *p = (const power_sums *)self;
    sums_state *s = state;
    for (size_t i = 0; i < p->term_count; i++)
        TRY(decode_sum(p, s, i, count, in));
    s->uncarried = 1;
    return SHEAF_OK;
}

static device_job plan(const combiner *self, const device_batch *batch)
{
    const power_sums *p = (const power_sums *)self;
    const size_t cell_bytes = batch->groups * sizeof(int64_t);
    device_job job = {.pass_count = p->term_count,
                      .partial_bytes = p->first_cell[p->term_count] * cell_bytes};
    for (size_t i = 0; i < p->term_count; i++) {
        const size_t at = p->first_cell[i] * cell_bytes;
        if (is_plain_sum(p->terms[i])) {
            job.passes[i] =
                (device_pass){exact_sum_cl, "sum_exact", self->input, batch->groups, at, {0}};
            continue;
        }
        job.passes[i] = (device_pass){product_sum_cl,
                                      "sum_products",
                                      SHEAF_F64,
                                      batch->groups,
                                      at,
                                      {[MONOMIAL_X_KIND] = self->input,
                                       [MONOMIAL_X_POWER] = (uint64_t)p->terms[i].x,
                                       [MONOMIAL_Y_KIND] = batch->second_type,
                                       [MONOMIAL_Y_POWER] = (uint64_t)p->terms[i].y}};
        if (batch->cpu_shape)
            job.scratch_bytes = batch->groups * PRODUCT_WORK * sizeof(double);
    }
    return job;
}

static void absorb(const combiner *self, void *state, const device_batch *batch,
                   const void *partials)
{
    const power_sums *p = (const power_sums *)self;
    const int64_t *next = partials;
    sums_state *s = state;
    for (size_t i = 0; i < p->term_count; i++)
        for (size_t group = 0; group < batch->groups; group++, next += cell_count(p, i))
            add_cells(s->cells + p->first_cell[i], next, cell_count(p, i));
    carry(p, s);
}

static const combiner_steps steps = {.reset = reset,
                                     .add = add,
                                     .merge = merge,
                                     .extract = extract,
                                     .encode = encode,
                                     .decode = decode,
                                     .plan = plan,
                                     .absorb = absorb};

sheaf_status power_sums_create(power_sums prototype, sheaf_fn **fn)
{
    power_sums *p = &prototype;
    TRY(require_number(p->base.input, p->base.name));
    for (size_t i = 0; i < MOST_SUMS && p->terms[i].x + p->terms[i].y > 0; i++) {
        const int32_t degree = p->terms[i].x + p->terms[i].y;
        const bool integers = is_plain_sum(p->terms[i]) && is_integer(p->base.input);
        p->origins[i] = integers ? 0 : F64_ORIGIN * degree;
        p->first_cell[i + 1] =
            p->first_cell[i] + (size_t)(integers ? INTEGER_CELLS : REAL_CELLS(degree));
        p->base.wants_second |= p->terms[i].y > 0;
        p->term_count++;
    }
    p->base.steps = &steps;
    p->base.heavy = true;
    p->base.ranged = is_plain_sum(p->terms[0]);
    p->base.add_one = is_plain_sum(p->terms[0]) ? add_one : NULL;
    p->base.add_total = is_plain_sum(p->terms[0]) ? add_total : NULL;
    p->base.most_results = 1;
    p->base.state_size = sizeof(sums_state) + p->first_cell[p->term_count] * sizeof(int64_t);
    return fn_create(&p->base, sizeof *p, fn);
}
