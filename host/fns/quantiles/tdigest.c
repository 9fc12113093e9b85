/* tdigest. Values are buffered as doubles, sorted by the vector kernels, and then merged into the
 * centroids. */
#include "sheaf/tdigest.h"

#include <math.h>
#include <stdio.h>

#include "core/acc.h"
#include "fns/parsers.h"
#include "fns/quantiles/centroids.h"
#include "fns/quantiles/probabilities.h"
#include "simd/float_mode.h"

enum { LEAST_COMPRESSION = 10, MOST_COMPRESSION = 10000, WAITING_PER_CENTROID = 40 };
enum { MINUS_INFINITIES, PLUS_INFINITIES, NANS, NOT_FINITE };

typedef struct tdigest {
    combiner base;
    size_t compression;
} tdigest;

typedef struct summary {
    centroids finite;
    uint64_t not_finite[NOT_FINITE];
} summary;

typedef struct digest {
    summary merged; /* its list is in the first buffer */
    buffer lists[2];
    size_t waiting;
    buffer values;
} digest;

static size_t compression_of(const combiner *self) { return ((const tdigest *)self)->compression; }
static size_t most_waiting(const combiner *self)
{
    return WAITING_PER_CENTROID * compression_of(self);
}

static void reset(const combiner *self, void *state)
{
    digest *d = state;
    d->merged = (summary){{(centroid *)d->lists[0].bytes}};
    d->waiting = 0;
}

static sheaf_status reserve(const combiner *self, void *state, uint64_t total)
{
    const size_t list_bytes =
        lesser(total, most_centroids(compression_of(self))) * sizeof(centroid);
    digest *d = state;
    TRY(buffer_reserve(&d->values, lesser(total, most_waiting(self)) * sizeof(double),
                       d->waiting * sizeof(double)));
    TRY(buffer_reserve(&d->lists[1], list_bytes, 0));
    TRY(buffer_reserve(&d->lists[0], list_bytes, d->merged.finite.count * sizeof(centroid)));
    d->merged.finite.list = (centroid *)d->lists[0].bytes;
    return SHEAF_OK;
}

static sheaf_status compact(const combiner *self, void *state)
{
    digest *d = state;
    buffer_release(&d->lists[1]);
    return buffer_trim(&d->values, d->waiting * sizeof(double));
}

static void destroy(const combiner *self, void *state)
{
    digest *d = state;
    buffer_release(&d->lists[0]);
    buffer_release(&d->lists[1]);
    buffer_release(&d->values);
}

/* Returns the summary with these values merged in. It sorts them in place. */
static summary with_values(const combiner *self, summary s, isa set, double *values, size_t count,
                           centroid *room)
{
    kernels_for(set, SHEAF_F64)->to_member_keys(values, count, values);
    kernels_for(set, SHEAF_I64)->select_range(values, count, 0, count);
    kernels_for(set, SHEAF_F64)->from_keys(values, count, values);
    for (; count > 0 && *values == -INFINITY; count--, values++)
        s.not_finite[MINUS_INFINITIES]++;
    for (; count > 0 && !isfinite(values[count - 1]); count--)
        s.not_finite[isnan(values[count - 1]) ? NANS : PLUS_INFINITIES]++;
    s.finite = centroids_with_values(s.finite, values, count, compression_of(self), room);
    return s;
}

static void swap_lists(digest *d)
{
    const buffer filled = d->lists[1];
    d->lists[1] = d->lists[0];
    d->lists[0] = filled;
}

static void take(const combiner *self, digest *d, isa set, sheaf_type type, const char *values,
                 size_t count)
{
    double *waiting = (double *)d->values.bytes;
    while (count > 0) {
        const size_t taken = lesser(count, most_waiting(self) - d->waiting);
        copy_as_reals(set, type, values, taken, waiting + d->waiting);
        d->waiting += taken;
        values += taken * width_of(type);
        count -= taken;
        if (d->waiting == most_waiting(self)) {
            d->merged = with_values(self, d->merged, set, waiting, d->waiting,
                                    (centroid *)d->lists[1].bytes);
            d->waiting = 0;
            swap_lists(d);
        }
    }
}

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    take(self, state, t->isa, self->tile_type, t->values, t->count);
    return SHEAF_OK;
}

