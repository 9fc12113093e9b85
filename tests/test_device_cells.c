/* Axes and grids of data that is already on the device. */
#include <pthread.h>

#include "support/caller.h"
#include "support/cells.h"
#include "support/samples.h"
#include "support/tables.h"

static layout *hard_layout(size_t most)
{
    layout *l = random_layout(nth_type(random_bits()), most);
    if (random_below(2))
        redraw(l, &l->values);
    if (random_below(8) == 0)
        redraw(l, &l->second);
    return l;
}

static sheaf_type random_output_type(void)
{
    return random_below(3) ? SHEAF_F64 : random_below(4) ? SHEAF_F32 : SHEAF_F16;
}

/* Short batches cut rows and blocks, and little scratch cuts the cells into slabs. */
static void any_axes_of_any_layout_to_either_memory(void **state)
{
    sheaf_ctx *cramped = kept_ctx(new_callers_ctx("batch=100,scratch=1048576"));
    for (size_t round = 0; round < 240; round++) {
        const layout *l = hard_layout(round % 40 < 2 ? 40000 : 4 << random_below(10));
        const sheaf_fn *fn =
            l->count > 100 ? parsed(narrow_spec, l->values.type) : random_cell_fn(l->values.type);
        const uint32_t axes = (uint32_t)random_below(1 << l->rank);
        const sorted_cells cells = cells_along(l, axes);
        const sheaf_view x = resident_strided(l, &l->values);
        sheaf_ctx *on = round % 2 ? cramped : callers_ctx();
        sheaf_output out = room_for(random_output_type(), cells.count * results_a_cell(fn));
        const device_results results = device_room_for(random_output_type(), out.capacity);
        trying("round %zu: %s of %zu %s, axes %x of %zu", round, sheaf_fn_describe(fn), l->count,
               sheaf_type_name(x.type), axes, l->rank);
        OK(sheaf_combine_axes(on, fn, x, axes, options_anywhere(l), &out));
        check_cells(fn, cells, out);
        OK(sheaf_combine_axes_to(on, fn, x, axes, options_anywhere(l), results.view));
        check_cells(fn, cells, read_back(results));
    }
}

static void slabs_are_cut_along_several_axes(void **state)
{
    enum { COUNT = 2 * 3 * 5 * 2000 };
    const sheaf_view x = sheaf_strided(SHEAF_F32, samples(SHEAF_F32, ORDINARY, COUNT), 4,
                                       (size_t[]){2, 3, 5, 2000}, NULL);
    const sheaf_fn *fn = parsed("variance,argmax", SHEAF_F32);
    const device_results results = device_room_for(SHEAF_F64, (size_t)COUNT / 3 * 2);
    OK(sheaf_combine_axes_to(kept_ctx(new_callers_ctx("scratch=1048576")), fn, resident(x), 2, NULL,
                             results.view));
    check_cells(fn, cells_along(plain_layout(x), 2), read_back(results));
}

static void any_layout_is_scattered(void **state)
{
    static const sheaf_type types[] = {SHEAF_I32, SHEAF_I64, SHEAF_U16, SHEAF_U64};
    sheaf_ctx *cramped = kept_ctx(new_callers_ctx("batch=100"));
    for (size_t round = 0; round < 100; round++) {
        const layout *l = hard_layout(4 << random_below(11));
        const sheaf_type type = types[random_below(COUNT(types))];
        const size_t count = 1 + random_below(1 << random_below(9));
        size_t *numbers = scratch(l->count * sizeof *numbers);
        void *given = scratch(l->count * sheaf_type_size(type));
        for (size_t i = 0; i < l->count; i++) {
            numbers[i] = random_below(count);
            set_element(type, given, i, keeps_pair(l, i) ? (number)numbers[i] : -1);
        }
        const sheaf_view cells = sheaf_strided(type, given, l->rank, l->shape, NULL);
        sheaf_grid *grid = empty_grid(parsed(narrow_spec, l->values.type), 1, &count);
        trying("round %zu: %zu %s into %zu cells", round, l->count, sheaf_type_name(l->values.type),
               count);
        OK(sheaf_grid_scatter(round % 2 ? cramped : callers_ctx(), grid,
                              random_below(4) ? resident(cells) : cells,
                              resident_strided(l, &l->values), options_anywhere(l)));
        check_cells(sheaf_grid_fn(grid), cells_by_number(l, numbers, count),
                    grid_results(grid, SHEAF_F64));
    }
}

