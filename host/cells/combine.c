/* Work is measured in *steps*: rows if the layout has inner cells, and otherwise positions. The
 * steps of all the strips are laid end to end, and cut into equal amounts of work. So threads get
 * whole strips where there are many cells, and parts of one strip where there are few. The parts of
 * a cut strip are merged afterwards, into the worker that began it. */
#include "cells/combine.h"

#include "dispatch/team.h"

enum {
    FULL_STATE_COST = 256, /* the cost of one cell, in values added */
    NARROW_CELL_COST = 8,
    INTERLEAVED_STATES = 16,
    STRIP_OF_RUNS = 1024,
    LONGEST_ROW_BYTES = 32768
};

typedef struct worker {
    _Alignas(BLOCK_ALIGNMENT) feeder feeder;
    strip leading_part; /* its part of a strip that began earlier */
    strip current; /* the current strip; finally, its part of one that the next worker continues */
} worker;

typedef struct plan {
    const cell_layout *layout;
    const strip_sink *sink;
    size_t length;        /* of a strip */
    size_t strips_across; /* how many strips the inner cells divide into */
    size_t strip_count, worker_count;
    worker *workers;
} plan;

typedef struct cut {
    size_t strip;
    uint64_t step;
} cut;

static uint64_t cell_cost(const cell_layout *l)
{
    return l->is_narrow ? NARROW_CELL_COST : FULL_STATE_COST;
}
static bool goes_across(const plan *p) { return p->layout->inner > 1; }

static size_t cells_before(const plan *p, size_t strip)
{
    if (goes_across(p))
        return strip / p->strips_across * p->layout->inner + strip % p->strips_across * p->length;
    return lesser(strip * p->length, p->layout->cell_count);
}

static uint64_t steps_before(const plan *p, size_t strip)
{
    return goes_across(p) ? strip * p->layout->length
                          : run_begin(p->layout, cells_before(p, strip));
}

static uint64_t step_cost(const plan *p)
{
    return goes_across(p) ? p->layout->inner / p->strips_across : 1;
}

static uint64_t work_before(const plan *p, size_t strip)
{
    return (steps_before(p, strip) - steps_before(p, 0)) * step_cost(p) +
           cells_before(p, strip) * cell_cost(p->layout);
}

static cut cut_before(const plan *p, size_t number)
{
    const uint64_t total = work_before(p, p->strip_count);
    const uint64_t work = number == p->worker_count ? total : total / p->worker_count * number;
    size_t low = 0;
    for (size_t high = p->strip_count; low < high;) {
        const size_t middle = (low + high + 1) / 2;
        if (work_before(p, middle) <= work)
            low = middle;
        else
            high = middle - 1;
    }
    const uint64_t step = steps_before(p, low) + (work - work_before(p, low)) / step_cost(p);
    return work == work_before(p, low) || step < steps_before(p, low + 1)
               ? (cut){low, step}
               : (cut){low + 1, steps_before(p, low + 1)};
}

static bool is_inside_strip(const plan *p, cut c) { return c.step > steps_before(p, c.strip); }

static sheaf_status fill_strip(const plan *p, worker *w, strip *s, size_t number, uint64_t begin,
                               uint64_t end)
{
    const cell_layout *l = p->layout;
    const uint64_t origin = goes_across(p) ? steps_before(p, number) : 0;
    strip_move_to(s, cells_before(p, number),
                  cells_before(p, number + 1) - cells_before(p, number));
    return strip_add(s, &w->feeder, l, begin - origin, end - origin);
}

static sheaf_status take_share(void *shared, size_t number)
{
    const plan *p = shared;
    worker *w = &p->workers[number];
    const cut from = cut_before(p, number);
    const cut to = cut_before(p, number + 1);
    size_t next = from.strip;
    if (is_inside_strip(p, from)) {
        TRY(fill_strip(p, w, &w->leading_part, next, from.step,
                       lesser(steps_before(p, next + 1), to.step)));
        next++;
    }
    for (; next < to.strip; next++) {
        TRY(fill_strip(p, w, &w->current, next, steps_before(p, next), steps_before(p, next + 1)));
        TRY(p->sink->take(p->sink->shared, number, &w->current));
    }
    return next == to.strip && is_inside_strip(p, to)
               ? fill_strip(p, w, &w->current, next, steps_before(p, next), to.step)
               : SHEAF_OK;
}

