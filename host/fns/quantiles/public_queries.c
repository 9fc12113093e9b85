/* The public calls that query a function of quantiles, or its accumulator. */
#include "core/acc.h"
#include "fns/quantiles/quantiles.h"
#include "fns/quantiles/target_ranks.h"
#include "simd/float_mode.h"

typedef struct sketch_part {
    const quantiles *fn;
    const sketch *sketch;
} sketch_part;

static sheaf_status find_sketch(const sheaf_acc *acc, size_t number, sketch_part *a)
{
    const part *p = NULL;
    TRY(acc_part(acc, number, &p));
    const quantiles *fn = as_quantiles(p->combiner);
    if (!fn)
        return FAIL(SHEAF_ERR_ARGUMENT, "part %zu of %s is not a quantile sketch", number,
                    acc->fn->description);
    *a = (sketch_part){fn, state_of(acc->state, p->stores)};
    return SHEAF_OK;
}

sheaf_status sheaf_quantiles_rank_error(const sheaf_acc *acc, uint64_t *ranks)
{
    REQUIRE(acc);
    REQUIRE(ranks);
    bool found = false;
    uint64_t worst = 0;
    for (size_t i = 0; i < acc->fn->part_count; i++) {
        sketch_part a;
        if (as_quantiles(acc->fn->parts[i].combiner)) {
            TRY(find_sketch(acc, i, &a));
            worst = greater(worst, sketch_rank_error(&a.fn->kind, a.sketch));
            found = true;
        }
    }
    if (!found)
        return FAIL(SHEAF_ERR_ARGUMENT, "%s has no quantile sketch", acc->fn->description);
    *ranks = worst;
    return SHEAF_OK;
}

sheaf_status sheaf_quantiles_probabilities(const sheaf_fn *fn, size_t part, sheaf_output *out)
{
    REQUIRE(fn);
    REQUIRE(out);
    REQUIRE_DATA(out, "output");
    const struct part *p = NULL;
    TRY(fn_part(fn, part, &p));
    const combiner *c = p->combiner;
    if (!c->gives_quantiles)
        return FAIL(SHEAF_ERR_ARGUMENT, "part %zu of %s does not give quantiles", part,
                    fn->description);
    if (out->type != SHEAF_F64)
        return FAIL(SHEAF_ERR_ARGUMENT, "probabilities are f64, and cannot be asked for as %s",
                    label_of(out->type).text);
    const quantile_request request = request_of_combiner(c);
    TRY(output_expect(out, request.count, "probabilities"));
    const float_mode callers = float_mode_enter();
    for (size_t i = 0; i < request.count; i++)
        memcpy((double *)out->data + i, &(double){probability_of_result(request, i)},
               sizeof(double));
    float_mode_leave(callers);
    return SHEAF_OK;
}

sheaf_status sheaf_quantiles_retained(const sheaf_acc *acc, size_t part, size_t *values)
{
    REQUIRE(acc);
    REQUIRE(values);
    sketch_part a;
    TRY(find_sketch(acc, part, &a));
    *values = retained_for(&a.fn->kind.design, sketch_count(a.sketch));
    return SHEAF_OK;
}

sheaf_status sheaf_quantiles_rank_of(const sheaf_acc *acc, size_t part, const void *value,
                                     uint64_t *rank)
{
    REQUIRE(acc);
    REQUIRE(value);
    REQUIRE(rank);
    sketch_part a;
    TRY(find_sketch(acc, part, &a));
    const bool descending = a.fn->options.descending != 0;
    const float_mode callers = float_mode_enter();
    const combiner *c = &a.fn->base;
    const uint64_t wide = c->tile_type != c->input ? widen_one(c->input, value) : 0;
    const uint64_t ascending = sketch_rank_of(
        &a.fn->kind, a.sketch, c->tile_type != c->input ? &wide : value, !descending);
    float_mode_leave(callers);
    *rank = descending ? sketch_count(a.sketch) - ascending : ascending;
    return SHEAF_OK;
}

static sheaf_status put_quantiles(const sheaf_acc *acc, size_t number, quantile_request request,
                                  results *out)
{
    const part *p = NULL;
    TRY(acc_part(acc, number, &p));
    const combiner *c = p->combiner;
    if (!c->steps->quantiles)
        return FAIL(SHEAF_ERR_ARGUMENT, "part %zu of %s is not a quantile sketch", number,
                    acc->fn->description);
    if (request.side != QUANTILE_ESTIMATE && (c->custom || out->type != SHEAF_F64))
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "bounds are f64, and need a sketch of numbers in their own order");
    if (request.count > 0 && !request.at)
        return FAIL(SHEAF_ERR_ARGUMENT, "probabilities is null, with a count of %zu",
                    request.count);
    TRY(results_expect(out, c->name, c->output));
    TRY(check_probabilities(request.at, request.count));
    if (acc->state->count == 0 || request.count == 0)
        return SHEAF_OK;
    const float_mode callers = float_mode_enter();
    const sheaf_status status =
        c->steps->quantiles(c, state_of(acc->state, p->stores), acc->state->count, request, out);
    float_mode_leave(callers);
    return status;
}

sheaf_status sheaf_quantiles_at(const sheaf_acc *acc, size_t part, const double *probabilities,
                                size_t count, sheaf_output *out)
{
    REQUIRE(acc);
    REQUIRE(out);
    results r;
    TRY(results_begin(&r, out));
    return results_end(&r, put_quantiles(acc, part, (quantile_request){probabilities, count}, &r),
                       out);
}

sheaf_status sheaf_quantiles_bounds(const sheaf_acc *acc, size_t part, const double *probabilities,
                                    size_t count, sheaf_output *low, sheaf_output *high)
{
    REQUIRE(acc);
    REQUIRE(low);
    REQUIRE(high);
    results lows;
    results highs;
    TRY(results_begin(&lows, low));
    TRY(results_begin(&highs, high));
    sheaf_status status =
        put_quantiles(acc, part, (quantile_request){probabilities, count, QUANTILE_LOW}, &lows);
    if (status == SHEAF_OK)
        status = put_quantiles(acc, part, (quantile_request){probabilities, count, QUANTILE_HIGH},
                               &highs);
    /* Neither output is written unless both have room. */
    if (status == SHEAF_OK && lows.count > lesser(low->capacity, high->capacity)) {
        low->count = high->count = lows.count;
        status = output_expect(low->capacity < high->capacity ? low : high, lows.count, "bounds");
    }
    return results_end(&highs, results_end(&lows, status, low), high);
}
