/* distinct: HyperLogLog. The sparse form is only a list of the registers that are not zero, so both
 * forms give the very same estimate. */
#include <math.h>
#include <stdio.h>

#include "common/counting.h"
#include "fns/counting/hashing.h"
#include "fns/parsers.h"
#include "sheaf/counting.h"

enum {
    LEAST_PRECISION = 4,
    USUAL_PRECISION = 12,
    MOST_PRECISION = 18,
    MOST_ENTRIES = 1024,
    RANK_BITS = 6
};

typedef struct distinct {
    combiner base;
    size_t precision, registers;
    size_t most_entries; /* of the sparse form */
} distinct;

/* A register's number, and then its rank in the low bits. */
typedef uint32_t entry;

typedef struct hyperloglog {
    bool is_dense;
    size_t listed;
    /* No register is below this, so most hashes can be rejected without reading a register. */
    uint8_t floor;
    size_t since_floor; /* hashes that were not rejected since the floor was computed */
    buffer entries;     /* ascending */
    buffer registers;
} hyperloglog;

static size_t place_in(entry e) { return e >> RANK_BITS; }
static uint8_t rank_in(entry e) { return e & ((1 << RANK_BITS) - 1); }
static entry *entries_of(const hyperloglog *l) { return (entry *)l->entries.bytes; }
static uint8_t *registers_of(const hyperloglog *l) { return (uint8_t *)l->registers.bytes; }
static size_t top_rank(const distinct *fn) { return 65 - fn->precision; }

static void reset(const combiner *self, void *state)
{
    hyperloglog *l = state;
    *l = (hyperloglog){.entries = l->entries, .registers = l->registers};
}

static sheaf_status reserve(const combiner *self, void *state, uint64_t total)
{
    const distinct *fn = (const distinct *)self;
    hyperloglog *l = state;
    if (l->is_dense)
        return SHEAF_OK;
    TRY(buffer_reserve(&l->entries, lesser(total, fn->most_entries) * sizeof(entry),
                       l->listed * sizeof(entry)));
    return buffer_reserve(&l->registers, total > fn->most_entries ? fn->registers : 0, 0);
}

static void destroy(const combiner *self, void *state)
{
    buffer_release(&((hyperloglog *)state)->entries);
    buffer_release(&((hyperloglog *)state)->registers);
}

/* Changes to the dense form if the sparse list might not hold `more` new entries. */
static void make_dense_if_needed(const distinct *fn, hyperloglog *l, size_t more)
{
    if (l->is_dense || l->listed + more <= fn->most_entries)
        return;
    memset(registers_of(l), 0, fn->registers);
    for (size_t i = 0; i < l->listed; i++)
        registers_of(l)[place_in(entries_of(l)[i])] = rank_in(entries_of(l)[i]);
    l->is_dense = true;
}

static void raise_entry(hyperloglog *l, entry e)
{
    entry *list = entries_of(l);
    size_t at = 0;
    for (size_t step = MOST_ENTRIES; step > 0; step /= 2)
        at += at + step <= l->listed && place_in(list[at + step - 1]) < place_in(e) ? step : 0;
    if (at == l->listed || place_in(list[at]) != place_in(e)) {
        memmove(list + at + 1, list + at, (l->listed++ - at) * sizeof e);
        list[at] = e;
    } else if (list[at] < e) {
        list[at] = e;
    }
}

INLINE void raise_to(hyperloglog *l, size_t place, uint32_t rank)
{
    if (l->is_dense)
        registers_of(l)[place] = (uint8_t)greater(registers_of(l)[place], rank);
    else if (rank > 0)
        raise_entry(l, (entry)place << RANK_BITS | rank);
}

