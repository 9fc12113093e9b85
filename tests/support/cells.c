#include "cells.h"

#include "oracle.h"
#include "samples.h"

const char narrow_spec[] =
    "count,sum,mean,variance,stddev,covariance,weighted_sum,weighted_mean,min,max,argmin,argmax";
const char general_spec[] = "weighted_variance,distinct(5),mean,argmax,min,top(3)";

const sheaf_fn *random_cell_fn(sheaf_type type)
{
    const sheaf_fn *all = parsed(random_below(5) ? narrow_spec : general_spec, type);
    const size_t count = sheaf_fn_part_count(all) - (!has_cpu() && sheaf_fn_part_count(all) == 6);
    const char *starts[16] = {sheaf_fn_describe(all)};
    char spec[256] = "";
    for (size_t part = 1; part < count; part++)
        starts[part] = strchr(starts[part - 1], ',') + 1;
    for (size_t i = 0, chosen = 1 + random_below(4); i < chosen; i++) {
        const char *part = starts[random_below(count)];
        (void)snprintf(spec + strlen(spec), sizeof spec - strlen(spec), "%s%.*s", i ? "," : "",
                       (int)strcspn(part, ","), part);
    }
    return parsed(spec, type);
}

static void sort_into(sorted_cells *cells, const layout *l, const size_t *numbers,
                      const int64_t *positions)
{
    const size_t x_width = sheaf_type_size(l->values.type);
    const size_t y_width = sheaf_type_size(l->second.type);
    size_t *sizes = scratch(cells->count * sizeof *sizes);
    char *x = scratch(l->count * x_width);
    char *y = scratch(l->count * y_width);
    int64_t *indices = scratch(l->count * sizeof *indices);
    cells->of = scratch(cells->count * sizeof *cells->of);
    for (size_t i = 0; i < l->count; i++)
        sizes[numbers[i]] += keeps_pair(l, i);
    for (size_t cell = 0, at = 0; cell < cells->count; at += sizes[cell++])
        cells->of[cell] =
            (kept_elements){sheaf_array(l->values.type, x + at * x_width, 0),
                            sheaf_array(l->second.type, y + at * y_width, 0), indices + at};
    for (size_t i = 0; i < l->count; i++) {
        kept_elements *k = &cells->of[numbers[i]];
        const size_t at = (size_t)(k->indices - indices) + k->values.shape[0];
        if (!keeps_pair(l, i))
            continue;
        memcpy(x + at * x_width, (char *)l->values.dense + i * x_width, x_width);
        memcpy(y + at * y_width, (char *)l->second.dense + i * y_width, y_width);
        indices[at] =
            l->options.index_origin + (l->options.index_strides ? offset_of(l, l->index_strides, i)
                                       : positions              ? positions[i]
                                                                : (int64_t)i);
        k->second.shape[0] = ++k->values.shape[0];
    }
}

sorted_cells cells_along(const layout *l, uint32_t axes)
{
    sorted_cells cells = {0, 1};
    int64_t cell_strides[SHEAF_MAX_RANK] = {0};
    int64_t position_strides[SHEAF_MAX_RANK] = {0};
    size_t *numbers = scratch(l->count * sizeof *numbers);
    int64_t *positions = scratch(l->count * sizeof *positions);
    for (size_t axis = l->rank, length = 1; axis-- > 0;) {
        size_t *total = axes >> axis & 1 ? &length : &cells.count;
        (axes >> axis & 1 ? position_strides : cell_strides)[axis] = (int64_t)*total;
        *total *= l->shape[axis];
    }
    for (size_t axis = 0; axis < l->rank; axis++)
        if (!(axes >> axis & 1))
            cells.shape[cells.rank++] = l->shape[axis];
    for (size_t i = 0; i < l->count; i++) {
        numbers[i] = (size_t)offset_of(l, cell_strides, i);
        positions[i] = offset_of(l, position_strides, i);
    }
    sort_into(&cells, l, numbers, positions);
    return cells;
}

sorted_cells cells_by_number(const layout *l, const size_t *numbers, size_t count)
{
    sorted_cells cells = {1, count, {count}};
    sort_into(&cells, l, numbers, NULL);
    return cells;
}

static void check_by_oracle(const char *name, kept_elements k, sheaf_type type, number found)
{
    if (strcmp(name, "count") == 0)
        SAME(found, as_type(type, k.values.shape[0]));
    else if (strstr("min max", name))
        SAME(found, as_type(type, oracle_fold(name, k.values)));
    else if (!strstr("top distinct", name))
        SAME(found, oracle_moment(name, k.values, k.second, 1, type));
}

