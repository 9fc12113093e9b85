#include "cells/layout.h"

#include "dispatch/schedule.h"

/* If one outer cell has fewer values than this, its rows are too short to be worth a kernel
 * call. */
enum { SMALLEST_BLOCK = 256 };

static uint64_t elements_along(const input *in, const size_t *axes, size_t count)
{
    uint64_t elements = 1;
    for (size_t i = 0; i < count; i++)
        elements *= in->shape[axes[i]];
    return elements;
}

sheaf_status count_cells(size_t rank, const size_t *shape, size_t *count)
{
    bool too_many = false;
    *count = 1;
    for (size_t axis = 0; axis < rank; axis++) {
        too_many |= __builtin_mul_overflow(*count, shape[axis], count);
        if (shape[axis] == 0)
            return SHEAF_OK;
    }
    return too_many || *count > MOST_CELLS
               ? FAIL(SHEAF_ERR_ARGUMENT, "there are more than 2^40 cells")
               : SHEAF_OK;
}

sheaf_status refuse_cell_number(sheaf_type type, uint64_t number, size_t cell_count)
{
    const bool is_negative = !is_unsigned(type) && number > INT64_MAX;
    return FAIL(SHEAF_ERR_ARGUMENT,
                "the cell number %s%" PRIu64 " is out of range: the grid has %zu cells",
                is_negative ? "-" : "", is_negative ? 0 - number : number, cell_count);
}

size_t kept_shape(const input *in, uint32_t kept, size_t *shape)
{
    size_t rank = 0;
    for (size_t axis = 0; axis < in->rank; axis++)
        if (kept >> axis & 1)
            shape[rank++] = in->shape[axis];
    return rank;
}

sheaf_status check_axes(cell_layout *l, const sheaf_view *values, uint32_t axes,
                        const sheaf_add_options *options, uint32_t *kept)
{
    *kept = ~axes;
    TRY(input_check(&l->in, l->fn, values, options, (input_extras){.unnumbered_axes = *kept}));
    if (axes >> l->in.rank != 0)
        return FAIL(SHEAF_ERR_ARGUMENT, "there is no axis %u: the values have rank %zu",
                    bits_in(axes) - 1, l->in.rank);
    size_t shape[SHEAF_MAX_RANK];
    return count_cells(kept_shape(&l->in, *kept, shape), shape, &l->cell_count);
}

/* Cells are numbered in C order. An axis with a negative stride is visited in reverse, so that
 * memory is read forwards. */
static cell_order order_of(const input *in, uint32_t kept, const size_t *axes, size_t count)
{
    cell_order order = {count};
    bool is_c_order = true;
    for (size_t i = 0; i < count; i++) {
        size_t stride = 1;
        for (size_t later = axes[i] + 1; later < in->rank; later++)
            stride *= kept >> later & 1 ? in->shape[later] : 1;
        const bool is_reversed = in->streams[STREAM_VALUES].strides[axes[i]] < 0;
        order.shape[i] = in->shape[axes[i]];
        order.strides[i] = is_reversed ? -(ptrdiff_t)stride : (ptrdiff_t)stride;
        order.origin += is_reversed ? (order.shape[i] - 1) * stride : 0;
        is_c_order &= !is_reversed && (i == 0 || axes[i - 1] < axes[i]);
    }
    return is_c_order ? (cell_order){0} : order;
}

/* How many of the last kept axes are faster in memory than every combined one. */
static size_t count_inner(const input *in, const size_t *kept, size_t kept_count,
                          const size_t *combined, size_t combined_count)
{
    size_t inner = 0;
    while (inner < kept_count &&
           (combined_count == 0 ||
            input_axis_is_inner(in, kept[kept_count - 1 - inner], combined[combined_count - 1])))
        inner++;
    return inner;
}

static void choose_processor(cell_layout *l, const sheaf_ctx *ctx)
{
    l->on_cpu = l->in.count == 0 || runs_on_cpu(ctx, &l->in);
    l->is_narrow = (l->on_cpu || l->is_for_device_cells) && !l->fn->lacks_narrow_cells;
    l->inner = 1;
}

sheaf_status layout_of_axes(cell_layout *l, const sheaf_ctx *ctx, uint32_t kept, bool keeps_order)
{
    input *in = &l->in;
    size_t cells[SHEAF_MAX_RANK];
    size_t combined[SHEAF_MAX_RANK];
    size_t axes[SHEAF_MAX_RANK];
    size_t shape[SHEAF_MAX_RANK];
    choose_processor(l, ctx);
    TRY(count_cells(kept_shape(in, kept, shape), shape, &l->cell_count));
    if (in->count == 0)
        return SHEAF_OK;

    const size_t cell_axes = input_list_axes(in, kept, !keeps_order, cells);
    const size_t combined_axes = input_list_axes(in, ~kept, true, combined);
    size_t inner_axes = count_inner(in, cells, cell_axes, combined, combined_axes);
    const uint64_t inner = elements_along(in, cells + cell_axes - inner_axes, inner_axes);
    l->length = in->count / l->cell_count;
    l->interleaves = inner_axes > 0;
    if (!l->is_narrow || l->wants_runs)
        inner_axes = 0;
    else if (inner_axes > 0 && inner_axes < cell_axes && inner * l->length < SMALLEST_BLOCK)
        inner_axes = inner >= l->length ? cell_axes : 0;

    const size_t outer_axes = cell_axes - inner_axes;
    memcpy(axes, cells, outer_axes * sizeof *axes);
    memcpy(axes + outer_axes, combined, combined_axes * sizeof *axes);
    memcpy(axes + outer_axes + combined_axes, cells + outer_axes, inner_axes * sizeof *axes);
    l->inner = elements_along(in, cells + outer_axes, inner_axes);
    l->order = keeps_order ? (cell_order){0} : order_of(in, kept, cells, cell_axes);
    input_arrange(in, axes, cell_axes + combined_axes, keeps_order ? ~kept : UINT32_MAX);
    return SHEAF_OK;
}

void layout_of_groups(cell_layout *l, const sheaf_ctx *ctx, const sheaf_view *offsets)
{
    choose_processor(l, ctx);
    l->offsets = offsets;
    l->cell_count = offsets->shape[0] - 1;
}

cell_numbers numbers_from(const cell_order *order, size_t visited, size_t most)
{
    if (order->rank == 0)
        return (cell_numbers){visited, 1, most};
    const size_t last = order->rank - 1;
    cell_numbers n = {order->origin, order->strides[last],
                      lesser(most, order->shape[last] - visited % order->shape[last])};
    for (size_t axis = order->rank; axis-- > 0; visited /= order->shape[axis])
        n.first += visited % order->shape[axis] * (size_t)order->strides[axis];
    return n;
}
