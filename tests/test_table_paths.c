/* Each way in which a table's rows find their cells: forced by the keys, seen in the report, and
 * checked against plain sums. */
#include "support/counting.h"
#include "support/samples.h"
#include "support/tables.h"

enum { ROWS = 600000 };

/* Each is one to one, and keeps the order. */
typedef enum spread { DENSE, SPARSE, WITH_OUTLIERS, CLUSTERED } spread;

static int64_t key_of(spread s, int64_t id, int64_t count)
{
    if (s == SPARSE)
        return (id - count / 2) * (INT64_MAX / count) + id % 7;
    if (s == WITH_OUTLIERS && (id < count / 200 || id >= count - count / 200))
        return id < count / 2 ? INT64_MIN + id : INT64_MAX - count + id;
    return s == CLUSTERED ? (id * 5 / count << 58) + id : id - 17;
}

/* Row i has the value i + 1. With top(1) as a second part, the function has no narrow cells. */
static sheaf_member_report add_and_check(bool is_narrow, spread s, size_t count, bool is_sorted)
{
    sheaf_ctx *on = context(ctx_spec);
    int64_t *keys = scratch(ROWS * sizeof *keys);
    int64_t *values = scratch(ROWS * sizeof *values);
    int64_t *sums = scratch(count * sizeof *sums);
    for (size_t i = 0; i < ROWS; i++) {
        const size_t id = is_sorted ? i * count / ROWS : random_below(count);
        keys[i] = key_of(s, (int64_t)id, (int64_t)count);
        sums[id] += values[i] = (int64_t)i + 1;
    }
    sheaf_table *table =
        empty_table(parsed(is_narrow ? "sum" : "sum,top(1)", SHEAF_I64), SHEAF_I64);
    OK(sheaf_table_add(on, table, sheaf_array(SHEAF_I64, keys, ROWS),
                       sheaf_array(SHEAF_I64, values, ROWS)));
    const table_rows rows = rows_of(table, 0);
    size_t row = 0;
    trying("spread %d of %zu keys", s, count);
    for (size_t id = 0; id<count; row += sums[id++]> 0) {
        if (sums[id] > 0) {
            SAME(element(SHEAF_I64, rows.keys.data, row), key_of(s, (int64_t)id, (int64_t)count));
            SAME(element(SHEAF_I64, rows.results.data, row), sums[id]);
        }
    }
    SAME(rows.count, row);
    const sheaf_member_report r = report_of(on, 0);
    SAME(r.keys_indexed_directly + r.keys_hashed, ROWS);
    SAME(is_narrow ? r.values_scattered + r.values_in_runs : r.values_in_full_states, ROWS);
    return r;
}

static void a_small_range_indexes_directly_and_its_outliers_are_hashed(void **state)
{
    for (int is_narrow = 0; is_narrow < 2; is_narrow++) {
        sheaf_member_report r = add_and_check(is_narrow, DENSE, 100, false);
        SAME(r.keys_hashed + r.keys_partitioned, 0);
        r = add_and_check(is_narrow, WITH_OUTLIERS, 1000, false);
        assert_in_range(r.keys_hashed, ROWS / 200, ROWS / 50);
    }
}

static void sparse_keys_are_hashed(void **state)
{
    for (int is_narrow = 0; is_narrow < 2; is_narrow++) {
        const sheaf_member_report r =
            add_and_check(is_narrow, SPARSE, is_narrow ? 30000 : 300, false);
        SAME(r.keys_indexed_directly + r.keys_partitioned, 0);
    }
}

static void very_many_keys_are_partitioned_first(void **state)
{
    for (spread s = DENSE; s <= CLUSTERED; s++)
        SAME(add_and_check(true, s, 4 * (size_t)ROWS, false).keys_partitioned, ROWS);
    const sheaf_member_report r = add_and_check(false, DENSE, 30000, false);
    SAME(r.keys_partitioned, ROWS);
    assert_in_range(r.keys_indexed_directly, ROWS / 2, ROWS);
}

static void sorted_keys_go_in_runs_and_are_never_partitioned(void **state)
{
    assert_in_range(add_and_check(true, SPARSE, 300, true).values_in_runs, ROWS * 0.99, ROWS);
    for (int is_narrow = 0; is_narrow < 2; is_narrow++)
        SAME(add_and_check(is_narrow, SPARSE, is_narrow ? ROWS : 100, true).keys_partitioned, 0);
}