static void find_floor(const distinct *fn, hyperloglog *l)
{
    uint8_t floor = registers_of(l)[0];
    for (size_t i = 0; i < fn->registers; i++)
        floor = registers_of(l)[i] < floor ? registers_of(l)[i] : floor;
    l->floor = floor;
    l->since_floor = 0;
}

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    const distinct *fn = (const distinct *)self;
    hyperloglog *l = state;
    _Alignas(BLOCK_ALIGNMENT) uint64_t hashes[HASH_BLOCK];
    make_dense_if_needed(fn, l, t->count);
    for (size_t first = 0; first < t->count; first += HASH_BLOCK) {
        /* With their top bits flipped, hashes order as signed keys. */
        const size_t passed =
            kernels_for(t->isa, SHEAF_I64)
                ->keep_at_most(hashes, hash_block(self->tile_type, t, first, hashes), INT64_MIN,
                               (int64_t)(UINT64_MAX >> l->floor) ^ INT64_MIN, hashes);
        for (size_t i = 0; i < passed; i++) {
            const uint64_t hash = hashes[i] ^ (uint64_t)INT64_MIN;
            raise_to(l, register_of(hash, fn->precision), rank_of(hash, fn->precision));
        }
        l->since_floor += passed;
        if (l->is_dense && l->since_floor > fn->registers)
            find_floor(fn, l);
    }
    return SHEAF_OK;
}

static sheaf_status merge(const combiner *self, void *state, const void *other)
{
    const distinct *fn = (const distinct *)self;
    const hyperloglog *theirs = other;
    make_dense_if_needed(fn, state, theirs->is_dense ? fn->registers : theirs->listed);
    if (theirs->is_dense)
        for (size_t i = 0; i < fn->registers; i++)
            raise_to(state, i, registers_of(theirs)[i]);
    else
        for (size_t i = 0; i < theirs->listed; i++)
            raise_to(state, place_in(entries_of(theirs)[i]), rank_in(entries_of(theirs)[i]));
    return SHEAF_OK;
}

/* The estimator is Ertl's ("New cardinality estimation algorithms for HyperLogLog sketches", 2017).
 * His series sigma and tau stand in for the empty and the full registers, so it needs no table of
 * biases and no switch between ranges. Both reach their limits within these many terms. */
enum { SERIES_TERMS = 64 };

static double sigma(double x)
{
    double sum = x;
    for (int term = 0; term < SERIES_TERMS && x > 0; term++) {
        x *= x;
        sum += x * (double)((uint64_t)1 << term);
    }
    return sum;
}

static double tau(double x)
{
    double sum = 1 - x;
    double weight = 1;
    for (int term = 0; term < SERIES_TERMS && x > 0 && x < 1; term++) {
        x = sqrt(x);
        weight /= 2;
        sum -= (1 - x) * (1 - x) * weight;
    }
    return x > 0 ? sum / 3 : 0;
}

/* How many registers have each rank. */
static void count_ranks(const distinct *fn, const hyperloglog *l, size_t *counts)
{
    if (l->is_dense) {
        for (size_t i = 0; i < fn->registers; i++)
            counts[registers_of(l)[i]]++;
        return;
    }
    counts[0] = fn->registers - l->listed;
    for (size_t i = 0; i < l->listed; i++)
        counts[rank_in(entries_of(l)[i])]++;
}

static sheaf_status extract(const combiner *self, const void *state, uint64_t count, results *out)
{
    const distinct *fn = (const distinct *)self;
    const double m = (double)fn->registers;
    size_t counts[1 << RANK_BITS] = {0};
    count_ranks(fn, state, counts);
    double harmonic = m * tau(1 - (double)counts[top_rank(fn)] / m);
    for (size_t rank = top_rank(fn) - 1; rank > 0; rank--)
        harmonic = (harmonic + (double)counts[rank]) / 2;
    harmonic += m * sigma((double)counts[0] / m);
    return put_estimate(out, m * m / (2 * M_LN2 * harmonic));
}

/* The saved form depends only on the registers, and not on whether the state is sparse or dense. */
static sheaf_status encode(const combiner *self, const void *state, byte_writer *out)
{
    const distinct *fn = (const distinct *)self;
    const hyperloglog *l = state;
    size_t counts[1 << RANK_BITS] = {0};
    count_ranks(fn, l, counts);
    put_varint(out, fn->registers - counts[0]);
    if (!l->is_dense)
        put_bytes(out, entries_of(l), l->listed * sizeof(entry));
    else if (fn->registers - counts[0] > fn->most_entries)
        put_bytes(out, registers_of(l), fn->registers);
    else
        for (entry i = 0; i < fn->registers; i++)
            if (registers_of(l)[i] > 0)
                put_bytes(out, &(entry){i << RANK_BITS | registers_of(l)[i]}, sizeof(entry));
    return SHEAF_OK;
}

