/* Each allocation of each public operation fails in turn. */
#include "support/average.h"
#include "support/cells.h"
#include "support/counting.h"
#include "support/distributions.h"
#include "support/samples.h"
#include "support/tables.h"

static const char every_kind[] =
    "sum,argmin,quantiles(50),top(3),sample(4),distinct,unique(16),frequencies,tdigest";

SHEAF_BINARY_EXPRESSION(larger, int32_t, INT32_MIN, a > b ? a : b)

static void assert_untouched(sheaf_output out)
{
    assert_memory_equal(out.data, scratch(8), sheaf_type_size(out.type));
}

static int by_first_byte(const void *a, const void *b, void *user) { return memcmp(a, b, 1); }
static void keep_first(void *user, void *into, const void *other) {}
static void give_nothing(void *user, const void *values, size_t count, void *result) {}

#define MAKES_FN(call)                    \
    UNTIL_IT_WORKS(call, assert_null(fn)) \
    made = kept_fn(fn);                   \
    fn = NULL

static void making_functions_and_contexts(void **state)
{
    static average_settings settings;
    const sheaf_custom_definition average = average_definition(&settings);
    sheaf_fn *made = NULL;
    sheaf_fn *fn = NULL;
    sheaf_ctx *on = NULL;
    MAKES_FN(sheaf_fn_parse("min(field=i32@4,defaults=no),count", SHEAF_RECORD(8), &fn));
    MAKES_FN(sheaf_fn_parse(every_kind, SHEAF_F64, &fn));
    MAKES_FN(sheaf_fn_compose((sheaf_fn *[]){made, made}, 2, &fn));
    MAKES_FN(sheaf_fn_quantiles_by(SHEAF_RECORD(3), 5, by_first_byte, NULL, NULL, &fn));
    MAKES_FN(sheaf_quantiles_with_epsilon(made, 0.1, &fn));
    MAKES_FN(sheaf_fn_binary("first", SHEAF_I32, keep_first, NULL, &(int32_t){0}, &fn));
    MAKES_FN(sheaf_fn_list("nothing", SHEAF_I32, give_nothing, NULL, 0, &fn));
    MAKES_FN(larger(&fn));
    MAKES_FN(sheaf_fn_custom(&average, &fn));
    UNTIL_IT_WORKS(sheaf_fn_check(made, (int32_t[]){1, 2, 4}, 3, NULL),
                   assert_int_equal(settings.live_states, 0))
    UNTIL_IT_WORKS(sheaf_ctx_create("cpu:threads=3", &on), assert_null(on))
    kept_ctx(on);
}

static void the_steps_of_an_accumulator(void **state)
{
    const sheaf_view x = random_view(SHEAF_F64, ORDINARY, 140000);
    const sheaf_view mask = random_view(SHEAF_I32, FEW_VALUES, 140000);
    const sheaf_add_options masked = {sizeof masked, &mask};
    sheaf_acc *acc = acc_of(every_kind, F64S(1, 2));
    sheaf_acc *twin = acc_of(every_kind, F64S(1, 2));
    sheaf_acc *copy = NULL;
    sheaf_output out = room_for(SHEAF_F64, 1000);
    UNTIL_IT_WORKS(sheaf_acc_add_one(acc, &(double){3}), assert_same_state(acc, twin))
    OK(sheaf_acc_add_one(twin, &(double){3}));
    UNTIL_IT_WORKS(sheaf_acc_add_with(ctx, acc, x, &masked), assert_same_state(acc, twin))
    OK(sheaf_acc_add_with(ctx, twin, x, &masked));
    const saved s = encoded(acc);
    UNTIL_IT_WORKS(sheaf_acc_decode(NULL, s.bytes, s.size, &copy), assert_null(copy))
    kept_acc(copy);
    UNTIL_IT_WORKS(sheaf_acc_merge(copy, acc), assert_same_state(copy, twin))
    UNTIL_IT_WORKS(sheaf_acc_compact(acc), assert_same_state(acc, twin))
    UNTIL_IT_WORKS(sheaf_acc_extract(acc, &out), assert_untouched(out))
    out = room_for(SHEAF_F64, 1000);
    UNTIL_IT_WORKS(sheaf_quantiles_at(acc, 2, &(double){0.5}, 1, &out), assert_untouched(out))
    out = room_for(SHEAF_F64, 1000);
    UNTIL_IT_WORKS(sheaf_frequencies_of(acc, 7, F64S(1), &out), assert_untouched(out))
    out = room_for(SHEAF_F64, 1000);
    UNTIL_IT_WORKS(sheaf_tdigest_cdf(acc, 8, &(double){0.5}, 1, &out), assert_untouched(out))
    out = room_for(SHEAF_F64, 1000);
    UNTIL_IT_WORKS(sheaf_combine(ctx, sheaf_acc_fn(acc), x, &out), assert_untouched(out))
    out = room_for(SHEAF_F64, 5);
    UNTIL_IT_WORKS(sheaf_quantiles_f64(x.data, 5000, 5, out.data), assert_untouched(out))
}

