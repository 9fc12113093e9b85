/* quantiles: the sketch as a combine function. */
#include "fns/quantiles/quantiles.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "core/sized.h"
#include "fns/parsers.h"
#include "fns/quantiles/device.h"
#include "fns/quantiles/saved_sketch.h"
#include "simd/float_mode.h"

static const double least_epsilon = 1e-7;
static const double greatest_default_epsilon = 0.01;
static const uint64_t default_max_input = 1000000000;

static const sketch_kind *kind_in(const combiner *self) { return &((const quantiles *)self)->kind; }

static void reset(const combiner *self, void *state)
{
    sketch *s = state;
    s->sorted = 0;
    s->waiting = 0;
    s->bias = 0;
}

static sheaf_status reserve(const combiner *self, void *state, uint64_t total)
{
    return sketch_reserve(kind_in(self), state, total);
}

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    sketch_kind kind = *kind_in(self);
    if (kind.order.kernels)
        kind.order = order_of_numbers(t->isa, self->tile_type);
    sketch_add(&kind, state, t->values, t->count);
    return SHEAF_OK;
}

static sheaf_status merge(const combiner *self, void *state, const void *other)
{
    sketch_merge(kind_in(self), state, other);
    return SHEAF_OK;
}

static sheaf_status compact(const combiner *self, void *state)
{
    return sketch_compact(kind_in(self), state);
}
static void destroy(const combiner *self, void *state) { sketch_release(state); }

/* Returns the index to look up for an estimate or a bound. The sketch's value for an index is
 * within `error` ranks of that index, so its value for index - error is at most the true value, and
 * its value for index + error is at least that. The two ends are exact. */
static uint64_t index_on_side(uint64_t index, quantile_side side, uint64_t error, uint64_t last)
{
    if (side == QUANTILE_ESTIMATE || index == 0 || index == last)
        return index;
    return side == QUANTILE_LOW ? index - lesser(error, index) : lesser(index + error, last);
}

static sheaf_status put_on_side(results *out, const combiner *c, const void *value,
                                quantile_side side)
{
    if (side == QUANTILE_ESTIMATE || is_float(c->input))
        return put_value(out, c, value);
    const int128 lowered_by = c->input == SHEAF_U64 ? (int128)1 << 63 : 0;
    return put_real(out, real_on_side(integer_value(c->tile_type, value) + lowered_by, side));
}

static sheaf_status answer(const combiner *self, const void *state, uint64_t count,
                           quantile_request asked, results *out)
{
    const quantiles *fn = (const quantiles *)self;
    const size_t wanted = quantile_result_count(asked, count);
    const size_t room = walk_room(&fn->kind, state);
    const uint64_t error = sketch_rank_error(&fn->kind, state);
    TRY(buffer_reserve(&out->work, room + wanted * (sizeof(target_rank) + sizeof(void *)), 0));
    target_rank *targets = (target_rank *)(out->work.bytes + room);
    const void **keys = (const void **)(targets + wanted);
    for (size_t i = 0; i < wanted; i++) {
        const size_t place = fn->options.descending ? wanted - 1 - i : i;
        const uint64_t index = index_of_result(asked, place, count);
        targets[i] = (target_rank){index_on_side(fn->options.descending ? count - 1 - index : index,
                                                 asked.side, error, count - 1),
                                   place};
    }
    if (asked.at)
        sort_target_ranks(targets, wanted);

    uint64_t value_room = 0;
    walk w;
    walk_begin(&w, &fn->kind, state, out->work.bytes);
    for (size_t i = 0; i < wanted; i++)
        keys[targets[i].place] = walk_to(&w, targets[i].index);
    for (size_t i = 0; i < wanted; i++)
        TRY(put_on_side(out, self, order_value(&fn->kind.order, keys[i], &value_room), asked.side));
    return SHEAF_OK;
}

static sheaf_status encode(const combiner *self, const void *state, byte_writer *out)
{
    sketch_encode(kind_in(self), state, out);
    return SHEAF_OK;
}

static sheaf_status decode(const combiner *self, void *state, uint64_t count, byte_reader *in)
{
    return sketch_decode(kind_in(self), state, count, in);
}

static bool equal(const combiner *self, const combiner *other)
{
    const order *ours = &kind_in(self)->order;
    const order *theirs = &kind_in(other)->order;
    return ours->compare == theirs->compare && ours->user == theirs->user;
}

static device_job plan(const combiner *self, const device_batch *batch)
{
    return sketch_plan(&kind_in(self)->design, self->tile_type, batch);
}

static sheaf_status absorb(const combiner *self, void *state, const device_batch *batch,
                           const void *partials)
{
    sketch_absorb(kind_in(self), state, self->tile_type, batch, partials);
    return SHEAF_OK;
}

static const combiner_steps steps = {.reset = reset,
                                     .reserve = reserve,
                                     .add = add,
                                     .merge = merge,
                                     .compact = compact,
                                     .destroy = destroy,
                                     .extract = extract_quantiles,
                                     .quantiles = answer,
                                     .encode = encode,
                                     .decode = decode,
                                     .equal = equal,
                                     .plan = plan,
                                     .absorb = absorb};

const quantiles *as_quantiles(const combiner *c)
{
    return c->steps == &steps ? (const quantiles *)c : NULL;
}

/* The default epsilon for a list is a tenth of the smallest distance of a probability from 0 or
 * 1. */
static double default_epsilon(quantile_request asked)
{
    double epsilon = asked.at ? greatest_default_epsilon : 1 / (double)asked.count;
    for (size_t i = 0; asked.at && i < asked.count; i++) {
        const double tail = fmin(asked.at[i], 1 - asked.at[i]);
        /* 1 - 0.999 is not the double 0.001, but rounded to 15 places it is. */
        if (tail > 0)
            epsilon = fmin(epsilon, round(tail * 1e15) / 1e16);
    }
    return fmin(fmax(epsilon, least_epsilon), greatest_default_epsilon);
}

