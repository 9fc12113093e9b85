/* Grouped values. The input is cut where the work is even, counting both values and groups, so a
 * cut may fall inside a group. Each share extracts the groups that lie within it, and those at the
 * cuts are merged and extracted afterwards, onto the end of the sheet of the share where they
 * began. */
#include "sheaf/grouped.h"

#include <inttypes.h>

#include "dispatch/team.h"
#include "keyed/on_device.h"
#include "keyed/sheet.h"
#include "simd/float_mode.h"

enum { GROUP_COST = 256 }; /* in values */

typedef struct cut {
    size_t group;
    uint64_t position;
} cut;

typedef struct share {
    state *head; /* its part of a group that began earlier */
    state *open; /* the group in hand; at the end, its part of one that goes on */
    buffer tiles;
} share;

typedef struct grouped {
    const sheaf_fn *fn;
    input in;
    isa isa;
    const sheaf_view *offsets; /* null if the groups are all as long */
    size_t groups;
    sheets sheets;
    share *shares;
    range_queue *queue;
} grouped;

static uint64_t begin_of(const grouped *g, size_t group)
{
    if (g->offsets)
        return (uint64_t)integer_at(g->offsets->data, width_of(g->offsets->type), group);
    return g->groups > 0 ? g->in.count / g->groups * group : 0;
}

static uint64_t work_before(const grouped *g, size_t group)
{
    return begin_of(g, group) - begin_of(g, 0) + GROUP_COST * group;
}

static cut cut_before(const grouped *g, size_t number)
{
    const uint64_t total = work_before(g, g->groups);
    const uint64_t work = number == g->sheets.count ? total : total / g->sheets.count * number;
    size_t low = 0;
    for (size_t high = g->groups; low < high;) {
        const size_t middle = (low + high + 1) / 2;
        if (work_before(g, middle) <= work)
            low = middle;
        else
            high = middle - 1;
    }
    const uint64_t position = begin_of(g, low) + (work - work_before(g, low));
    return work == work_before(g, low) || position < begin_of(g, low + 1)
               ? (cut){low, position}
               : (cut){low + 1, begin_of(g, low + 1)};
}

static sheaf_status add_between(grouped *g, share *own, uint64_t begin, uint64_t end, state *into)
{
    return begin < end ? add_span(g->isa, &g->in, (span){begin, end - begin}, into, &own->tiles)
                       : SHEAF_OK;
}

static sheaf_status finish_group(grouped *g, size_t number)
{
    TRY(sheet_put_results(&g->sheets, &g->sheets.each[number], g->shares[number].open));
    state_reset(g->shares[number].open);
    return SHEAF_OK;
}

static bool is_inside_group(const grouped *g, cut c) { return c.position > begin_of(g, c.group); }

static sheaf_status take_share(void *shared, size_t number)
{
    grouped *g = shared;
    share *own = &g->shares[number];
    const cut from = cut_before(g, number);
    const cut to = cut_before(g, number + 1);
    size_t group = from.group;
    if (is_inside_group(g, from))
        TRY(add_between(g, own, from.position, lesser(begin_of(g, ++group), to.position),
                        own->head));
    for (; group < to.group; group++) {
        TRY(add_between(g, own, begin_of(g, group), begin_of(g, group + 1), own->open));
        TRY(finish_group(g, number));
    }
    return group == to.group ? add_between(g, own, begin_of(g, group), to.position, own->open)
                             : SHEAF_OK;
}

static sheaf_status combine_on_cpu(grouped *g)
{
    TRY(team_run(g->sheets.count, take_share, g));
    for (size_t number = 1, owner = 0; number < g->sheets.count; number++) {
        const cut from = cut_before(g, number);
        const bool ends_here = cut_before(g, number + 1).group > from.group;
        if (is_inside_group(g, from)) {
            TRY(state_merge(g->shares[owner].open, g->shares[number].head));
            if (!ends_here)
                continue;
            TRY(finish_group(g, owner));
        }
        owner = number;
    }
    return SHEAF_OK;
}

/* Finishes the groups before this one, which may be empty. */
static sheaf_status state_for_group(void *shared, int64_t group, state **into)
{
    grouped *g = shared;
    while (g->sheets.each->rows < (size_t)group)
        TRY(finish_group(g, 0));
    *into = g->shares->open;
    return SHEAF_OK;
}

/* A filter moves the groups' bounds, and some kernels take no ranges; those get a launch a group.
 */
static sheaf_status launch_each_group(grouped *g, device *d, size_t longest)
{
    for (size_t group = 0; group < g->groups; group++) {
        const uint64_t end = begin_of(g, group + 1);
        for (uint64_t begin = begin_of(g, group); begin < end; begin += longest) {
            TRY(device_launch(d, 0, g->fn, &g->in, begin, lesser(longest, end - begin)));
            TRY(device_collect(d, 0, g->shares->open));
        }
        TRY(finish_group(g, 0));
    }
    return SHEAF_OK;
}

