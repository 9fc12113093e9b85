/* Windows, against giving each value to each of its windows one by one. */
#include "support/counting.h"
#include "support/samples.h"
#include "support/tables.h"

__extension__ typedef __int128 instant;

/* With no period they are sessions, and the size is their gap. */
typedef struct windows {
    int64_t size, period, offset;
} windows;

static sheaf_table *windowed(windows w, const char *spec, sheaf_type key)
{
    const sheaf_fn *fn = parsed(spec, SHEAF_I64);
    sheaf_table *table = NULL;
    OK(w.period == 0        ? sheaf_windows_sessions(fn, key, w.size, &table)
       : w.period == w.size ? sheaf_windows_fixed(fn, key, w.size, w.offset, &table)
                            : sheaf_windows_sliding(fn, key, w.size, w.period, w.offset, &table));
    return kept_table(table);
}

/* Keys, timestamps and values; then the keys, starts, ends and sums that they give. */
static void check_case(windows w, const sheaf_view *columns)
{
    sheaf_table *table = windowed(w, "sum", SHEAF_I64);
    OK(sheaf_windows_add(ctx, table, &columns[0], columns[1], columns[2],
                         &(sheaf_add_options){sizeof(sheaf_add_options), .fanout = 2}));
    const table_rows rows = rows_of(table, 0);
    assert_column(rows.keys, columns[3]);
    assert_column(rows.starts, columns[4]);
    assert_column(rows.ends, columns[5]);
    assert_column(rows.results, columns[6]);
}

static void beams_cases(void **state)
{
    check_case((windows){10, 10, 0},
               (sheaf_view[]){I64S(0, 0, 0, 1, 1, 0), I64S(0, 9, 10, 9, 35, 19),
                              I64S(1, 2, 4, 8, 16, 32), I64S(0, 0, 1, 1), I64S(0, 10, 0, 30),
                              I64S(10, 20, 10, 40), I64S(3, 36, 8, 16)});
    check_case((windows){10, 10, 3},
               (sheaf_view[]){I64S(0, 0, 0, 0, 0, 0, 0), I64S(-7, -1, 0, 2, 3, 12, 13),
                              I64S(1, 2, 4, 8, 16, 32, 64), I64S(0, 0, 0), I64S(-7, 3, 13),
                              I64S(3, 13, 23), I64S(15, 48, 64)});
    check_case((windows){10, 10, 0},
               (sheaf_view[]){I64S(0, 0, 0, 0, 0, 0, 0), I64S(-21, -20, -15, -11, -10, -1, 0),
                              I64S(1, 2, 4, 8, 16, 32, 64), I64S(0, 0, 0, 0),
                              I64S(-30, -20, -10, 0), I64S(-20, -10, 0, 10), I64S(1, 14, 48, 64)});
    check_case((windows){10, 10, 3},
               (sheaf_view[]){I64S(0, 0, 0, 0, 0), I64S(-18, -17, -8, -7, 3), I64S(1, 2, 4, 8, 16),
                              I64S(0, 0, 0, 0), I64S(-27, -17, -7, 3), I64S(-17, -7, 3, 13),
                              I64S(1, 6, 8, 16)});
    check_case((windows){10, 5, 0},
               (sheaf_view[]){I64S(0, 0, 0, 0), I64S(0, 4, 5, 12), I64S(1, 2, 4, 8),
                              I64S(0, 0, 0, 0), I64S(-5, 0, 5, 10), I64S(5, 10, 15, 20),
                              I64S(3, 7, 12, 8)});
    check_case((windows){7, 3, 1},
               (sheaf_view[]){I64S(0, 0, 1, 0), I64S(-2, 0, 1, 7), I64S(1, 2, 4, 8),
                              I64S(0, 0, 0, 0, 0, 0, 1, 1, 1), I64S(-8, -5, -2, 1, 4, 7, -5, -2, 1),
                              I64S(-1, 2, 5, 8, 11, 14, 2, 5, 8), I64S(1, 3, 3, 8, 8, 8, 4, 4, 4)});
    check_case((windows){2, 5, 0}, (sheaf_view[]){I64S(0, 0, 0, 0, 0, 0), I64S(0, 1, 2, 4, 5, 7),
                                                  I64S(1, 2, 4, 8, 16, 32), I64S(0, 0), I64S(0, 5),
                                                  I64S(2, 7), I64S(3, 16)});
    check_case((windows){10, 5, 2},
               (sheaf_view[]){I64S(0, 0, 0, 0), I64S(-13, -7, -3, 1), I64S(1, 2, 4, 8),
                              I64S(0, 0, 0, 0), I64S(-18, -13, -8, -3), I64S(-8, -3, 2, 7),
                              I64S(1, 3, 14, 12)});
    check_case((windows){10, 0, 0},
               (sheaf_view[]){I64S(0, 0, 0, 0), I64S(0, 9, 19, 40), I64S(1, 2, 4, 8), I64S(0, 0, 0),
                              I64S(0, 19, 40), I64S(19, 29, 50), I64S(3, 4, 8)});
    check_case((windows){5, 0, 0},
               (sheaf_view[]){I64S(0, 1, 0, 0, 1, 0), I64S(-3, -20, -12, -8, -16, -7),
                              I64S(1, 2, 4, 8, 16, 32), I64S(0, 1), I64S(-12, -20), I64S(2, -11),
                              I64S(45, 18)});
    check_case((windows){10, 0, 0},
               (sheaf_view[]){I64S(0, 0, 0, 0, 0), I64S(18, 0, 9, 9, -10), I64S(1, 2, 4, 8, 16),
                              I64S(0, 0), I64S(-10, 0), I64S(0, 28), I64S(16, 15)});
    check_case((windows){10, 5, 0},
               (sheaf_view[]){I64S(0, 0, 0), I64S(1, 6, 7), I64S(2, 5, 11), I64S(0, 0, 0),
                              I64S(-5, 0, 5), I64S(5, 10, 15), I64S(2, 18, 16)});
}