/* The later weights need more digits than the first. */
static void distributions(void **state)
{
    static const char spec[] = "binned_quantiles(at=0.5,bins=9),weighted_quantiles(3,bins=9),"
                               "histogram(3,low=0,high=1),weighted_histogram(edges=0:1:2)";
    const sheaf_view x = random_view(SHEAF_F64, ORDINARY, 140000);
    const sheaf_view weights = random_view(SHEAF_U32, ANY_FINITE, 140000);
    const sheaf_add_options weighted = {sizeof weighted, .second = &weights};
    sheaf_acc *acc = weighed_on(ctx, spec, F64S(1), F64S(1e-99));
    sheaf_acc *twin = weighed_on(ctx, spec, F64S(1), F64S(1e-99));
    sheaf_acc *copy = NULL;
    sheaf_fn *fn = NULL;
    sheaf_output out = room_for(SHEAF_F64, 1000);
    UNTIL_IT_WORKS(sheaf_fn_parse(spec, SHEAF_F64, &fn), assert_null(fn))
    kept_fn(fn);
    UNTIL_IT_WORKS(sheaf_acc_add_with(ctx, acc, x, &weighted), assert_same_state(acc, twin))
    const saved s = encoded(acc);
    UNTIL_IT_WORKS(sheaf_acc_decode(NULL, s.bytes, s.size, &copy), assert_null(copy))
    kept_acc(copy);
    UNTIL_IT_WORKS(sheaf_acc_compact(acc), assert_same_state(copy, acc))
    UNTIL_IT_WORKS(sheaf_acc_extract(acc, &out), assert_untouched(out))
    const sheaf_acc *heavy = weighed_on(ctx, spec, F64S(1), F64S(1e99));
    UNTIL_IT_WORKS(sheaf_acc_merge(copy, heavy), assert_same_state(copy, acc))
    for (size_t way = 0; way < 4; way++) {
        const size_t rows = way < 2 ? 140000 : 1400;
        const sheaf_view second = matrix(weights, rows, 140000 / rows);
        const sheaf_add_options options = {sizeof options, .second = way % 2 ? &second : NULL};
        out = room_for(SHEAF_F64, 1000);
        UNTIL_IT_WORKS(sheaf_exact_quantiles_axes(ctx, matrix(x, rows, 140000 / rows), 1, &options,
                                                  &(double){0.5}, 1, 0, &out),
                       assert_untouched(out))
    }
}

/* With several threads, or many products at once, the sums do not fit on the stack. */
static void the_calls_of_a_solver(void **state)
{
    enum { LENGTH = 140000, MANY = 40 };
    const double *x = samples(SHEAF_F64, ANY_FINITE, LENGTH);
    const double *ys[MANY];
    sheaf_acc *accs[MANY];
    const sheaf_output out = room_for(SHEAF_F64, MANY);
    for (size_t i = 0; i < MANY; i++) {
        ys[i] = x + i;
        accs[i] = empty_acc(parsed("weighted_sum", SHEAF_F64));
    }
    UNTIL_IT_WORKS(sheaf_dots_f64(x, ys, MANY, 100, out.data), assert_untouched(out))
    UNTIL_IT_WORKS(sheaf_acc_add_dots_f64(accs, x, ys, MANY, 100),
                   SAME(sheaf_acc_count(accs[0]), 0))
}

