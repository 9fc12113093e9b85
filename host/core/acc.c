/* The calls on an accumulator that need no context. */
#include "core/acc.h"

#include <string.h>

#include "sheaf/transport.h"
#include "simd/float_mode.h"

sheaf_status sheaf_acc_create(const sheaf_fn *fn, sheaf_acc **acc)
{
    REQUIRE(fn);
    REQUIRE(acc);
    sheaf_acc *made = allocate(sizeof *made);
    state *empty = made ? state_create(fn) : NULL;
    if (!empty) {
        release(made);
        return SHEAF_ERR_MEMORY;
    }
    *made = (sheaf_acc){.fn = fn_retain(fn), .state = empty};
    *acc = made;
    return SHEAF_OK;
}

static void free_workspaces(sheaf_acc *acc)
{
    for (size_t i = 0; i < acc->workspace_count; i++) {
        state_free(acc->workspaces[i].partial);
        buffer_release(&acc->workspaces[i].tiles);
    }
    buffer_release(&acc->tiles);
    buffer_release(&acc->spare_results);
    buffer_release(&acc->spare_work);
    release(acc->workspaces);
    acc->workspaces = NULL;
    acc->workspace_count = 0;
}

void sheaf_acc_free(sheaf_acc *acc)
{
    if (!acc)
        return;
    free_workspaces(acc);
    state_free(acc->state);
    sheaf_fn_free(acc->fn);
    release(acc);
}

void sheaf_acc_reset(sheaf_acc *acc)
{
    if (acc)
        state_reset(acc->state);
}

const sheaf_fn *sheaf_acc_fn(const sheaf_acc *acc) { return acc ? acc->fn : NULL; }
uint64_t sheaf_acc_count(const sheaf_acc *acc) { return acc ? acc->state->count : 0; }

sheaf_status acc_prepare_workspaces(sheaf_acc *acc, size_t count)
{
    if (count > acc->workspace_count) {
        workspace *grown = allocate(count * sizeof *grown);
        if (!grown)
            return SHEAF_ERR_MEMORY;
        if (acc->workspaces)
            memcpy(grown, acc->workspaces, acc->workspace_count * sizeof *grown);
        release(acc->workspaces);
        acc->workspaces = grown;
        acc->workspace_count = count;
    }
    for (workspace *w = acc->workspaces; w < acc->workspaces + count; w++) {
        if (!w->partial)
            w->partial = state_create(acc->fn);
        if (!w->partial)
            return SHEAF_ERR_MEMORY;
    }
    return SHEAF_OK;
}

sheaf_status acc_part(const sheaf_acc *acc, size_t number, const part **found)
{
    TRY(fn_part(acc->fn, number, found));
    return state_check(acc->state);
}

sheaf_status acc_part_with(const sheaf_acc *acc, size_t number, const combiner_steps *steps,
                           const char *kind, const part **found)
{
    TRY(acc_part(acc, number, found));
    if ((*found)->combiner->steps != steps)
        return FAIL(SHEAF_ERR_ARGUMENT, "part %zu of %s is not %s", number, acc->fn->description,
                    kind);
    return SHEAF_OK;
}

sheaf_status sheaf_acc_swap(sheaf_acc *a, sheaf_acc *b)
{
    REQUIRE(a);
    REQUIRE(b);
    TRY(fn_check_mergeable(a->fn, b->fn));
    state *const held = a->state;
    a->state = b->state;
    b->state = held;
    a->state->fn = a->fn;
    b->state->fn = b->fn;
    return SHEAF_OK;
}

sheaf_status sheaf_acc_merge(sheaf_acc *acc, const sheaf_acc *other)
{
    REQUIRE(acc);
    REQUIRE(other);
    if (acc == other)
        return FAIL(SHEAF_ERR_ARGUMENT, "cannot merge an accumulator into itself");
    TRY(fn_check_mergeable(acc->fn, other->fn));
    const float_mode callers = float_mode_enter();
    const sheaf_status status = state_merge(acc->state, other->state);
    float_mode_leave(callers);
    return status;
}

static void subtract_sum(const combiner *c, void *state, const void *other)
{
    const sum_form *f = &c->cell.sum;
    int64_t negated[REAL_CELLS(MOST_FACTORS)];
    wide_room room = {0};
    c->steps->copy_sum(c, other, sum_in(&room));
    const digit_span d = wide_sum_digits(f, sum_in(&room));
    c->steps->add_digits(
        c, state, f->powers.x == 1 && !f->powers.of_magnitudes ? negated_digits(d, negated) : d);
}

