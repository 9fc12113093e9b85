/* top, bottom and sample. */
#include "support/oracle.h"
#include "support/samples.h"
#include "support/tables.h"

static void check_best(sheaf_view x, const number *sorted, size_t k)
{
    char spec[64];
    const size_t n = x.shape[0];
    const size_t cut = random_below(n + 1);
    (void)snprintf(spec, sizeof spec, "top(%zu),bottom(%zu)", k, k);
    trying("%s of %zu %s", spec, n, sheaf_type_name(x.type));
    sheaf_acc *acc = acc_of(spec, sheaf_array(x.type, x.data, cut));
    OK(sheaf_acc_compact(acc));
    OK(sheaf_acc_merge(
        acc, acc_of(spec, sheaf_array(x.type, (const char *)x.data + cut * sheaf_type_size(x.type),
                                      n - cut))));
    assert_same_state(acc, acc_of(spec, x));
    for (size_t part = 0; part < 2; part++) {
        const sheaf_output out = extracted(acc, part);
        SAME(out.count, k < n ? k : n);
        for (size_t i = 0; i < out.count; i++)
            SAME(element(x.type, out.data, i), sorted[part == 0 ? n - 1 - i : i]);
    }
}

static void the_best_are_those_of_a_full_sort(void **state)
{
    EACH_NUMBER (type) {
        for (distribution d = 0; d < DISTRIBUTIONS; d++) {
            const size_t n = d == DRIFTING ? 140000 : random_below(1 << (d + 8));
            void *data = samples(type, d, n);
            const sheaf_view x = sheaf_array(type, data, n);
            const number *sorted = sorted_numbers(x);
            for (size_t k = 1; k < 5000; k = 7 * k + random_below(3))
                check_best(x, sorted, k);
            for (size_t i = 0; i < n; i++)
                set_element(type, data, i, sorted[i]);
            check_best(x, sorted, 10);
        }
    }
}

static void the_ends_of_a_type_are_values_too(void **state)
{
    const sheaf_view ends = sheaf_strided(SHEAF_I32, (int32_t[]){INT32_MIN, INT32_MAX}, 2,
                                          (size_t[]){2, 900}, (ptrdiff_t[]){4, 0});
    const sheaf_acc *acc = acc_of("top(2),bottom(2)", ends);
    assert_results(acc, 0, I32S(INT32_MAX, INT32_MAX));
    assert_results(acc, 1, I32S(INT32_MIN, INT32_MIN));
}

typedef struct entrant {
    int32_t score, id, spare;
} entrant;

static int by_score(const void *a, const void *b, void *user)
{
    return ((const entrant *)a)->score - ((const entrant *)b)->score;
}

static void records_go_by_their_comparator(void **state)
{
    enum { LENGTH = 5000, K = 30 };
    const sheaf_type type = SHEAF_RECORD(sizeof(entrant));
    entrant *all = scratch(LENGTH * sizeof *all);
    sheaf_fn *fns[3] = {NULL};
    for (int32_t i = 0; i < LENGTH; i++)
        all[i] = (entrant){i * 7919 % LENGTH, i};
    OK(sheaf_fn_top_by(type, K, by_score, NULL, &fns[0]));
    OK(sheaf_fn_bottom_by(type, K, by_score, NULL, &fns[1]));
    OK(sheaf_fn_sample(type, 300, 1, &fns[2]));
    for (size_t f = 0; f < COUNT(fns); f++) {
        sheaf_acc *acc = empty_acc(kept_fn(fns[f]));
        OK(sheaf_fn_check(fns[f], all, 300, NULL));
        OK(sheaf_acc_add(ctx, acc, sheaf_array(type, all, LENGTH)));
        const entrant *found = extracted(acc, 0).data;
        for (int32_t i = 0; i < K; i++) {
            assert_memory_equal(&found[i], &all[found[i].id], sizeof *found);
            if (f < 2)
                SAME(found[i].score, f == 0 ? LENGTH - 1 - i : i);
        }
    }
}

static int32_t *counting_up(size_t count)
{
    int32_t *x = scratch(count * sizeof *x);
    for (size_t i = 0; i < count; i++)
        x[i] = (int32_t)i;
    return x;
}