typedef struct window {
    int64_t key, sum;
    instant start, end;
} window;

static int by_key_and_start(const void *a, const void *b)
{
    const window *x = a;
    const window *y = b;
    return x->key != y->key ? (x->key > y->key) - (x->key < y->key)
                            : (x->start > y->start) - (x->start < y->start);
}

static size_t naive_windows(windows w, const int64_t *keys, const int64_t *times,
                            const int64_t *values, size_t count, window **found)
{
    window *all = scratch(count * (w.period ? w.size / w.period + 1 : 1) * sizeof *all);
    size_t made = 0;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const instant t = times[i];
        instant start = w.period ? t - ((t - w.offset) % w.period + w.period) % w.period : t;
        for (; start + w.size > t; start -= w.period ? w.period : w.size)
            all[made++] = (window){keys ? keys[i] : 0, values[i], start, start + w.size};
    }
    qsort(all, made, sizeof *all, by_key_and_start);
    for (size_t i = 0; i < made; i++) {
        window *last = kept > 0 ? &all[kept - 1] : NULL;
        if (last && last->key == all[i].key &&
            (w.period ? last->start == all[i].start : all[i].start < last->end))
            *last = (window){last->key, last->sum + all[i].sum, last->start, all[i].end};
        else
            all[kept++] = all[i];
    }
    *found = all;
    return kept;
}

static int64_t clamped(instant t)
{
    return t < INT64_MIN ? INT64_MIN : t > INT64_MAX ? INT64_MAX : (int64_t)t;
}

static windows random_windows(int64_t scale)
{
    const int64_t size = (int64_t)(1 + random_below(7)) * scale + (int64_t)random_below(2);
    const size_t kind = random_below(4);
    return (windows){size,
                     kind == 0   ? 0
                     : kind == 1 ? size
                                 : (int64_t)(1 + random_below(7)) * scale,
                     (int64_t)random_bits()};
}

/* The second has no narrow cells. */
static const char *const sums[] = {"sum", "sum,top(1)"};

