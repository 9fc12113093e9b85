/* sample: a reservoir, whose values are kept in a random order.
 *
 * All states start from one seed. Each mixes its first tile's salt and the values that it takes
 * into its generator, so that threads, keys and ranks do not choose the same places. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/hash.h"
#include "core/checksum.h"
#include "core/fn.h"
#include "fns/parsers.h"
#include "sheaf/top.h"

typedef struct sample {
    combiner base;
    size_t k;
    uint64_t seed;
} sample;

/* Input number t, counted from 1, should enter a full reservoir with chance k / t. To skip most of
 * them unread, each from `first` on is a candidate with the greater chance k / first, and the next
 * `candidate` then enters with chance first / t. */
typedef struct reservoir {
    uint64_t seen, random, first, candidate;
    buffer values;
} reservoir;

static size_t k_of(const combiner *self) { return ((const sample *)self)->k; }
static size_t held_bytes(const combiner *self, uint64_t seen)
{
    return lesser(seen, k_of(self)) * width_of(self->tile_type);
}
static uint64_t random_below(reservoir *r, uint64_t limit)
{
    return mul_hi(next_random(&r->random), limit);
}
static void mix_into_generator(reservoir *r, uint64_t bits)
{
    r->random = scrambled(r->random) ^ bits;
}

static void reset(const combiner *self, void *state)
{
    reservoir *r = state;
    *r = (reservoir){.random = scrambled(((const sample *)self)->seed), .values = r->values};
}

static sheaf_status reserve(const combiner *self, void *state, uint64_t total)
{
    reservoir *r = state;
    return buffer_reserve(&r->values, held_bytes(self, total), held_bytes(self, r->seen));
}

static void destroy(const combiner *self, void *state)
{
    buffer_release(&((reservoir *)state)->values);
}

static void draw_candidate(const combiner *self, reservoir *r)
{
    const double uniform = (double)((next_random(&r->random) >> 11) + 1) * 0x1p-53;
    r->first = r->seen + 1;
    const double skipped = log(uniform) / log1p(-(double)k_of(self) / (double)r->first);
    r->candidate = r->first + (uint64_t)fmin(skipped, 0x1.FFFFFFp62);
}

static void take(const combiner *self, reservoir *r, const char *value)
{
    const size_t width = width_of(self->tile_type);
    const size_t held = lesser(r->seen, k_of(self));
    char *place = r->values.bytes + random_below(r, held) * width;
    if (r->seen <= k_of(self))
        memmove(r->values.bytes + (held - 1) * width, place, width);
    memcpy(place, value, width);
    mix_into_generator(r, checksum_of(value, width));
}

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    reservoir *r = state;
    const uint64_t before = r->seen;
    const uint64_t after = before + t->count;
    if (before == 0)
        mix_into_generator(r, t->salt);
    for (uint64_t next; (next = r->seen < k_of(self) ? r->seen + 1 : r->candidate) <= after;) {
        r->seen = next;
        if (next <= k_of(self) || random_below(r, next) < r->first)
            take(self, r,
                 (const char *)t->values + (next - before - 1) * width_of(self->tile_type));
        if (next >= k_of(self))
            draw_candidate(self, r);
    }
    r->seen = after;
    return SHEAF_OK;
}

/* Each place of the merged reservoir picks one of the two sides, in proportion to the inputs that
 * each has left. It takes that side's value from the same place if it can, so no input is taken
 * twice, even if both reservoirs made the same random choices. */
static sheaf_status merge(const combiner *self, void *state, const void *other)
{
    const size_t width = width_of(self->tile_type);
    const reservoir *sides[] = {state, other};
    reservoir *r = state;
    uint64_t inputs_left[] = {sides[0]->seen, sides[1]->seen};
    mix_into_generator(r, sides[1]->random);
    /* A small reservoir has all its inputs, and adding them is quicker than a draw for each place.
     */
    if (inputs_left[0] > 0 && inputs_left[1] < k_of(self) / 4)
        return add(self, r, &(tile){sides[1]->values.bytes, inputs_left[1]});
    r->seen += sides[1]->seen;
    for (size_t place = lesser(r->seen, k_of(self)); place-- > 0;) {
        const bool side = random_below(r, inputs_left[0] + inputs_left[1]) >= inputs_left[0];
        memmove(r->values.bytes + place * width,
                sides[side]->values.bytes + lesser(--inputs_left[side], place) * width, width);
    }
    if (r->seen >= k_of(self))
        draw_candidate(self, r);
    return SHEAF_OK;
}

