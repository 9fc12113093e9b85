/* The public calls on a selection, and the one-call forms that make all its passes. */
#include "sheaf/selection.h"

#include <inttypes.h>

#include "fns/quantiles/quantiles.h"
#include "selection/narrowing.h"
#include "simd/float_mode.h"

enum { MIN_SAMPLE = 8192, DEFAULT_LIMIT = 1 << 19, MIN_LIMIT = 64, SAMPLES_PER_RESULT = 4 };

typedef enum question { AT_PROBABILITIES, AT_INDICES, EVENLY } question;

struct sheaf_selection {
    search search;
    question question;
    bool descends;
    size_t asked, answered;
    size_t passes;
    uint64_t values; /* the count of the first pass */
    sheaf_acc *pass;
    uint64_t list[]; /* indices, or probabilities that are copied here as bytes */
};

void sheaf_selection_free(sheaf_selection *selection)
{
    if (!selection)
        return;
    sheaf_acc_free(selection->pass);
    release(selection->search.targets);
    release(selection->search.keys);
    release(selection);
}

static sheaf_status create(sheaf_type input, question q, const void *list, size_t count,
                           sheaf_selection **selection)
{
    REQUIRE(selection);
    TRY(require_number(input, "a selection"));
    const size_t listed = q == AT_PROBABILITIES || q == AT_INDICES ? count : 0;
    sheaf_selection *made = allocate(sizeof *made + listed * sizeof *made->list);
    if (!made)
        return SHEAF_ERR_MEMORY;
    made->search = (search){input,
                            allocate(count * sizeof(target_rank)),
                            0,
                            allocate(count * sizeof(int64_t)),
                            MIN_SAMPLE + SAMPLES_PER_RESULT * count,
                            DEFAULT_LIMIT + SAMPLES_PER_RESULT * count};
    if (!made->search.targets || !made->search.keys) {
        sheaf_selection_free(made);
        return SHEAF_ERR_MEMORY;
    }
    made->question = q;
    made->asked = count;
    if (listed > 0)
        memcpy(made->list, list, listed * sizeof *made->list);
    *selection = made;
    return SHEAF_OK;
}

sheaf_status sheaf_selection_of_quantiles(sheaf_type input, const double *probabilities,
                                          size_t count, sheaf_selection **selection)
{
    TRY(check_list_of_targets(probabilities, count));
    TRY(check_probabilities(probabilities, count));
    return create(input, AT_PROBABILITIES, probabilities, count, selection);
}

sheaf_status sheaf_selection_of_indices(sheaf_type input, const uint64_t *indices, size_t count,
                                        sheaf_selection **selection)
{
    TRY(check_list_of_targets(indices, count));
    return create(input, AT_INDICES, indices, count, selection);
}

sheaf_status sheaf_selection_like(const sheaf_fn *fn, size_t part, sheaf_selection **selection)
{
    REQUIRE(fn);
    const quantiles *like = part < fn->part_count ? as_quantiles(fn->parts[part].combiner) : NULL;
    if (!like || like->base.custom)
        return FAIL(SHEAF_ERR_ARGUMENT, "part %zu of %s is not a quantile sketch of numbers", part,
                    fn->description);
    const quantile_request asked = request_of_combiner(&like->base);
    TRY(create(like->base.input, asked.at ? AT_PROBABILITIES : EVENLY, asked.at, asked.count,
               selection));
    (*selection)->descends = like->options.descending != 0;
    return SHEAF_OK;
}

sheaf_status sheaf_selection_limit(sheaf_selection *selection, size_t values)
{
    REQUIRE(selection);
    if (values < MIN_LIMIT)
        return FAIL(SHEAF_ERR_ARGUMENT, "a selection must hold at least %d values, not %zu",
                    MIN_LIMIT, values);
    selection->search.max_sample = values;
    return SHEAF_OK;
}

static quantile_request quantiles_asked(const sheaf_selection *s)
{
    return (quantile_request){s->question == EVENLY ? NULL : (const double *)s->list, s->asked};
}

static uint64_t index_of(const sheaf_selection *s, size_t place)
{
    if (s->question == AT_INDICES)
        return s->list[place];
    const uint64_t index = index_of_result(quantiles_asked(s), place, s->values);
    return s->descends ? s->values - 1 - index : index;
}

