/* Every device kernel once, on little data: for Oclgrind, and for devices with odd limits. */
#include "support/caller.h"
#include "support/cells.h"
#include "support/oracle.h"
#include "support/samples.h"
#include "support/tables.h"

SHEAF_BINARY_EXPRESSION(max_abs, float, 0, fabsf(a) > fabsf(b) ? fabsf(a) : fabsf(b))

static void compare_with_cpu(const sheaf_fn *fn, sheaf_view x)
{
    const sheaf_add_options options = {.size = sizeof options, .second = &x};
    sheaf_acc *ours = empty_acc(fn);
    sheaf_acc *expected = empty_acc(fn);
    OK(sheaf_acc_add_with(ctx, ours, x, &options));
    OK(sheaf_acc_add_with(context("cpu"), expected, x, &options));
    assert_same_state(ours, expected);
}

static void one_to_131_sums_to_8646(void **state)
{
    double x[131];
    for (size_t i = 0; i < COUNT(x); i++)
        x[i] = (double)(i + 1);
    const sheaf_acc *acc = acc_of("sum,sum(mode=fast),max", sheaf_array(SHEAF_F64, x, COUNT(x)));
    SAME(result(acc, 0), 8646);
    SAME(result(acc, 1), 8646);
    SAME(result(acc, 2), 131);
}

static void a_sketch_climbs_the_ladder(void **state)
{
    const sheaf_view x = sheaf_array(SHEAF_F64, samples(SHEAF_F64, ORDINARY, 6200), 6200);
    check_quantiles(acc_of("quantiles(100)", x), 0, sorted_numbers(x), 0.01);
}

static void reductions_match_the_cpu(void **state)
{
    sheaf_fn *fn = NULL;
    EACH_TYPE (type) {
        const sheaf_view x =
            sheaf_array(type, (char *)samples(type, CANCELLING, 302) + sheaf_type_size(type), 301);
        compare_with_cpu(parsed(is_float(type) ? "sum,min,argmax,weighted_variance,norm1,max_abs"
                                               : "sum,product,and,or,xor,argmin,norm1,max_abs",
                                type),
                         x);
    }
    for (size_t count = 30; count <= 300; count *= 10)
        compare_with_cpu(
            parsed("distinct(4),distinct(13),frequencies(epsilon=0.001,confidence=0.8)", SHEAF_F32),
            sheaf_array(SHEAF_F32, samples(SHEAF_F32, SPECIALS, count), count));
    OK(max_abs(&fn));
    compare_with_cpu(kept_fn(fn), sheaf_array(SHEAF_F32, samples(SHEAF_F32, ORDINARY, 301), 301));
}

static void bins_match_the_cpu(void **state)
{
    compare_with_cpu(parsed("binned_quantiles(3,bins=5)", SHEAF_F32),
                     random_view(SHEAF_F32, SPECIALS, 301));
    compare_with_cpu(parsed("weighted_quantiles(3,bins=5)", SHEAF_U64),
                     random_view(SHEAF_U64, ANY_FINITE, 301));
}

/* Apart from the bins, since Oclgrind cuts its shadow of the scratch to the size of the edges. */
static void histograms_match_the_cpu(void **state)
{
    compare_with_cpu(parsed("weighted_histogram(edges=-1:0:9)", SHEAF_F32),
                     random_view(SHEAF_F32, SPECIALS, 301));
    compare_with_cpu(parsed("histogram(3,low=0,high=1e19)", SHEAF_U64),
                     random_view(SHEAF_U64, ANY_FINITE, 301));
}

static void narrow_types_are_widened(void **state)
{
    EACH_NUMBER (type)
        if (type > SHEAF_F64)
            compare_with_cpu(parsed("sum,argmax,weighted_sum", type),
                             random_view(type, ANY_FINITE, 77));
    SAME(combined("product", F64S(0x1p900, 0x1p900, 3, 0x1p-900, 0x1p-901)), 1.5);
}

static void missing_values_are_dropped(void **state)
{
    const sheaf_view mask = I32S(0, 0, 1, 0, 0, 0, 0, 0, 0, 0);
    const sheaf_add_options options = {sizeof options,      &mask,
                                       .skip_nan = 1,       .fill = &(float){8},
                                       .invert_mask = 1,    .valid_bits = (uint8_t[]){0xFF, 0x0B},
                                       .first_valid_bit = 3};
    const sheaf_view x = resident(F32S(1, 2, 4, 8, NAN, 32, 64, 128, 256, 512));
    sheaf_acc *acc = empty_acc(parsed("sum", SHEAF_F32));
    OK(sheaf_acc_add_with(callers_ctx(), acc, x, &options));
    SAME(result(acc, 0), 355);
}

static void a_masked_view_is_gathered(void **state)
{
    enum { ROWS = 9, LENGTH = 41 };
    int32_t x[ROWS][LENGTH];
    int64_t sum = 0;
    for (int i = 0; i < ROWS * LENGTH; i++) {
        x[i / LENGTH][i % LENGTH] = i % 3 * i;
        sum += i % LENGTH < LENGTH - 1 ? i % 3 * i : 0;
    }
    const sheaf_view view =
        the_back_end()->view(SHEAF_I32, the_back_end()->copy(x, sizeof x), 0, 2,
                             (size_t[]){ROWS, LENGTH - 1}, (ptrdiff_t[]){sizeof x[0], 4});
    sheaf_acc *acc = empty_acc(parsed("sum,min,quantiles(2)", SHEAF_I32));
    OK(sheaf_acc_add_with(callers_ctx(), acc, view,
                          &(sheaf_add_options){sizeof(sheaf_add_options), .mask = &view}));
    SAME(result(acc, 0), sum);
    SAME(result(acc, 1), 1);
    assert_results(acc, 2, I32S(1, 2 * (ROWS * LENGTH - 4)));
}

