/* On a device each cell's values are a run, which work-groups combine into a full state. */
#include "cells/combine.h"
#include "device/ranges.h"
#include "dispatch/schedule.h"

typedef struct ranged_cells {
    const cell_layout *layout;
    const strip_sink *sink;
    strip strip;
    range_queue queue;
} ranged_cells;

static void move_strip_to(ranged_cells *c, size_t first)
{
    strip_move_to(&c->strip, first, lesser(c->strip.capacity, c->layout->cell_count - first));
}

/* Gives the cell's state, after passing all earlier strips to the sink. */
static sheaf_status state_for_cell(void *shared, int64_t cell, state **into)
{
    ranged_cells *c = shared;
    strip *s = &c->strip;
    while (s->count > 0 && s->first + s->count <= (size_t)cell) {
        TRY(c->sink->take(c->sink->shared, 0, s));
        move_strip_to(c, s->first + s->count);
    }
    *into = s->states[(size_t)cell - s->first];
    return SHEAF_OK;
}

/* Makes a separate launch for each cell, for functions whose kernels cannot take a list of
 * ranges. */
static sheaf_status launch_each_cell(ranged_cells *c, device *d, size_t longest)
{
    const cell_layout *l = c->layout;
    for (size_t cell = 0; cell < l->cell_count; cell++) {
        const uint64_t end = run_begin(l, cell + 1);
        state *into = NULL;
        TRY(state_for_cell(c, (int64_t)cell, &into));
        for (uint64_t begin = run_begin(l, cell); begin < end; begin += longest) {
            TRY(device_launch(d, 0, l->fn, &l->in, begin, lesser(longest, end - begin)));
            TRY(device_collect(d, 0, into));
        }
    }
    return SHEAF_OK;
}

static sheaf_status launch_ranges(ranged_cells *c, device *d, size_t longest)
{
    const cell_layout *l = c->layout;
    const uint64_t last = run_begin(l, l->cell_count);
    size_t cell = 0;
    c->queue = (range_queue){d, l->fn, state_for_cell, c};
    for (uint64_t begin = run_begin(l, 0); begin < last; begin += longest) {
        const uint64_t end = lesser(begin + longest, last);
        TRY(device_place(d, &l->in, begin, end - begin));
        for (uint64_t at = begin; at < end; cell += run_begin(l, cell + 1) == at) {
            const uint64_t stop = lesser(run_begin(l, cell + 1), end);
            TRY(queue_range(&c->queue, (int64_t)cell,
                            (device_range){(int64_t)(at - begin), (int64_t)(stop - at)}));
            at = stop;
        }
        TRY(flush_ranges(&c->queue));
    }
    return SHEAF_OK;
}

static sheaf_status combine(void *shared, device *d)
{
    ranged_cells *c = shared;
    const cell_layout *l = c->layout;
    const size_t longest = device_longest_batch(d, l->fn, &l->in);
    c->sink->restart(c->sink->shared);
    move_strip_to(c, 0);
    TRY((takes_ranges(l->fn, l->in.is_filtered) ? launch_ranges : launch_each_cell)(c, d, longest));
    return state_for_cell(c, (int64_t)l->cell_count, &(state *){NULL});
}

sheaf_status combine_cells_on_device(sheaf_ctx *ctx, const cell_layout *l, const strip_sink *sink)
{
    ranged_cells *c = allocate(sizeof *c);
    if (!c)
        return SHEAF_ERR_MEMORY;
    c->layout = l;
    c->sink = sink;
    sheaf_status status = strip_begin(&c->strip, l->fn, false, greater(sink->strip_length, 1));
    if (status == SHEAF_OK)
        status = schedule(ctx, (work){l->fn, &l->in, .task = combine, .shared = c});
    strip_release(&c->strip);
    release(c);
    return status;
}
