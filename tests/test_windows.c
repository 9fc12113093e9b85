/* Windows, against giving each value to each of its windows one by one. */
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
        sheaf_table *tables[] = {windowed(w, "sum", keyed ? SHEAF_I64 : SHEAF_NO_KEY),
                                 windowed(w, "sum", keyed ? SHEAF_I64 : SHEAF_NO_KEY)};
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
        int64_t *sums = scratch(MOST * sizeof *sums);
        sheaf_table *table = windowed(w, "sum", SHEAF_NO_KEY);
        size_t drained = 0;
        for (int64_t step = 0; step <= STEPS; step++) {
            sheaf_output out = {SHEAF_I64, sums + drained, MOST - drained, 0};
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
            SAME(sums[i], expected[i].sum);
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

RUN_TESTS(TEST(beams_cases), TEST(all_kinds_match_at_any_scale_and_at_the_ends_of_time),
          TEST(a_drained_stream_gives_each_window_once_in_bounded_memory),
          TEST(a_window_without_values_gives_the_default),
          TEST(late_values_and_bad_windows_are_refused))