static void narrow_types_with_missing_values(void **state)
{
    static const char spec[] = "norm1,norm2,max_abs,correlation,quantiles(at=0.5)";
    const sheaf_view x = random_view(SHEAF_F16, SPECIALS, 140000);
    const sheaf_view y = random_view(SHEAF_I8, ANY_FINITE, 140000);
    const sheaf_add_options options = {sizeof options, .second = &y, .skip_nan = 1, .fill = x.data,
                                       .valid_bits = y.data};
    sheaf_fn *fn = NULL;
    UNTIL_IT_WORKS(sheaf_fn_parse(spec, SHEAF_F16, &fn), assert_null(fn))
    sheaf_acc *acc = empty_acc(kept_fn(fn));
    UNTIL_IT_WORKS(sheaf_acc_add_with(ctx, acc, x, &options), assert_same_state(acc, empty_acc(fn)))
    sheaf_output low = room_for(SHEAF_F64, 200);
    sheaf_output high = room_for(SHEAF_F64, 200);
    UNTIL_IT_WORKS(sheaf_quantiles_bounds(acc, 4, scratch(1600), 200, &low, &high),
                   (assert_untouched(low), assert_untouched(high)))
    const sheaf_view cells = matrix(sheaf_array(SHEAF_F16, x.data, 600), 20, 30);
    sheaf_output out = room_for(SHEAF_F64, 150);
    UNTIL_IT_WORKS(sheaf_combine_axes(
                       ctx, fn, cells, 1,
                       &(sheaf_add_options){sizeof options, .second = &cells, .valid_bits = y.data},
                       &out),
                   assert_untouched(out))
}

static void the_steps_of_a_table(void **state)
{
    const sheaf_view keys = random_view(SHEAF_I64, FEW_VALUES, 2000);
    const sheaf_view x = random_view(SHEAF_F64, ORDINARY, 2000);
    const sheaf_fn *fn = parsed("sum,quantiles(3)", SHEAF_F64);
    const sheaf_add_options fanned = {sizeof fanned, .fanout = 2};
    sheaf_table *table = NULL;
    sheaf_table *twin = empty_table(fn, SHEAF_I64);
    sheaf_table *pieces[2] = {NULL};
    sheaf_acc *found = NULL;
    sheaf_output results = room_for(SHEAF_F64, 4000);
    sheaf_output offsets = room_for(SHEAF_I32, 1000);
    const sheaf_rows wanted = {sizeof wanted, .results = &results, .result_offsets = &offsets};
    size_t size = 0;
    UNTIL_IT_WORKS(sheaf_table_create(fn, SHEAF_I64, &table), assert_null(table))
    OK(sheaf_table_add(ctx, kept_table(table), keys, x));
    OK(sheaf_table_add(ctx, twin, keys, x));
    UNTIL_IT_WORKS(sheaf_table_add_with(ctx, table, keys, x, &fanned),
                   assert_same_table(table, twin))
    const saved before = encoded_table(twin);
    UNTIL_IT_WORKS(sheaf_table_merge(twin, table),
                   assert_memory_equal(encoded_table(twin).bytes, before.bytes, before.size))
    UNTIL_IT_WORKS(sheaf_table_extract_rows(ctx, twin, &wanted), assert_untouched(results))
    count_allocations(1);
    OK(sheaf_table_row_count(twin, &(size_t){0}));
    UNTIL_IT_WORKS(sheaf_table_lookup(twin, keys.data, 8, &found), assert_null(found))
    UNTIL_IT_WORKS(sheaf_table_split(twin, 2, pieces), assert_null(pieces[0]))
    kept_acc(found), kept_table(pieces[0]), kept_table(pieces[1]);
    table = NULL;
    UNTIL_IT_WORKS(sheaf_table_decode(NULL, before.bytes, before.size, &table), assert_null(table))
    UNTIL_IT_WORKS(sheaf_table_encode(table, before.bytes, before.size, &size),
                   assert_true(size != before.size))
    kept_table(table);
    table = empty_table(parsed("sum", SHEAF_I64), SHEAF_I64);
    const sheaf_view many = random_view(SHEAF_I64, FEW_VALUES, 20000);
    UNTIL_IT_WORKS(sheaf_table_add(ctx, table, many, many),
                   assert_int_equal(rows_of(table, 0).count, 0))
    results = room_for(SHEAF_F64, 8);
    UNTIL_IT_WORKS(sheaf_combine_grouped(ctx, fn, x, I32S(0, 5, 2000), NULL, &results, NULL),
                   assert_untouched(results))
}

