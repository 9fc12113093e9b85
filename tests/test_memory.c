/* How much Sheaf allocates. */
#include "support/cells.h"
#include "support/counting.h"
#include "support/samples.h"
#include "support/tables.h"

static sheaf_view keys_below(size_t limit, size_t count)
{
    int64_t *keys = scratch(count * sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = (int64_t)(i * 7919 % limit * 0xD6E8FEB86659FD93);
    return sheaf_array(SHEAF_I64, keys, count);
}

static sheaf_view ordinary(size_t count)
{
    return sheaf_array(SHEAF_F64, samples(SHEAF_F64, ORDINARY, count), count);
}

static void a_warm_accumulator_allocates_nothing(void **state)
{
    sheaf_ctx *on = context("cpu:threads=2");
    for (size_t count = 1000; count <= 1000000; count *= 1000) {
        const sheaf_view x = ordinary(count);
        sheaf_acc *acc = empty_acc(parsed("sum,variance,min,quantiles(101),top(9),sample(9),"
                                          "distinct,unique(99),frequencies,tdigest",
                                          SHEAF_F64));
        double results[1000];
        for (size_t turn = 0; turn < 2; turn++) {
            count_allocations(0);
            sheaf_acc_reset(acc);
            OK(sheaf_acc_add(on, acc, x));
            OK(sheaf_acc_extract(acc, &(sheaf_output){SHEAF_F64, results, COUNT(results), 0}));
        }
        assert_int_equal(counted.allocations, 0);
    }
}

static void single_adds_seldom_allocate_and_compacting_frees(void **state)
{
    const sheaf_view x = ordinary(40000);
    const saved s = encoded(acc_of("top(20000),unique(30000),tdigest(10000)", x));
    sheaf_acc *acc = NULL;
    count_allocations(0);
    OK(sheaf_acc_decode(NULL, s.bytes, s.size, &acc));
    count_allocations(0);
    for (size_t i = 0; i < 300; i++)
        OK(sheaf_acc_add_one(acc, (const double *)x.data + i));
    assert_in_range(counted.allocations, 1, 12);
    const long before = counted.bytes;
    OK(sheaf_acc_compact(kept_acc(acc)));
    assert_in_range(counted.bytes, 1, before - 1000000);
}

static size_t bytes_a_key(const char *spec, size_t keys, size_t rows_a_key, size_t adds)
{
    sheaf_table *table = empty_table(parsed(spec, SHEAF_F64), SHEAF_I64);
    const sheaf_view all_keys = keys_below(keys, keys * rows_a_key);
    const sheaf_view x = ordinary(keys * rows_a_key);
    const size_t each = keys * rows_a_key / adds;
    for (size_t i = 0; i < adds; i++)
        OK(sheaf_table_add(ctx, table,
                           sheaf_array(SHEAF_I64, (const int64_t *)all_keys.data + i * each, each),
                           sheaf_array(SHEAF_F64, (const double *)x.data + i * each, each)));
    assert_in_range(encoded_table(table).size, 20 * keys, sheaf_table_memory(table));
    return sheaf_table_memory(table) / keys;
}

static void a_key_costs_little(void **state)
{
    for (size_t keys = 2000; keys <= 200000; keys *= 10) {
        assert_in_range(bytes_a_key("sum", keys, 5, 1), 20, 40);
        assert_in_range(bytes_a_key("sum", keys, 5, 40), 20, 60);
        assert_in_range(bytes_a_key("quantiles(101)", keys, 3, 1), 32, 44);
    }
}

static size_t bytes_a_cell(const char *spec, const sheaf_view *mask)
{
    const size_t cells = 20000;
    const sheaf_fn *fn = parsed(spec, SHEAF_F64);
    const long before = counted.bytes;
    count_allocations(0);
    sheaf_grid *grid = empty_grid(fn, 1, &cells);
    for (size_t step = 0; step < 50; step++)
        OK(sheaf_grid_add(ctx, grid, ordinary(cells), 0,
                          &(sheaf_add_options){sizeof(sheaf_add_options), mask}));
    assert_in_range(counted.bytes - before, sheaf_grid_memory(grid) * 0.99,
                    sheaf_grid_memory(grid) * 1.01);
    return sheaf_grid_memory(grid) / cells;
}

static void a_cell_costs_little(void **state)
{
    const sheaf_view mask = random_view(SHEAF_U8, FEW_VALUES, 20000);
    SAME(bytes_a_cell("mean", NULL), 16);
    SAME(bytes_a_cell("mean", &mask), 24);
    SAME(bytes_a_cell("mean,variance", &mask), 56);
    SAME(bytes_a_cell("count,sum,mean,variance,stddev", &mask), 56);
}

static long bytes_of_acc(const char *spec)
{
    const sheaf_fn *fn = parsed(spec, SHEAF_F64);
    const long before = counted.bytes;
    count_allocations(0);
    empty_acc(fn);
    const long bytes = counted.bytes - before;
    OK(sheaf_use_allocator(NULL));
    return bytes;
}

static void parts_share_their_sums(void **state)
{
    SAME(bytes_of_acc("count,sum,mean,variance,stddev"), bytes_of_acc("variance"));
    assert_true(bytes_of_acc("sum") < bytes_of_acc("variance"));
}

static long extra_bytes(sheaf_status status)
{
    OK(status);
    return counted.most_bytes - counted.bytes;
}

static void sets_take_at_most_twice_their_inputs(void **state)
{
    enum { LENGTH = 300000 };
    const sheaf_view sets[] = {keys_below(LENGTH, LENGTH), keys_below(LENGTH / 3, LENGTH),
                               keys_below(LENGTH / 2, LENGTH)};
    sheaf_output out = {SHEAF_I64, scratch(sizeof(int64_t[3][LENGTH])), 3 * (size_t)LENGTH, 0};
    for (sheaf_set_op op = SHEAF_INTERSECT_DISTINCT; op <= SHEAF_UNION_ALL; op++) {
        count_allocations(0);
        assert_in_range(extra_bytes(sheaf_sets(ctx, op, sets, 3, &out)), 1,
                        2 * sizeof(int64_t[3][LENGTH]));
    }
}

static void exact_quantiles_take_under_a_twentieth(void **state)
{
    enum { LENGTH = 4000000 };
    const double probabilities[] = {0.01, 0.25, 0.5, 0.75, 0.99};
    sheaf_ctx *on = context("cpu:threads=2");
    sheaf_output out = {SHEAF_F64, scratch(sizeof probabilities), COUNT(probabilities), 0};
    for (distribution d = ORDINARY; d <= FEW_VALUES; d++) {
        const sheaf_view x = sheaf_array(SHEAF_F64, samples(SHEAF_F64, d, LENGTH), LENGTH);
        count_allocations(0);
        assert_in_range(
            extra_bytes(sheaf_exact_quantiles(on, x, NULL, probabilities, out.capacity, &out)), 1,
            sizeof(double[LENGTH]) / 20);
    }
}

static void a_block_returns_to_the_allocator_that_gave_it(void **state)
{
    const sheaf_fn *fn = parsed("quantiles(9)", SHEAF_F64);
    sheaf_acc *acc = NULL;
    sheaf_ctx *on = context("cpu:threads=2");
    const long before = counted.bytes;
    count_allocations(0);
    OK(sheaf_acc_create(fn, &acc));
    OK(sheaf_acc_add(on, acc, ordinary(200000)));
    OK(sheaf_use_allocator(NULL));
    const long allocations = counted.allocations;
    OK(sheaf_acc_add(on, acc, ordinary(900000)));
    assert_int_equal(counted.allocations, allocations);
    assert_true(counted.bytes > before);
    sheaf_acc_free(acc);
    assert_int_equal(counted.bytes, before);
    FAILS(SHEAF_ERR_ARGUMENT, "both",
          sheaf_use_allocator(&(sheaf_allocator){sizeof(sheaf_allocator)}));
}

RUN_TESTS(TEST(a_cell_costs_little), TEST(parts_share_their_sums),
          TEST(single_adds_seldom_allocate_and_compacting_frees),
          TEST(a_warm_accumulator_allocates_nothing), TEST(a_key_costs_little),
          TEST(sets_take_at_most_twice_their_inputs), TEST(exact_quantiles_take_under_a_twentieth),
          TEST(a_block_returns_to_the_allocator_that_gave_it))