static int by_bytes(const void *a, const void *b, void *width)
{
    return memcmp(a, b, *(size_t *)width);
}

static sheaf_status extract(const combiner *self, const void *state, uint64_t count, results *out)
{
    const size_t held = lesser(count, k_of(self));
    if (held == 0)
        return SHEAF_OK;
    TRY(buffer_reserve(&out->work, held_bytes(self, count), 0));
    char *sorted =
        memcpy(out->work.bytes, ((const reservoir *)state)->values.bytes, held_bytes(self, count));
    if (is_number(self->tile_type)) {
        kernels_for(best_isa(), self->tile_type)->to_keys(sorted, held, sorted);
        key_kernels_for(best_isa(), self->tile_type)->select_range(sorted, held, 0, held);
        kernels_for(best_isa(), self->tile_type)->from_keys(sorted, held, sorted);
    } else {
        qsort_r(sorted, held, width_of(self->tile_type), by_bytes,
                &(size_t){width_of(self->tile_type)});
    }
    for (size_t i = 0; i < held; i++)
        TRY(put_value(out, self, sorted + i * width_of(self->tile_type)));
    return SHEAF_OK;
}

static sheaf_status encode(const combiner *self, const void *state, byte_writer *out)
{
    const reservoir *r = state;
    put_bytes(out, &r->random, sizeof r->random);
    put_varint(out, r->first);
    put_varint(out, r->candidate);
    put_bytes(out, r->values.bytes, held_bytes(self, r->seen));
    return SHEAF_OK;
}

static sheaf_status decode(const combiner *self, void *state, uint64_t count, byte_reader *in)
{
    reservoir *r = state;
    const bool is_full = count >= k_of(self);
    const void *values = NULL;
    TRY(get_bytes(in, &r->random, sizeof r->random));
    TRY(get_varint(in, is_full ? count + 1 : 0, &r->first));
    TRY(get_varint(in, is_full ? UINT64_MAX : 0, &r->candidate));
    if (is_full && (r->first <= k_of(self) || r->candidate <= count))
        return CORRUPT("a sample waits for a value that has passed");
    TRY(get_span(in, held_bytes(self, count), &values));
    TRY(reserve(self, r, count));
    memcpy(r->values.bytes, values, held_bytes(self, count));
    r->seen = count;
    return SHEAF_OK;
}

static const combiner_steps steps = {.reset = reset,
                                     .reserve = reserve,
                                     .add = add,
                                     .merge = merge,
                                     .destroy = destroy,
                                     .extract = extract,
                                     .encode = encode,
                                     .decode = decode};

sheaf_status sheaf_fn_sample(sheaf_type input, size_t k, uint64_t seed, sheaf_fn **fn)
{
    char parameters[64];
    TRY(require_element(input, "sample"));
    TRY(require_range("sample", "k", k, 1, SHEAF_MAX_KEPT));
    (void)snprintf(parameters, sizeof parameters, "%zu,seed=%" PRIu64, k, seed);
    const sample made = {{.steps = &steps,
                          .name = "sample",
                          .parameters = parameters,
                          .input = input,
                          .output = input,
                          .tile_type = widened(input),
                          .most_results = k,
                          .state_size = sizeof(reservoir)},
                         k,
                         seed};
    return fn_create(&made.base, sizeof made, fn);
}

sheaf_status parse_sample(arguments *args, sheaf_type input, sheaf_fn **fn)
{
    const uint64_t k = argument_required_count(args, "k", 1, SHEAF_MAX_KEPT);
    uint64_t seed = 0;
    argument_whole(args, "seed", 0, UINT64_MAX, &seed);
    TRY(arguments_finish(args));
    return sheaf_fn_sample(input, k, seed, fn);
}
