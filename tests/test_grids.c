/* Grids: adding, scattering, merging and restarting. */
#include "support/average.h"
#include "support/cells.h"
#include "support/samples.h"
#include "support/tables.h"

static layout *hard_layout(size_t round)
{
    const size_t most = !has_cpu() ? 100 : round % 100 == 0 ? 300000 : 4 << random_below(11);
    layout *l = random_layout(nth_type(random_bits()), most);
    if (random_below(2))
        redraw(l, &l->values);
    return l;
}

/* Leaves valid about half of the elements that were, and then the other half. */
static sheaf_add_options *halves_of(const layout *l)
{
    const size_t size = (l->options.first_valid_bit + l->count + 7) / 8;
    sheaf_add_options *halves = scratch(2 * sizeof *halves);
    uint8_t *bits = samples(SHEAF_U8, ANY_FINITE, 2 * size);
    for (size_t i = 0; i < size; i++) {
        const uint8_t valid = l->options.valid_bits ? l->options.valid_bits[i] : UINT8_MAX;
        bits[size + i] = valid & ~bits[i];
        bits[i] &= valid;
    }
    for (size_t half = 0; half < 2; half++) {
        halves[half] = *all_options(l);
        halves[half].valid_bits = bits + half * size;
    }
    return halves;
}

static void check_grid(const sheaf_grid *grid, sorted_cells cells)
{
    sheaf_output counts = room_for(SHEAF_I64, cells.count);
    check_cells(sheaf_grid_fn(grid), cells,
                grid_results(grid, random_below(4) ? SHEAF_F64 : SHEAF_F32));
    OK(sheaf_grid_counts(grid, &counts));
    for (size_t cell = 0; cell < cells.count; cell++)
        SAME(element(SHEAF_I64, counts.data, cell), cells.of[cell].values.shape[0]);
}

static void any_split_of_any_layout_gives_the_same_bytes(void **state)
{
    for (size_t round = 0; round < (has_cpu() ? 600 : 30); round++) {
        const layout *l = hard_layout(round);
        const sheaf_view x = host_view(l, &l->values);
        const sheaf_fn *fn = random_cell_fn(x.type);
        const uint32_t axes = random_below(3) ? (uint32_t)random_below(1 << l->rank) : 0;
        const sorted_cells cells = cells_along(l, axes);
        const sheaf_add_options *halves = halves_of(l);
        sheaf_grid *whole = empty_grid(fn, cells.rank, cells.shape);
        sheaf_grid *first = empty_grid(fn, cells.rank, cells.shape);
        sheaf_grid *second = empty_grid(fn, cells.rank, cells.shape);
        trying("round %zu: %s of %zu %s, axes %x of %zu", round, sheaf_fn_describe(fn), l->count,
               sheaf_type_name(x.type), axes, l->rank);
        OK(sheaf_grid_add(ctx, whole, x, axes, all_options(l)));
        check_grid(whole, cells);

        OK(sheaf_grid_add(ctx, first, x, axes, &halves[0]));
        OK(sheaf_grid_add(ctx, second, x, axes, &halves[1]));
        OK(sheaf_grid_merge(second, first));
        first = random_below(2) ? first : decoded_grid(encoded_grid(first));
        OK(sheaf_grid_add(ctx, first, x, axes, &halves[1]));
        assert_grid_is(first, encoded_grid(whole));
        assert_grid_is(second, encoded_grid(whole));

        sheaf_grid_reset(first);
        OK(sheaf_grid_add(ctx, first, x, axes, all_options(l)));
        assert_grid_is(first, encoded_grid(whole));
        test_end(state);
    }
}

static void values_scatter_to_few_cells_or_among_many(void **state)
{
    static const sheaf_type types[] = {SHEAF_I32, SHEAF_I64, SHEAF_U16, SHEAF_U64};
    for (size_t round = 0; round < 300 && has_cpu(); round++) {
        const layout *l = hard_layout(round);
        const sheaf_view x = host_view(l, &l->values);
        const sheaf_type type = types[random_below(COUNT(types))];
        const size_t count = 1 + random_below(1 << random_below(14));
        size_t *numbers = scratch(l->count * sizeof *numbers);
        void *given = scratch(l->count * sheaf_type_size(type));
        for (size_t i = 0; i < l->count; i++) {
            numbers[i] = i > 0 && random_below(2) ? numbers[i - 1] : random_below(count);
            set_element(type, given, i, keeps_pair(l, i) ? (number)numbers[i] : -1);
        }
        const sheaf_view cells = sheaf_strided(type, given, l->rank, l->shape, NULL);
        const sheaf_add_options *halves = halves_of(l);
        sheaf_ctx *on = context(ctx_spec);
        sheaf_grid *grid = empty_grid(random_cell_fn(x.type), 1, &count);
        trying("round %zu: %s of %zu %s into %zu cells", round,
               sheaf_fn_describe(sheaf_grid_fn(grid)), l->count, sheaf_type_name(x.type), count);
        for (size_t half = 0; half < 2; half++)
            OK(sheaf_grid_scatter(on, grid, cells, x, &halves[half]));
        check_grid(grid, cells_by_number(l, numbers, count));
        const sheaf_member_report report = report_of(on, 0);
        SAME(report.values_scattered + report.values_in_runs + report.values_in_full_states,
             elements_kept(l).values.shape[0]);
        test_end(state);
    }
}

