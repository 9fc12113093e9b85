/* Tables on the CPU: strings and records, sketches and users' functions, and bad input. */
#include <pthread.h>

#include "support/average.h"
#include "support/oracle.h"
#include "support/samples.h"
#include "support/tables.h"

enum { LONGEST = 40 };

typedef struct word {
    unsigned char text[LONGEST];
    size_t size;
} word;

static int alphabetical(const void *a, const void *b)
{
    const word *x = a;
    const word *y = b;
    const int order = memcmp(x->text, y->text, LONGEST); /* they are padded with zeros */
    return order != 0 ? order : (x->size > y->size) - (x->size < y->size);
}

/* Long shared prefixes and zero bytes are what make an order of bytes hard. */
static void check_words(size_t count, size_t longest, bool as_records)
{
    word *words = scratch(count * sizeof *words);
    char *bytes = scratch(count * LONGEST);
    int64_t *offsets = scratch((count + 1) * sizeof *offsets);
    for (size_t i = 0; i < count; i++) {
        words[i].size = as_records ? longest : random_below(longest + 1);
        for (size_t j = 0; j < words[i].size; j++)
            words[i].text[j] = random_below(9) ? 0xE9 : 0;
        memcpy(bytes + offsets[i], words[i].text, words[i].size);
        offsets[i + 1] = offsets[i] + (int64_t)words[i].size;
    }
    const sheaf_view keys = as_records ? sheaf_array(SHEAF_RECORD(longest), bytes, count)
                                       : sheaf_strings(bytes, offsets[count],
                                                       sheaf_array(SHEAF_I64, offsets, count + 1));
    sheaf_table *table = empty_table(parsed("sum", SHEAF_I32), keys.type);
    OK(sheaf_table_add(context("cpu:threads=3"), table, keys,
                       sheaf_strided(SHEAF_I32, &(int32_t){1}, 1, &count, &(ptrdiff_t){0})));

    const table_rows rows = rows_of(table, 0);
    const int32_t *ends = rows.key_offsets.data;
    size_t row = 0;
    qsort(words, count, sizeof *words, alphabetical);
    for (size_t begin = 0, end = 0; begin < count; begin = end, row++) {
        sheaf_acc *found = NULL;
        while (end < count && alphabetical(&words[end], &words[begin]) == 0)
            end++;
        SAME(as_records ? longest : (size_t)(ends[row + 1] - ends[row]), words[begin].size);
        assert_memory_equal((char *)rows.keys.data +
                                (as_records ? row * longest : (size_t)ends[row]),
                            words[begin].text, words[begin].size);
        SAME(element(SHEAF_I64, rows.results.data, row), end - begin);
        OK(sheaf_table_lookup(table, words[begin].text, words[begin].size, &found));
        SAME(sheaf_acc_count(found), end - begin);
        sheaf_acc_free(found);
    }
    SAME(rows.count, row);
}

static void strings_and_records_order_by_their_bytes(void **state)
{
    static const size_t lengths[] = {1, 6, 7, 8, 14, 15, LONGEST};
    for (size_t i = 0; i < 2 * COUNT(lengths); i++)
        check_words(i % 5 == 3 ? 200000 : 3000, lengths[i / 2], i % 2);
}

static void each_key_gets_its_own_sketch(void **state)
{
    enum { LENGTH = 300000, KEYS = 40 };
    const float *values = samples(SHEAF_F32, ORDINARY, LENGTH);
    int32_t *keys = scratch(LENGTH * sizeof *keys);
    float *of_key = scratch(LENGTH * sizeof *of_key);
    sheaf_table *table = empty_table(parsed("quantiles(11)", SHEAF_F32), SHEAF_I32);
    for (size_t i = 0; i < LENGTH; i++)
        keys[i] = __builtin_ctzll(random_bits() | 1ULL << (KEYS - 1));
    for (size_t begin = 0; begin < LENGTH; begin += LENGTH / 2)
        OK(sheaf_table_add(context("cpu:threads=2"), table,
                           sheaf_array(SHEAF_I32, keys + begin, LENGTH / 2),
                           sheaf_array(SHEAF_F32, values + begin, LENGTH / 2)));

    const table_rows rows = rows_of(table, 0);
    for (size_t row = 0; row < rows.count; row++) {
        const int32_t key = ((int32_t *)rows.keys.data)[row];
        const int64_t *offsets = (int64_t *)rows.offsets.data + row;
        sheaf_acc *found = NULL;
        size_t count = 0;
        for (size_t i = 0; i < LENGTH; i++)
            if (keys[i] == key)
                of_key[count++] = values[i];
        OK(sheaf_table_lookup(table, &key, sizeof key, &found));
        check_quantiles(kept_acc(found), 0, sorted_numbers(sheaf_array(SHEAF_F32, of_key, count)),
                        0.01);
        assert_results(found, 0,
                       sheaf_array(SHEAF_F32, (float *)rows.results.data + offsets[0],
                                   offsets[1] - offsets[0]));
    }
    FAILS(SHEAF_ERR_ARGUMENT, "result offsets",
          sheaf_table_extract(ctx, table, &(sheaf_output){SHEAF_I32}, &(sheaf_output){SHEAF_F32}));
}