/* Adds the pieces between the cuts, each to an accumulator of its own, and merges them. */
static void draw(size_t k, uint64_t seed, const int32_t *x, const size_t *cuts, size_t pieces,
                 int32_t *drawn)
{
    sheaf_fn *fn = NULL;
    sheaf_acc *accs[2] = {NULL};
    OK(sheaf_fn_sample(SHEAF_I32, k, test_seed() << 32 | seed, &fn));
    OK(sheaf_acc_create(fn, &accs[0]));
    OK(sheaf_acc_create(fn, &accs[1]));
    for (size_t p = 0; p < pieces; p++) {
        sheaf_acc_reset(accs[1]);
        OK(sheaf_acc_add(ctx, accs[p % 3 != 2],
                         sheaf_array(SHEAF_I32, x + cuts[p], cuts[p + 1] - cuts[p])));
        OK(sheaf_acc_merge(accs[0], accs[1]));
    }
    OK(sheaf_acc_extract(accs[0], &(sheaf_output){SHEAF_I32, drawn, k}));
    sheaf_acc_free(accs[0]);
    sheaf_acc_free(accs[1]);
    sheaf_fn_free(fn);
}

/* Pairs show what single values cannot: pieces that choose in step. */
static void every_pair_is_as_likely_as_another(void **state)
{
    enum { N = 16, TRIALS = 12000, PAIRS = N * (N - 1) / 2 };
    static const size_t splits[][5] = {
        {0, N, N, N, N}, {0, 8, N, N, N}, {0, 1, 4, 9, N}, {0, 12, 14, 15, N}};
    const int32_t *x = counting_up(N);
    for (size_t s = 0; s < COUNT(splits); s++) {
        for (size_t k = 2; k <= 5; k += 3) {
            size_t *counts = scratch(PAIRS * sizeof *counts);
            for (uint64_t trial = 0; trial < TRIALS; trial++) {
                int32_t drawn[5];
                draw(k, trial, x, splits[s], 4, drawn);
                size_t a = random_below(k);
                size_t b = (a + 1 + random_below(k - 1)) % k;
                const int32_t low = drawn[a < b ? a : b];
                const int32_t high = drawn[a < b ? b : a];
                assert_true(low < high);
                counts[high * (high - 1) / 2 + low]++;
            }
            trying("split %zu, k %zu", s, k);
            assert_uniform(counts, PAIRS);
        }
    }
}

/* A sample that is under a quarter full is added value by value. */
static void small_samples_join_a_large_one_fairly(void **state)
{
    enum { TURNS = 400, K = 40, FIRST = 100, SMALL = 5, ALL = 200 };
    int32_t values[ALL];
    size_t from_small = 0;
    for (int32_t i = 0; i < ALL; i++)
        values[i] = i;
    for (size_t turn = 0; turn < TURNS; turn++) {
        sheaf_fn *fn = NULL;
        OK(sheaf_fn_sample(SHEAF_I32, K, test_seed() << 32 | turn, &fn));
        sheaf_acc *large = empty_acc(kept_fn(fn));
        OK(sheaf_acc_add(ctx, large, sheaf_array(SHEAF_I32, values, FIRST)));
        for (size_t i = FIRST; i < ALL; i += SMALL) {
            sheaf_acc *small = empty_acc(fn);
            OK(sheaf_acc_add(ctx, small, sheaf_array(SHEAF_I32, values + i, SMALL)));
            OK(sheaf_acc_merge(large, small));
        }
        const int32_t *drawn = extracted(large, 0).data;
        for (size_t i = 0; i < K; i++) {
            assert_true(i == 0 || drawn[i] > drawn[i - 1]);
            from_small += drawn[i] >= FIRST;
        }
    }
    assert_in_range(from_small, TURNS * K / 2 - 300, TURNS * K / 2 + 300); /* five deviations */
}