static bool is_valid(const distinct *fn, const hyperloglog *l, size_t used)
{
    for (size_t i = 0; i < l->listed; i++, used--) {
        const entry e = entries_of(l)[i];
        if (rank_in(e) == 0 || rank_in(e) > top_rank(fn) || place_in(e) >= fn->registers ||
            (i > 0 && place_in(e) <= place_in(entries_of(l)[i - 1])))
            return false;
    }
    for (size_t i = 0; l->is_dense && i<fn->registers; used -= registers_of(l)[i++]> 0)
        if (registers_of(l)[i] > top_rank(fn))
            return false;
    return used == 0;
}

static sheaf_status decode(const combiner *self, void *state, uint64_t count, byte_reader *in)
{
    const distinct *fn = (const distinct *)self;
    hyperloglog *l = state;
    uint64_t used = 0;
    const void *bytes = NULL;
    TRY(get_varint(in, lesser(count, fn->registers), &used));
    const bool is_dense = used > fn->most_entries;
    const size_t size = is_dense ? fn->registers : used * sizeof(entry);
    TRY(used > 0 ? get_span(in, size, &bytes) : CORRUPT("a HyperLogLog is empty"));
    TRY(reserve(self, l, used));
    memcpy(is_dense ? l->registers.bytes : l->entries.bytes, bytes, size);
    l->is_dense = is_dense;
    l->listed = is_dense ? 0 : used;
    return is_valid(fn, l, used) ? SHEAF_OK : CORRUPT("a HyperLogLog's registers are impossible");
}

static device_job plan(const combiner *self, const device_batch *batch)
{
    const distinct *fn = (const distinct *)self;
    return counting_job(
        "update_registers", self->tile_type, batch,
        (uint64_t[PASS_WORDS]){
            [COUNTING_CELLS] = fn->registers, [COUNTING_PRECISION] = fn->precision});
}

static sheaf_status absorb(const combiner *self, void *state, const device_batch *batch,
                           const void *partials)
{
    const distinct *fn = (const distinct *)self;
    make_dense_if_needed(fn, state, batch->count);
    for (size_t i = 0; i < fn->registers; i++)
        raise_to(state, i, ((const uint32_t *)partials)[i]);
    return SHEAF_OK;
}

static const combiner_steps steps = {.reset = reset,
                                     .reserve = reserve,
                                     .add = add,
                                     .merge = merge,
                                     .destroy = destroy,
                                     .extract = extract,
                                     .encode = encode,
                                     .decode = decode,
                                     .plan = plan,
                                     .absorb = absorb};

sheaf_status sheaf_fn_distinct(sheaf_type input, size_t precision, sheaf_fn **fn)
{
    char parameters[32];
    TRY(require_element_or_string(input, "distinct"));
    TRY(require_range("distinct", "precision", precision, LEAST_PRECISION, MOST_PRECISION));
    (void)snprintf(parameters, sizeof parameters, "precision=%zu", precision);
    const size_t registers = (size_t)1 << precision;
    const distinct made = {{.steps = &steps,
                            .name = "distinct",
                            .parameters = parameters,
                            .input = input,
                            .output = SHEAF_I64,
                            .tile_type = widened(input),
                            .most_results = 1,
                            .state_size = sizeof(hyperloglog),
                            .host_only = !is_number(input)},
                           precision,
                           registers,
                           lesser(registers / 8, MOST_ENTRIES)};
    return fn_create(&made.base, sizeof made, fn);
}

sheaf_status parse_distinct(arguments *args, sheaf_type input, sheaf_fn **fn)
{
    uint64_t precision = USUAL_PRECISION;
    arguments_name_first(args, "precision");
    argument_whole(args, "precision", LEAST_PRECISION, MOST_PRECISION, &precision);
    TRY(arguments_finish(args));
    return sheaf_fn_distinct(input, precision, fn);
}