static void check_lookup(const sheaf_table *table, windows w, const window *expected, bool keyed)
{
    sheaf_acc *found = NULL;
    if (w.period != 0 && expected->start < INT64_MIN)
        return;
    OK(sheaf_windows_lookup(table, &expected->key, keyed ? 8 : 0, (int64_t)expected->start,
                            &found));
    SAME(result(kept_acc(found), 0), expected->sum);
}

static void all_kinds_match_at_any_scale_and_at_the_ends_of_time(void **state)
{
    for (size_t round = 0; round < 240; round++) {
        const size_t count = round % 80 == 0 ? 200000 : 1 + random_below(80);
        const windows w = random_windows(round % 5 == 4 ? INT64_MAX / 8 : 1);
        const bool keyed = round % 3;
        const int64_t *values = samples(SHEAF_I64, ORDINARY, count);
        const int64_t *keys = samples(SHEAF_I64, FEW_VALUES, count);
        int64_t *times = scratch(count * sizeof *times);
        sheaf_table *tables[] = {
            windowed(w, sums[round / 7 % 2], keyed ? SHEAF_I64 : SHEAF_NO_KEY),
            windowed(w, sums[round / 7 % 2], keyed ? SHEAF_I64 : SHEAF_NO_KEY)};
        for (size_t i = 0; i < count; i++)
            times[i] =
                round % 5 == 4
                    ? (int64_t)random_bits()
                    : (int64_t)((round % 2 ? 1ULL << 63 : 0) + random_below(3 * count) - count);
        for (size_t half = 0; half < 2; half++) {
            const size_t begin = half * (count / 4);
            const size_t length = half ? count - begin : count / 4;
            const sheaf_view own_keys = sheaf_array(SHEAF_I64, keys + begin, length);
            OK(sheaf_windows_add(ctx, tables[half], keyed ? &own_keys : NULL,
                                 sheaf_array(SHEAF_I64, times + begin, length),
                                 sheaf_array(SHEAF_I64, values + begin, length), NULL));
        }
        OK(sheaf_table_merge(tables[1], tables[0]));

        window *expected = NULL;
        const table_rows rows = rows_of(tables[1], 0);
        trying("round %zu, size %ld, period %ld", round, w.size, w.period);
        SAME(rows.count, naive_windows(w, keyed ? keys : NULL, times, values, count, &expected));
        for (size_t i = 0; i < rows.count; i++) {
            SAME(keyed ? element(SHEAF_I64, rows.keys.data, i) : 0, expected[i].key);
            SAME(element(SHEAF_I64, rows.starts.data, i), clamped(expected[i].start));
            SAME(element(SHEAF_I64, rows.ends.data, i), clamped(expected[i].end));
            SAME(element(SHEAF_I64, rows.results.data, i), expected[i].sum);
            if (i < 20)
                check_lookup(tables[1], w, &expected[i], keyed);
        }
    }
}

static void a_drained_stream_gives_each_window_once_in_bounded_memory(void **state)
{
    enum { STEPS = 300, EACH = 20, MOST = 10 * STEPS * EACH };
    for (size_t round = 0; round < 12; round++) {
        const windows w = random_windows(1);
        const int64_t *values = samples(SHEAF_I64, ORDINARY, (size_t)STEPS * EACH);
        int64_t *times = scratch(sizeof *times * STEPS * EACH);
        int64_t *found = scratch(MOST * sizeof *found);
        sheaf_table *table = windowed(w, "sum", SHEAF_NO_KEY);
        size_t drained = 0;
        for (int64_t step = 0; step <= STEPS; step++) {
            sheaf_output out = {SHEAF_I64, found + drained, MOST - drained, 0};
            OK(sheaf_windows_drain(ctx, table, step < STEPS ? 100 * step - 9000 : INT64_MAX,
                                   &(sheaf_rows){sizeof(sheaf_rows), .results = &out}));
            drained += out.count;
            assert_in_range(sheaf_table_memory(table), 0, 16384);
            for (int64_t i = step * EACH; step < STEPS && i < (step + 1) * EACH; i++)
                times[i] = 100 * step - 9000 + (int64_t)random_below(130);
            if (step < STEPS)
                OK(sheaf_windows_add(ctx, table, NULL,
                                     sheaf_array(SHEAF_I64, times + step * EACH, EACH),
                                     sheaf_array(SHEAF_I64, values + step * EACH, EACH), NULL));
        }
        window *expected = NULL;
        SAME(drained, naive_windows(w, NULL, times, values, (size_t)STEPS * EACH, &expected));
        for (size_t i = 0; i < drained; i++)
            SAME(found[i], expected[i].sum);
        SAME(rows_of(table, 0).count, 0);
    }
}