static void a_long_input_is_sampled_evenly(void **state)
{
    enum { N = 1 << 19, K = 50, BINS = 64 };
    const int32_t *x = counting_up(N);
    size_t counts[BINS] = {0};
    size_t in_step = 0;
    int32_t drawn[2][K];
    for (uint64_t trial = 0; trial < 200; trial++) {
        draw(K, trial, x, (size_t[]){0, N / 64, N}, 2, drawn[0]);
        for (size_t i = 0; i < K; i++)
            counts[drawn[0][i] / (N / BINS)]++;
        in_step += trial > 0 && memcmp(drawn[0], drawn[1], sizeof drawn[0]) == 0;
        draw(K, trial, x, (size_t[]){0, N / 64, N}, 2, drawn[1]);
        assert_memory_equal(drawn[0], drawn[1], sizeof drawn[0]);
    }
    SAME(in_step, 0);
    assert_uniform(counts, BINS);
}

static void copies_of_one_piece_do_not_repeat_their_choices(void **state)
{
    const sheaf_view x = sheaf_array(SHEAF_I32, counting_up(100000), 100000);
    sheaf_acc *acc = acc_of("sample(20)", x);
    for (int copy = 0; copy < 3; copy++)
        OK(sheaf_acc_merge(acc, acc_of("sample(20)", x)));
    const int32_t *drawn = extracted(acc, 0).data;
    for (size_t i = 1; i < 20; i++)
        assert_true(drawn[i - 1] < drawn[i]);
    assert_results(acc_of("sample(9)", F64S(2, -NAN, 1)), 0, F64S(1, 2, NAN));
}

static void assert_spread(sheaf_output drawn, size_t values)
{
    size_t *counts = scratch(values * sizeof *counts);
    for (size_t i = 0; i < drawn.count; i++)
        counts[((const int32_t *)drawn.data)[i]]++;
    assert_uniform(counts, values);
}

static void keys_groups_and_origins_with_like_values_choose_apart(void **state)
{
    enum { VALUES = 20, MOST_KEYS = 3000 };
    const sheaf_fn *fn = parsed("sample(1)", SHEAF_I32);
    const int32_t *up = counting_up(MOST_KEYS);
    sheaf_output out = {SHEAF_I32, scratch(MOST_KEYS * sizeof *up), MOST_KEYS};
    for (size_t key_axis = 0; key_axis < 2; key_axis++) {
        const size_t shape[] = {key_axis ? VALUES : MOST_KEYS, key_axis ? MOST_KEYS : VALUES};
        const ptrdiff_t strides[] = {4, 0, 4};
        int32_t *values = scratch(sizeof(int32_t[MOST_KEYS][VALUES]));
        for (size_t i = 0; i < (size_t)MOST_KEYS * VALUES; i++)
            values[i] = (int32_t)(key_axis ? i / MOST_KEYS : i % VALUES);
        const sheaf_view x = sheaf_strided(SHEAF_I32, values, 2, shape, NULL);
        sheaf_table *table = empty_table(fn, SHEAF_I32);
        OK(sheaf_table_add(ctx, table, sheaf_strided(SHEAF_I32, up, 2, shape, strides + key_axis),
                           x));
        assert_spread(rows_of(table, 0).results, VALUES);
        OK(sheaf_combine_slices(ctx, fn, x, key_axis, NULL, &out, NULL));
        assert_spread(out, VALUES);
    }
    for (int64_t origin = 0; origin < MOST_KEYS; origin++) {
        const sheaf_add_options options = {sizeof options, .index_origin = origin * VALUES};
        ((int32_t *)out.data)[origin] =
            (int32_t)result(acc_with("sample(1)", sheaf_array(SHEAF_I32, up, VALUES), &options), 0);
    }
    assert_spread(out, VALUES);
}

RUN_TESTS(TEST(keys_groups_and_origins_with_like_values_choose_apart),
          TEST(the_best_are_those_of_a_full_sort), TEST(the_ends_of_a_type_are_values_too),
          TEST(records_go_by_their_comparator), TEST(every_pair_is_as_likely_as_another),
          TEST(a_long_input_is_sampled_evenly), TEST(small_samples_join_a_large_one_fairly),
          TEST(copies_of_one_piece_do_not_repeat_their_choices))
