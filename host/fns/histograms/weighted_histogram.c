/* weighted_histogram: an exact sum for each place. The state is a sum_rows, with no rows at first.
 */
#include "core/saved_sum.h"
#include "fns/device_rows.h"
#include "fns/histograms/edges.h"
#include "fns/parsers.h"
#include "sheaf/histogram.h"

static void reset(const combiner *self, void *state) { sum_rows_reset(state); }
static void destroy(const combiner *self, void *state)
{
    buffer_release(&((sum_rows *)state)->cells);
}

static sheaf_status reserve(const combiner *self, void *state, uint64_t total)
{
    return sum_rows_reserve_typical(state, places_of(self));
}

static sheaf_status make_rows(const combiner *self, sum_rows *rows, digit_range digits)
{
    TRY(sum_rows_reserve(rows, places_of(self), digits));
    while (rows->count < places_of(self))
        (void)sum_rows_take(rows);
    return SHEAF_OK;
}

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    _Alignas(BLOCK_ALIGNMENT) uint64_t places[BIN_BLOCK];
    TRY(make_rows(self, state, (digit_range){0}));
    for (size_t done = 0; done < t->count; done += BIN_BLOCK) {
        const factor weights = {(const char *)t->second + done * width_of(t->second_type),
                                (int32_t)t->second_type};
        const size_t count = find_places(self, t, done, places);
        TRY(sum_rows_add(state, t->isa, weights, count, places));
    }
    return SHEAF_OK;
}

static sheaf_status reserve_merge(const combiner *self, void *state, const void *other)
{
    return make_rows(self, state, ((const sum_rows *)other)->digits);
}

static sheaf_status merge(const combiner *self, void *state, const void *other)
{
    const sum_rows *theirs = other;
    for (size_t place = 0; place < theirs->count; place++)
        sum_rows_add_digits(state, place, sum_rows_digits(theirs, place));
    sum_rows_count_adds(state, theirs->uncarried);
    return SHEAF_OK;
}

static sheaf_status absorb(const combiner *self, void *state, const device_batch *batch,
                           const void *partials)
{
    device_rows from;
    device_rows_begin(&from, partials, places_of(self), places_of(self));
    TRY(make_rows(self, state, digits_to_hold(device_row(&from, 0))));
    for (size_t place = 0; place < places_of(self); place++)
        sum_rows_add_digits(state, place, device_row(&from, place));
    sum_rows_count_adds(state, batch->count);
    return SHEAF_OK;
}

/* Gives the sum's infinity or NaN, or else 0. */
static double read_sum(const sum_rows *rows, size_t place, exact *finite)
{
    const sum_form f = weight_form();
    const digit_span sum = sum_rows_digits(rows, place);
    exact_from_span(finite, &f, sum);
    return wide_infinity_or_nan(sum.infinities);
}

static sheaf_status put_sum(const void *state, size_t place, results *out)
{
    exact finite;
    if (((const sum_rows *)state)->count == 0)
        return put_real(out, 0);
    const double special = read_sum(state, place, &finite);
    return put_real(out, special != 0 ? special : exact_round(&finite, out->type));
}

static bool is_empty(const sum_rows *rows, size_t place)
{
    exact finite;
    return read_sum(rows, place, &finite) == 0 && finite.length == 0;
}

static sheaf_status encode(const combiner *self, const void *state, byte_writer *out)
{
    const sum_rows *rows = state;
    size_t listed = 0;
    for (size_t place = 0; place < rows->count; place++)
        listed += !is_empty(rows, place);
    put_varint(out, listed);
    for (size_t place = 0, next = 0; place < rows->count; place++) {
        if (!is_empty(rows, place)) {
            put_varint(out, place - next);
            sum_encode(sum_rows_digits(rows, place), out);
            next = place + 1;
        }
    }
    return SHEAF_OK;
}

static sheaf_status decode(const combiner *self, void *state, uint64_t count, byte_reader *in)
{
    const sum_form f = weight_form();
    uint64_t listed = 0;
    TRY(get_varint(in, count, &listed));
    for (size_t place = 0; listed > 0; listed--, place++) {
        decoded_sum sum;
        TRY(get_place(self, in, &place));
        TRY(sum_decode(&f, true, count, in, &sum));
        TRY(make_rows(self, state, digits_to_hold(sum.span)));
        sum_rows_add_digits(state, place, sum.span);
        sum_rows_count_adds(state, 1);
    }
    return SHEAF_OK;
}

static const combiner_steps steps = {.reset = reset,
                                     .reserve = reserve,
                                     .add = add,
                                     .reserve_merge = reserve_merge,
                                     .merge = merge,
                                     .destroy = destroy,
                                     .extract = histogram_extract,
                                     .encode = encode,
                                     .decode = decode,
                                     .plan = histogram_plan,
                                     .absorb = absorb};

/* An add fails if its weights need more digits, and there is no memory for them. */
static const histogram prototype = {{&steps, "weighted_histogram", .output = SHEAF_F64,
                                     .state_size = sizeof(sum_rows), .wants_second = true,
                                     .fallible = true},
                                    put_sum};

sheaf_status sheaf_fn_weighted_histogram(sheaf_type input, size_t bins, double low, double high,
                                         sheaf_fn **fn)
{
    return histogram_create(&prototype, input, (histogram_spec){NULL, bins, low, high}, fn);
}

sheaf_status sheaf_fn_weighted_histogram_of_edges(sheaf_type input, const double *edges,
                                                  size_t count, sheaf_fn **fn)
{
    REQUIRE(edges);
    return histogram_create(&prototype, input, (histogram_spec){edges, count - 1}, fn);
}

sheaf_status parse_weighted_histogram(arguments *args, sheaf_type input, sheaf_fn **fn)
{
    return histogram_parse(&prototype, args, input, fn);
}