static void a_window_without_values_gives_the_default(void **state)
{
    const sheaf_view keys = sheaf_strings("aab", 3, I32S(0, 1, 3));
    for (int64_t period = 0; period <= 10; period += 10) {
        sheaf_table *table = windowed((windows){10, period, 0}, "min", SHEAF_STRING);
        sheaf_acc *found = NULL;
        OK(sheaf_windows_add(ctx, table, &keys, I64S(0, 15), I64S(4, 8), NULL));
        OK(sheaf_windows_lookup(table, "a", 1, 9, &found));
        SAME(result(kept_acc(found), 0), 4);
        OK(sheaf_windows_lookup(table, "a", 1, 10, &found));
        SAME(result(kept_acc(found), 0), INT64_MAX);
    }
}

static void late_values_and_bad_windows_are_refused(void **state)
{
    const sheaf_fn *sum = parsed("sum", SHEAF_I64);
    sheaf_table *table = windowed((windows){10, 5, 0}, "sum", SHEAF_NO_KEY);
    sheaf_table *early = windowed((windows){10, 5, 0}, "sum", SHEAF_NO_KEY);
    OK(sheaf_windows_add(ctx, table, NULL, I64S(7), I64S(1), NULL));
    OK(sheaf_windows_add(ctx, early, NULL, I64S(9), I64S(1), NULL));
    FAILS(SHEAF_ERR_CAPACITY, "needed",
          sheaf_windows_drain(
              ctx, table, 99,
              &(sheaf_rows){sizeof(sheaf_rows), .results = &(sheaf_output){SHEAF_I64}}));
    OK(sheaf_windows_drain(ctx, table, 12, &(sheaf_rows){sizeof(sheaf_rows)}));
    FAILS(SHEAF_ERR_ARGUMENT, "timestamp 9 is too late",
          sheaf_windows_add(ctx, table, NULL, I64S(50, 9), I64S(2, 4), NULL));
    FAILS(SHEAF_ERR_MISMATCH, "a value at 9", sheaf_table_merge(table, early));
    FAILS(SHEAF_ERR_MISMATCH, "different windows",
          sheaf_table_merge(table, windowed((windows){10, 5, 1}, "sum", SHEAF_NO_KEY)));
    FAILS(SHEAF_ERR_ARGUMENT, "drained",
          sheaf_windows_lookup(table, NULL, 0, 3, &(sheaf_acc *){NULL}));
    FAILS(SHEAF_ERR_ARGUMENT, "timestamps has 1",
          sheaf_windows_add(ctx, table, NULL, I64S(50), I64S(2, 4), NULL));
    OK(sheaf_windows_add(ctx, table, NULL, I64S(10), I64S(8), NULL));
    assert_column(rows_of(table, 0).results, I64S(9, 8));

    FAILS(SHEAF_ERR_ARGUMENT, "size of windows must be positive, not 0",
          sheaf_windows_fixed(sum, SHEAF_I32, 0, 0, &table));
    FAILS(SHEAF_ERR_ARGUMENT, "period", sheaf_windows_sliding(sum, SHEAF_I32, 5, -1, 0, &table));
    FAILS(SHEAF_ERR_ARGUMENT, "2^20",
          sheaf_windows_sliding(sum, SHEAF_I32, INT64_MAX, 1, 0, &table));
    FAILS(SHEAF_ERR_ARGUMENT, "gap", sheaf_windows_sessions(sum, SHEAF_I32, 0, &table));
}

typedef struct drained_rows {
    size_t count;
    int64_t *keys, *starts, *sums;
} drained_rows;