static void check_part(const sheaf_acc *acc, size_t part, kept_elements k, bool asks_oracle,
                       sheaf_view found, sheaf_output expected)
{
    const char *name = sheaf_fn_part_name(sheaf_acc_fn(acc), part);
    const size_t n = k.values.shape[0];
    if (n > 0 && strstr(name, "arg")) {
        set_element(expected.type, expected.data, expected.count++,
                    lowest_index_of(name + strlen("arg"), k));
    } else if (n > 0 || !strstr("min max", name)) {
        OK(sheaf_acc_extract_part(acc, part, &expected));
        if (asks_oracle && n > 0)
            check_by_oracle(name, k, found.type, element(found.type, found.data, 0));
    }
    for (size_t i = 0; i < found.shape[0]; i++)
        SAME(element(found.type, found.data, i),
             i < expected.count ? element(expected.type, expected.data, i) : NAN);
}

void check_cells(const sheaf_fn *fn, sorted_cells cells, sheaf_output results)
{
    enum { MOST_FOR_MPFR = 100 };
    const sheaf_output room = room_for(results.type, results_a_cell(fn));
    const char *next = results.data;
    sheaf_acc *acc = empty_acc(fn);
    size_t seen = 0;
    SAME(results.count, cells.count * room.capacity);
    for (const kept_elements *k = cells.of; k < cells.of + cells.count; k++) {
        sheaf_acc_reset(acc);
        OK(sheaf_acc_add_with(
            NULL, acc, k->values,
            &(sheaf_add_options){sizeof(sheaf_add_options), .second = &k->second}));
        seen += k->values.shape[0];
        for (size_t part = 0; part < sheaf_fn_part_count(fn); part++) {
            const size_t length = sheaf_fn_part_length(fn, part);
            check_part(acc, part, *k, seen <= MOST_FOR_MPFR,
                       sheaf_array(results.type, next, length), room);
            next += length * sheaf_type_size(results.type);
        }
    }
}

size_t results_a_cell(const sheaf_fn *fn)
{
    size_t length = 0;
    for (size_t part = 0; part < sheaf_fn_part_count(fn); part++)
        length += sheaf_fn_part_length(fn, part);
    return length;
}

sheaf_output along_axes(const char *spec, sheaf_view values, uint32_t axes,
                        const sheaf_add_options *options, sheaf_type type)
{
    const sheaf_fn *fn = parsed(spec, values.type);
    size_t count = results_a_cell(fn);
    for (size_t axis = 0; axis < values.rank; axis++)
        count *= axes >> axis & 1 ? 1 : values.shape[axis];
    sheaf_output out = room_for(type, count);
    OK(sheaf_combine_axes(ctx, fn, values, axes, options, &out));
    return out;
}

sheaf_view matrix(sheaf_view values, size_t rows, size_t columns)
{
    assert_int_equal(values.shape[0], rows * columns);
    return sheaf_strided(values.type, values.data, 2, (size_t[]){rows, columns}, NULL);
}

static void free_grid(void *grid) { sheaf_grid_free(grid); }
sheaf_grid *kept_grid(sheaf_grid *grid) { return own(grid, free_grid); }

sheaf_grid *empty_grid(const sheaf_fn *fn, size_t rank, const size_t *shape)
{
    sheaf_grid *grid = NULL;
    OK(sheaf_grid_create(fn, rank, shape, &grid));
    return kept_grid(grid);
}

sheaf_output grid_results(const sheaf_grid *grid, sheaf_type type)
{
    size_t count = results_a_cell(sheaf_grid_fn(grid));
    for (size_t axis = 0; axis < sheaf_grid_rank(grid); axis++)
        count *= sheaf_grid_shape(grid)[axis];
    sheaf_output out = room_for(type, count);
    OK(sheaf_grid_extract(ctx, grid, &out));
    return out;
}

saved encoded_grid(const sheaf_grid *grid)
{
    saved s = {NULL, 0};
    FAILS(SHEAF_ERR_CAPACITY, "takes", sheaf_grid_encode(grid, NULL, 0, &s.size));
    s.bytes = scratch(s.size);
    OK(sheaf_grid_encode(grid, s.bytes, s.size, &s.size));
    return s;
}

sheaf_grid *decoded_grid(saved s)
{
    sheaf_grid *grid = NULL;
    OK(sheaf_grid_decode(NULL, s.bytes, s.size, &grid));
    return kept_grid(grid);
}

void assert_grid_is(const sheaf_grid *grid, saved expected)
{
    const saved s = encoded_grid(grid);
    SAME(s.size, expected.size);
    SAME(memcmp(s.bytes, expected.bytes, s.size) != 0, false);
}