static sheaf_status apply_defaults(quantiles *fn, quantile_request asked)
{
    sheaf_quantiles_options *options = &fn->options;
    TRY(check_quantile_request("quantiles", asked));
    if (options->epsilon == 0)
        options->epsilon = default_epsilon(asked);
    TRY(require_real_range("quantiles", "epsilon", options->epsilon, least_epsilon, 1));
    if (options->max_input == 0)
        options->max_input = default_max_input;
    options->size = sizeof *options;
    fn->kind.design = design_for(asked.at ? 0 : asked.count, options->epsilon, options->max_input);
    return SHEAF_OK;
}

static sheaf_status make(sheaf_type input, quantile_request asked, order o,
                         const sheaf_quantiles_options *options, sheaf_fn **fn)
{
    char parameters[128];
    quantiles made = {{.steps = &steps,
                       .name = "quantiles",
                       .parameters = parameters,
                       .input = input,
                       .output = input,
                       .tile_type = o.kernels ? widened(input) : input,
                       .state_size = sizeof(sketch),
                       .is_compute_bound = true,
                       .takes_long_tiles = true,
                       .custom = !o.kernels,
                       .host_only = !o.kernels},
                      .kind.order = o};
    TRY(sized_read(&made.options, sizeof made.options, options, "sheaf_quantiles_options"));
    const float_mode callers = float_mode_enter();
    const sheaf_status status = apply_defaults(&made, asked);
    float_mode_leave(callers);
    TRY(status);
    (void)snprintf(parameters, sizeof parameters, ",epsilon=%s,max_input=%" PRIu64 "%s",
                   text_of_real(made.options.epsilon).text, made.options.max_input,
                   made.options.descending ? ",order=descending" : "");
    return create_quantile_fn(&made.base, sizeof made, asked, NULL, fn);
}

static sheaf_status make_for_numbers(sheaf_type input, quantile_request asked,
                                     const sheaf_quantiles_options *options, sheaf_fn **fn)
{
    TRY(require_number(input, "quantiles without a comparator"));
    return make(input, asked, order_of_numbers(best_isa(), widened(input)), options, fn);
}

sheaf_status sheaf_fn_quantiles(sheaf_type input, size_t q, const sheaf_quantiles_options *options,
                                sheaf_fn **fn)
{
    return make_for_numbers(input, (quantile_request){NULL, q}, options, fn);
}

sheaf_status sheaf_fn_quantiles_at(sheaf_type input, const double *at, size_t count,
                                   const sheaf_quantiles_options *options, sheaf_fn **fn)
{
    REQUIRE(at);
    return make_for_numbers(input, (quantile_request){at, count}, options, fn);
}

sheaf_status sheaf_fn_quantiles_by(sheaf_type record, size_t q, sheaf_compare *compare, void *user,
                                   const sheaf_quantiles_options *options, sheaf_fn **fn)
{
    REQUIRE(compare);
    TRY(require_element(record, "quantiles"));
    return make(record, (quantile_request){NULL, q},
                (order){width_of(record), .compare = compare, .user = user}, options, fn);
}

/* Changes the options that are not zero in `changes`. */
static sheaf_status remake(const sheaf_fn *original, sheaf_quantiles_options changes, sheaf_fn **fn)
{
    const quantiles *old =
        original->part_count == 1 ? as_quantiles(original->parts->combiner) : NULL;
    if (!old)
        return FAIL(SHEAF_ERR_ARGUMENT, "%s is not a quantile function", original->description);
    sheaf_quantiles_options options = old->options;
    if (changes.max_input != 0)
        options.max_input = changes.max_input;
    else
        options.epsilon = changes.epsilon;
    sheaf_fn *bare = NULL;
    TRY(make(old->base.input, request_of_combiner(&old->base), old->kind.order, &options, &bare));
    const sheaf_status status = fn_derive(bare, original->input, original->parts->field_offset,
                                          original->parts->without_defaults, fn);
    sheaf_fn_free(bare);
    return status;
}

sheaf_status sheaf_quantiles_with_epsilon(const sheaf_fn *quantiles, double epsilon, sheaf_fn **fn)
{
    REQUIRE(quantiles);
    REQUIRE(fn);
    return remake(quantiles, (sheaf_quantiles_options){.epsilon = epsilon}, fn);
}

sheaf_status sheaf_quantiles_with_max_input(const sheaf_fn *quantiles, uint64_t max_input,
                                            sheaf_fn **fn)
{
    REQUIRE(quantiles);
    REQUIRE(fn);
    return remake(quantiles,
                  (sheaf_quantiles_options){.max_input = max_input ? max_input : default_max_input},
                  fn);
}

sheaf_status parse_quantiles(arguments *args, sheaf_type input, sheaf_fn **fn)
{
    sheaf_quantiles_options options = {.size = sizeof options};
    buffer list = {0};
    const quantile_request asked = parse_probabilities(args, 0, &list);
    size_t descending = 0;
    argument_real(args, "epsilon", least_epsilon, 1, &options.epsilon);
    argument_whole(args, "max_input", 1, UINT64_MAX, &options.max_input);
    argument_choice(args, "order", (const char *const[]){"ascending", "descending", NULL},
                    &descending);
    options.descending = descending;
    sheaf_status status = arguments_finish(args);
    if (status == SHEAF_OK)
        status = make_for_numbers(input, asked, &options, fn);
    buffer_release(&list);
    return status;
}
