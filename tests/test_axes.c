/* sheaf_combine_axes, against one accumulator for each cell, and against MPFR. */
#include <float.h>

#include "support/average.h"
#include "support/cells.h"
#include "support/samples.h"
#include "support/tables.h"

static void check_axes(const sheaf_fn *fn, const layout *l, uint32_t axes, sheaf_type type)
{
    const sorted_cells cells = cells_along(l, axes);
    sheaf_output out = room_for(type, cells.count * results_a_cell(fn));
    OK(sheaf_combine_axes(ctx, fn, host_view(l, &l->values), axes, all_options(l), &out));
    check_cells(fn, cells, out);
}

static void any_axes_of_any_layout(void **state)
{
    for (size_t round = 0; round < (has_cpu() ? 1500 : 60); round++) {
        const size_t most = !has_cpu() ? 100 : round % 150 == 0 ? 400000 : 4 << random_below(12);
        const layout *l = random_layout(nth_type(random_bits()), most);
        const sheaf_fn *fn = random_cell_fn(l->values.type);
        const uint32_t axes = (uint32_t)random_below(1 << l->rank);
        if (random_below(2))
            redraw(l, &l->values);
        if (random_below(4) == 0)
            redraw(l, &l->second);
        trying("round %zu: %s of %zu %s, axes %x of %zu", round, sheaf_fn_describe(fn), l->count,
               sheaf_type_name(l->values.type), axes, l->rank);
        check_axes(fn, l, axes,
                   random_below(3)   ? SHEAF_F64
                   : random_below(3) ? SHEAF_F32
                                     : SHEAF_F16);
        test_end(state);
    }
}

/* Each length ends the vector loops at another place. */
static void every_short_length_on_both_axes(void **state)
{
    for (size_t length = 1; length <= 70 && has_cpu(); length++) {
        const sheaf_type type = SHEAF_I32 + length / 2 % 4;
        const size_t rows = 1 + random_below(19);
        void *data = guarded(rows * length * sheaf_type_size(type), true);
        fill(type, length % DISTRIBUTIONS, data, rows * length);
        layout *l = plain_layout(matrix(sheaf_array(type, data, rows * length), rows, length));
        l->masked = length % 3 == 0;
        trying("%zu rows of %zu %s", rows, length, sheaf_type_name(type));
        for (uint32_t axes = 1; axes <= 2; axes++)
            check_axes(parsed(narrow_spec, type), l, axes, SHEAF_F64);
    }
}

/* Rows are presummed if they lie within some binades of one another. These lie on both sides of
 * each such limit, with every bit of their significands in use. */
static void terms_of_any_spread_stay_exact(void **state)
{
    enum { ROWS = 32, COLUMNS = 32, COUNT = ROWS * COLUMNS };
    for (int spread = 0; spread < 120 && has_cpu(); spread++) {
        const sheaf_type type = spread % 4 == 3 ? SHEAF_F32 : SHEAF_F64;
        const int precision = type == SHEAF_F32 ? FLT_MANT_DIG : DBL_MANT_DIG;
        const int binades = type == SHEAF_F32 ? 12 + spread / 4 : spread / 2;
        void *data = scratch(COUNT * sizeof(double));
        for (size_t i = 0; i < COUNT; i++)
            set_element(type, data, i,
                        ldexpl((spread % 3 || random_below(2) ? 1 : -1) *
                                   (2 - ldexpl(1 + 2 * random_below(64), 1 - precision)),
                               random_below(5) ? 0 : -binades));
        const layout *l = plain_layout(matrix(sheaf_array(type, data, COUNT), ROWS, COLUMNS));
        trying("%s, %d binades apart", sheaf_type_name(type), binades);
        for (uint32_t axes = 1; axes <= 2; axes++) {
            const sorted_cells cells = cells_along(l, axes);
            sheaf_grid *grid = empty_grid(parsed("variance,weighted_sum", type), 1, cells.shape);
            sheaf_grid *singly = empty_grid(sheaf_grid_fn(grid), 1, cells.shape);
            int32_t numbers[COUNT];
            for (int32_t i = 0; i < COUNT; i++)
                numbers[i] = axes == 1 ? i % COLUMNS : i / COLUMNS;
            OK(sheaf_grid_add(ctx, grid, host_view(l, &l->values), axes, all_options(l)));
            OK(sheaf_grid_scatter(ctx, singly,
                                  matrix(sheaf_array(SHEAF_I32, numbers, COUNT), ROWS, COLUMNS),
                                  host_view(l, &l->values), all_options(l)));
            assert_grid_is(grid, encoded_grid(singly));
            check_cells(sheaf_grid_fn(grid), cells, grid_results(grid, SHEAF_F64));
        }
    }
}