static sheaf_status finish_cut_strips(const plan *p, isa set)
{
    for (size_t number = 1, owner = 0; number < p->worker_count; number++) {
        const cut from = cut_before(p, number);
        if (is_inside_strip(p, from)) {
            TRY(strip_merge(&p->workers[owner].current, &p->workers[number].leading_part, set));
            if (cut_before(p, number + 1).strip == from.strip)
                continue;
            TRY(p->sink->take(p->sink->shared, owner, &p->workers[owner].current));
        }
        owner = number;
    }
    return SHEAF_OK;
}

/* Long tiles read memory faster. But a row that must be copied first is kept short, so that the
 * copy stays in the cache. */
static size_t longest_feed(const cell_layout *l)
{
    const bool reads_in_place =
        l->inner > 1 && !l->in.is_filtered && !l->fn->converts_input && is_number(l->fn->input);
    return reads_in_place ? LONGEST_ROW_BYTES / width_of(l->fn->input) : LONGEST_FEED;
}

static sheaf_status begin_strip(const plan *p, strip *s)
{
    const cell_layout *l = p->layout;
    /* The capacity leaves room for the copies of the cells that short rows use; see copies_for. */
    TRY(strip_begin(s, l->fn, l->is_narrow,
                    goes_across(p) ? lesser(longest_feed(l), l->length * l->inner) : p->length));
    if (l->is_narrow && p->sink->is_final)
        EACH_COLUMN (c, s->narrow)
            TRY(holds_sums(c) ? spills_reserve_all(&c->spills, form_of(c)) : SHEAF_OK);
    return SHEAF_OK;
}

static sheaf_status run(plan *p, isa set)
{
    const cell_layout *l = p->layout;
    const size_t rows = goes_across(p) ? lesser(l->length, CELL_ROWS) : 1;
    for (size_t number = 0; number < p->worker_count; number++) {
        worker *w = &p->workers[number];
        w->feeder.isa = set;
        TRY(begin_strip(p, &w->current));
        if (is_inside_strip(p, cut_before(p, number)))
            TRY(begin_strip(p, &w->leading_part));
        if (l->is_narrow && l->in.count > 0)
            TRY(feeder_begin(&w->feeder, set, l->fn, &l->in, rows,
                             lesser(l->in.count, longest_feed(l))));
    }
    TRY(team_run(p->worker_count, take_share, p));
    return finish_cut_strips(p, set);
}

static plan plan_for(const cell_layout *l, const strip_sink *sink, size_t workers)
{
    plan p = {l, sink, .worker_count = workers};
    if (goes_across(&p)) {
        p.length = round_up(divide_up(l->inner, divide_up(l->inner, longest_feed(l))), KEEP_STEP);
        p.strips_across = divide_up(l->inner, p.length);
        p.strip_count = l->cell_count / l->inner * p.strips_across;
        return p;
    }
    p.length = l->is_narrow ? STRIP_OF_RUNS : l->interleaves ? INTERLEAVED_STATES : 1;
    p.length = !l->is_narrow && sink->strip_length > 0 ? sink->strip_length : p.length;
    p.length = lesser(p.length, l->cell_count);
    p.strip_count = divide_up(l->cell_count, p.length);
    return p;
}

size_t workers_for(const sheaf_ctx *ctx, const cell_layout *l)
{
    return l->on_cpu ? threads_for(ctx, l->in.count + l->cell_count * cell_cost(l)) : 1;
}

sheaf_status combine_cells(sheaf_ctx *ctx, const cell_layout *l, size_t workers,
                           const strip_sink *sink)
{
    if (l->cell_count == 0)
        return SHEAF_OK;
    if (!l->on_cpu)
        return combine_cells_on_device(ctx, l, sink);
    plan p = plan_for(l, sink, workers);
    p.workers = allocate(workers * sizeof *p.workers);
    if (!p.workers)
        return SHEAF_ERR_MEMORY;
    const sheaf_status status = run(&p, ctx->isa);
    for (worker *w = p.workers; w < p.workers + workers; w++) {
        if (status == SHEAF_OK)
            ctx_count_cells(ctx, &w->feeder.report);
        feeder_release(&w->feeder);
        strip_release(&w->leading_part);
        strip_release(&w->current);
    }
    release(p.workers);
    if (status == SHEAF_OK)
        ctx_count_cpu(ctx, l->in.count);
    return status;
}
