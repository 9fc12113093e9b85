/* The manual's limits, at each limit and one past it, and the figures that no other test checks. */
#include <omp.h>

#include "support/cells.h"
#include "support/counting.h"
#include "support/samples.h"

enum { LITTLE_MEMORY = 500000, LONGEST_SPEC = 65536 };

/* The call must fail without first allocating memory in proportion to what was asked for. */
#define REFUSED_AT_ONCE(status, fragment, call)                         \
    do {                                                                \
        const long before = counted.bytes;                              \
        count_allocations(0);                                           \
        FAILS(status, fragment, call);                                  \
        assert_in_range(counted.most_bytes - before, 0, LITTLE_MEMORY); \
        OK(sheaf_use_allocator(NULL));                                  \
    } while (0)

/* A view of any shape, whose elements are all the same one. */
static sheaf_view ones(size_t rank, const size_t *shape)
{
    static const double one = 1;
    static const ptrdiff_t no_strides[SHEAF_MAX_RANK + 1];
    return sheaf_strided(SHEAF_F64, &one, rank, shape, no_strides);
}

static void parameters_go_up_to_their_limits(void **state)
{
    /* The text of a function, a value at the limit, and a value past it. */
    static const char *const limits[][3] = {
        {"quantiles(q=", "2", "1"},
        {"quantiles(q=", "10000000", "10000001"},
        {"binned_quantiles(q=", "10000000", "10000001"},
        {"weighted_quantiles(q=", "10000000", "10000001"},
        {"tdigest(q=", "10000000", "10000001"},
        {"quantiles(5,epsilon=", "1e-7", "0.99e-7"},
        {"quantiles(5,epsilon=", "0.999", "1"},
        {"quantiles(at=", "0", "-1e-300"},
        {"quantiles(at=", "1", "1.0000000000000002"},
        {"binned_quantiles(5,bins=", "2", "1"},
        {"binned_quantiles(5,bins=", "1048576", "1048577"},
        {"weighted_quantiles(5,bins=", "2", "1"},
        {"weighted_quantiles(5,bins=", "1048576", "1048577"},
        {"histogram(low=0,high=1,bins=", "1", "0"},
        {"histogram(low=0,high=1,bins=", "1048576", "1048577"},
        {"weighted_histogram(low=0,high=1,bins=", "1", "0"},
        {"weighted_histogram(low=0,high=1,bins=", "1048576", "1048577"},
        {"top(", "1", "0"},
        {"top(", "100000000", "100000001"},
        {"bottom(", "100000000", "100000001"},
        {"sample(", "100000000", "100000001"},
        {"unique(", "16", "15"},
        {"unique(", "100000000", "100000001"},
        {"unique(error=", "0.001", "0.00099"},
        {"unique(error=", "0.999", "1"},
        {"distinct(precision=", "4", "3"},
        {"distinct(precision=", "18", "19"},
        {"tdigest(compression=", "10", "9"},
        {"tdigest(compression=", "10000", "10001"},
        {"frequencies(epsilon=", "1e-6", "0.99e-6"},
        {"frequencies(epsilon=", "0.999", "1"},
        {"frequencies(confidence=", "0.5", "0.499"},
        {"frequencies(confidence=", "0.9999999999999999", "1"}};
    char spec[80];
    sheaf_fn *fn = NULL;
    for (size_t i = 0; i < COUNT(limits); i++) {
        trying("%s%s) and %s", limits[i][0], limits[i][1], limits[i][2]);
        (void)snprintf(spec, sizeof spec, "%s%s)", limits[i][0], limits[i][1]);
        parsed(spec, SHEAF_F64);
        (void)snprintf(spec, sizeof spec, "%s%s)", limits[i][0], limits[i][2]);
        REFUSED_AT_ONCE(SHEAF_ERR_ARGUMENT, "", sheaf_fn_parse(spec, SHEAF_F64, &fn));
    }
}