static sheaf_member_report report_after(const char *spec, sheaf_view values, uint32_t axes)
{
    sheaf_ctx *fresh = context(ctx_spec);
    const sheaf_fn *fn = parsed(spec, values.type);
    sheaf_output out = room_for(SHEAF_F64, values.shape[axes % 2] * results_a_cell(fn));
    OK(sheaf_combine_axes(fresh, fn, values, axes,
                          &(sheaf_add_options){sizeof(sheaf_add_options), .second = &values},
                          &out));
    return report_of(fresh, 0);
}

static void the_strides_and_the_data_choose_the_path(void **state)
{
    enum { ROWS = 90, COLUMNS = 2001, COUNT = ROWS * COLUMNS };
    if (!has_cpu())
        skip();
    const sheaf_view x = matrix(random_view(SHEAF_F64, ORDINARY, COUNT), ROWS, COLUMNS);
    const sheaf_view turned = sheaf_strided(SHEAF_F64, x.data, 2, (size_t[]){COLUMNS, ROWS},
                                            (ptrdiff_t[]){8, (ptrdiff_t)8 * COLUMNS});
    sheaf_member_report report = report_after(narrow_spec, x, 1);
    SAME(report.values_across, COUNT);
    SAME(report.terms_spilled + report.values_in_runs + report.values_in_full_states, 0);
    assert_in_range(report.results_from_digits, 0, COLUMNS / 100);
    report = report_after(narrow_spec, x, 2);
    SAME(report.values_in_runs, COUNT);
    SAME(report.terms_spilled + report.values_across + report.values_in_full_states, 0);
    SAME(report_after("mean", turned, 1).values_in_runs, COUNT);
    SAME(report_after("mean", turned, 2).values_across, COUNT);
    SAME(report_after("mean,top(2)", x, 1).values_in_full_states, COUNT);
    for (uint32_t axes = 1; axes <= 2; axes++) {
        report = report_after(
            "mean", matrix(random_view(SHEAF_F64, ANY_FINITE, COUNT), ROWS, COLUMNS), axes);
        assert_in_range(report.terms_spilled, COUNT / 2, COUNT);
        SAME(report.results_from_digits, axes == 1 ? COLUMNS : ROWS);
    }
}

/* A result on or beside a tie is where an estimate could round the wrong way. */
static void ties_round_to_even_and_only_once(void **state)
{
    static const double sums[][3] = {
        {0x1p53, 1, 0},
        {0x1p53, 3, 0},
        {0x1p53, 1, 0x1p-50},
        {0x1p53, 1, -0x1p-50},
        {0x1p53, -0.5, 0},
        {0x1p53, -0.5, -0x1p-51},
        {0x1p24, 1, 0},
        {0x1p24, 1, 0x1p-60},
        {0x1p24, 3, -0x1p-60},
        {2048, 1, 0x1p-60},
        {0x3p53, 3, 0},
        {0x3p53, 3, 0x1p-49},
        {0x3p53, 9, 0},
        {0x3p24, 3, 0},
        {0x3p24, 3, 0x1p-70},
        {DBL_MAX, 0x1p970, 0},
        {DBL_MAX, DBL_MAX, DBL_MAX},
        {DBL_TRUE_MIN, DBL_TRUE_MIN, 0},
        {-DBL_TRUE_MIN, 0, 0},
        {0x3p-150, 0, 0},
        {0x3p-150, 0x1p-250, 0},
        {-0.0, -0.0, -0.0},
        {1, -1, 0},
        {0.1, 0.1, 0.1},
        {1, 2, 3},
        {1e9 + 1, 1e9 + 2, 1e9 + 3},
        {1, 1, 1 + DBL_EPSILON},
        {1e-160, 2e-160, 4e-160},
        {1e154, -1e154, 0},
        {65504, 16, 0},
    };
    static const sheaf_type types[] = {SHEAF_F64, SHEAF_F32, SHEAF_F16};
    const layout *l =
        plain_layout(matrix(sheaf_array(SHEAF_F64, sums, 3 * COUNT(sums)), COUNT(sums), 3));
    for (size_t i = 0; i < COUNT(types); i++)
        check_axes(parsed("sum,mean,variance,stddev", SHEAF_F64), l, 2, types[i]);
}