enum { STEPS = 12, ROWS = 21, COLUMNS = 45, CELLS = ROWS * COLUMNS };

typedef struct block {
    size_t origin[2], shape[2];
} block;

/* The steps from `begin` to `end`, for one block of the domain. */
static void run_steps(sheaf_grid *grid, const double *fields, const uint8_t *wet, block b,
                      int64_t begin, int64_t end)
{
    const size_t corner = b.origin[0] * COLUMNS + b.origin[1];
    const sheaf_view mask =
        sheaf_strided(SHEAF_U8, wet + corner, 2, b.shape, (ptrdiff_t[]){COLUMNS, 1});
    for (int64_t step = begin; step < end; step++)
        OK(sheaf_grid_add(
            ctx, grid,
            sheaf_strided(SHEAF_F64, fields + step * CELLS + corner, 2, b.shape,
                          (ptrdiff_t[]){sizeof(double[COLUMNS]), 8}),
            0, &(sheaf_add_options){sizeof(sheaf_add_options), &mask, .index_origin = step}));
}

static void a_restart_on_other_blocks_gives_the_same_bits(void **state)
{
    static const char *const specs[] = {"mean,variance,argmax", "quantiles(3),sum"};
    const block all = {{0, 0}, {ROWS, COLUMNS}};
    const block before[] = {{{0, 0}, {8, COLUMNS}}, {{8, 0}, {ROWS - 8, COLUMNS}}};
    const block after[] = {{{0, 0}, {ROWS, 17}}, {{0, 17}, {ROWS, COLUMNS - 17}}};
    const uint8_t *wet = samples(SHEAF_U8, FEW_VALUES, CELLS);
    for (distribution d = 0; d < DISTRIBUTIONS; d++) {
        const double *fields = samples(SHEAF_F64, d, (size_t)STEPS * CELLS);
        const sheaf_fn *fn = parsed(specs[d % 3 == 2 && has_cpu()], SHEAF_F64);
        sheaf_grid *unbroken = empty_grid(fn, 2, all.shape);
        sheaf_grid *gathered = empty_grid(fn, 2, all.shape);
        saved files[2];
        run_steps(unbroken, fields, wet, all, 0, STEPS);
        for (size_t i = 0; i < 2; i++) {
            sheaf_grid *own = empty_grid(fn, 2, before[i].shape);
            run_steps(own, fields, wet, before[i], 0, 5);
            files[i] = encoded_grid(own);
        }
        for (const block *b = after; b < after + 2; b++) {
            sheaf_grid *own = empty_grid(fn, 2, b->shape);
            for (size_t i = 0; i < 2; i++)
                OK(sheaf_grid_merge_box(own, before[i].origin, decoded_grid(files[i]), b->origin,
                                        (size_t[]){before[i].shape[0], b->shape[1]}));
            run_steps(own, fields, wet, *b, 5, STEPS);
            OK(sheaf_grid_merge_box(gathered, b->origin, own, NULL, b->shape));
        }
        trying("distribution %d", d);
        assert_grid_is(gathered, encoded_grid(unbroken));
    }
}

