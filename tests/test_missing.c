/* The ways to say that a value is missing. test_views and test_differential mix them at random. */
#include "support/oracle.h"
#include "support/samples.h"
#include "support/tables.h"

#define OPTIONS(...) (&(sheaf_add_options){sizeof(sheaf_add_options), __VA_ARGS__})

static void a_fill_value_drops_what_equals_it(void **state)
{
    const sheaf_view x = F32S(1, -0.0F, NAN, 1e20F, 0, -NAN, 4);
    SAME(sheaf_acc_count(acc_with("count", x, OPTIONS(.fill = &(float){0}))), 5);
    SAME(sheaf_acc_count(acc_with("count", x, OPTIONS(.fill = &(float){-0.0F}))), 5);
    SAME(result(acc_with("max", x, OPTIONS(.fill = &(float){nanf("9")})), 0), 1e20F);
    SAME(result(acc_with("sum", x, OPTIONS(.fill = &(float){1e20F}, .skip_nan = 1)), 0), 5);
    SAME(result(acc_with("min", ARRAY(SHEAF_I16, int16_t, -32767, 3, -5),
                         OPTIONS(.fill = &(int16_t){-32767})),
                0),
         -5);
    FAILS(SHEAF_ERR_ARGUMENT, "a fill value is a number",
          sheaf_acc_add_with(ctx, empty_acc(parsed("count", SHEAF_RECORD(2))),
                             sheaf_array(SHEAF_RECORD(2), "ab", 1), OPTIONS(.fill = "ab")));
}

/* A kernel finds the identity where a value is missing, and must not take it for a value. */
static void a_gap_is_never_the_extreme(void **state)
{
    enum { LENGTH = 5000, KEPT = 3333 };
    uint8_t *flags = scratch(LENGTH);
    const sheaf_view mask = sheaf_array(SHEAF_U8, flags, LENGTH);
    flags[KEPT] = flags[KEPT + 700] = 1;
    EACH_NUMBER (type) {
        const number *ends = sorted_numbers(random_view(type, FAR_ENDS, 200));
        for (size_t top = 0; top < 2; top++) {
            void *data = scratch(LENGTH * sheaf_type_size(type));
            const number end = is_float(type) ? (top ? INFINITY : -INFINITY) : ends[199 * top];
            for (size_t i = 0; i < LENGTH; i++)
                set_element(type, data, i, end);
            const sheaf_acc *acc = acc_with(
                "argmin,argmax,min,max", sheaf_array(type, data, LENGTH), OPTIONS(.mask = &mask));
            for (size_t part = 0; part < 4; part++)
                SAME(result(acc, part), part < 2 ? KEPT : end);
        }
    }
}

static void validity_bits_are_read_no_further_than_they_go(void **state)
{
    for (size_t count = 1; count < 300; count++) {
        const size_t first = count % 11;
        const size_t size = (first + count + 7) / 8;
        uint8_t *bits = guarded(size, true);
        int32_t *x = scratch(count * sizeof *x);
        int64_t sum = 0;
        fill(SHEAF_U8, ANY_FINITE, bits, size);
        for (size_t i = 0; i < count; i++) {
            x[i] = (int32_t)(i * i);
            sum += bits[(first + i) / 8] >> (first + i) % 8 & 1 ? x[i] : 0;
        }
        SAME(result(acc_with("sum", sheaf_array(SHEAF_I32, x, count),
                             OPTIONS(.valid_bits = bits, .first_valid_bit = first)),
                    0),
             sum);
    }
    FAILS(SHEAF_ERR_ARGUMENT, "first_valid_bit",
          sheaf_acc_add_with(ctx, empty_acc(parsed("sum", SHEAF_I32)), I32S(1),
                             OPTIONS(.valid_bits = (uint8_t[]){1}, .first_valid_bit = UINT64_MAX)));
}

static void what_is_missing_may_be_anything(void **state)
{
    const sheaf_view y = F64S(2, NAN, INFINITY, 3);
    const sheaf_acc *acc = acc_with("weighted_sum,product,variance", F64S(1, 0, NAN, 4),
                                    OPTIONS(.second = &y, .valid_bits = (uint8_t[]){9}));
    SAME(result(acc, 0), 14);
    SAME(result(acc, 1), 4);
    SAME(result(acc, 2), 4.5);
}