static sheaf_status combine_on_device(void *shared, device *d)
{
    grouped *g = shared;
    const size_t longest = device_longest_batch(d, g->fn, &g->in);
    const uint64_t last = begin_of(g, g->groups);
    sheet_clear(g->sheets.each);
    state_reset(g->shares->open);
    if (!fn_is_ranged(g->fn) || g->in.is_filtered)
        return launch_each_group(g, d, longest);

    *g->queue = (range_queue){d, g->fn, state_for_group, g};
    size_t group = 0;
    for (uint64_t begin = begin_of(g, 0); begin < last; begin += longest) {
        const uint64_t end = lesser(begin + longest, last);
        TRY(device_place(d, &g->in, begin, end - begin));
        for (uint64_t at = begin; at < end; group += begin_of(g, group + 1) == at) {
            const uint64_t stop = lesser(begin_of(g, group + 1), end);
            TRY(queue_range(g->queue, (int64_t)group,
                            (device_range){(int64_t)(at - begin), (int64_t)(stop - at)}));
            at = stop;
        }
        TRY(flush_ranges(g->queue));
    }
    return state_for_group(g, (int64_t)g->groups, &(state *){NULL});
}

static sheaf_status combine(sheaf_ctx *ctx, grouped *g, bool on_cpu)
{
    g->shares = allocate(g->sheets.count * sizeof *g->shares);
    if (!g->shares)
        return SHEAF_ERR_MEMORY;
    for (share *own = g->shares; own < g->shares + g->sheets.count; own++)
        if (!(own->head = state_create(g->fn)) || !(own->open = state_create(g->fn)))
            return SHEAF_ERR_MEMORY;
    if (!on_cpu) {
        g->queue = allocate(sizeof *g->queue);
        return g->queue ? run_on_a_device(ctx, g->fn, &g->in, combine_on_device, g)
                        : SHEAF_ERR_MEMORY;
    }
    TRY(combine_on_cpu(g));
    ctx_count_cpu(ctx, g->in.count);
    return SHEAF_OK;
}

static sheaf_status run(sheaf_ctx *ctx, grouped *g, sheaf_output *results,
                        sheaf_output *result_offsets)
{
    if (g->groups > INT32_MAX)
        return FAIL(SHEAF_ERR_ARGUMENT, "there are %zu groups, and the limit is %d", g->groups,
                    INT32_MAX);
    TRY(ctx_resolve(&ctx));
    const bool on_cpu = g->in.count == 0 || runs_on_cpu(ctx, &g->in);
    const float_mode callers = float_mode_enter();
    g->isa = ctx->isa;
    sheaf_status status = sheets_begin(
        &g->sheets, g->fn, &(sheaf_rows){.results = results, .result_offsets = result_offsets},
        on_cpu ? threads_for(ctx, work_before(g, g->groups)) : 1);
    if (status == SHEAF_OK)
        status = combine(ctx, g, on_cpu);
    for (size_t i = 0; g->shares && i < g->sheets.count; i++) {
        state_free(g->shares[i].head);
        state_free(g->shares[i].open);
        buffer_release(&g->shares[i].tiles);
    }
    release(g->shares);
    release(g->queue);
    float_mode_leave(callers);
    return sheets_end(&g->sheets, status);
}

static sheaf_status check_offsets(const sheaf_view *offsets, uint64_t values)
{
    if (!is_offsets(offsets) || offsets->shape[0] == 0)
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "the offsets must be a plain array of i32 or i64, one longer than the groups");
    for (size_t i = 0, before = 0; i < offsets->shape[0]; i++) {
        const int64_t offset = integer_at(offsets->data, width_of(offsets->type), i);
        if (offset < (int64_t)before)
            return FAIL(SHEAF_ERR_ARGUMENT, "offset %zu falls to %" PRId64 ", from %zu", i, offset,
                        before);
        if ((uint64_t)offset > values)
            return FAIL(SHEAF_ERR_ARGUMENT,
                        "offset %zu is %" PRId64 ", and overruns the %" PRIu64 " values", i, offset,
                        values);
        before = (size_t)offset;
    }
    return SHEAF_OK;
}

sheaf_status sheaf_combine_grouped(sheaf_ctx *ctx, const sheaf_fn *fn, sheaf_view values,
                                   sheaf_view offsets, const sheaf_add_options *options,
                                   sheaf_output *results, sheaf_output *result_offsets)
{
    REQUIRE(fn);
    REQUIRE(results);
    grouped g = {.fn = fn, .offsets = &offsets, .groups = offsets.shape[0] - 1};
    TRY(input_prepare(&g.in, fn, &values, options, (grouping){.keeps_order = true}));
    if (values.rank != 1)
        return FAIL(SHEAF_ERR_ARGUMENT, "offsets need values of rank 1, not %u", values.rank);
    TRY(check_offsets(&offsets, g.in.count));
    return run(ctx, &g, results, result_offsets);
}

sheaf_status sheaf_combine_slices(sheaf_ctx *ctx, const sheaf_fn *fn, sheaf_view values,
                                  size_t axis, const sheaf_add_options *options,
                                  sheaf_output *results, sheaf_output *result_offsets)
{
    REQUIRE(fn);
    REQUIRE(results);
    grouped g = {.fn = fn};
    TRY(input_check(&g.in, fn, &values, options, (grouping){0}));
    if (axis >= g.in.rank)
        return FAIL(SHEAF_ERR_ARGUMENT, "there is no axis %zu: the values have rank %zu", axis,
                    g.in.rank);
    size_t axes[SHEAF_MAX_RANK] = {axis};
    const uint32_t others = ~(1U << axis);
    if (g.in.count > 0)
        input_arrange(&g.in, axes, 1 + input_list_axes(&g.in, others, true, axes + 1), others);
    g.groups = values.shape[axis];
    return run(ctx, &g, results, result_offsets);
}