static sheaf_status merge(const combiner *self, void *state, const void *other)
{
    const digest *theirs = other;
    digest *d = state;
    if (theirs->merged.finite.count > 0) {
        d->merged.finite = centroids_merged(d->merged.finite, theirs->merged.finite,
                                            compression_of(self), (centroid *)d->lists[1].bytes);
        swap_lists(d);
    }
    for (size_t kind = 0; kind < NOT_FINITE; kind++)
        d->merged.not_finite[kind] += theirs->merged.not_finite[kind];
    take(self, d, best_isa(), SHEAF_F64, theirs->values.bytes, theirs->waiting);
    return SHEAF_OK;
}

/* A digest with its buffered values merged in. It is computed in separate memory, so reading never
 * changes the state. */
typedef struct snapshot {
    summary all;
    double *middles;
    uint64_t count;
} snapshot;

static sheaf_status take_snapshot(const combiner *self, const digest *d, buffer *work, snapshot *s)
{
    const size_t most =
        lesser(d->merged.finite.weight + d->waiting, most_centroids(compression_of(self)));
    TRY(buffer_reserve(
        work, most * (sizeof(centroid) + sizeof(double)) + (d->waiting + 1) * sizeof(double), 0));
    centroid *room = (centroid *)work->bytes;
    *s = (snapshot){d->merged, (double *)(room + most)};
    if (d->waiting > 0)
        s->all =
            with_values(self, s->all, best_isa(),
                        memcpy(s->middles + most, d->values.bytes, d->waiting * sizeof(double)),
                        d->waiting, room);
    centroids_middles(s->all.finite, s->middles);
    const uint64_t *not_finite = s->all.not_finite;
    s->count = s->all.finite.weight + not_finite[MINUS_INFINITIES] + not_finite[PLUS_INFINITIES] +
               not_finite[NANS];
    return SHEAF_OK;
}

static double quantile(const snapshot *s, double probability)
{
    const uint64_t *not_finite = s->all.not_finite;
    const uint64_t last = s->count - 1;
    const double index = probability * (double)last;
    const uint64_t nearest = probability == 1 ? last : lesser((uint64_t)round(index), last);
    if (nearest < not_finite[MINUS_INFINITIES])
        return -INFINITY;
    if (last - nearest < not_finite[NANS] + not_finite[PLUS_INFINITIES])
        return last - nearest < not_finite[NANS] ? NAN : INFINITY;
    return centroids_value_at(s->all.finite, s->middles,
                              index - (double)not_finite[MINUS_INFINITIES]);
}

static double fraction_up_to(const snapshot *s, double value)
{
    const centroids c = s->all.finite;
    if (isnan(value))
        return 1;
    const double finite =
        c.count > 0 && value >= c.list[0].mean ? centroids_index_of(c, s->middles, value) + 1 : 0;
    const uint64_t not_finite = s->all.not_finite[MINUS_INFINITIES] +
                                (value == INFINITY ? s->all.not_finite[PLUS_INFINITIES] : 0);
    return fmin(((double)not_finite + finite) / (double)s->count, 1);
}

static sheaf_status extract(const combiner *self, const void *state, uint64_t count, results *out)
{
    snapshot s;
    TRY(take_snapshot(self, state, &out->work, &s));
    for (size_t i = 0; i < self->most_results && count > 0; i++)
        TRY(put_real(out, quantile(&s, probability_of_result(request_of_combiner(self), i))));
    return SHEAF_OK;
}

static sheaf_status encode(const combiner *self, const void *state, byte_writer *out)
{
    buffer work = {0};
    snapshot s;
    TRY(take_snapshot(self, state, &work, &s));
    for (size_t kind = 0; kind < NOT_FINITE; kind++)
        put_varint(out, s.all.not_finite[kind]);
    put_varint(out, s.all.finite.count);
    for (size_t i = 0; i < s.all.finite.count; i++) {
        put_bytes(out, &s.all.finite.list[i].mean, sizeof(double));
        put_varint(out, s.all.finite.list[i].weight);
    }
    buffer_release(&work);
    return SHEAF_OK;
}

static sheaf_status decode(const combiner *self, void *state, uint64_t count, byte_reader *in)
{
    digest *d = state;
    uint64_t listed = 0;
    for (size_t kind = 0; kind < NOT_FINITE; count -= d->merged.not_finite[kind++])
        TRY(get_varint(in, count, &d->merged.not_finite[kind]));
    TRY(get_varint(in, lesser(most_centroids(compression_of(self)), in->left / sizeof(double)),
                   &listed));
    TRY(buffer_reserve(&d->lists[0], listed * sizeof(centroid), 0));
    centroid *list = (centroid *)d->lists[0].bytes;
    d->merged.finite = (centroids){list, listed, count};
    for (size_t i = 0; i < listed; count -= list[i++].weight) {
        TRY(get_bytes(in, &list[i].mean, sizeof(double)));
        TRY(get_varint(in, count, &list[i].weight));
        if (list[i].weight == 0 || !isfinite(list[i].mean) ||
            (i > 0 && list[i].mean < list[i - 1].mean))
            return CORRUPT("a t-digest has an impossible centroid");
    }
    return count == 0 ? SHEAF_OK : CORRUPT("a t-digest's weights do not add up to its count");
}

