/* Copying the cells would cost more than the add. So the sums are changed in place and, if a spill
 * then fails to get memory, the values are subtracted again, which is exact. Extremes cannot be
 * undone, so they are updated only after all the sums have succeeded. */
#include "cells/in_place.h"

#include "cells/feed.h"
#include "dispatch/team.h"

typedef struct worker {
    _Alignas(BLOCK_ALIGNMENT) feeder feeder;
    span cells;
    uint64_t done; /* how many of those cells have been fully updated */
} worker;

typedef struct field_add {
    narrow_cells *cells;
    feed_parts parts;
    worker *workers;
} field_add;

static tile next_tile(worker *w, uint64_t done, uint64_t end)
{
    const uint64_t position = w->cells.begin + done;
    return feeder_read(&w->feeder, 0, position, feeder_piece(&w->feeder, position, end - done));
}

static sheaf_status add_share(void *shared, size_t number)
{
    const field_add *add = shared;
    worker *w = &add->workers[number];
    for (w->done = 0; w->done < w->cells.count;) {
        const tile t = next_tile(w, w->done, w->cells.count);
        TRY(feed_across(&w->feeder, add->cells, w->cells.begin + w->done, &t, 1, add->parts));
        w->done += t.count;
    }
    return SHEAF_OK;
}

/* Subtracts a term that was added. If the limbs can hold the difference, they do. Otherwise the
 * term must have gone to the spill, and is subtracted there. */
static void undo_term(column *c, size_t cell, const tile *t, size_t i, wide_room *room)
{
    const product term = product_at(monomial_of(form_of(c), t), i);
    const sum_columns sums = sums_from(c, cell);
    double limbs[MOST_LIMBS];
    product negated = term;
    negated.negative = !term.negative;
    wide_sum_reset(form_of(c), sum_in(room));
    wide_sum_add_product(form_of(c), sum_in(room), negated);
    for (size_t j = 0; j < limbs_of(sums.kind); j++)
        wide_sum_add_real(form_of(c), sum_in(room), sums.limbs[j * sums.pitch]);
    if (!term.finite || !split_into_limbs(form_of(c), sum_in(room), limbs_of(sums.kind), limbs))
        spill_subtract_term(&c->spills, cell, form_of(c), t, i);
    else
        for (size_t j = 0; j < limbs_of(sums.kind); j++)
            sums.limbs[j * sums.pitch] = limbs[j];
}

/* Undoes the add of a tile up to where it failed, or all of it if `stop` has no column. */
static void undo_tile(feeder *f, narrow_cells *cells, size_t first, const tile *t,
                      feed_failure stop)
{
    preparer prepared;
    prepare_begin(&prepared, f->fn, t, f->walks->room);
    EACH_COLUMN (c, cells) {
        if (!holds_sums(c))
            continue;
        const tile *own = prepare_for(&prepared, c->store);
        for (size_t i = 0, skipped = 0; i < t->count; i++) {
            if (c == stop.column && skipped < stop.count &&
                stop.unspilled[skipped] == i * CELL_ROWS)
                skipped++;
            else
                undo_term(c, first + i, own, i, &f->room);
        }
        if (c == stop.column)
            return;
    }
    if (f->walks->reader.in->is_filtered)
        kernels_for(f->isa, SHEAF_F64)
            ->cells->count_across(cells->counts.own + first, t->keep, t->count, UINT64_MAX);
}

static sheaf_status undo_share(void *shared, size_t number)
{
    const field_add *add = shared;
    worker *w = &add->workers[number];
    for (uint64_t done = 0; done < w->done;) {
        const tile t = next_tile(w, done, w->done);
        undo_tile(&w->feeder, add->cells, w->cells.begin + done, &t, (feed_failure){0});
        done += t.count;
    }
    if (w->feeder.failure.column) {
        const tile t = next_tile(w, w->done, w->cells.count);
        undo_tile(&w->feeder, add->cells, w->cells.begin + w->done, &t, w->feeder.failure);
    }
    return SHEAF_OK;
}

static sheaf_status run(field_add *add, size_t workers, isa set, const input *in)
{
    narrow_cells *cells = add->cells;
    size_t sums = 0;
    EACH_COLUMN (c, cells)
        sums += holds_sums(c);
    for (size_t i = 0; i < workers; i++) {
        const span pages = even_share(divide_up(in->count, SPILL_PAGE), i, workers);
        const uint64_t begin = pages.begin * SPILL_PAGE;
        add->workers[i].cells = (span){begin, lesser(pages.count * SPILL_PAGE, in->count - begin)};
        TRY(feeder_begin(&add->workers[i].feeder, set, cells->fn, in, 1,
                         lesser(in->count, LONGEST_FEED)));
    }
    if (in->is_filtered)
        TRY(narrow_separate_counts(cells));

    add->parts = sums > 0 ? FEED_SUMS_AND_COUNTS : FEED_ALL;
    const sheaf_status status = team_run(workers, add_share, add);
    if (status != SHEAF_OK) {
        (void)team_run(workers, undo_share, add);
        return status;
    }
    cells->counts.shared += !in->is_filtered;
    cells->most_count++;
    add->parts = FEED_EXTREMES;
    return sums > 0 && sums < cells->fn->store_count ? team_run(workers, add_share, add) : SHEAF_OK;
}

sheaf_status add_in_place(sheaf_ctx *ctx, narrow_cells *cells, const input *in)
{
    const size_t workers = threads_for(ctx, in->count);
    field_add add = {cells, .workers = allocate(workers * sizeof(worker))};
    if (!add.workers)
        return SHEAF_ERR_MEMORY;
    const sheaf_status status = run(&add, workers, ctx->isa, in);
    for (worker *w = add.workers; w < add.workers + workers; w++) {
        if (status == SHEAF_OK)
            ctx_count_cells(ctx, &w->feeder.report);
        feeder_release(&w->feeder);
    }
    release(add.workers);
    if (status == SHEAF_OK)
        ctx_count_cpu(ctx, in->count);
    return status;
}