static void drain_into(drained_rows *all, size_t room, sheaf_table *table, int64_t until)
{
    const size_t done = all->count;
    sheaf_output keys = {SHEAF_I64, all->keys + done, room - done};
    sheaf_output starts = {SHEAF_I64, all->starts + done, room - done};
    sheaf_output results = {SHEAF_I64, all->sums + done, room - done};
    OK(sheaf_windows_drain(ctx, table, until,
                           &(sheaf_rows){sizeof(sheaf_rows), &keys, .results = &results,
                                         .starts = &starts, .part = &(size_t){0}}));
    all->count += results.count;
}

/* The table has many blocks and lists, and a drain or a late value touches only some. */
static void many_keys_stream_through_adds_and_drains_of_any_size(void **state)
{
    enum { ROWS = 12000, KEYS = 40, LATENESS = 3000, ROOM = 24 * ROWS };
    static const windows kinds[] = {{70, 0}, {300, 0}, {200, 10, 3}, {45, 20}, {10, 25}};
    for (size_t round = 0; round < 2 * COUNT(kinds); round++) {
        const windows w = kinds[round / 2];
        const int64_t *values = samples(SHEAF_I64, ORDINARY, ROWS);
        int64_t *keys = scratch(ROWS * sizeof *keys);
        int64_t *times = scratch(ROWS * sizeof *times);
        drained_rows all = {0, scratch(ROOM * 8UL), scratch(ROOM * 8UL), scratch(ROOM * 8UL)};
        sheaf_table *table = windowed(w, sums[round % 2], SHEAF_I64);
        for (size_t i = 0; i < ROWS; i++) {
            keys[i] = (int64_t)random_below(KEYS);
            times[i] = (int64_t)(i + random_below(LATENESS));
        }
        for (size_t done = 0, count = 0; done < ROWS; done += count) {
            count = 1 + random_below(ROWS - done) % (1 << random_below(11));
            const sheaf_view own_keys = sheaf_array(SHEAF_I64, keys + done, count);
            OK(sheaf_windows_add(ctx, table, &own_keys, sheaf_array(SHEAF_I64, times + done, count),
                                 sheaf_array(SHEAF_I64, values + done, count), NULL));
            if (random_below(8) == 0)
                drain_into(&all, ROOM, table, (int64_t)done);
        }
        window *expected = NULL;
        const size_t count = naive_windows(w, keys, times, values, ROWS, &expected);
        for (const window *e = expected; e < expected + count; e++)
            if (e->end > ROWS)
                check_lookup(table, w, e, true);
        const size_t before_the_last = all.count + rows_of(table, 0).count;
        drain_into(&all, ROOM, table, INT64_MAX);
        SAME(all.count, before_the_last);

        window *got = scratch(all.count * sizeof *got);
        for (size_t i = 0; i < all.count; i++)
            got[i] = (window){all.keys[i], all.sums[i], all.starts[i]};
        qsort(got, all.count, sizeof *got, by_key_and_start);
        trying("round %zu", round);
        SAME(all.count, count);
        for (size_t i = 0; i < all.count; i++) {
            SAME(by_key_and_start(&got[i], &expected[i]), 0);
            SAME(got[i].sum, expected[i].sum);
        }
    }
}

static void an_open_session_is_one_cell(void **state)
{
    sheaf_table *table = windowed((windows){10}, "sum", SHEAF_NO_KEY);
    size_t after_one = 0;
    for (int64_t time = 0; time < 9000; time += 9) {
        OK(sheaf_windows_add(ctx, table, NULL, I64S(time), I64S(1), NULL));
        after_one = time == 0 ? sheaf_table_memory(table) : after_one;
    }
    SAME(sheaf_table_memory(table), after_one);
    assert_column(rows_of(table, 0).results, I64S(1000));
}