static void a_spec_has_up_to_256_parts_and_65536_bytes(void **state)
{
    char *spec = scratch(LONGEST_SPEC + 2);
    sheaf_fn *fn = NULL;
    for (size_t i = 0; i < 4 * 257 - 1; i++)
        spec[i] = "min,"[i % 4];
    FAILS(SHEAF_ERR_ARGUMENT, "256 parts", sheaf_fn_parse(spec, SHEAF_F64, &fn));
    spec[4 * 256 - 1] = '\0';
    SAME(sheaf_fn_part_count(parsed(spec, SHEAF_F64)), 256);

    memset(spec + 3, ' ', LONGEST_SPEC - 2);
    FAILS(SHEAF_ERR_ARGUMENT, "longer than", sheaf_fn_parse(spec, SHEAF_F64, &fn));
    spec[LONGEST_SPEC] = '\0';
    parsed(spec, SHEAF_F64);
}

static void a_functions_list_must_fit_in_its_text(void **state)
{
    static const double zeros[LONGEST_SPEC / 2];
    const size_t vast = (size_t)1 << 40;
    sheaf_fn *fn = NULL;

    /* Each further zero adds ":0" to the text. */
    const size_t most =
        1 + (LONGEST_SPEC - strlen(sheaf_fn_describe(parsed("quantiles(at=0)", SHEAF_F64)))) / 2;
    OK(sheaf_fn_quantiles_at(SHEAF_F64, zeros, most, NULL, &fn));
    SAME(sheaf_fn_part_length(parsed(sheaf_fn_describe(kept_fn(fn)), SHEAF_F64), 0), most);
    FAILS(SHEAF_ERR_ARGUMENT, "65536",
          sheaf_fn_quantiles_at(SHEAF_F64, zeros, most + 1, NULL, &fn));

    const size_t edges = 1 + (LONGEST_SPEC - strlen("histogram(edges=0)")) / 2;
    OK(sheaf_fn_histogram_of_edges(SHEAF_F64, zeros, edges, &fn));
    SAME(sheaf_fn_part_length(parsed(sheaf_fn_describe(kept_fn(fn)), SHEAF_F64), 0), edges - 1);
    FAILS(SHEAF_ERR_ARGUMENT, "65536",
          sheaf_fn_histogram_of_edges(SHEAF_F64, zeros, edges + 1, &fn));

    REFUSED_AT_ONCE(SHEAF_ERR_ARGUMENT, "probabilities",
                    sheaf_fn_tdigest_at(SHEAF_F64, 100, zeros, vast, &fn));
    REFUSED_AT_ONCE(SHEAF_ERR_ARGUMENT, "probabilities",
                    sheaf_fn_weighted_quantiles(SHEAF_F64, zeros, vast, 100, &fn));
    REFUSED_AT_ONCE(SHEAF_ERR_ARGUMENT, "bins",
                    sheaf_fn_histogram_of_edges(SHEAF_F64, zeros, vast, &fn));
}

/* At a limit that is too large to reach, a call gets as far as finding its output too small. */
static void exact_quantiles_take_ten_million_probabilities(void **state)
{
    const size_t most = 10000000;
    const double *zeros = scratch((most + 1) * sizeof *zeros);
    sheaf_output out = room_for(SHEAF_F64, 1);
    REFUSED_AT_ONCE(SHEAF_ERR_CAPACITY, "needs 10000000",
                    sheaf_exact_quantiles_axes(ctx, F64S(1), 1, NULL, zeros, most, 0, &out));
    REFUSED_AT_ONCE(SHEAF_ERR_ARGUMENT, "limit is 10000000",
                    sheaf_exact_quantiles_axes(ctx, F64S(1), 1, NULL, zeros, most + 1, 0, &out));
    REFUSED_AT_ONCE(SHEAF_ERR_ARGUMENT, "limit is 10000000",
                    sheaf_exact_quantiles(ctx, F64S(1), NULL, zeros, most + 1, &out));
}