/* So many have some equal hashes. Most share a long prefix, and a few lie on either side of it. */
static void very_many_strings_are_partitioned_too(void **state)
{
    enum { LONGEST = 24 };
    sheaf_ctx *on = context(ctx_spec);
    char *text = scratch(ROWS * LONGEST + 1);
    int64_t *offsets = scratch((ROWS + 1) * sizeof *offsets);
    int64_t *ids = scratch(ROWS * sizeof *ids);
    for (size_t i = 0; i < ROWS; i++) {
        ids[i] = (int64_t)(i * 7919 % ROWS);
        const char *prefix = ids[i] < 9 ? "a" : ids[i] < ROWS - 9 ? "buoy/north/" : "c";
        offsets[i + 1] =
            offsets[i] + snprintf(text + offsets[i], LONGEST, "%s%06ld", prefix, ids[i]);
    }
    sheaf_table *table = empty_table(parsed("sum", SHEAF_I64), SHEAF_STRING);
    OK(sheaf_table_add(
        on, table, sheaf_strings(text, offsets[ROWS], sheaf_array(SHEAF_I64, offsets, ROWS + 1)),
        sheaf_array(SHEAF_I64, ids, ROWS)));
    const table_rows rows = rows_of(table, 0);
    SAME(rows.count, ROWS);
    for (size_t i = 0; i < ROWS; i++)
        SAME(element(SHEAF_I64, rows.results.data, i), i);
    SAME(report_of(on, 0).keys_partitioned, ROWS);
}

static void values_of_any_size_go_to_full_states_and_stay_small(void **state)
{
    enum { KEYS = 10000, EACH = 4 };
    int32_t *keys = scratch(sizeof *keys * KEYS * EACH);
    for (size_t i = 0; i < (size_t)KEYS * EACH; i++)
        keys[i] = (int32_t)(i / EACH);
    const sheaf_view x = random_view(SHEAF_F64, ANY_FINITE, (size_t)KEYS * EACH);
    sheaf_ctx *on = context(ctx_spec);
    sheaf_table *whole = empty_table(parsed("variance", SHEAF_F64), SHEAF_I32);
    sheaf_table *in_parts = empty_table(sheaf_table_fn(whole), SHEAF_I32);
    OK(sheaf_table_add(on, whole, sheaf_array(SHEAF_I32, keys, x.shape[0]), x));
    SAME(report_of(on, 0).values_in_full_states, x.shape[0]);
    /* Adds this short are not sampled, and so they spill. */
    for (size_t done = 0; done < x.shape[0]; done += 1000)
        OK(sheaf_table_add(on, in_parts, sheaf_array(SHEAF_I32, keys + done, 1000),
                           sheaf_array(SHEAF_F64, (const double *)x.data + done, 1000)));
    SAME(report_of(on, 0).values_scattered, x.shape[0]);
    assert_same_table(in_parts, whole);
    assert_in_range(sheaf_table_memory(in_parts), 1, encoded_table(whole).size * 1.1);
}

/* A state of these takes 1.6 MB once it has a few hundred values. */
static void large_states_are_filled_one_at_a_time(void **state)
{
    enum { KEYS = 400 };
    int32_t *keys = scratch(ROWS / 4 * sizeof *keys);
    for (size_t i = 0; i < ROWS / 4; i++)
        keys[i] = (int32_t)random_below(KEYS);
    const sheaf_view x = sheaf_array(SHEAF_I32, keys, ROWS / 4);
    sheaf_table *table = empty_table(parsed("frequencies(epsilon=0.0001)", SHEAF_I32), SHEAF_I32);
    count_allocations(0);
    OK(sheaf_table_add(ctx, table, x, x));
    assert_in_range(counted.most_bytes - counted.bytes, 0, 32 << 20);
    OK(sheaf_use_allocator(NULL));
}

RUN_TESTS(TEST(a_small_range_indexes_directly_and_its_outliers_are_hashed),
          TEST(sparse_keys_are_hashed), TEST(very_many_keys_are_partitioned_first),
          TEST(sorted_keys_go_in_runs_and_are_never_partitioned),
          TEST(very_many_strings_are_partitioned_too),
          TEST(values_of_any_size_go_to_full_states_and_stay_small),
          TEST(large_states_are_filled_one_at_a_time))