static const combiner_steps steps = {.reset = reset,
                                     .reserve = reserve,
                                     .add = add,
                                     .merge = merge,
                                     .compact = compact,
                                     .destroy = destroy,
                                     .extract = extract,
                                     .encode = encode,
                                     .decode = decode};

static sheaf_status make(sheaf_type input, size_t compression, quantile_request asked,
                         sheaf_fn **fn)
{
    char before[64];
    TRY(require_number(input, "tdigest"));
    TRY(require_range("tdigest", "compression", compression, LEAST_COMPRESSION, MOST_COMPRESSION));
    TRY(check_quantile_request("tdigest", asked));
    (void)snprintf(before, sizeof before, "compression=%zu,", compression);
    tdigest made = {{.steps = &steps,
                     .name = "tdigest",
                     .parameters = "",
                     .input = input,
                     .output = SHEAF_F64,
                     .tile_type = widened_in_value(input),
                     .state_size = sizeof(digest),
                     .is_compute_bound = true},
                    compression};
    return create_quantile_fn(&made.base, sizeof made, asked, before, fn);
}

sheaf_status sheaf_fn_tdigest(sheaf_type input, size_t compression, size_t q, sheaf_fn **fn)
{
    return make(input, compression, (quantile_request){NULL, q}, fn);
}

sheaf_status sheaf_fn_tdigest_at(sheaf_type input, size_t compression, const double *at,
                                 size_t count, sheaf_fn **fn)
{
    REQUIRE(at);
    return make(input, compression, (quantile_request){at, count}, fn);
}

sheaf_status parse_tdigest(arguments *args, sheaf_type input, sheaf_fn **fn)
{
    uint64_t compression = 100;
    buffer list = {0};
    arguments_name_first(args, "compression");
    argument_whole(args, "compression", LEAST_COMPRESSION, MOST_COMPRESSION, &compression);
    const quantile_request asked = parse_probabilities(args, 101, &list);
    sheaf_status status = arguments_finish(args);
    if (status == SHEAF_OK)
        status = make(input, compression, asked, fn);
    buffer_release(&list);
    return status;
}

typedef double digest_query(const snapshot *s, double x);

static sheaf_status put_answers(const sheaf_acc *acc, size_t number, digest_query *answer,
                                const double *asked, size_t count, results *out)
{
    const part *p = NULL;
    snapshot s;
    TRY(acc_part_with(acc, number, &steps, "a t-digest", &p));
    TRY(results_expect(out, p->combiner->name, SHEAF_F64));
    TRY(check_probabilities(asked, answer == quantile ? count : 0));
    TRY(take_snapshot(p->combiner, state_of(acc->state, p->stores), &out->work, &s));
    for (size_t i = 0; i < count && s.count > 0; i++)
        TRY(put_real(out, answer(&s, asked[i])));
    return SHEAF_OK;
}

static sheaf_status run_query(const sheaf_acc *acc, size_t number, digest_query *answer,
                              const double *asked, size_t count, sheaf_output *out)
{
    if (!acc || !out || (!asked && count > 0))
        return FAIL(SHEAF_ERR_ARGUMENT, "tdigest: the accumulator, the list or the output is null");
    results r;
    TRY(results_begin(&r, out));
    const float_mode callers = float_mode_enter();
    const sheaf_status status = put_answers(acc, number, answer, asked, count, &r);
    float_mode_leave(callers);
    return results_end(&r, status, out);
}

sheaf_status sheaf_tdigest_at(const sheaf_acc *acc, size_t part, const double *probabilities,
                              size_t count, sheaf_output *out)
{
    return run_query(acc, part, quantile, probabilities, count, out);
}

sheaf_status sheaf_tdigest_cdf(const sheaf_acc *acc, size_t part, const double *values,
                               size_t count, sheaf_output *out)
{
    return run_query(acc, part, fraction_up_to, values, count, out);
}
