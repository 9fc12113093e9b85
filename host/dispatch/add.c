/* The ways in: every add starts here. */
#include "dispatch/offload.h"
#include "simd/float_mode.h"

/* Whether a tile can go straight into the accumulator, with nothing to gather and no way to fail.
 */
static bool takes_bare_tiles(const sheaf_fn *fn)
{
    return !fn->fallible && !fn->converts && !fn->wants_second && fn->input != SHEAF_STRING;
}

static sheaf_status add_tile(state *s, isa set, const void *values, size_t count)
{
    const float_mode callers = float_mode_enter();
    sheaf_status status = state_reserve(s, count);
    if (status == SHEAF_OK)
        status = state_add(s, &(tile){.values = values, .count = count, .isa = set}, NULL);
    float_mode_leave(callers);
    return status;
}

INLINE sheaf_status add_few(state *s, isa set, const void *values, size_t count)
{
    if (count > 1 || s->fn->lacks_add_one || s->count == INT64_MAX)
        return add_tile(s, set, values, count);
    EACH_STATEFUL (p, s->fn)
        p->combiner->add_one(p->combiner, state_of(s, p), values);
    s->count++;
    return SHEAF_OK;
}

static sheaf_status dispatch(sheaf_ctx *ctx, sheaf_acc *acc, const sheaf_view *values,
                             const sheaf_add_options *options)
{
    input in;
    TRY(state_check(acc->state));
    TRY(input_prepare(&in, acc->fn, values, options, (grouping){0}));
    if (in.count == 0)
        return SHEAF_OK;
    if (input_is_resident(&in) && ctx->device_count == 0)
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "a view of an OpenCL buffer needs a context from sheaf_ctx_from_queue");
    const float_mode callers = float_mode_enter();
    const sheaf_status status = (ctx->device_count > 0 ? offload_add : cpu_add)(ctx, acc, &in);
    float_mode_leave(callers);
    return status;
}

static bool is_one_tile(const sheaf_view *v, sheaf_type type)
{
    return v->type == type && v->rank == 1 && v->data && v->shape[0] > 0 &&
           v->shape[0] <= SPAN_MULTIPLE / 2 && v->strides[0] == (ptrdiff_t)width_of(type) &&
           is_aligned(type, (uintptr_t)v->data);
}

sheaf_status sheaf_acc_add(sheaf_ctx *ctx, sheaf_acc *acc, sheaf_view values)
{
    REQUIRE(acc);
    TRY(ctx_resolve(&ctx));
    if (ctx->device_count > 0 || !takes_bare_tiles(acc->fn) ||
        !is_one_tile(&values, acc->fn->input))
        return dispatch(ctx, acc, &values, NULL);
    TRY(add_few(acc->state, ctx->isa, values.data, values.shape[0]));
    ctx_count_cpu(ctx, values.shape[0]);
    return SHEAF_OK;
}

sheaf_status sheaf_acc_add_with(sheaf_ctx *ctx, sheaf_acc *acc, sheaf_view values,
                                const sheaf_add_options *options)
{
    REQUIRE(acc);
    TRY(ctx_resolve(&ctx));
    return dispatch(ctx, acc, &values, options);
}

/* Its index is the number of values that came before it. */
static sheaf_status add_one_slowly(sheaf_acc *acc, const void *value)
{
    if (acc->fn->input == SHEAF_STRING)
        return FAIL(SHEAF_ERR_ARGUMENT, "one string has no size: add a view from sheaf_strings");
    sheaf_ctx this_thread = {
        .has_cpu = true, .is_default = true, .isa = acc->fn->isa, .threads = 1};
    const sheaf_view view = sheaf_array(acc->fn->input, value, 1);
    const sheaf_add_options options = {.size = sizeof options,
                                       .index_origin = (int64_t)acc->state->count};
    return dispatch(&this_thread, acc, &view, &options);
}

sheaf_status sheaf_acc_add_one(sheaf_acc *acc, const void *value)
{
    REQUIRE(acc);
    REQUIRE(value);
    const sheaf_fn *fn = acc->fn;
    if (!takes_bare_tiles(fn) || fn->wants_indices || !is_aligned(fn->input, (uintptr_t)value))
        return add_one_slowly(acc, value);
    return add_few(acc->state, fn->isa, value, 1);
}

sheaf_status sheaf_combine(sheaf_ctx *ctx, const sheaf_fn *fn, sheaf_view values, sheaf_output *out)
{
    REQUIRE(fn);
    REQUIRE(out);
    sheaf_acc *acc = NULL;
    TRY(sheaf_acc_create(fn, &acc));
    sheaf_status status = sheaf_acc_add(ctx, acc, values);
    if (status == SHEAF_OK)
        status = sheaf_acc_extract(acc, out);
    sheaf_acc_free(acc);
    return status;
}