static void fields_added_in_turn_equal_their_time_axis(void **state)
{
    enum { LONG = 140003 }; /* which threads share */
    for (distribution d = 0; d < DISTRIBUTIONS && has_cpu(); d++) {
        const sheaf_type type = d % 2 ? SHEAF_F64 : SHEAF_F32;
        const size_t cells = d == ANY_FINITE ? LONG : CELLS;
        const size_t steps = cells == LONG ? 3 : 40;
        const sheaf_view x = random_view(type, d, steps * cells);
        sheaf_ctx *on = context(ctx_spec);
        sheaf_grid *grid = empty_grid(parsed("variance,argmin", type), 1, &cells);
        for (size_t step = 0; step < steps; step++)
            OK(sheaf_grid_add(
                on, grid,
                sheaf_array(type, (const char *)x.data + step * cells * sheaf_type_size(type),
                            cells),
                0, &(sheaf_add_options){sizeof(sheaf_add_options), .index_origin = (int64_t)step}));
        check_grid(grid, cells_along(plain_layout(matrix(x, steps, cells)), 1));
        SAME(report_of(on, 0).values_across, steps * cells);
        if (d == ORDINARY || d == ANY_FINITE)
            SAME(report_of(on, 0).terms_spilled > 0, d == ANY_FINITE);
    }
}

static void a_part_comes_alone_in_any_type(void **state)
{
    sheaf_grid *grid = empty_grid(parsed("mean,argmax,sum", SHEAF_U8), 1, &(size_t){2});
    sheaf_output out = room_for(SHEAF_U16, 2);
    OK(sheaf_grid_add(ctx, grid, matrix(ARRAY(SHEAF_U8, uint8_t, 200, 1, 255, 0), 2, 2), 1, NULL));
    OK(sheaf_grid_extract_part(ctx, grid, 2, &out));
    assert_column(out, I32S(455, 1));
    OK(sheaf_grid_extract_part(ctx, grid, 1, &out));
    assert_column(out, I32S(1, 0));
    FAILS(SHEAF_ERR_ARGUMENT, "u16", sheaf_grid_extract_part(ctx, grid, 0, &out));
    FAILS(SHEAF_ERR_ARGUMENT, "part 3", sheaf_grid_extract_part(ctx, grid, 3, &out));
    FAILS(SHEAF_ERR_OVERFLOW, "u8",
          sheaf_grid_extract_part(ctx, grid, 2, &(sheaf_output){SHEAF_U8, out.data, 2}));
    assert_column(out, I32S(1, 0));
}

static void users_functions_need_no_coder(void **state)
{
    static average_settings settings;
    sheaf_custom_definition average = average_definition(&settings);
    const sheaf_view x = matrix(I32S(1, 2, 3, 4, 5, 9), 2, 3);
    for (size_t has_coder = 2; has_coder-- > 0 && has_cpu();
         average.encode = NULL, average.decode = NULL) {
        sheaf_fn *fn = NULL;
        sheaf_grid *copy = NULL;
        OK(sheaf_fn_custom(&average, &fn));
        sheaf_grid *grid = empty_grid(kept_fn(fn), 1, &(size_t){3});
        sheaf_grid *other = empty_grid(fn, 1, &(size_t){3});
        OK(sheaf_grid_add(ctx, grid, x, 1, NULL));
        OK(sheaf_grid_scatter(ctx, other, I32S(2, 0), I32S(3, 10), NULL));
        OK(sheaf_grid_merge(grid, other));
        settings.fault = MERGE_FAILS;
        FAILS(SHEAF_ERR_CALLBACK, "", sheaf_grid_add(ctx, grid, x, 1, NULL));
        settings.fault = NO_FAULT;
        assert_column(grid_results(grid, SHEAF_F64), F64S(5, 3.5, 5));
        if (has_coder) {
            const saved s = encoded_grid(grid);
            OK(sheaf_grid_decode(fn, s.bytes, s.size, &copy));
            assert_column(grid_results(kept_grid(copy), SHEAF_F64), F64S(5, 3.5, 5));
        } else {
            FAILS(SHEAF_ERR_UNSUPPORTED, "", sheaf_grid_encode(grid, NULL, 0, &(size_t){0}));
        }
        test_end(state);
        assert_int_equal(settings.live_states, 0);
    }
}

static void a_count_stops_at_its_limit(void **state)
{
    sheaf_grid *grid = empty_grid(parsed("count,mean", SHEAF_F64), 0, NULL);
    const sheaf_view one = sheaf_strided(SHEAF_F64, &(double){0.1}, 0, NULL, NULL);
    OK(sheaf_grid_add(ctx, grid, one, 0, NULL));
    for (int doubling = 0; doubling < 62; doubling++) {
        OK(sheaf_grid_merge(grid, decoded_grid(encoded_grid(grid))));
        OK(sheaf_grid_add(ctx, grid, one, 0, NULL));
    }
    const saved full = encoded_grid(grid);
    FAILS(SHEAF_ERR_OVERFLOW, "2^63", sheaf_grid_add(ctx, grid, one, 0, NULL));
    FAILS(SHEAF_ERR_OVERFLOW, "2^63", sheaf_grid_merge(grid, decoded_grid(full)));
    assert_grid_is(grid, full);
    assert_column(grid_results(grid, SHEAF_F64), F64S(0x1p63, 0.1));
}