static void options_from_1_0_leave_the_new_ones_unread(void **state)
{
    sheaf_add_options options = {offsetof(sheaf_add_options, fill), .fill = &(int32_t){1}};
    SAME(result(acc_with("sum", I32S(1, 2), &options), 0), 3);
}

static void a_key_with_no_value_is_kept_if_asked(void **state)
{
    const sheaf_fn *fn = parsed("count,sum", SHEAF_F64);
    sheaf_table *table = empty_table(fn, SHEAF_I32);
    sheaf_table *copy = NULL;
    OK(sheaf_table_add_with(ctx, table, I32S(0, 0, 1), F64S(NAN, NAN, 3), OPTIONS(.skip_nan = 1)));
    assert_column(rows_of(table, 0).keys, I32S(1));
    SAME(encoded_table(table).bytes[5], 1);
    OK(sheaf_table_add_with(ctx, table, I32S(0, 0, 1), F64S(NAN, NAN, 3),
                            OPTIONS(.skip_nan = 1, .keep_keys = 1)));
    assert_column(rows_of(table, 0).keys, I32S(0, 1));
    assert_column(rows_of(table, 0).results, I32S(0, 2));

    const saved s = encoded_table(table);
    SAME(s.bytes[5], 2);
    OK(sheaf_table_decode(NULL, s.bytes, s.size, &copy));
    OK(sheaf_table_merge(kept_table(copy), table));
    OK(sheaf_table_add(ctx, copy, I32S(2), F64S(5)));
    assert_column(rows_of(copy, 1).results, F64S(0, 12, 5));
    OK(sheaf_windows_sliding(fn, SHEAF_NO_KEY, 2, 2, 0, &table));
    FAILS(
        SHEAF_ERR_ARGUMENT, "without windows",
        sheaf_windows_add(ctx, kept_table(table), NULL, I64S(1), F64S(1), OPTIONS(.keep_keys = 1)));
}

static void many_keys_are_kept_on_all_threads(void **state)
{
    enum { ROWS = 150000, KEYS = 5000 };
    int64_t *keys = scratch(ROWS * sizeof *keys);
    int64_t *counts = scratch(KEYS * sizeof *counts);
    uint8_t *flags = scratch(ROWS);
    const sheaf_view mask = sheaf_array(SHEAF_U8, flags, ROWS);
    sheaf_table *table = empty_table(parsed("count,min", SHEAF_I64), SHEAF_I64);
    for (size_t i = 0; i < ROWS; i++) {
        keys[i] = (int64_t)(i * 7919 % KEYS);
        counts[keys[i]] += flags[i] = random_below(30) == 0;
    }
    const sheaf_view by = sheaf_array(SHEAF_I64, keys, ROWS);
    OK(sheaf_table_add_with(ctx, table, by, by, OPTIONS(.mask = &mask, .keep_keys = 1)));
    assert_column(rows_of(table, 0).results, sheaf_array(SHEAF_I64, counts, KEYS));
}

static void groups_and_windows_drop_the_same(void **state)
{
    const sheaf_view x = I32S(1, -9, 4, 8, 16, 32);
    const sheaf_view mask = I32S(0, 0, 0, 1, 0, 0);
    const sheaf_add_options *options =
        OPTIONS(.mask = &mask, .invert_mask = 1, .fill = &(int32_t){-9},
                .valid_bits = (uint8_t[]){0x7C}, .first_valid_bit = 2);
    sheaf_output sums = room_for(SHEAF_I64, 2);
    sheaf_table *table = NULL;
    OK(sheaf_combine_grouped(ctx, parsed("sum", SHEAF_I32), x, I32S(0, 3, 6), options, &sums,
                             NULL));
    assert_column(sums, I64S(5, 16));
    OK(sheaf_windows_sliding(parsed("sum", SHEAF_I32), SHEAF_NO_KEY, 3, 3, 0, &table));
    OK(sheaf_windows_add(NULL, kept_table(table), NULL, I64S(0, 1, 2, 3, 4, 5), x, options));
    assert_column(rows_of(table, 0).results, I64S(5, 16));
}

RUN_TESTS(TEST(a_fill_value_drops_what_equals_it), TEST(a_gap_is_never_the_extreme),
          TEST(validity_bits_are_read_no_further_than_they_go),
          TEST(what_is_missing_may_be_anything), TEST(options_from_1_0_leave_the_new_ones_unread),
          TEST(a_key_with_no_value_is_kept_if_asked), TEST(many_keys_are_kept_on_all_threads),
          TEST(groups_and_windows_drop_the_same))