static void users_functions_work_with_or_without_a_coder(void **state)
{
    static average_settings settings;
    for (size_t has_coder = 0; has_coder < 2; has_coder++) {
        sheaf_custom_definition definition = average_definition(&settings);
        sheaf_fn *fn = NULL;
        definition.encode = has_coder ? definition.encode : NULL;
        definition.decode = has_coder ? definition.decode : NULL;
        OK(sheaf_fn_custom(&definition, &fn));
        sheaf_table *table = empty_table(kept_fn(fn), SHEAF_I32);
        sheaf_table *other = empty_table(fn, SHEAF_I32);
        OK(sheaf_table_add(ctx, table, I32S(1, 2, 1), I32S(10, 5, 20)));
        OK(sheaf_table_add(ctx, other, I32S(3, 1), I32S(7, 60)));
        for (settings.fault = CREATE_FAILS; settings.fault <= MERGE_FAILS; settings.fault++)
            assert_int_not_equal(sheaf_table_add(ctx, table, I32S(0, 1), I32S(9, 9)), SHEAF_OK);
        settings.fault = NO_FAULT;
        OK(sheaf_table_merge(table, other));
        assert_column(rows_of(other, 0).results, F64S(60, 7));
        sheaf_table_reset(other);
        SAME(rows_of(other, 0).count, 0);
        assert_column(rows_of(table, 0).results, F64S(30, 5, 7));
    }
    test_end(NULL);
    assert_int_equal(settings.live_states, 0);
}

static void parts_take_their_own_fields(void **state)
{
    const struct {
        int32_t kind;
        float mass;
    } particles[] = {{2, 0.5F}, {1, 4}, {2, 0.25F}};
    sheaf_table *table = empty_table(parsed("sum(field=f32@4)", SHEAF_RECORD(8)), SHEAF_I32);
    OK(sheaf_table_add(ctx, table,
                       sheaf_strided(SHEAF_I32, particles, 1, &(size_t){3}, &(ptrdiff_t){8}),
                       sheaf_array(SHEAF_RECORD(8), particles, 3)));
    assert_column(rows_of(table, 0).results, F64S(4, 0.75));
}

static void bad_input_leaves_the_table_as_it_was(void **state)
{
    const sheaf_fn *sum = parsed("sum", SHEAF_F64);
    sheaf_table *table = empty_table(sum, SHEAF_STRING);
    const sheaf_view x = F64S(1, 2);
    const sheaf_view good = sheaf_strings("abc", 3, I32S(0, 1, 3));
    double room[2] = {0};
    OK(sheaf_table_add(ctx, table, good, x));
    FAILS(SHEAF_ERR_ARGUMENT, "keys has 2 elements along axis 0, and the values have 1",
          sheaf_table_add(ctx, table, good, F64S(1)));
    FAILS(SHEAF_ERR_ARGUMENT, "2 and 1, fall",
          sheaf_table_add(ctx, table, sheaf_strings("abc", 3, I32S(0, 2, 1)), x));
    FAILS(SHEAF_ERR_ARGUMENT, "overrun the 3",
          sheaf_table_add(ctx, table, sheaf_strings("abc", 3, I64S(0, 2, 4)), x));
    FAILS(SHEAF_ERR_ARGUMENT, "i32 or i64 offsets",
          sheaf_table_add(ctx, table, sheaf_strings("abc", 3, F32S(0, 1, 3)), x));
    FAILS(SHEAF_ERR_ARGUMENT, "limit is 65536",
          sheaf_table_add(ctx, table, sheaf_strings(scratch(70000), 70000, I32S(0, 1, 70000)), x));
    FAILS(SHEAF_ERR_ARGUMENT, "these are i32", sheaf_table_add(ctx, table, I32S(1, 2), x));
    FAILS(SHEAF_ERR_ARGUMENT, "fanout",
          sheaf_table_add_with(ctx, table, good, x,
                               &(sheaf_add_options){sizeof(sheaf_add_options), .fanout = 999}));
    FAILS(SHEAF_ERR_ARGUMENT, "no windows",
          sheaf_windows_add(ctx, table, &good, I64S(1, 2), x, NULL));
    FAILS(SHEAF_ERR_MISMATCH, "by i64", sheaf_table_merge(table, empty_table(sum, SHEAF_I64)));
    FAILS(SHEAF_ERR_ARGUMENT, "itself", sheaf_table_merge(table, table));
    FAILS(SHEAF_ERR_ARGUMENT, "key offsets",
          sheaf_table_extract(ctx, table, &(sheaf_output){SHEAF_U8}, &(sheaf_output){SHEAF_F64}));
    FAILS(SHEAF_ERR_CAPACITY, "3 are needed",
          sheaf_table_extract_rows(ctx, table,
                                   &(sheaf_rows){sizeof(sheaf_rows),
                                                 .results = &(sheaf_output){SHEAF_F64, room, 2, 0},
                                                 .result_offsets = &(sheaf_output){SHEAF_I32}}));
    FAILS(SHEAF_ERR_ARGUMENT, "not unknown type 77",
          sheaf_table_create(sum, (sheaf_type)77, &table));
    FAILS(SHEAF_ERR_ARGUMENT, "4 bytes",
          sheaf_table_lookup(empty_table(sum, SHEAF_I64), &(int32_t){1}, 4, &(sheaf_acc *){NULL}));
    SAME(room[0], 0);
    assert_column(rows_of(table, 0).results, x);
}

