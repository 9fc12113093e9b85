/* quantiles: the sketch as a combine function. */
#include "fns/quantiles/quantiles.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "core/sized.h"
#include "fns/parsers.h"
#include "fns/quantiles/coder.h"
#include "fns/quantiles/device.h"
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
    s->lean = 0;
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

sheaf_status reserve_aims(const quantiles *fn, const sketch *s, size_t count, results *out,
                          aim **aims)
{
    const size_t room = walk_room(&fn->kind, s);
    TRY(buffer_reserve(&out->work, room + count * (sizeof(aim) + sizeof(void *)), 0));
    *aims = (aim *)(out->work.bytes + room);
    return SHEAF_OK;
}

sheaf_status put_aims(const quantiles *fn, const sketch *s, aim *aims, size_t count, results *out)
{
    const void **keys = (const void **)(aims + count);
    uint64_t room = 0;
    walk w;
    walk_begin(&w, &fn->kind, s, out->work.bytes);
    for (size_t i = 0; i < count; i++) {
        const aim a = aims[fn->options.descending ? count - 1 - i : i];
        keys[a.place] = walk_to(&w, fn->options.descending ? w.count - 1 - a.index : a.index);
    }
    for (size_t i = 0; i < count; i++)
        TRY(put_value(out, &fn->base, order_value(&fn->kind.order, keys[i], &room)));
    return SHEAF_OK;
}

static sheaf_status extract(const combiner *self, const void *state, uint64_t count, results *out)
{
    const quantiles *fn = (const quantiles *)self;
    const size_t wanted = lesser(fn->q, count);
    aim *aims = NULL;
    if (count == 0)
        return SHEAF_OK;
    TRY(reserve_aims(fn, state, wanted, out, &aims));
    for (size_t i = 0; i < wanted; i++)
        aims[i] = (aim){even_index(i, fn->q, count), i};
    return put_aims(fn, state, aims, wanted, out);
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

static void absorb(const combiner *self, void *state, const device_batch *batch,
                   const void *partials)
{
    sketch_absorb(kind_in(self), state, self->tile_type, batch, partials);
}

static const combiner_steps steps = {.reset = reset,
                                     .reserve = reserve,
                                     .add = add,
                                     .merge = merge,
                                     .compact = compact,
                                     .destroy = destroy,
                                     .extract = extract,
                                     .encode = encode,
                                     .decode = decode,
                                     .equal = equal,
                                     .plan = plan,
                                     .absorb = absorb};

const quantiles *as_quantiles(const combiner *c)
{
    return c->steps == &steps ? (const quantiles *)c : NULL;
}

static sheaf_status settle_options(quantiles *fn)
{
    sheaf_quantiles_options *options = &fn->options;
    TRY(require_range("quantiles", "q", fn->q, 2, SHEAF_MAX_QUANTILES));
    if (options->epsilon == 0)
        options->epsilon = fmin(1 / (double)fn->q, greatest_default_epsilon);
    TRY(require_real_range("quantiles", "epsilon", options->epsilon, least_epsilon, 1));
    if (options->max_input == 0)
        options->max_input = default_max_input;
    options->size = sizeof *options;
    fn->kind.design = design_for(fn->q, options->epsilon, options->max_input);
    return SHEAF_OK;
}

static sheaf_status make(sheaf_type input, size_t q, order o,
                         const sheaf_quantiles_options *options, sheaf_fn **fn)
{
    char parameters[128];
    quantiles made = {{.steps = &steps,
                       .name = "quantiles",
                       .parameters = parameters,
                       .input = input,
                       .output = input,
                       .tile_type = o.kernels ? widened(input) : input,
                       .most_results = q,
                       .state_size = sizeof(sketch),
                       .heavy = true,
                       .takes_long_tiles = true,
                       .custom = !o.kernels,
                       .host_only = !o.kernels},
                      .q = q,
                      .kind.order = o};
    TRY(sized_read(&made.options, sizeof made.options, options, "sheaf_quantiles_options"));
    const float_mode callers = float_mode_enter();
    const sheaf_status status = settle_options(&made);
    float_mode_leave(callers);
    TRY(status);
    (void)snprintf(parameters, sizeof parameters, "%zu,epsilon=%s,max_input=%" PRIu64 "%s", q,
                   text_of_real(made.options.epsilon).text, made.options.max_input,
                   made.options.descending ? ",order=descending" : "");
    return fn_create(&made.base, sizeof made, fn);
}

sheaf_status sheaf_fn_quantiles(sheaf_type input, size_t q, const sheaf_quantiles_options *options,
                                sheaf_fn **fn)
{
    TRY(require_number(input, "quantiles without a comparator"));
    return make(input, q, order_of_numbers(best_isa(), widened(input)), options, fn);
}

sheaf_status sheaf_fn_quantiles_by(sheaf_type record, size_t q, sheaf_compare *compare, void *user,
                                   const sheaf_quantiles_options *options, sheaf_fn **fn)
{
    REQUIRE(compare);
    TRY(require_element(record, "quantiles"));
    return make(record, q, (order){width_of(record), .compare = compare, .user = user}, options,
                fn);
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
    TRY(make(old->base.input, old->q, old->kind.order, &options, &bare));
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
    const uint64_t q = argument_how_many(args, "q", 2, SHEAF_MAX_QUANTILES);
    size_t descending = 0;
    argument_real(args, "epsilon", least_epsilon, 1, &options.epsilon);
    argument_whole(args, "max_input", 1, UINT64_MAX, &options.max_input);
    argument_choice(args, "order", (const char *const[]){"ascending", "descending", NULL},
                    &descending);
    TRY(arguments_finish(args));
    options.descending = descending;
    return sheaf_fn_quantiles(input, q, &options, fn);
}