/* A few values spill, and the table has several blocks and then several lists. */
static void the_steps_of_windows(void **state)
{
    enum { ROWS = 300 };
    int64_t times[ROWS];
    double *values = samples(SHEAF_F64, ORDINARY, ROWS);
    fill(SHEAF_F64, ANY_FINITE, values, 20);
    const sheaf_view x = sheaf_array(SHEAF_F64, values, ROWS);
    const sheaf_view at = sheaf_array(SHEAF_I64, times, ROWS);
    for (int64_t i = 0; i < ROWS; i++)
        times[i] = 7 * i - i % 4 * 6;
    for (size_t round = 0; round < 4; round++) {
        const sheaf_fn *fn = parsed(round % 2 ? "sum" : "product", SHEAF_F64);
        sheaf_table *tables[2] = {NULL};
        for (size_t i = 0; i < 2; i++) {
            OK(round < 2 ? sheaf_windows_sessions(fn, SHEAF_NO_KEY, 3, &tables[i])
                         : sheaf_windows_sliding(fn, SHEAF_NO_KEY, 20, 2, 0, &tables[i]));
            OK(sheaf_windows_add(ctx, kept_table(tables[i]), NULL, at, x, NULL));
            OK(sheaf_windows_add(ctx, tables[i], NULL, I64S(50), F64S(1e-300), NULL));
        }
        UNTIL_IT_WORKS(sheaf_windows_add(ctx, tables[0], NULL, at, x, NULL),
                       assert_same_table(tables[0], tables[1]))
        OK(sheaf_windows_add(ctx, tables[1], NULL, at, x, NULL));
        sheaf_output out = room_for(SHEAF_F64, 200);
        UNTIL_IT_WORKS(sheaf_windows_drain(ctx, tables[0], 60,
                                           &(sheaf_rows){sizeof(sheaf_rows), .results = &out}),
                       assert_same_table(tables[0], tables[1]))
    }
}

/* Values of any size spill, and a spill can find no memory when the sums have already changed. */
static void the_steps_of_a_grid(void **state)
{
    enum { CELLS = 600, ROWS = 4 };
    static const char *const specs[] = {"variance,argmax", "top(2),sum"};
    const sheaf_view mask = random_view(SHEAF_I32, FEW_VALUES, CELLS);
    const sheaf_add_options masked = {sizeof masked, &mask};
    for (size_t i = 0; i < COUNT(specs); i++) {
        const sheaf_view x =
            matrix(random_view(SHEAF_F64, ANY_FINITE, (size_t)ROWS * CELLS), ROWS, CELLS);
        const sheaf_fn *fn = parsed(specs[i], SHEAF_F64);
        sheaf_grid *grid = NULL;
        sheaf_grid *copy = NULL;
        sheaf_output out = room_for(SHEAF_F64, 3 * (size_t)CELLS);
        UNTIL_IT_WORKS(sheaf_grid_create(fn, 1, &(size_t){CELLS}, &grid), assert_null(grid))
        saved before = encoded_grid(kept_grid(grid));
#define CHANGES_GRID(call)                             \
    UNTIL_IT_WORKS(call, assert_grid_is(grid, before)) \
    before = encoded_grid(grid)
        for (size_t step = 0; step < 6; step++) {
            const sheaf_view field = random_view(SHEAF_F64,
                                                 step == 3   ? SPECIALS
                                                 : step == 4 ? CANCELLING
                                                             : ANY_FINITE,
                                                 CELLS);
            CHANGES_GRID(sheaf_grid_add(ctx, grid, field, 0, step % 2 ? &masked : NULL));
        }
        CHANGES_GRID(sheaf_grid_add(ctx, grid, x, 1, NULL));
        CHANGES_GRID(sheaf_grid_scatter(ctx, grid, I32S(5, 599, 5), F64S(1e300, 1, 1e-300), NULL));
        CHANGES_GRID(sheaf_grid_scatter(
            ctx, grid,
            sheaf_strided(SHEAF_I32, (int32_t[]){0, 7, 300, 7}, 2, x.shape, (ptrdiff_t[]){4, 0}), x,
            NULL));
        UNTIL_IT_WORKS(sheaf_grid_decode(NULL, before.bytes, before.size, &copy), assert_null(copy))
        kept_grid(copy);
        CHANGES_GRID(sheaf_grid_merge_box(grid, &(size_t){3}, copy, NULL, &(size_t){CELLS - 3}));
        CHANGES_GRID(sheaf_grid_merge(grid, copy));
        UNTIL_IT_WORKS(sheaf_grid_extract_part(ctx, grid, 0, &out), assert_untouched(out))
        out = room_for(SHEAF_F64, 3 * (size_t)CELLS);
        UNTIL_IT_WORKS(sheaf_grid_extract(ctx, grid, &out), assert_untouched(out))
        out = room_for(SHEAF_F64, 3 * (size_t)CELLS);
        UNTIL_IT_WORKS(sheaf_combine_axes(ctx, fn, x, 1, NULL, &out), assert_untouched(out))
    }
}