/* Each key is a longer run of one letter than the last. */
static void *add_a_staircase(void *table)
{
    enum { STEPS = 4000 };
    int32_t *offsets = scratch((STEPS + 1) * sizeof *offsets);
    int32_t *lengths = scratch(STEPS * sizeof *lengths);
    for (int32_t i = 0; i < STEPS; i++)
        offsets[i + 1] = offsets[i] + (lengths[i] = i * 7919 % STEPS);
    const char *text = memset(scratch(offsets[STEPS]), 'a', offsets[STEPS]);
    const sheaf_view keys =
        sheaf_strings(text, offsets[STEPS], sheaf_array(SHEAF_I32, offsets, STEPS + 1));
    return sheaf_table_add(ctx, table, keys, sheaf_array(SHEAF_I32, lengths, STEPS)) == SHEAF_OK
               ? table
               : NULL;
}

static void nested_prefixes_need_little_stack(void **state)
{
    sheaf_table *table = empty_table(parsed("sum", SHEAF_I32), SHEAF_STRING);
    pthread_attr_t small;
    pthread_t thread;
    void *added = NULL;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 128 << 10);
    SAME(pthread_create(&thread, &small, add_a_staircase, table), 0);
    pthread_join(thread, &added);
    const table_rows rows = rows_of(added, 0);
    SAME(rows.count, 4000);
    for (size_t i = 0; i < rows.count; i++)
        SAME(element(SHEAF_I64, rows.results.data, i), i);
}

static void keys_with_the_same_values_draw_their_own_samples(void **state)
{
    enum { KEYS = 600, EACH = 6 };
    int32_t keys[KEYS * EACH];
    int32_t values[KEYS * EACH];
    size_t drawn[EACH] = {0};
    sheaf_table *tables[2];
    for (int32_t i = 0; i < KEYS * EACH; i++) {
        keys[i] = i / EACH;
        values[i] = i % EACH;
    }
    for (size_t i = 0; i < 2; i++) {
        tables[i] = empty_table(parsed("sample(3)", SHEAF_I32), SHEAF_I32);
        OK(sheaf_table_add(ctx, tables[i], sheaf_array(SHEAF_I32, keys, COUNT(keys)),
                           sheaf_array(SHEAF_I32, values, COUNT(values))));
    }
    assert_same_table(tables[0], tables[1]);
    const sheaf_output samples = rows_of(tables[0], 0).results;
    for (size_t i = 0; i < samples.count; i++)
        drawn[((const int32_t *)samples.data)[i]]++;
    for (size_t value = 0; value < EACH; value++)
        assert_in_range(drawn[value], KEYS / 2 - 60, KEYS / 2 + 60); /* five deviations */
}

static int never_ties(const void *a, const void *b, void *on_a_tie)
{
    const int order = memcmp(a, b, 1);
    return order != 0 ? order : *(int *)on_a_tie;
}