static sheaf_status set_targets(sheaf_selection *s)
{
    s->values = sheaf_acc_count(s->pass);
    s->answered =
        s->question == AT_INDICES ? s->asked : quantile_result_count(quantiles_asked(s), s->values);
    for (size_t place = 0; place < s->answered; place++) {
        s->search.targets[place] = (target_rank){index_of(s, place), place};
        if (s->search.targets[place].index >= s->values)
            return FAIL(SHEAF_ERR_ARGUMENT,
                        "index %zu is %" PRIu64 ", and there are %" PRIu64 " values", place,
                        s->search.targets[place].index, s->values);
    }
    s->search.target_count = s->answered;
    sort_target_ranks(s->search.targets, s->answered);
    return SHEAF_OK;
}

static sheaf_status first_pass(const search *s, sheaf_acc **acc)
{
    sheaf_fn *fn = NULL;
    TRY(bucket_pass_create(
        s->type, &(pass_plan){0, s->min_sample, s->max_sample, .wanted = &(uint8_t){1}}, &fn));
    const sheaf_status status = sheaf_acc_create(fn, acc);
    sheaf_fn_free(fn);
    return status;
}

static sheaf_status next_pass(sheaf_selection *s, sheaf_acc **acc)
{
    if (s->passes == 0)
        return first_pass(&s->search, acc);
    if (!s->pass)
        return SHEAF_OK;
    if (s->passes == 1)
        TRY(set_targets(s));
    if (sheaf_acc_count(s->pass) != s->values)
        return FAIL(SHEAF_ERR_MISMATCH,
                    "the first pass had %" PRIu64 " values, and pass %zu has %" PRIu64, s->values,
                    s->passes, sheaf_acc_count(s->pass));
    return plan_next_pass(&s->search, s->pass, acc);
}

sheaf_status sheaf_selection_next(sheaf_selection *selection, sheaf_acc **acc)
{
    REQUIRE(selection);
    REQUIRE(acc);
    sheaf_acc *next = NULL;
    const float_mode callers = float_mode_enter();
    const sheaf_status status = next_pass(selection, &next);
    float_mode_leave(callers);
    TRY(status);
    sheaf_acc_free(selection->pass);
    selection->passes++;
    *acc = selection->pass = next;
    return SHEAF_OK;
}

static sheaf_status put_answers(const sheaf_selection *s, results *out)
{
    const sheaf_type type = s->search.type;
    TRY(results_expect(out, "the selection", type));
    for (size_t place = 0; place < s->answered; place++) {
        int64_t value = 0;
        set_integer(&value, width_of(widened(type)), 0, s->search.keys[place]);
        kernels_for(ISA_SCALAR, widened(type))->from_keys(&value, 1, &value);
        TRY(put_widened(out, type, &value));
    }
    return SHEAF_OK;
}

sheaf_status sheaf_selection_extract(const sheaf_selection *selection, sheaf_output *out)
{
    REQUIRE(selection);
    REQUIRE(out);
    if (selection->passes == 0 || selection->pass)
        return FAIL(SHEAF_ERR_ARGUMENT, "the selection has passes left to make");
    results r;
    TRY(results_begin(&r, out));
    const float_mode callers = float_mode_enter();
    const sheaf_status status = put_answers(selection, &r);
    float_mode_leave(callers);
    return results_end(&r, status, out);
}

static sheaf_status make_passes(sheaf_ctx *ctx, sheaf_selection *s, sheaf_view values,
                                const sheaf_add_options *options, sheaf_output *out)
{
    REQUIRE(out);
    for (sheaf_acc *acc = NULL;;) {
        TRY(sheaf_selection_next(s, &acc));
        if (!acc)
            return sheaf_selection_extract(s, out);
        TRY(sheaf_acc_add_with(ctx, acc, values, options));
    }
}

sheaf_status sheaf_exact_quantiles(sheaf_ctx *ctx, sheaf_view values,
                                   const sheaf_add_options *options, const double *probabilities,
                                   size_t count, sheaf_output *out)
{
    sheaf_selection *s = NULL;
    TRY(sheaf_selection_of_quantiles(values.type, probabilities, count, &s));
    const sheaf_status status = make_passes(ctx, s, values, options, out);
    sheaf_selection_free(s);
    return status;
}

sheaf_status sheaf_exact_at_indices(sheaf_ctx *ctx, sheaf_view values,
                                    const sheaf_add_options *options, const uint64_t *indices,
                                    size_t count, sheaf_output *out)
{
    sheaf_selection *s = NULL;
    TRY(sheaf_selection_of_indices(values.type, indices, count, &s));
    const sheaf_status status = make_passes(ctx, s, values, options, out);
    sheaf_selection_free(s);
    return status;
}