static void views_and_grids_have_up_to_seven_axes(void **state)
{
    static const size_t shape[] = {2, 2, 2, 2, 2, 2, 2, 2};
    const sheaf_fn *sum = parsed("sum", SHEAF_F64);
    sheaf_output out = room_for(SHEAF_F64, 128);
    sheaf_grid *grid = empty_grid(sum, 7, shape);
    OK(sheaf_grid_add(ctx, grid, ones(7, shape), 0, NULL));
    OK(sheaf_combine_axes(ctx, sum, ones(7, shape), 1 << 6, NULL, &out));
    SAME(out.count, 64);
    FAILS(SHEAF_ERR_ARGUMENT, "no axis 7",
          sheaf_combine_axes(ctx, sum, ones(7, shape), 1 << 7, NULL, &out));
    FAILS(SHEAF_ERR_ARGUMENT, "limit is 7",
          sheaf_combine_axes(ctx, sum, ones(8, shape), 1, NULL, &out));
    FAILS(SHEAF_ERR_ARGUMENT, "limit is 7", sheaf_grid_create(sum, 8, shape, &grid));
}

static void there_are_up_to_2_to_the_40_cells(void **state)
{
    const size_t most = (size_t)1 << 40;
    const size_t past = most + 1;
    const double half = 0.5;
    const sheaf_fn *count = parsed("count", SHEAF_F64);
    const sheaf_fn *top = parsed("top(100000000)", SHEAF_F64);
    sheaf_output out = room_for(SHEAF_F64, 1);
    sheaf_grid *grid = empty_grid(count, 1, &most);
    REFUSED_AT_ONCE(SHEAF_ERR_CAPACITY, "needs 1099511627776", sheaf_grid_extract(ctx, grid, &out));
    REFUSED_AT_ONCE(SHEAF_ERR_ARGUMENT, "2^40", sheaf_grid_create(count, 1, &past, &grid));
    REFUSED_AT_ONCE(SHEAF_ERR_CAPACITY, "needs 1099511627776",
                    sheaf_combine_axes(ctx, count, ones(1, &most), 0, NULL, &out));
    REFUSED_AT_ONCE(SHEAF_ERR_ARGUMENT, "2^40",
                    sheaf_combine_axes(ctx, count, ones(1, &past), 0, NULL, &out));
    REFUSED_AT_ONCE(SHEAF_ERR_CAPACITY, "needs 1099511627776",
                    sheaf_exact_quantiles_axes(ctx, ones(1, &most), 0, NULL, &half, 1, 0, &out));
    REFUSED_AT_ONCE(SHEAF_ERR_ARGUMENT, "2^40",
                    sheaf_exact_quantiles_axes(ctx, ones(1, &past), 0, NULL, &half, 1, 0, &out));
    REFUSED_AT_ONCE(SHEAF_ERR_ARGUMENT, "2^64 bytes",
                    sheaf_combine_axes(ctx, top, ones(1, &most), 0, NULL, &out));
}

static void groups_and_overlapping_windows_have_limits(void **state)
{
    const sheaf_fn *sum = parsed("sum", SHEAF_F64);
    sheaf_output out = room_for(SHEAF_F64, 1);
    sheaf_table *table = NULL;
    REFUSED_AT_ONCE(
        SHEAF_ERR_ARGUMENT, "limit is 2147483647",
        sheaf_combine_slices(ctx, sum, ones(1, &(size_t){(size_t)1 << 31}), 0, NULL, &out, NULL));
    OK(sheaf_windows_sliding(sum, SHEAF_NO_KEY, 1 << 20, 1, 0, &table));
    sheaf_table_free(table);
    FAILS(SHEAF_ERR_ARGUMENT, "2^20",
          sheaf_windows_sliding(sum, SHEAF_NO_KEY, (1 << 20) + 1, 1, 0, &table));
}

static void records_and_strings_have_up_to_65536_bytes(void **state)
{
    static const char bytes[65537];
    sheaf_fn *fn = NULL;
    SAME(combined("distinct", sheaf_array(SHEAF_RECORD(65536), bytes, 1)), 1);
    FAILS(SHEAF_ERR_ARGUMENT, "", sheaf_fn_parse("distinct", SHEAF_RECORD(65537), &fn));
    sheaf_acc *acc = acc_of("distinct", sheaf_strings(bytes, sizeof bytes, I32S(0, 65536)));
    FAILS(SHEAF_ERR_ARGUMENT, "65536",
          sheaf_acc_add(ctx, acc, sheaf_strings(bytes, sizeof bytes, I32S(0, 65537))));
}