static void more_spills_than_there_is_room_for_stay_exact(void **state)
{
    enum { ROWS = 100, COLUMNS = 300, COUNT = ROWS * COLUMNS };
    const sheaf_view x = matrix(random_view(SHEAF_F64, ANY_FINITE, COUNT), ROWS, COLUMNS);
    int32_t *numbers = scratch(COLUMNS * sizeof *numbers);
    const sheaf_view cells = sheaf_strided(SHEAF_I32, numbers, 2, x.shape, (ptrdiff_t[]){0, 4});
    const sheaf_fn *fn = parsed("sum,variance,argmin", SHEAF_F64);
    sheaf_grid *grids[] = {empty_grid(fn, 1, &(size_t){COLUMNS}),
                           empty_grid(fn, 1, &(size_t){COLUMNS})};
    sheaf_ctx *on = kept_ctx(new_callers_ctx("scratch=1048576"));
    for (int32_t i = 0; i < COLUMNS; i++)
        numbers[i] = i / 2;
    for (size_t i = 0; i < 2; i++) {
        OK(sheaf_grid_add(i ? NULL : on, grids[i], i ? x : resident(x), 1, NULL));
        OK(sheaf_grid_scatter(i ? NULL : on, grids[i], cells, i ? x : resident(x), NULL));
    }
    assert_grid_is(grids[0], encoded_grid(grids[1]));
    assert_true(report_of(on, 0).bytes_from_device > 1048576);
}

enum { STEPS = 20, CELLS = 3000 };

/* Some cells are dry, some are NaN, and some never change. */
static void a_run_moves_only_status_words(void **state)
{
    const sheaf_fn *fn = parsed("count,mean,variance,stddev,min,argmax", SHEAF_F64);
    double *fields = samples(SHEAF_F64, ORDINARY, (size_t)STEPS * CELLS);
    uint8_t *wet = scratch(CELLS);
    for (size_t i = 0; i < (size_t)STEPS * CELLS; i++) {
        fields[i] = i % CELLS % 7 == 0 ? 273.15 : i % CELLS % 11 == 0 ? NAN : fields[i];
        wet[i % CELLS] = i % CELLS % 5 != 0;
    }
    const sheaf_view masks[] = {resident(sheaf_array(SHEAF_U8, wet, CELLS)),
                                sheaf_array(SHEAF_U8, wet, CELLS)};
    sheaf_grid *grids[] = {empty_grid(fn, 1, &(size_t){CELLS}),
                           empty_grid(fn, 1, &(size_t){CELLS})};
    sheaf_ctx *on = new_callers_ctx("");
    for (int64_t step = 0; step < STEPS; step++) {
        const sheaf_view x = sheaf_array(SHEAF_F64, fields + step * CELLS, CELLS);
        for (size_t i = 0; i < 2; i++)
            OK(sheaf_grid_add(
                i ? NULL : on, grids[i], i ? x : resident(x), 0,
                &(sheaf_add_options){sizeof(sheaf_add_options), &masks[i], .index_origin = step}));
    }
    for (sheaf_type type = SHEAF_F32; type <= SHEAF_F64; type++) {
        const sheaf_output expected = grid_results(grids[1], type);
        const device_results results = device_room_for(type, expected.count);
        OK(sheaf_grid_extract_to(on, grids[0], results.view));
        assert_memory_equal(read_back(results).data, expected.data,
                            expected.count * sheaf_type_size(type));
    }
    SAME(report_of(on, 0).bytes_to_device, 0);
    SAME(report_of(on, 0).bytes_from_device, 8 * (STEPS + 2));
    assert_true(sheaf_grid_memory(grids[0]) > 2 * sheaf_grid_memory(grids[1]));
    sheaf_ctx_free(on);
    assert_grid_is(grids[0], encoded_grid(grids[1]));
}