static void many_cells_are_written_where_they_belong(void **state)
{
    enum { ROWS = 3, COLUMNS = 70001, COUNT = ROWS * COLUMNS };
    const sheaf_fn *fn = parsed("variance", SHEAF_F64);
    for (distribution d = ORDINARY; d <= ANY_FINITE && has_cpu(); d += ANY_FINITE) {
        double *x = samples(SHEAF_F64, d, COUNT);
        const layout *l = plain_layout(matrix(sheaf_array(SHEAF_F64, x, COUNT), ROWS, COLUMNS));
        const sorted_cells cells = cells_along(l, 1);
        sheaf_output over_the_input = {SHEAF_F64, x + COLUMNS / 2, COLUMNS};
        check_axes(fn, l, 1, SHEAF_F64);
        OK(sheaf_combine_axes(ctx, fn, host_view(l, &l->values), 1, NULL, &over_the_input));
        check_cells(fn, cells, over_the_input);
    }
}

static void what_a_cell_lacks_is_absent(void **state)
{
    static const char spec[] = "count,sum,product,min,argmax,quantiles(3)";
    const sheaf_view x = matrix(I32S(7, -9, 4, 5, -9, -9), 2, 3);
    const sheaf_add_options options = {sizeof options, .fill = &(int32_t){-9}, .index_origin = 10};
    assert_column(along_axes(spec, x, 1, &options, SHEAF_I32),
                  I32S(2, 12, 35, 5, 10, 5, 7, 0, /**/ 0, 0, 1, 0, -1, 0, 0, 0, /**/ 1, 4, 4, 4, 10,
                       4, 0, 0));
    assert_column(along_axes("count,sum,max,argmin,mean", x, 1, &options, SHEAF_F32),
                  F32S(2, 12, 7, 11, 6, /**/ 0, 0, NAN, NAN, NAN, /**/ 1, 4, 4, 10, 4));
    assert_column(along_axes("max,argmin", x, 1, &options, SHEAF_I64), I64S(7, 11, 0, -1, 4, 10));
    assert_column(along_axes("sum(defaults=no)", x, 1, &options, SHEAF_F64), F64S(12, NAN, 4));
    assert_column(
        along_axes("sum,max", matrix(sheaf_array(SHEAF_F64, NULL, 0), 0, 2), 1, NULL, SHEAF_F64),
        F64S(0, NAN, 0, NAN));
    SAME(along_axes("sum", matrix(sheaf_array(SHEAF_F64, NULL, 0), 0, 2), 2, NULL, SHEAF_F64).count,
         0);
}

static void a_mask_and_a_weight_are_broadcast(void **state)
{
    const size_t shape[] = {2, 2, 3};
    const float field[] = {1, 2, NAN, 4, 5, 6, 11, 12, NAN, 14, 15, 16};
    const sheaf_view land =
        sheaf_strided(SHEAF_U8, "\0\0\1\1\0\0", 3, shape, (ptrdiff_t[]){0, 3, 1});
    const sheaf_view area =
        sheaf_strided(SHEAF_I16, (int16_t[]){1, 3}, 3, shape, (ptrdiff_t[]){0, 2, 0});
    const sheaf_add_options options = {sizeof options, &land, &area, .invert_mask = 1};
    assert_column(along_axes("weighted_mean", sheaf_strided(SHEAF_F32, field, 3, shape, NULL), 6,
                             &options, SHEAF_F64),
                  F64S(4.5, 14.5));
}

