/* More than 2^32 values through each counter. It takes minutes, so CTest does not run it. */
#include "support/tables.h"

static const size_t many = ((size_t)1 << 32) + 5;

static sheaf_view copies(sheaf_type type, const void *value)
{
    return sheaf_strided(type, value, 1, &many, &(ptrdiff_t){0});
}

static void through_an_accumulator(void **state)
{
    const char *spec = has_cpu() ? "count,sum,frequencies,distinct,variance,quantiles(3),argmax,"
                                   "top(2),sample(2),unique(16),tdigest(q=3)"
                                 : "count,sum,frequencies,distinct,variance,quantiles(3),argmax";
    sheaf_acc *acc = acc_of(spec, copies(SHEAF_I32, &(int32_t){1}));
    uint64_t rank = 0;
    sheaf_member_report report = {sizeof report};
    OK(sheaf_ctx_report(ctx, 0, &report));
    SAME(report.values, many);
    SAME(result(acc, 4), 0);
    OK(sheaf_acc_add_one(acc, &(int32_t){2}));
    const saved s = encoded(acc);
    OK(sheaf_acc_decode(NULL, s.bytes, s.size, &acc));
    SAME(result(kept_acc(acc), 0), many + 1);
    SAME(result(acc, 1), many + 2);
    SAME(result(acc, 2), many);
    SAME(result(acc, 3), 2);
    OK(sheaf_quantiles_rank_of(acc, 5, &(int32_t){1}, &rank));
    SAME(rank, many);
    SAME(result(acc, 6), many);
    if (!has_cpu())
        return;
    assert_results(acc, 7, I32S(2, 1));
    assert_results(acc, 8, I32S(1, 1));
    SAME(result(acc, 9), 2);
    assert_results(acc, 10, F64S(1, 1, 2));
}

static void through_keys_groups_and_windows(void **state)
{
    const sheaf_fn *fn = parsed("count,sum", SHEAF_I64);
    const sheaf_view ones = copies(SHEAF_I64, &(int64_t){1});
    const sheaf_view by_turns = sheaf_strided(SHEAF_I64, (int64_t[]){5, 5, 5, 5, 5, 5, 5, 3}, 2,
                                              (size_t[]){many / 7, 8}, (ptrdiff_t[]){0, 8});
    sheaf_output out = {SHEAF_I64, (int64_t[2]){0}, 2};
    sheaf_table *table = empty_table(fn, SHEAF_I64);
    if (!has_cpu())
        skip();
    OK(sheaf_table_add(ctx, table, by_turns, by_turns));
    assert_column(rows_of(table, 1).results,
                  I64S((int64_t)(many / 7 * 3), (int64_t)(many / 7 * 35)));
    assert_column(rows_of(table, 0).results, I64S((int64_t)(many / 7), (int64_t)(many / 7 * 7)));
    OK(sheaf_combine_grouped(ctx, fn, ones, I64S(0, (int64_t)many), NULL, &out, NULL));
    assert_column(out, I64S((int64_t)many, (int64_t)many));
    OK(sheaf_windows_fixed(fn, SHEAF_NO_KEY, 10, 0, &table));
    OK(sheaf_windows_add(ctx, kept_table(table), NULL, ones, ones, NULL));
    assert_column(rows_of(table, 0).results, I64S((int64_t)many));
}

static void through_a_selection(void **state)
{
    const sheaf_view x =
        sheaf_strided(SHEAF_I32, (int32_t[]){1, 2}, 2, (size_t[]){2, many}, (ptrdiff_t[]){4, 0});
    sheaf_output out = {SHEAF_I32, (int32_t[2]){0}, 2};
    OK(sheaf_exact_at_indices(ctx, x, NULL, (uint64_t[]){many - 1, many}, 2, &out));
    assert_column(out, I32S(1, 2));
}

RUN_TESTS(TEST(through_an_accumulator), TEST(through_keys_groups_and_windows),
          TEST(through_a_selection))
