/* The public calls that add values to an accumulator. */
#include "dispatch/schedule.h"
#include "simd/float_mode.h"

/* Whether a tile can go straight into the accumulator, with nothing to gather and no way to
 * fail. */
static bool adds_input_directly(const sheaf_fn *fn)
{
    return !fn->fallible && !fn->converts_input && !fn->wants_second && fn->input != SHEAF_STRING;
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

INLINE bool has_shortcut(const state *s) { return !s->fn->lacks_add_one && s->count < INT64_MAX; }

INLINE sheaf_status add_by_shortcut(state *s, const void *value)
{
    s->count++;
    EACH_STATEFUL (p, s->fn)
        p->combiner->add_one(p->combiner, state_of(s, p), value);
    return SHEAF_OK;
}

static sheaf_status dispatch(sheaf_ctx *ctx, sheaf_acc *acc, const sheaf_view *values,
                             const sheaf_add_options *options)
{
    input in;
    TRY(state_check(acc->state));
    TRY(input_prepare(&in, acc->fn, values, options, (input_extras){0}));
    if (in.count == 0)
        return SHEAF_OK;
    const float_mode callers = float_mode_enter();
    const sheaf_status status = ctx->device_count == 0 && !input_is_resident(&in)
                                    ? cpu_add(ctx, acc, &in)
                                    : schedule(ctx, (work){acc->fn, &in, acc});
    float_mode_leave(callers);
    return status;
}

static bool is_one_tile(const sheaf_ctx *ctx, const sheaf_fn *fn, const sheaf_view *v)
{
    return ctx->device_count == 0 && adds_input_directly(fn) && v->type == fn->input &&
           v->rank == 1 && v->data && v->shape[0] > 0 && v->shape[0] <= SPAN_MULTIPLE / 2 &&
           v->strides[0] == (ptrdiff_t)width_of(v->type) && is_aligned(v->type, (uintptr_t)v->data);
}

INLINE sheaf_status add_one_tile(sheaf_ctx *ctx, state *s, const sheaf_view *v)
{
    TRY(v->shape[0] == 1 && has_shortcut(s) ? add_by_shortcut(s, v->data)
                                            : add_tile(s, ctx->isa, v->data, v->shape[0]));
    ctx_count_cpu(ctx, v->shape[0]);
    return SHEAF_OK;
}

sheaf_status sheaf_acc_add(sheaf_ctx *ctx, sheaf_acc *acc, sheaf_view values)
{
    REQUIRE(acc);
    TRY(ctx_resolve(&ctx));
    return is_one_tile(ctx, acc->fn, &values) ? add_one_tile(ctx, acc->state, &values)
                                              : dispatch(ctx, acc, &values, NULL);
}

sheaf_status sheaf_acc_add_with(sheaf_ctx *ctx, sheaf_acc *acc, sheaf_view values,
                                const sheaf_add_options *options)
{
    REQUIRE(acc);
    TRY(ctx_resolve(&ctx));
    return dispatch(ctx, acc, &values, options);
}

/* Its index is the number of values that came before it. */
__attribute__((noinline)) static sheaf_status add_one_slowly(sheaf_acc *acc, const void *value)
{
    const sheaf_fn *fn = acc->fn;
    if (fn->input == SHEAF_STRING)
        return FAIL(SHEAF_ERR_ARGUMENT, "one string has no size: add a view from sheaf_strings");
    if (adds_input_directly(fn) && !fn->wants_indices && is_aligned(fn->input, (uintptr_t)value))
        return add_tile(acc->state, fn->isa, value, 1);
    sheaf_ctx this_thread = {.has_cpu = true, .is_default = true, .isa = fn->isa, .threads = 1};
    const sheaf_view view = sheaf_array(fn->input, value, 1);
    const sheaf_add_options options = {.size = sizeof options,
                                       .index_origin = (int64_t)acc->state->count};
    return dispatch(&this_thread, acc, &view, &options);
}

sheaf_status sheaf_acc_add_one(sheaf_acc *acc, const void *value)
{
    REQUIRE(acc);
    REQUIRE(value);
    return has_shortcut(acc->state) ? add_by_shortcut(acc->state, value)
                                    : add_one_slowly(acc, value);
}

enum { LARGEST_STATE_ON_STACK = 4096 };

/* A small state that holds no pointer needs no allocation. */
static sheaf_status combine_on_stack(sheaf_ctx *ctx, const sheaf_fn *fn, const sheaf_view *values,
                                     sheaf_output *out)
{
    union {
        state state;
        char bytes[sizeof(state) + LARGEST_STATE_ON_STACK];
    } room;
    state *s = memset(&room, 0, sizeof(state) + fn->state_size);
    results r;
    s->fn = fn;
    state_reset(s);
    TRY(results_begin(&r, out));
    const float_mode callers = float_mode_enter();
    sheaf_status status =
        state_add(s, &(tile){values->data, values->shape[0], .isa = ctx->isa}, NULL);
    if (status == SHEAF_OK)
        status = state_extract(s, fn->parts, fn->part_count, &r);
    float_mode_leave(callers);
    ctx_count_cpu(ctx, values->shape[0]);
    return results_end(&r, status, out);
}

sheaf_status sheaf_combine(sheaf_ctx *ctx, const sheaf_fn *fn, sheaf_view values, sheaf_output *out)
{
    REQUIRE(fn);
    REQUIRE(out);
    TRY(ctx_resolve(&ctx));
    if (!fn->lacks_image && fn->state_size <= LARGEST_STATE_ON_STACK &&
        is_one_tile(ctx, fn, &values))
        return combine_on_stack(ctx, fn, &values, out);
    sheaf_acc *acc = NULL;
    TRY(sheaf_acc_create(fn, &acc));
    sheaf_status status = sheaf_acc_add(ctx, acc, values);
    if (status == SHEAF_OK)
        status = sheaf_acc_extract(acc, out);
    sheaf_acc_free(acc);
    return status;
}