static void an_error_names_its_cause_and_changes_nothing(void **state)
{
    static const char *const specs[] = {"mean", "quantiles(2)"};
    const sheaf_view x = matrix(F64S(1, 2, 3, 4, 5, 6), 2, 3);
    for (size_t i = 0; i < COUNT(specs); i++) {
        const sheaf_fn *fn = parsed(specs[i], SHEAF_F64);
        sheaf_grid *grid = empty_grid(fn, 2, x.shape);
        sheaf_grid *other = empty_grid(fn, 2, (size_t[]){3, 2});
        OK(sheaf_grid_add(ctx, grid, x, 0, NULL));
        const saved before = encoded_grid(grid);
        FAILS(SHEAF_ERR_ARGUMENT, "has rank 1", sheaf_grid_add(ctx, grid, x, 1, NULL));
        FAILS(SHEAF_ERR_ARGUMENT, "no axis 2", sheaf_grid_add(ctx, grid, x, 4, NULL));
        FAILS(SHEAF_ERR_ARGUMENT, "3 cells along axis 0", sheaf_grid_add(ctx, other, x, 0, NULL));
        FAILS(SHEAF_ERR_ARGUMENT, "integers, not f64", sheaf_grid_scatter(ctx, grid, x, x, NULL));
        FAILS(SHEAF_ERR_ARGUMENT, "cell numbers has 1",
              sheaf_grid_scatter(ctx, grid, I32S(0), F64S(1, 2), NULL));
        FAILS(has_cpu() || i == 0 ? SHEAF_ERR_ARGUMENT : SHEAF_ERR_UNSUPPORTED,
              has_cpu() || i == 0 ? "6 is out of range" : "only into narrow cells",
              sheaf_grid_scatter(ctx, grid, I32S(0, 6), F64S(1, 2), NULL));
        FAILS(SHEAF_ERR_ARGUMENT, "-1 is out of range",
              sheaf_grid_scatter(NULL, grid, I64S(5, -1), F64S(1, 2), NULL));
        FAILS(SHEAF_ERR_ARGUMENT, "itself", sheaf_grid_merge(grid, grid));
        FAILS(SHEAF_ERR_MISMATCH, "3 cells along axis 0", sheaf_grid_merge(grid, other));
        FAILS(SHEAF_ERR_MISMATCH, "rank 1",
              sheaf_grid_merge(grid, empty_grid(fn, 1, &(size_t){6})));
        FAILS(SHEAF_ERR_MISMATCH, "sum",
              sheaf_grid_merge(grid, empty_grid(parsed("sum", SHEAF_F64), 2, x.shape)));
        FAILS(SHEAF_ERR_ARGUMENT, "the other grid has 2",
              sheaf_grid_merge_box(grid, NULL, other, NULL, x.shape));
        FAILS(SHEAF_ERR_ARGUMENT, "the grid has 3",
              sheaf_grid_merge_box(grid, (size_t[]){0, SIZE_MAX}, other, NULL, (size_t[]){1, 2}));
        FAILS(SHEAF_ERR_CAPACITY, "needs 6", sheaf_grid_counts(grid, &(sheaf_output){SHEAF_I64}));
        FAILS(SHEAF_ERR_MISMATCH, "a grid",
              sheaf_acc_decode(NULL, before.bytes, before.size, &(sheaf_acc *){NULL}));
        FAILS(SHEAF_ERR_ARGUMENT, "2^40",
              sheaf_grid_create(fn, 2, (size_t[]){SIZE_MAX, 2}, &other));
        FAILS(SHEAF_ERR_ARGUMENT, "rank",
              sheaf_grid_create(fn, SHEAF_MAX_RANK + 1, x.shape, &other));
        assert_grid_is(grid, before);
    }
}

RUN_TESTS(TEST(any_split_of_any_layout_gives_the_same_bytes),
          TEST(values_scatter_to_few_cells_or_among_many),
          TEST(a_restart_on_other_blocks_gives_the_same_bits),
          TEST(fields_added_in_turn_equal_their_time_axis), TEST(a_part_comes_alone_in_any_type),
          TEST(users_functions_need_no_coder), TEST(a_count_stops_at_its_limit),
          TEST(an_error_names_its_cause_and_changes_nothing))