static void cells_stay_when_the_host_must_round_them(void **state)
{
    sheaf_ctx *on = kept_ctx(new_callers_ctx(""));
    sheaf_grid *grid = empty_grid(parsed("mean", SHEAF_F64), 0, NULL);
    const device_results results = device_room_for(SHEAF_F64, 1);
    OK(sheaf_grid_add(on, grid, resident(F64S(0x1p-500)), 1, NULL));
    OK(sheaf_grid_extract_to(on, grid, results.view));
    assert_column(read_back(results), F64S(0x1p-500));
    SAME(report_of(on, 0).bytes_to_device, 8);
    OK(sheaf_grid_add(on, grid, resident(F64S(-0x1p-500, 3)), 1, NULL));
    OK(sheaf_grid_extract_to(on, grid, results.view));
    assert_column(read_back(results), F64S(1));
    SAME(report_of(on, 0).bytes_to_device, 8);
}

static void the_host_and_two_devices_take_turns(void **state)
{
    const sheaf_fn *fn = parsed("sum,sum(mode=fast),argmax", SHEAF_F64);
    sheaf_ctx *const turns[] = {callers_ctx(), NULL, callers_ctx(), ctx, ctx, callers_ctx()};
    sheaf_grid *grid = empty_grid(fn, 1, &(size_t){2});
    sheaf_grid *other = empty_grid(fn, 1, &(size_t){2});
    const device_results results = device_room_for(SHEAF_F64, 6);
    for (size_t step = 0; step < COUNT(turns); step++)
        OK(sheaf_grid_add(
            turns[step], grid, F64S(1 << step, step % 4), 0,
            &(sheaf_add_options){sizeof(sheaf_add_options), .index_origin = (int64_t)step}));
    OK(sheaf_grid_extract_to(callers_ctx(), grid, results.view));
    assert_column(read_back(results), F64S(63, 63, 5, 7, 7, 3));
    OK(sheaf_grid_add(ctx, other, F64S(64, 1), 0, NULL));
    OK(sheaf_grid_add(ctx, grid, F64S(1, 1), 0, NULL));
    OK(sheaf_grid_merge(grid, other));
    assert_column(grid_results(grid, SHEAF_F64), F64S(128, 128, 0, 9, 9, 3));
}

static void integer_results_are_checked_against_their_type(void **state)
{
    const sheaf_view x = resident(matrix(ARRAY(SHEAF_U64, uint64_t, 200, UINT64_MAX, 55, 1), 2, 2));
    const sheaf_view small = resident(matrix(I32S(200, -1, 55, 1), 2, 2));
    const device_results wide = device_room_for(SHEAF_U64, 4);
    const device_results narrow = device_room_for(SHEAF_U8, 4);
    OK(sheaf_combine_axes_to(callers_ctx(), parsed("max,argmin", SHEAF_U64), x, 1, NULL,
                             wide.view));
    assert_column(read_back(wide), ARRAY(SHEAF_U64, uint64_t, 200, 1, UINT64_MAX, 1));
    OK(sheaf_combine_axes_to(callers_ctx(), parsed("sum,count", SHEAF_I32), small, 1, NULL,
                             narrow.view));
    assert_column(read_back(narrow), I32S(255, 2, 0, 2));
    FAILS(SHEAF_ERR_OVERFLOW, "u8",
          sheaf_combine_axes_to(callers_ctx(), parsed("min,max", SHEAF_I32), small, 1, NULL,
                                narrow.view));
    FAILS(SHEAF_ERR_OVERFLOW, "u64",
          sheaf_combine_axes_to(callers_ctx(), parsed("sum", SHEAF_U64), x, 1, NULL, wide.view));
}