static void a_growing_session_is_seldom_written_again(void **state)
{
    enum { ADDS = 400, EACH = 50 };
    sheaf_table *table = windowed((windows){10}, "top(1000000)", SHEAF_NO_KEY);
    sheaf_acc *found = NULL;
    size_t large_peaks = 0;
    for (int64_t time = 0; time < 9L * ADDS; time += 9) {
        count_allocations(0);
        const long before = counted.bytes;
        OK(sheaf_windows_add(ctx, table, NULL,
                             sheaf_strided(SHEAF_I64, &time, 1, &(size_t){EACH}, &(ptrdiff_t){0}),
                             random_view(SHEAF_I64, ORDINARY, EACH), NULL));
        OK(sheaf_windows_drain(ctx, table, time + 5, &(sheaf_rows){sizeof(sheaf_rows)}));
        large_peaks += counted.most_bytes - before > 8L * ADDS * EACH;
    }
    OK(sheaf_use_allocator(NULL));
    assert_in_range(large_peaks, 1, ADDS / 8);
    OK(sheaf_windows_lookup(table, NULL, 0, 100, &found));
    SAME(sheaf_acc_count(kept_acc(found)), ADDS * EACH);
}

static void the_last_timestamp_is_in_one_session(void **state)
{
    sheaf_table *table = windowed((windows){10}, "sum", SHEAF_NO_KEY);
    for (int64_t value = 1; value <= 2; value++) {
        sheaf_acc *found = NULL;
        OK(sheaf_windows_add(ctx, table, NULL, I64S(INT64_MAX - 20 + 10 * value), I64S(value),
                             NULL));
        OK(sheaf_windows_lookup(table, NULL, 0, INT64_MAX, &found));
        SAME(result(kept_acc(found), 0), value);
    }
}

static void counting_sliding_windows_takes_no_memory(void **state)
{
    sheaf_table *table = windowed((windows){1 << 20, 1}, "sum", SHEAF_NO_KEY);
    size_t rows = 0;
    OK(sheaf_windows_add(ctx, table, NULL, I64S(0, 5, 1 << 30), I64S(1, 1, 1), NULL));
    count_allocations(0);
    OK(sheaf_table_row_count(table, &rows));
    OK(sheaf_use_allocator(NULL));
    SAME(counted.allocations, 0);
    SAME(rows, (2 << 20) + 5);
}

static void count_call(void *calls, void *into, const void *other)
{
    ++*(size_t *)calls;
    *(int64_t *)into += *(const int64_t *)other;
}

static void a_sliding_window_costs_a_few_merges_whatever_its_length(void **state)
{
    enum { PANES = 2000, LENGTH = 500 };
    int64_t times[PANES];
    size_t calls = 0;
    sheaf_fn *fn = NULL;
    sheaf_table *table = NULL;
    for (int64_t i = 0; i < PANES; i++)
        times[i] = i;
    const sheaf_view x = sheaf_array(SHEAF_I64, times, PANES);
    OK(sheaf_fn_binary("counted", SHEAF_I64, count_call, &calls, &(int64_t){0}, &fn));
    OK(sheaf_windows_sliding(kept_fn(fn), SHEAF_NO_KEY, LENGTH, 1, 0, &table));
    OK(sheaf_windows_add(ctx, kept_table(table), NULL, x, x, NULL));
    sheaf_output out = room_for(SHEAF_I64, PANES + LENGTH - 1);
    calls = 0;
    OK(sheaf_table_extract_rows(context("cpu:threads=1"), table,
                                &(sheaf_rows){sizeof(sheaf_rows), .results = &out}));
    assert_in_range(calls, PANES, 4 * out.count);
    SAME(element(SHEAF_I64, out.data, 1000), (501 + 1000) * LENGTH / 2.0);
}

RUN_TESTS(TEST(many_keys_stream_through_adds_and_drains_of_any_size),
          TEST(an_open_session_is_one_cell), TEST(a_growing_session_is_seldom_written_again),
          TEST(the_last_timestamp_is_in_one_session),
          TEST(counting_sliding_windows_takes_no_memory),
          TEST(a_sliding_window_costs_a_few_merges_whatever_its_length), TEST(beams_cases),
          TEST(all_kinds_match_at_any_scale_and_at_the_ends_of_time),
          TEST(a_drained_stream_gives_each_window_once_in_bounded_memory),
          TEST(a_window_without_values_gives_the_default),
          TEST(late_values_and_bad_windows_are_refused))
