#include "fns/histograms/edges.h"

#include <stdio.h>

#include "core/acc.h"
#include "fns/device_rows.h"
#include "sheaf/histogram.h"
#include "simd/float_mode.h"

enum { MOST_WEIGHTED_ON_DEVICE = 1 << 16 }; /* bins, each of which has a whole wide sum there */

static size_t bins_of(const combiner *self) { return self->list_length - 1; }

size_t find_places(const combiner *self, const tile *t, size_t first, uint64_t *places)
{
    _Alignas(BLOCK_ALIGNMENT) double room[BIN_BLOCK];
    const histogram *fn = (const histogram *)self;
    const size_t count = lesser(BIN_BLOCK, t->count - first);
    const char *values = (const char *)t->values + first * width_of(self->tile_type);
    wide_kernels_for(t->isa)->find_places(
        (bin_edges){self->list, bins_of(self), fn->step, fn->scale},
        as_reals(t->isa, self->tile_type, values, count, room), count, places);
    return count;
}

static sheaf_status put_outside(const combiner *self, const void *state, results *out)
{
    place_putter *put = ((const histogram *)self)->put_place;
    TRY(put(state, 0, out));
    TRY(put(state, bins_of(self) + 1, out));
    return put(state, bins_of(self) + 2, out);
}

sheaf_status histogram_extract(const combiner *self, const void *state, uint64_t count,
                               results *out)
{
    for (size_t bin = 0; bin < bins_of(self); bin++)
        TRY(((const histogram *)self)->put_place(state, bin + 1, out));
    return self->most_results > bins_of(self) ? put_outside(self, state, out) : SHEAF_OK;
}

device_job histogram_plan(const combiner *self, const device_batch *batch)
{
    const sheaf_type weight = self->wants_second ? batch->second : 0;
    const size_t edge_bytes = self->list_length * sizeof(double);
    device_job job = {&bins_program,
                      widened(self->tile_type),
                      .table = self->list,
                      .table_bytes = edge_bytes,
                      .scratch_bytes = edge_bytes,
                      .partial_bytes = device_rows_bytes(places_of(self), weight)};
    append_clearing(&job, batch->groups, 0);
    append_pass(&job, (device_pass){"fill_histogram",
                                    batch->groups,
                                    {[BINS_ROWS] = places_of(self),
                                     [BINS_WEIGHT_KIND] = weight,
                                     [BINS_IS_U64] = self->input == SHEAF_U64,
                                     [BINS_WANTED] = bins_of(self)}});
    return job;
}

sheaf_status get_place(const combiner *self, byte_reader *in, size_t *place)
{
    uint64_t gap = 0;
    if (*place == places_of(self))
        return CORRUPT("a histogram has too many bins");
    TRY(get_varint(in, places_of(self) - 1 - *place, &gap));
    *place += gap;
    return SHEAF_OK;
}

static sheaf_status space_evenly(histogram *fn, histogram_spec spec, double *edges)
{
    const char *name = fn->base.name;
    if (!(spec.low < spec.high) || !isfinite(spec.high - spec.low))
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "%s: low must be below high, by a finite amount; they are %s and %s", name,
                    text_of_real(spec.low).text, text_of_real(spec.high).text);
    const double step = (spec.high - spec.low) / (double)spec.bins;
    bool rounds_to_edges = isfinite(1 / step);
    for (size_t i = 0; i <= spec.bins; i++) {
        edges[i] = i == spec.bins ? spec.high : spec.low + (double)i * step;
        rounds_to_edges &= rint((edges[i] - spec.low) * (1 / step)) == (double)i;
        if (i > 0 && edges[i] <= edges[i - 1])
            return FAIL(SHEAF_ERR_ARGUMENT, "%s: f64 cannot tell apart %zu bins from %s to %s",
                        name, spec.bins, text_of_real(spec.low).text, text_of_real(spec.high).text);
    }
    fn->step = rounds_to_edges ? step : 0;
    fn->scale = rounds_to_edges ? 1 / step : 0;
    return SHEAF_OK;
}

static sheaf_status check_edges(const char *name, const double *edges, size_t bins)
{
    for (size_t i = 0; i < bins; i++)
        if (!(edges[i] <= edges[i + 1]))
            return FAIL(SHEAF_ERR_ARGUMENT,
                        "%s: edges must be numbers that never fall, and %s follows %s", name,
                        text_of_real(edges[i + 1]).text, text_of_real(edges[i]).text);
    return SHEAF_OK;
}