static void keys_and_groups_are_combined(void **state)
{
    sheaf_table *table = empty_table(parsed("sum,min", SHEAF_F64), SHEAF_I32);
    double sums[3];
    OK(sheaf_table_add(ctx, table, I32S(9, -4, 9, 9, -4), F64S(1, 2, 4, 8, 16)));
    assert_column(rows_of(table, 0).results, F64S(18, 13));
    /* A product has no narrow cells, and so goes in ranges. */
    table = empty_table(parsed("product", SHEAF_F64), SHEAF_I32);
    OK(sheaf_table_add(ctx, table, I32S(9, -4, 9, 9, -4), F64S(1, 2, 4, 8, 16)));
    assert_column(rows_of(table, 0).results, F64S(32, 32));
    OK(sheaf_combine_grouped(ctx, parsed("sum", SHEAF_F64), F64S(1, 2, 4, 8), I32S(0, 1, 1, 4),
                             NULL, &(sheaf_output){SHEAF_F64, sums, 3, 0}, NULL));
    assert_memory_equal(sums, ((double[]){1, 0, 14}), sizeof sums);
}

static void few_cells_are_scattered_in_pieces(void **state)
{
    enum { LENGTH = 200 };
    int32_t numbers[LENGTH];
    int32_t values[LENGTH];
    for (int32_t i = 0; i < LENGTH; i++) {
        numbers[i] = i % 2;
        values[i] = i / 4;
    }
    sheaf_grid *grid = empty_grid(parsed("sum,argmax", SHEAF_I32), 1, &(size_t){2});
    OK(sheaf_grid_scatter(ctx, grid, sheaf_array(SHEAF_I32, numbers, LENGTH),
                          sheaf_array(SHEAF_I32, values, LENGTH), NULL));
    assert_column(grid_results(grid, SHEAF_I64), I64S(2450, 196, 2450, 197));
}

static void a_selection_narrows(void **state)
{
    const sheaf_view x = sheaf_array(SHEAF_F32, samples(SHEAF_F32, ORDINARY, 500), 500);
    sheaf_selection *s = NULL;
    sheaf_acc *pass = NULL;
    float found = 0;
    OK(sheaf_selection_of_indices(SHEAF_F32, &(uint64_t){200}, 1, &s));
    OK(sheaf_selection_limit(s, 100));
    while (sheaf_selection_next(s, &pass) == SHEAF_OK && pass)
        OK(sheaf_acc_add(ctx, pass, x));
    OK(sheaf_selection_extract(s, &(sheaf_output){SHEAF_F32, &found, 1, 0}));
    sheaf_selection_free(s);
    SAME(found, sorted_numbers(x)[200]);
}

static void several_groups_merge_their_partials(void **state)
{
    const sheaf_view x =
        random_view(SHEAF_F64, ORDINARY, strstr(ctx_spec, "shape=cpu") ? 16500 : 4200);
    sheaf_fn *fn = NULL;
    compare_with_cpu(parsed("sum,variance,max", SHEAF_F64), x);
    compare_with_cpu(parsed("min", SHEAF_F64), x);
    OK(max_abs(&fn));
    compare_with_cpu(kept_fn(fn), random_view(SHEAF_F32, ORDINARY, x.shape[0]));
}

static void a_long_batch_is_counted(void **state)
{
    const sheaf_view x = random_view(SHEAF_I32, ORDINARY, 1 << 17);
    if (strstr(ctx_spec, "shape=cpu"))
        skip();
    check_quantiles(acc_of("quantiles(100)", x), 0, sorted_numbers(x), 0.01);
}

static void cells_are_fed_and_rounded(void **state)
{
    const sheaf_fn *fn = parsed("count,stddev,weighted_mean,min,argmax", SHEAF_F64);
    for (distribution d = ORDINARY; d <= ANY_FINITE; d += ANY_FINITE) {
        const sheaf_view x = matrix(random_view(SHEAF_F64, d, 210), 70, 3);
        const sheaf_add_options options = {sizeof options, .second = &x};
        const sheaf_view cells =
            sheaf_strided(SHEAF_I32, (int32_t[]){2, 0, 2}, 2, x.shape, (ptrdiff_t[]){0, 4});
        sheaf_grid *grids[] = {empty_grid(fn, 1, &(size_t){3}), empty_grid(fn, 1, &(size_t){3})};
        const device_results results = device_room_for(SHEAF_F64, 15);
        for (size_t i = 0; i < 2; i++) {
            OK(sheaf_grid_add(i ? NULL : callers_ctx(), grids[i], x, 1, &options));
            OK(sheaf_grid_scatter(i ? NULL : callers_ctx(), grids[i], cells, x, &options));
        }
        OK(sheaf_grid_extract_to(callers_ctx(), grids[0], results.view));
        assert_column(read_back(results),
                      sheaf_array(SHEAF_F64, grid_results(grids[1], SHEAF_F64).data, 15));
    }
}

RUN_TESTS(TEST(bins_match_the_cpu), TEST(histograms_match_the_cpu), TEST(cells_are_fed_and_rounded),
          TEST(a_long_batch_is_counted), TEST(several_groups_merge_their_partials),
          TEST(a_selection_narrows), TEST(keys_and_groups_are_combined),
          TEST(few_cells_are_scattered_in_pieces), TEST(one_to_131_sums_to_8646),
          TEST(a_sketch_climbs_the_ladder), TEST(reductions_match_the_cpu),
          TEST(a_masked_view_is_gathered), TEST(narrow_types_are_widened),
          TEST(missing_values_are_dropped))