static void many_results_are_written_only_when_nothing_can_fail(void **state)
{
    enum { CELLS = 70000 };
    const sheaf_view x = matrix(random_view(SHEAF_F64, ANY_FINITE, 4 * (size_t)CELLS), 4, CELLS);
    const sheaf_fn *fn = parsed("sum", SHEAF_F64);
    sheaf_output out = room_for(SHEAF_F64, CELLS);
    UNTIL_IT_WORKS(sheaf_combine_axes(ctx, fn, x, 1, NULL, &out), assert_untouched(out))
}

static void windows_of_strings_with_no_coder(void **state)
{
    static average_settings settings;
    sheaf_custom_definition average = average_definition(&settings);
    const sheaf_view words = sheaf_strings("elmashelmoak", 12, I32S(0, 3, 6, 9, 12));
    sheaf_output results = room_for(SHEAF_F64, 8);
    const sheaf_rows wanted = {sizeof wanted, .results = &results};
    sheaf_table *table = NULL;
    sheaf_acc *found = NULL;
    sheaf_fn *fn = NULL;
    average.encode = NULL;
    average.decode = NULL;
    OK(sheaf_fn_custom(&average, &fn));
    OK(sheaf_windows_sessions(kept_fn(fn), SHEAF_STRING, 5, &table));
    kept_table(table);
    for (size_t rows = 0; rows <= 3; rows += 3)
        UNTIL_IT_WORKS(
            sheaf_windows_add(ctx, table, &words, I64S(1, 2, 3, 40), I32S(1, 2, 4, 8), NULL),
            assert_int_equal(rows_of(table, 0).count, rows))
    UNTIL_IT_WORKS(sheaf_windows_lookup(table, "elm", 3, 2, &found), assert_null(found))
    SAME(sheaf_acc_count(kept_acc(found)), 4);
    UNTIL_IT_WORKS(sheaf_windows_drain(ctx, table, 20, &wanted),
                   assert_int_equal(rows_of(table, 0).count, 3))
    assert_column(results, F64S(2, 2.5));
}

static void sets_and_exact_quantiles(void **state)
{
    const sheaf_view words = sheaf_strings("elmashelmoak", 12, I32S(0, 3, 6, 9, 12));
    const sheaf_view backwards =
        sheaf_strided(SHEAF_I32, (int32_t[]){1, 0, 3} + 2, 1, &(size_t){2}, &(ptrdiff_t){-8});
    const sheaf_view sets[] = {random_view(SHEAF_I32, FEW_VALUES, 3000), backwards, I32S(1, 2, 3)};
    for (sheaf_set_op op = SHEAF_INTERSECT_DISTINCT; op <= SHEAF_UNION_ALL; op++) {
        sheaf_output out = room_for(SHEAF_F64, 4000);
        sheaf_output bytes = room_for(SHEAF_U8, 24);
        sheaf_output offsets = room_for(SHEAF_I32, 9);
        UNTIL_IT_WORKS(sheaf_sets(ctx, op, sets, 3, &out), assert_untouched(out))
        UNTIL_IT_WORKS(
            sheaf_sets_of_strings(ctx, op, (sheaf_view[]){words, words}, 2, &bytes, &offsets),
            assert_untouched(bytes))
    }
    const sheaf_view x = random_view(SHEAF_F64, ORDINARY, 140000);
    sheaf_output out = room_for(SHEAF_F64, 2);
    UNTIL_IT_WORKS(sheaf_exact_quantiles(ctx, x, NULL, (double[]){0.5, 0.9}, 2, &out),
                   assert_untouched(out))
}

/* It runs last, when the other tests have freed all that they were given. */
static void nothing_has_leaked(void **state) { assert_int_equal(counted.bytes, 0); }

RUN_TESTS(TEST(the_steps_of_a_grid), TEST(many_results_are_written_only_when_nothing_can_fail),
          TEST(making_functions_and_contexts), TEST(the_steps_of_an_accumulator),
          TEST(distributions), TEST(the_calls_of_a_solver), TEST(narrow_types_with_missing_values),
          TEST(the_steps_of_a_table), TEST(the_steps_of_windows),
          TEST(windows_of_strings_with_no_coder), TEST(sets_and_exact_quantiles),
          TEST(nothing_has_leaked))
