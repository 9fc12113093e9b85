/* histogram: a count for each place. */
#include "sheaf/histogram.h"

#include "fns/histograms/edges.h"
#include "fns/parsers.h"

enum { COPIES = 4, STEP = 8, MOST_COPIED = 1024 + PLACES_OUTSIDE };

static void reset(const combiner *self, void *state) { memset(state, 0, self->state_size); }

/* Neighbouring values of a smooth field fall in the same bin, so each increment would wait for the
 * one before. Consecutive values therefore go to different copies of the counts. */
static void count_in_copies(const combiner *self, uint64_t *counts, const tile *t)
{
    _Static_assert(LONGEST_TILE <= UINT16_MAX, "a tile cannot overflow a copy");
    _Alignas(BLOCK_ALIGNMENT) uint64_t places[BIN_BLOCK];
    uint16_t copies[MOST_COPIED][COPIES];
    memset(copies, 0, places_of(self) * sizeof *copies);
    for (size_t done = 0; done < t->count; done += BIN_BLOCK) {
        const size_t count = find_places(self, t, done, places);
        size_t i = 0;
        for (; i + STEP <= count; i += STEP) {
            uint64_t own[STEP];
            UNROLL
            for (size_t k = 0; k < STEP; k++)
                own[k] = places[i + k];
            UNROLL
            for (size_t k = 0; k < STEP; k++)
                copies[own[k]][k % COPIES]++;
        }
        for (; i < count; i++)
            counts[places[i]]++;
    }
    for (size_t place = 0; place < places_of(self); place++)
        for (size_t copy = 0; copy < COPIES; copy++)
            counts[place] += copies[place][copy];
}

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    _Alignas(BLOCK_ALIGNMENT) uint64_t places[BIN_BLOCK];
    uint64_t *counts = state;
    if (places_of(self) <= lesser(MOST_COPIED, t->count / COPIES)) {
        count_in_copies(self, counts, t);
        return SHEAF_OK;
    }
    for (size_t done = 0; done < t->count; done += BIN_BLOCK)
        for (size_t i = 0, count = find_places(self, t, done, places); i < count; i++)
            counts[places[i]]++;
    return SHEAF_OK;
}

static sheaf_status merge(const combiner *self, void *state, const void *other)
{
    for (size_t place = 0, end = places_of(self); place < end; place++)
        ((uint64_t *)state)[place] += ((const uint64_t *)other)[place];
    return SHEAF_OK;
}

static sheaf_status absorb(const combiner *self, void *state, const device_batch *batch,
                           const void *partials)
{
    return merge(self, state, partials);
}

static sheaf_status put_count(const void *state, size_t place, results *out)
{
    return put_integer(out, ((const uint64_t *)state)[place]);
}

static sheaf_status encode(const combiner *self, const void *state, byte_writer *out)
{
    const uint64_t *counts = state;
    for (size_t place = 0, next = 0; place < places_of(self); place++) {
        if (counts[place] > 0) {
            put_varint(out, place - next);
            put_varint(out, counts[place]);
            next = place + 1;
        }
    }
    return SHEAF_OK;
}

static sheaf_status decode(const combiner *self, void *state, uint64_t count, byte_reader *in)
{
    uint64_t *counts = state;
    for (size_t place = 0; count > 0; count -= counts[place++]) {
        TRY(get_place(self, in, &place));
        TRY(get_varint(in, count, &counts[place]));
        if (counts[place] == 0)
            return CORRUPT("a histogram lists an empty bin");
    }
    return SHEAF_OK;
}

static const combiner_steps steps = {.reset = reset,
                                     .add = add,
                                     .merge = merge,
                                     .extract = histogram_extract,
                                     .encode = encode,
                                     .decode = decode,
                                     .plan = histogram_plan,
                                     .absorb = absorb};

static const histogram prototype = {
    {&steps, "histogram", .output = SHEAF_I64, .state_is_counts = true}, put_count};

sheaf_status sheaf_fn_histogram(sheaf_type input, size_t bins, double low, double high,
                                sheaf_fn **fn)
{
    return histogram_create(&prototype, input, (histogram_spec){NULL, bins, low, high}, fn);
}

sheaf_status sheaf_fn_histogram_of_edges(sheaf_type input, const double *edges, size_t count,
                                         sheaf_fn **fn)
{
    REQUIRE(edges);
    return histogram_create(&prototype, input, (histogram_spec){edges, count - 1}, fn);
}

sheaf_status parse_histogram(arguments *args, sheaf_type input, sheaf_fn **fn)
{
    return histogram_parse(&prototype, args, input, fn);
}