static void integer_sums_are_whole_or_an_error(void **state)
{
    const sheaf_view x = matrix(I64S(INT64_MAX, 1LL << 53, -1, 1, 1, 2), 3, 2);
    sheaf_output out = room_for(SHEAF_I64, 3);
    assert_column(along_axes("sum", x, 1, NULL, SHEAF_I64), I64S(INT64_MAX, (1LL << 53) + 3));
    FAILS(SHEAF_ERR_OVERFLOW, "does not fit",
          sheaf_combine_axes(ctx, parsed("sum", SHEAF_I64), x, 2, NULL, &out));
    assert_memory_equal(out.data, scratch(24), 24);
}

static void a_users_function_takes_the_general_path(void **state)
{
    static average_settings settings;
    const sheaf_view x = matrix(I32S(1, 2, 3, 4, 5, 9), 2, 3);
    sheaf_output out = room_for(SHEAF_F64, 3);
    if (!has_cpu())
        skip();
    OK(sheaf_combine_axes(ctx, average_fn(&settings), x, 1, NULL, &out));
    assert_column(out, F64S(2.5, 3.5, 6));
    settings.fault = ADD_FAILS;
    FAILS(SHEAF_ERR_CALLBACK, "", sheaf_combine_axes(ctx, average_fn(&settings), x, 2, NULL, &out));
    assert_column(out, F64S(2.5, 3.5, 6));
    assert_int_equal(settings.live_states, 0);
}

static void bad_arguments_are_named(void **state)
{
    const sheaf_fn *mean = parsed("mean", SHEAF_F64);
    const sheaf_view x = matrix(F64S(1, 2, 3, 4, 5, 6), 2, 3);
    const sheaf_view flags = matrix(I32S(1, 1, 1, 1, 1, 1), 3, 2);
    const sheaf_view vast =
        sheaf_strided(SHEAF_F64, x.data, 2, (size_t[]){1 << 21, 1 << 20}, (ptrdiff_t[]){0, 0});
    sheaf_output out = room_for(SHEAF_F64, 2);
    FAILS(SHEAF_ERR_ARGUMENT, "no axis 2", sheaf_combine_axes(ctx, mean, x, 5, NULL, &out));
    FAILS(SHEAF_ERR_ARGUMENT, "no axis 31", sheaf_combine_axes(ctx, mean, x, 1U << 31, NULL, &out));
    FAILS(SHEAF_ERR_ARGUMENT, "2^40", sheaf_combine_axes(ctx, mean, vast, 0, NULL, &out));
    FAILS(SHEAF_ERR_ARGUMENT, "the mask has 3",
          sheaf_combine_axes(ctx, mean, x, 2,
                             &(sheaf_add_options){sizeof(sheaf_add_options), &flags}, &out));
    FAILS(SHEAF_ERR_ARGUMENT, "i32",
          sheaf_combine_axes(ctx, mean, x, 2, NULL, &(sheaf_output){SHEAF_I32, out.data, 2}));
    FAILS(SHEAF_ERR_CAPACITY, "needs 3", sheaf_combine_axes(ctx, mean, x, 1, NULL, &out));
    SAME(out.count, 3);
    assert_memory_equal(out.data, scratch(16), 16);
}

RUN_TESTS(TEST(any_axes_of_any_layout), TEST(every_short_length_on_both_axes),
          TEST(terms_of_any_spread_stay_exact), TEST(the_strides_and_the_data_choose_the_path),
          TEST(ties_round_to_even_and_only_once), TEST(many_cells_are_written_where_they_belong),
          TEST(what_a_cell_lacks_is_absent), TEST(a_mask_and_a_weight_are_broadcast),
          TEST(integer_sums_are_whole_or_an_error), TEST(a_users_function_takes_the_general_path),
          TEST(bad_arguments_are_named))