static sheaf_status create_in(histogram *made, histogram_spec spec, buffer *room, sheaf_fn **fn)
{
    const char *outside = spec.gives_outside ? ",outside=yes" : "";
    char text[128];
    if (spec.edges) {
        TRY(check_edges(made->base.name, spec.edges, spec.bins));
        TRY(text_of_list("edges", spec.edges, spec.bins + 1, outside, room));
    } else {
        TRY(buffer_reserve(room, (spec.bins + 1) * sizeof(double), 0));
        TRY(space_evenly(made, spec, (double *)room->bytes));
        (void)snprintf(text, sizeof text, "%zu,low=%s,high=%s%s", spec.bins,
                       text_of_real(spec.low).text, text_of_real(spec.high).text, outside);
    }
    histogram whole = *made;
    whole.base.parameters = spec.edges ? room->bytes : text;
    whole.base.list = spec.edges ? spec.edges : (const double *)room->bytes;
    return fn_create(&whole.base, sizeof whole, fn);
}

sheaf_status histogram_create(const histogram *prototype, sheaf_type input, histogram_spec spec,
                              sheaf_fn **fn)
{
    histogram made = *prototype;
    combiner *c = &made.base;
    TRY(require_number(input, c->name));
    if (spec.edges && spec.bins + 1 < 2)
        return FAIL(SHEAF_ERR_ARGUMENT, "%s: there must be at least two edges", c->name);
    TRY(require_range(c->name, "bins", spec.bins, 1, SHEAF_MAX_BINS));
    c->input = input;
    c->tile_type = widened_in_value(input);
    c->list_length = spec.bins + 1;
    c->most_results = spec.bins + (spec.gives_outside ? PLACES_OUTSIDE : 0);
    c->state_size = c->state_size > 0 ? c->state_size : places_of(c) * sizeof(uint64_t);
    c->host_only = c->wants_second && spec.bins > MOST_WEIGHTED_ON_DEVICE;
    c->is_compute_bound = c->needs_format_2 = true;

    buffer room = {0};
    const float_mode callers = float_mode_enter();
    const sheaf_status status = create_in(&made, spec, &room, fn);
    float_mode_leave(callers);
    buffer_release(&room);
    return status;
}

static sheaf_status read_spec(arguments *args, buffer *edges, histogram_spec *spec)
{
    uint64_t bins = 0;
    size_t gives_outside = 0;
    *spec = (histogram_spec){.low = NAN, .high = NAN};
    arguments_name_first(args, "bins");
    argument_whole(args, "bins", 1, SHEAF_MAX_BINS, &bins);
    argument_finite(args, "low", &spec->low);
    argument_finite(args, "high", &spec->high);
    const size_t listed = argument_list(args, "edges", edges);
    argument_choice(args, "outside", (const char *const[]){"no", "yes", NULL}, &gives_outside);
    TRY(arguments_finish(args));
    const int given = (bins > 0) + !isnan(spec->low) + !isnan(spec->high);
    if (given != (listed > 0 ? 0 : 3))
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "%s: give either bins, low and high, as in %s(40,low=0,high=1), or edges, as "
                    "in %s(edges=0:1:10)",
                    args->owner, args->owner, args->owner);
    spec->edges = (const double *)edges->bytes;
    spec->bins = listed > 0 ? listed - 1 : bins;
    spec->gives_outside = gives_outside;
    return SHEAF_OK;
}

sheaf_status histogram_parse(const histogram *prototype, arguments *args, sheaf_type input,
                             sheaf_fn **fn)
{
    buffer edges = {0};
    histogram_spec spec;
    sheaf_status status = read_spec(args, &edges, &spec);
    if (status == SHEAF_OK)
        status = histogram_create(prototype, input, spec, fn);
    buffer_release(&edges);
    return status;
}

static sheaf_status histogram_part(const sheaf_fn *fn, size_t number, const part **found)
{
    TRY(fn_part(fn, number, found));
    return (*found)->combiner->steps->extract == histogram_extract
               ? SHEAF_OK
               : FAIL(SHEAF_ERR_ARGUMENT, "part %zu of %s is not a histogram", number,
                      fn->description);
}

sheaf_status sheaf_histogram_outside(const sheaf_acc *acc, size_t part, sheaf_output *out)
{
    REQUIRE(acc);
    REQUIRE(out);
    const struct part *p = NULL;
    results r;
    TRY(state_check(acc->state));
    TRY(histogram_part(acc->fn, part, &p));
    TRY(results_begin(&r, out));
    TRY(results_expect(&r, p->combiner->name, p->combiner->output));
    const float_mode callers = float_mode_enter();
    const sheaf_status status = put_outside(p->combiner, state_of(acc->state, p->stores), &r);
    float_mode_leave(callers);
    return results_end(&r, status, out);
}

sheaf_status sheaf_histogram_edges(const sheaf_fn *fn, size_t part, sheaf_output *out)
{
    REQUIRE(fn);
    REQUIRE(out);
    REQUIRE_DATA(out, "output");
    const struct part *p = NULL;
    TRY(histogram_part(fn, part, &p));
    if (out->type != SHEAF_F64)
        return FAIL(SHEAF_ERR_ARGUMENT, "edges are f64, and cannot be asked for as %s",
                    label_of(out->type).text);
    TRY(output_expect(out, p->combiner->list_length, "edges"));
    memcpy(out->data, p->combiner->list, out->count * sizeof(double));
    return SHEAF_OK;
}
