/* What a caller can ask a sketch, besides its result. */
#include "core/acc.h"
#include "fns/quantiles/quantiles.h"
#include "simd/float_mode.h"

typedef struct asked {
    const quantiles *fn;
    const sketch *sketch;
} asked;

static sheaf_status ask(const sheaf_acc *acc, size_t number, asked *a)
{
    const part *p = NULL;
    TRY(acc_part(acc, number, &p));
    const quantiles *fn = as_quantiles(p->combiner);
    if (!fn)
        return FAIL(SHEAF_ERR_ARGUMENT, "part %zu of %s is not a quantile sketch", number,
                    acc->fn->description);
    *a = (asked){fn, state_of(acc->state, p->stores)};
    return SHEAF_OK;
}

sheaf_status sheaf_quantiles_rank_error(const sheaf_acc *acc, uint64_t *ranks)
{
    REQUIRE(acc);
    REQUIRE(ranks);
    bool found = false;
    uint64_t worst = 0;
    for (size_t i = 0; i < acc->fn->part_count; i++) {
        asked a;
        if (as_quantiles(acc->fn->parts[i].combiner)) {
            TRY(ask(acc, i, &a));
            worst = greater(worst, sketch_rank_error(&a.fn->kind, a.sketch));
            found = true;
        }
    }
    if (!found)
        return FAIL(SHEAF_ERR_ARGUMENT, "%s has no quantile sketch", acc->fn->description);
    *ranks = worst;
    return SHEAF_OK;
}

sheaf_status sheaf_quantiles_retained(const sheaf_acc *acc, size_t part, size_t *values)
{
    REQUIRE(acc);
    REQUIRE(values);
    asked a;
    TRY(ask(acc, part, &a));
    *values = retained_for(&a.fn->kind.design, sketch_count(a.sketch));
    return SHEAF_OK;
}

sheaf_status sheaf_quantiles_rank_of(const sheaf_acc *acc, size_t part, const void *value,
                                     uint64_t *rank)
{
    REQUIRE(acc);
    REQUIRE(value);
    REQUIRE(rank);
    asked a;
    TRY(ask(acc, part, &a));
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

static sheaf_status put_at(asked a, const double *probabilities, size_t count, results *out)
{
    TRY(results_expect(out, a.fn->base.name, a.fn->base.output));
    TRY(check_probabilities(probabilities, count));
    if (sketch_count(a.sketch) == 0)
        return SHEAF_OK;

    aim *aims = NULL;
    TRY(reserve_aims(a.fn, a.sketch, count, out, &aims));
    for (size_t i = 0; i < count; i++)
        aims[i] = (aim){index_at(probabilities[i], sketch_count(a.sketch)), i};
    sort_aims(aims, count);
    return put_aims(a.fn, a.sketch, aims, count, out);
}

sheaf_status sheaf_quantiles_at(const sheaf_acc *acc, size_t part, const double *probabilities,
                                size_t count, sheaf_output *out)
{
    REQUIRE(acc);
    REQUIRE(out);
    if (count > 0)
        REQUIRE(probabilities);
    asked a;
    results r;
    TRY(ask(acc, part, &a));
    TRY(results_begin(&r, out));
    const float_mode callers = float_mode_enter();
    const sheaf_status status = put_at(a, probabilities, count, &r);
    float_mode_leave(callers);
    return results_end(&r, status, out);
}