static void a_context_has_up_to_4096_threads(void **state)
{
    sheaf_ctx *made = NULL;
    context("cpu:threads=4096");
    FAILS(SHEAF_ERR_ARGUMENT, "4096", sheaf_ctx_create("cpu:threads=4097", &made));
}

static void a_total_allocates_nothing_and_cannot_overfill_an_accumulator(void **state)
{
    sheaf_total total = {0};
    sheaf_total all = {0};
    count_allocations(0);
    sheaf_total_add(&total, 1);
    for (int bit = 0; bit < 63; bit++) {
        sheaf_total_merge(&all, &total);
        if (bit < 62)
            sheaf_total_merge(&total, &total);
    }
    SAME(sheaf_total_value(&all), 0x1p63);
    SAME(counted.allocations, 0);
    OK(sheaf_use_allocator(NULL));
    SAME(sizeof total, 2760);

    sheaf_acc *acc = empty_acc(parsed("sum", SHEAF_F64));
    OK(sheaf_acc_add_total(acc, &all));
    SAME(sheaf_acc_count(acc), INT64_MAX);
    sheaf_total_reset(&total);
    sheaf_total_add(&total, 1);
    FAILS(SHEAF_ERR_OVERFLOW, "2^63", sheaf_acc_add_total(acc, &total));
    SAME(sheaf_acc_count(acc), INT64_MAX);
}

static int32_t deepest_parallel_region(int32_t a, int32_t b)
{
    const int32_t deeper = a > b ? a : b;
    return omp_get_level() > deeper ? omp_get_level() : deeper;
}

static void fewer_than_131072_values_open_no_parallel_region(void **state)
{
    static const int32_t zeros[131072];
    sheaf_fn *fn = NULL;
    OK(sheaf_fn_binary_i32("depth", deepest_parallel_region, 0, &fn));
    sheaf_acc *acc = empty_acc(kept_fn(fn));
    sheaf_ctx *threads = context("cpu:threads=3");
    OK(sheaf_acc_add(threads, acc, sheaf_array(SHEAF_I32, zeros, COUNT(zeros) - 1)));
    SAME(result(acc, 0), 0);
    OK(sheaf_acc_add(threads, acc, sheaf_array(SHEAF_I32, zeros, COUNT(zeros))));
    SAME(result(acc, 0), 1);
}

/* Values from 0 to 1, in no order. */
static sheaf_view uniform(size_t count)
{
    double *x = scratch(count * sizeof *x);
    for (size_t i = 0; i < count; i++)
        x[i] = (double)random_below(1 << 30) / (1 << 30);
    return sheaf_array(SHEAF_F64, x, count);
}

static void narrow_cells_have_the_sizes_in_the_manual(void **state)
{
    static const struct {
        const char *spec;
        size_t bytes;
    } sizes[] = {{"count", 0},          {"sum", 16},        {"stddev", 48}, {"weighted_sum", 32},
                 {"weighted_mean", 48}, {"covariance", 64}, {"min", 8},     {"argmax", 16}};
    const size_t cells = 20000;
    const sheaf_view x = uniform(cells);
    const sheaf_add_options options = {.size = sizeof options, .second = &x};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        trying("%s", sizes[i].spec);
        sheaf_grid *grid = empty_grid(parsed(sizes[i].spec, SHEAF_F64), 1, &cells);
        OK(sheaf_grid_add(ctx, grid, x, 0, &options));
        SAME((size_t)(sheaf_grid_memory(grid) / cells), sizes[i].bytes);
    }
}