static void a_comparator_need_not_call_ties_equal(void **state)
{
    const sheaf_view records = sheaf_array(SHEAF_RECORD(1), "bbbabb", 6);
    for (int on_a_tie = -1; on_a_tie <= 1; on_a_tie += 2) {
        sheaf_fn *fns[3] = {NULL};
        OK(sheaf_fn_top_by(records.type, 3, never_ties, &on_a_tie, &fns[0]));
        OK(sheaf_fn_bottom_by(records.type, 3, never_ties, &on_a_tie, &fns[1]));
        OK(sheaf_fn_quantiles_by(records.type, 3, never_ties, &on_a_tie, NULL, &fns[2]));
        for (size_t i = 0; i < COUNT(fns); i++) {
            sheaf_table *table = empty_table(kept_fn(fns[i]), SHEAF_I32);
            for (size_t turn = 0; turn < 400; turn++)
                OK(sheaf_table_add(ctx, table, I32S(1, 1, 1, 2, 2, 2), records));
            assert_memory_equal(rows_of(table, 0).results.data,
                                i == 0   ? "bbbbbb"
                                : i == 1 ? "bbbaaa"
                                         : "bbbabb",
                                6);
        }
    }
}

static sheaf_table *with_many_keys(const sheaf_fn *fn)
{
    enum { KEYS = 3000 };
    int32_t *keys = scratch(KEYS * sizeof *keys);
    for (int32_t i = 0; i < KEYS; i++)
        keys[i] = i;
    sheaf_table *table = empty_table(fn, SHEAF_I32);
    OK(sheaf_table_add(ctx, table, sheaf_array(SHEAF_I32, keys, KEYS),
                       sheaf_array(SHEAF_I32, keys, KEYS)));
    return table;
}

static void a_merge_that_is_refused_fails_its_own_call(void **state)
{
    static average_settings settings;
    sheaf_table *table = with_many_keys(average_fn(&settings));
    settings.fault = MERGE_FAILS;
    assert_int_not_equal(sheaf_table_add(ctx, table, I32S(-5, 2000), I32S(1, 1)), SHEAF_OK);
    settings.fault = NO_FAULT;
    assert_same_table(table, with_many_keys(sheaf_table_fn(table)));
}

/* Each turn doubles one key's count. */
static void a_count_that_would_reach_2_to_the_63_fails_its_own_call(void **state)
{
    static const char *const specs[] = {"max", "product"};
    for (size_t i = 0; i < COUNT(specs); i++) {
        const sheaf_fn *fn = parsed(specs[i], SHEAF_I32);
        sheaf_table *table = with_many_keys(fn);
        sheaf_table *heavy = empty_table(fn, SHEAF_I32);
        OK(sheaf_table_add(ctx, heavy, I32S(-1), I32S(1)));
        for (size_t turn = 0; turn < 62; turn++) {
            sheaf_table *copy = empty_table(fn, SHEAF_I32);
            OK(sheaf_table_merge(copy, heavy));
            OK(sheaf_table_merge(heavy, copy));
        }
        OK(sheaf_table_merge(table, heavy));
        const saved before = encoded_table(table);
        FAILS(SHEAF_ERR_OVERFLOW, "2^63", sheaf_table_merge(table, heavy));
        assert_memory_equal(encoded_table(table).bytes, before.bytes, before.size);
        SAME(rows_of(table, 0).count, 3001);
    }
}

static void a_dropped_string_may_be_anything(void **state)
{
    const sheaf_view mask = I32S(1, 0, 0, 1);
    sheaf_table *table = empty_table(parsed("sum", SHEAF_F64), SHEAF_STRING);
    OK(sheaf_table_add_with(ctx, table, sheaf_strings("abc", 3, I64S(0, 1, INT64_MIN, 1, 3)),
                            F64S(1, 2, 4, 8),
                            &(sheaf_add_options){sizeof(sheaf_add_options), &mask}));
    assert_column(rows_of(table, 0).results, F64S(1, 8));
}

RUN_TESTS(TEST(nested_prefixes_need_little_stack),
          TEST(keys_with_the_same_values_draw_their_own_samples),
          TEST(a_comparator_need_not_call_ties_equal),
          TEST(a_merge_that_is_refused_fails_its_own_call),
          TEST(a_count_that_would_reach_2_to_the_63_fails_its_own_call),
          TEST(a_dropped_string_may_be_anything), TEST(strings_and_records_order_by_their_bytes),
          TEST(each_key_gets_its_own_sketch), TEST(users_functions_work_with_or_without_a_coder),
          TEST(parts_take_their_own_fields), TEST(bad_input_leaves_the_table_as_it_was))
