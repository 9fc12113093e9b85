/* How much Sheaf allocates, and what it does when it cannot. All its memory comes from
 * posix_memalign. */
#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>

#include "support/samples.h"
#include "support/tables.h"

static atomic_long allocations;
static long failing_allocation;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int posix_memalign(void **block, size_t alignment, size_t size)
{
    if (++allocations == failing_allocation)
        return ENOMEM;
    *block = memalign(alignment, size);
    return *block ? 0 : ENOMEM;
}

static void fail_allocation(long number)
{
    allocations = 0;
    failing_allocation = number;
}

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
        sheaf_acc *acc = empty_acc(parsed("sum,variance,min", SHEAF_F64));
        double results[3];
        for (size_t turn = 0; turn < 2; turn++) {
            fail_allocation(0);
            sheaf_acc_reset(acc);
            OK(sheaf_acc_add(on, acc, x));
            OK(sheaf_acc_extract(acc, &(sheaf_output){SHEAF_F64, results, 3, 0}));
        }
        assert_int_equal(allocations, 0);
    }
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
    assert_in_range(encoded_table(table).size, 20 * keys, sheaf_table_bytes(table));
    return sheaf_table_bytes(table) / keys;
}

static void a_key_costs_little(void **state)
{
    for (size_t keys = 2000; keys <= 200000; keys *= 10) {
        assert_in_range(bytes_a_key("sum", keys, 5, 1), 20, 40);
        assert_in_range(bytes_a_key("sum", keys, 5, 40), 20, 60);
        assert_in_range(bytes_a_key("quantiles(101)", keys, 3, 1), 32, 44);
    }
}

#define UNTIL_IT_WORKS(call, unchanged)                   \
    for (long number = 1;; number++) {                    \
        fail_allocation(number);                          \
        const sheaf_status status = (call);               \
        fail_allocation(0);                               \
        if (status == SHEAF_OK) {                         \
            assert_true(number > 1);                      \
            break;                                        \
        }                                                 \
        FAILS(SHEAF_ERR_MEMORY, "out of memory", status); \
        unchanged;                                        \
    }

static void an_accumulator_survives_each_failed_allocation(void **state)
{
    static const char spec[] = "sum,quantiles(50)";
    const sheaf_view x = ordinary(140000);
    sheaf_ctx *on = context("cpu:threads=2");
    sheaf_acc *acc = acc_of(spec, F64S(1, 2));
    const sheaf_acc *before = acc_of(spec, F64S(1, 2));
    sheaf_fn *fn = NULL;
    UNTIL_IT_WORKS(sheaf_fn_parse(spec, SHEAF_F64, &fn), assert_null(fn))
    kept_fn(fn);
    UNTIL_IT_WORKS(sheaf_acc_add(on, acc, x), assert_same_state(acc, before))
    SAME(sheaf_acc_count(acc), 140002);
    const saved s = encoded(acc);
    sheaf_acc *copy = NULL;
    UNTIL_IT_WORKS(sheaf_acc_decode(NULL, s.bytes, s.size, &copy), assert_null(copy))
    assert_same_state(kept_acc(copy), acc);
}

static void a_table_survives_each_failed_allocation(void **state)
{
    const sheaf_view keys = keys_below(20, 2000);
    const sheaf_view times = keys_below(7, 2000);
    const sheaf_view x = ordinary(2000);
    const sheaf_fn *fn = parsed("sum,quantiles(3)", SHEAF_F64);
    sheaf_table *tables[4] = {empty_table(fn, SHEAF_I64), empty_table(fn, SHEAF_I64)};
    sheaf_output results = {SHEAF_F64, scratch(32000), 4000, 0};
    const sheaf_rows wanted = {sizeof wanted, .results = &results,
                               .result_offsets =
                                   &(sheaf_output){SHEAF_I32, scratch(4000), 1000, 0}};
    for (size_t i = 0; i < 2; i++) {
        OK(sheaf_table_add(ctx, tables[i], keys, x));
        OK(sheaf_windows_sessions(fn, SHEAF_I64, 5, &tables[2 + i]));
        OK(sheaf_windows_add(ctx, kept_table(tables[2 + i]), &keys, times, x, NULL));
    }
    UNTIL_IT_WORKS(
        sheaf_table_add_with(ctx, tables[0], keys, x,
                             &(sheaf_add_options){sizeof(sheaf_add_options), .fanout = 2}),
        assert_same_table(tables[0], tables[1]))
    const saved before = encoded_table(tables[1]);
    UNTIL_IT_WORKS(sheaf_table_merge(tables[1], tables[0]),
                   assert_memory_equal(encoded_table(tables[1]).bytes, before.bytes, before.size))
    UNTIL_IT_WORKS(sheaf_table_extract_rows(ctx, tables[1], &wanted),
                   SAME(*(double *)results.data, 0))
    UNTIL_IT_WORKS(sheaf_windows_drain(ctx, tables[2], 0, &wanted),
                   assert_same_table(tables[2], tables[3]))
    UNTIL_IT_WORKS(sheaf_combine_grouped(ctx, fn, x, I32S(0, 5, 2000), NULL, &results, NULL),
                   assert_true(results.count != 8))
}

RUN_TESTS(TEST(a_warm_accumulator_allocates_nothing), TEST(a_key_costs_little),
          TEST(an_accumulator_survives_each_failed_allocation),
          TEST(a_table_survives_each_failed_allocation))