sheaf_status sheaf_acc_subtract(sheaf_acc *acc, const sheaf_acc *other)
{
    REQUIRE(acc);
    REQUIRE(other);
    if (acc == other)
        return FAIL(SHEAF_ERR_ARGUMENT, "cannot subtract an accumulator from itself");
    TRY(fn_check_mergeable(acc->fn, other->fn));
    EACH_STATEFUL (p, acc->fn)
        if (!p->combiner->steps->copy_sum)
            return FAIL(SHEAF_ERR_UNSUPPORTED, "%s is not made of sums, so it cannot be subtracted",
                        acc->fn->description);
    /* The norm1 of unsigned values is kept as their plain sum, which would be negated. */
    for (const part *p = acc->fn->parts; p < acc->fn->parts + acc->fn->part_count; p++)
        if (strcmp(p->combiner->name, "norm1") == 0 && is_unsigned(p->combiner->input))
            return FAIL(SHEAF_ERR_UNSUPPORTED, "norm1 of unsigned integers cannot be subtracted");
    TRY(check_total(acc->state->count, other->state->count));
    const float_mode callers = float_mode_enter();
    EACH_STATEFUL (p, acc->fn)
        subtract_sum(p->combiner, state_of(acc->state, p), state_of(other->state, p));
    float_mode_leave(callers);
    acc->state->count += other->state->count;
    return SHEAF_OK;
}

sheaf_status acc_check_sum(const sheaf_acc *acc, const sum_form *f, uint64_t count,
                           const char *functions)
{
    const uint32_t reduction = ONLY(is_plain_sum(f) ? REDUCE_X : REDUCE_XY);
    bool takes_it = acc->fn->input == SHEAF_F64;
    EACH_STATEFUL (p, acc->fn)
        takes_it &= p->combiner->reduction == reduction && p->combiner->reduced == REDUCED_X;
    if (!takes_it)
        return FAIL(SHEAF_ERR_ARGUMENT, "the accumulator is %s of %s, and must be %s of f64",
                    acc->fn->description, label_of(acc->fn->input).text, functions);
    return check_total(acc->state->count, count);
}

void acc_add_sum(sheaf_acc *acc, const sum_form *f, const wide_sum *sum, uint64_t count)
{
    EACH_STATEFUL (p, acc->fn)
        p->combiner->steps->add_digits(p->combiner, state_of(acc->state, p),
                                       wide_sum_digits(f, sum));
    acc->state->count += count;
}

sheaf_status sheaf_acc_compact(sheaf_acc *acc)
{
    REQUIRE(acc);
    sheaf_status status = state_check(acc->state);
    const float_mode callers = float_mode_enter();
    free_workspaces(acc);
    EACH_STATEFUL (p, acc->fn)
        if (status == SHEAF_OK && p->combiner->steps->compact)
            status = p->combiner->steps->compact(p->combiner, state_of(acc->state, p));
    float_mode_leave(callers);
    return status;
}

static sheaf_status extract_parts(const sheaf_acc *acc, const part *parts, size_t count,
                                  sheaf_output *out)
{
    sheaf_acc *writable = (sheaf_acc *)acc;
    results r;
    TRY(results_begin(&r, out));
    const bool has_spares =
        !atomic_flag_test_and_set_explicit(&writable->spares_in_use, memory_order_acquire);
    if (has_spares) {
        r.many = acc->spare_results;
        r.work = acc->spare_work;
    }
    const float_mode callers = float_mode_enter();
    sheaf_status status = state_extract(acc->state, parts, count, &r);
    float_mode_leave(callers);
    if (!has_spares)
        return results_end(&r, status, out);
    status = results_give(&r, status, out);
    writable->spare_results = r.many;
    writable->spare_work = r.work;
    atomic_flag_clear_explicit(&writable->spares_in_use, memory_order_release);
    return status;
}

sheaf_status sheaf_acc_extract(const sheaf_acc *acc, sheaf_output *out)
{
    REQUIRE(acc);
    REQUIRE(out);
    return extract_parts(acc, acc->fn->parts, acc->fn->part_count, out);
}

sheaf_status sheaf_acc_extract_part(const sheaf_acc *acc, size_t part, sheaf_output *out)
{
    REQUIRE(acc);
    REQUIRE(out);
    const struct part *found = NULL;
    TRY(acc_part(acc, part, &found));
    return extract_parts(acc, found, 1, out);
}