static void an_error_names_its_cause_and_changes_nothing(void **state)
{
    sheaf_ctx *on = callers_ctx();
    const sheaf_fn *fn = parsed("mean", SHEAF_F64);
    sheaf_grid *grid = empty_grid(fn, 1, &(size_t){2});
    const sheaf_view x = resident(F64S(1, 0x1p-900, 0x1p900));
    const device_results results = device_room_for(SHEAF_F64, 2);
    OK(sheaf_grid_scatter(on, grid, resident(I32S(1, 0)), resident(F64S(2, 4)), NULL));
    FAILS(SHEAF_ERR_ARGUMENT, "number 2 is out of range",
          sheaf_grid_scatter(on, grid, resident(I32S(2, 1, 1)), x, NULL));
    FAILS(SHEAF_ERR_ARGUMENT, "number -3 is out",
          sheaf_grid_scatter(on, grid, resident(I32S(0, -3, 0)), x, NULL));
    FAILS(SHEAF_ERR_CAPACITY, "needs 2",
          sheaf_grid_extract_to(on, grid, device_room_for(SHEAF_F64, 1).view));
    FAILS(SHEAF_ERR_ARGUMENT, "sheaf_cuda_array", sheaf_grid_extract_to(on, grid, F64S(0, 0)));
    FAILS(SHEAF_ERR_ARGUMENT, "i32",
          sheaf_grid_extract_to(on, grid, device_room_for(SHEAF_I32, 2).view));
    FAILS(SHEAF_ERR_ARGUMENT, "needs a context", sheaf_grid_extract_to(NULL, grid, results.view));
    FAILS(SHEAF_ERR_ARGUMENT, "needs a context", sheaf_grid_add(NULL, grid, results.view, 0, NULL));
    FAILS(SHEAF_ERR_ARGUMENT, "overlap the values",
          sheaf_combine_axes_to(on, fn, results.view, 0, NULL, results.view));
    FAILS(SHEAF_ERR_UNSUPPORTED, "only into narrow cells",
          sheaf_grid_scatter(on, empty_grid(parsed("top(1)", SHEAF_F64), 0, NULL), I32S(0, 0, 0), x,
                             NULL));
    OK(sheaf_grid_extract_to(on, grid, results.view));
    assert_column(read_back(results), F64S(4, 2));
    assert_column(grid_results(grid, SHEAF_F64), F64S(4, 2));
    SAME(report_of(on, 0).failures, 0);
}

static void *read_last_cell(void *grid)
{
    double results[CELLS];
    const sheaf_status status =
        sheaf_grid_extract(NULL, grid, &(sheaf_output){SHEAF_F64, results, CELLS});
    return status == SHEAF_OK && results[CELLS - 1] == 7 && sheaf_grid_memory(grid) > 0 ? grid
                                                                                        : NULL;
}

static void readers_may_race_to_bring_cells_home(void **state)
{
    sheaf_grid *grid = empty_grid(parsed("sum", SHEAF_F64), 1, &(size_t){CELLS});
    pthread_t readers[4];
    OK(sheaf_grid_add(ctx, grid,
                      sheaf_strided(SHEAF_F64, &(double){7}, 1, &(size_t){CELLS}, &(ptrdiff_t){0}),
                      0, NULL));
    for (size_t i = 0; i < COUNT(readers); i++)
        assert_int_equal(pthread_create(&readers[i], NULL, read_last_cell, grid), 0);
    for (size_t i = 0; i < COUNT(readers); i++) {
        void *answer = NULL;
        pthread_join(readers[i], &answer);
        assert_ptr_equal(answer, grid);
    }
}

RUN_TESTS(TEST(cells_stay_when_the_host_must_round_them),
          TEST(any_axes_of_any_layout_to_either_memory), TEST(slabs_are_cut_along_several_axes),
          TEST(any_layout_is_scattered), TEST(more_spills_than_there_is_room_for_stay_exact),
          TEST(a_run_moves_only_status_words), TEST(the_host_and_two_devices_take_turns),
          TEST(integer_results_are_checked_against_their_type),
          TEST(an_error_names_its_cause_and_changes_nothing),
          TEST(readers_may_race_to_bring_cells_home))