static void summaries_are_no_larger_than_the_manual_says(void **state)
{
    static const struct {
        const char *spec;
        size_t saved, working;
    } sizes[] = {{"binned_quantiles(5)", 10000, 700000},
                 {"weighted_quantiles(5)", 60000, 2700000},
                 {"quantiles(5)", 133000, 900000},
                 {"tdigest", 3000, 50000},
                 {"histogram(4096,low=0,high=1)", 34000, 34000},
                 {"weighted_histogram(4096,low=0,high=1)", 600000, 600000},
                 {"distinct", 4200, 7000},
                 {"unique(4096)", 33000, 70000}};
    const sheaf_view x = uniform(1 << 20);
    const sheaf_add_options options = {.size = sizeof options, .second = &x};
    sheaf_ctx *one_thread = context("cpu:threads=1");
    for (size_t i = 0; i < COUNT(sizes); i++) {
        trying("%s", sizes[i].spec);
        const sheaf_fn *fn = parsed(sizes[i].spec, SHEAF_F64);
        const long before = counted.bytes;
        count_allocations(0);
        sheaf_acc *acc = empty_acc(fn);
        OK(sheaf_acc_add_with(one_thread, acc, x, &options));
        assert_in_range(counted.most_bytes - before, 0, sizes[i].working);
        OK(sheaf_use_allocator(NULL));
        assert_in_range(encoded(acc).size, 0, sizes[i].saved);
    }
}

/* The fullest sketch for up to 1e9 values has a run on every level up to 29, except 27. */
static void a_ranked_sketch_holds_as_many_values_as_the_manual_says(void **state)
{
    static const char *const specs[] = {"quantiles(5,epsilon=0.01)", "quantiles(5,epsilon=0.001)"};
    static const size_t most_held[] = {16641, 143361};
    const sheaf_view x = uniform(1 << 14);
    for (size_t i = 0; i < COUNT(specs); i++) {
        sheaf_acc *all = acc_of(specs[i], sheaf_array(SHEAF_F64, x.data, (1 << 14) - 1));
        sheaf_acc *power = acc_of(specs[i], x);
        size_t held = 0;
        for (size_t level = 14; level <= 29; level++) {
            sheaf_acc *doubled = empty_acc(sheaf_acc_fn(all));
            if (level != 27)
                OK(sheaf_acc_merge(all, power));
            OK(sheaf_acc_merge(doubled, power));
            OK(sheaf_acc_merge(doubled, power));
            power = doubled;
        }
        OK(sheaf_quantiles_retained(all, 0, &held));
        SAME(held, most_held[i]);
    }
}

/* A plan takes the functions whose states have a fixed size, and those go in one allreduce. */
static void the_manual_names_the_states_of_fixed_size(void **state)
{
    static const char *const others[] = {"quantiles(5)",
                                         "binned_quantiles(5)",
                                         "weighted_quantiles(5)",
                                         "weighted_histogram(4,low=0,high=1)",
                                         "tdigest",
                                         "distinct",
                                         "frequencies",
                                         "unique(16)",
                                         "top(1)",
                                         "sample(1)"};
    assert_true(sheaf_image_size(parsed(
                    "count,sum,mean,variance,stddev,covariance,correlation,weighted_sum,"
                    "weighted_mean,weighted_variance,norm1,norm2,max_abs,min,max,argmin,argmax,"
                    "product,and,or,xor,histogram(4,low=0,high=1)",
                    SHEAF_I64)) > 0);
    for (size_t i = 0; i < COUNT(others); i++) {
        trying("%s", others[i]);
        SAME(sheaf_image_size(parsed(others[i], SHEAF_I64)), 0);
    }
}

RUN_TESTS(TEST(parameters_go_up_to_their_limits), TEST(a_spec_has_up_to_256_parts_and_65536_bytes),
          TEST(a_functions_list_must_fit_in_its_text),
          TEST(exact_quantiles_take_ten_million_probabilities),
          TEST(views_and_grids_have_up_to_seven_axes), TEST(there_are_up_to_2_to_the_40_cells),
          TEST(groups_and_overlapping_windows_have_limits),
          TEST(records_and_strings_have_up_to_65536_bytes), TEST(a_context_has_up_to_4096_threads),
          TEST(a_total_allocates_nothing_and_cannot_overfill_an_accumulator),
          TEST(fewer_than_131072_values_open_no_parallel_region),
          TEST(narrow_cells_have_the_sizes_in_the_manual),
          TEST(summaries_are_no_larger_than_the_manual_says),
          TEST(a_ranked_sketch_holds_as_many_values_as_the_manual_says),
          TEST(the_manual_names_the_states_of_fixed_size))
