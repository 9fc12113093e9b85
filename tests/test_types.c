/* What is particular to narrow and unsigned types. Most other tests run on them too. */
#include "support/oracle.h"
#include "support/samples.h"
#include "support/tables.h"

static void every_f16_is_read_and_given_back(void **state)
{
    enum { HALVES = 1 << 16 };
    uint16_t *bits = scratch(HALVES * sizeof *bits);
    for (size_t i = 0; i < HALVES; i++)
        bits[i] = (uint16_t)i;
    for (size_t turn = 0; turn < 2; turn++) {
        sheaf_output out = room_for(turn ? SHEAF_F16 : SHEAF_F64, HALVES);
        OK(sheaf_combine_axes(has_cpu() ? ctx : NULL, parsed("max", SHEAF_F16),
                              sheaf_array(SHEAF_F16, bits, HALVES), 0, NULL, &out));
        for (size_t i = 0; i < HALVES; i++) {
            const number value = element(SHEAF_F16, bits, i);
            SAME(element(out.type, out.data, i), isnan(value) ? NAN : value);
        }
    }
    const sheaf_view positive = sheaf_array(SHEAF_F16, bits, 0x7C00);
    SAME(combined("sum", positive), oracle_moment("sum", positive, positive, 0, SHEAF_F64));
}

/* Lanes add narrow integers in 32 bits for a while, and these would fill them soonest. */
static void long_sums_of_the_far_ends_do_not_wrap(void **state)
{
    enum { LENGTH = 3000001 };
    void *data = scratch(LENGTH * sizeof(int32_t));
    EACH_NUMBER (type) {
        for (size_t turn = 0; turn < 3 && !is_float(type) && sheaf_type_size(type) <= 4; turn++) {
            const number half = ldexpl(1, 8 * (int)sheaf_type_size(type) - 1);
            const number end = as_type(type, (number[]){-1, half, half - 1}[turn]);
            for (size_t i = 0; i < LENGTH; i++)
                set_element(type, data, i, end);
            SAME(combined("sum", sheaf_array(type, data, LENGTH)), end * LENGTH);
        }
    }
}

static void results_have_their_natural_types(void **state)
{
    const sheaf_fn *fn = parsed("sum,min,mean,product,argmax,top(2)", SHEAF_U16);
    const sheaf_type types[] = {SHEAF_U64, SHEAF_U16, SHEAF_F64, SHEAF_U16, SHEAF_I64, SHEAF_U16};
    for (size_t part = 0; part < COUNT(types); part++)
        SAME(sheaf_fn_part_type(fn, part), types[part]);
    SAME(combined("min", sheaf_array(SHEAF_U8, NULL, 0)), 255);
    SAME(combined("max", sheaf_array(SHEAF_I8, NULL, 0)), -128);
    SAME(combined("max", sheaf_array(SHEAF_U64, NULL, 0)), 0);
    SAME(combined("and", sheaf_array(SHEAF_U32, NULL, 0)), UINT32_MAX);
    SAME(combined("min", sheaf_array(SHEAF_F16, NULL, 0)), INFINITY);
}

static void an_output_holds_the_result_or_overflows(void **state)
{
    const sheaf_acc *large = acc_of("sum,max", ARRAY(SHEAF_U64, uint64_t, UINT64_MAX - 1, 1));
    sheaf_output out = room_for(SHEAF_U64, 2);
    SAME(result(large, 0), UINT64_MAX);
    out.type = SHEAF_I64;
    FAILS(SHEAF_ERR_OVERFLOW, "18446744073709551614, which does not fit in i64",
          sheaf_acc_extract_part(large, 1, &out));
    out.type = SHEAF_U32;
    FAILS(SHEAF_ERR_OVERFLOW, "-1, which does not fit in u32",
          sheaf_acc_extract(acc_of("min", I32S(-1)), &out));
    out.type = SHEAF_I8;
    FAILS(SHEAF_ERR_OVERFLOW, "i8", sheaf_acc_extract(acc_of("sum", I32S(100, 28)), &out));
    OK(sheaf_acc_extract(acc_of("sum", I32S(-100, -28)), &out));
    assert_column(out, I32S(-128));
    out.type = SHEAF_F16;
    OK(sheaf_acc_extract(acc_of("min,max", I64S(2049, 65520)), &out));
    assert_column(out, F32S(2048, INFINITY));
}

static void any_number_is_a_key(void **state)
{
    enum { ROWS = 500 };
    EACH_NUMBER (type) {
        const sheaf_view keys = random_view(type, FAR_ENDS, ROWS);
        const number *sorted = sorted_numbers(keys);
        sheaf_table *table = empty_table(parsed("min", type), type);
        sheaf_table *copy = NULL;
        size_t row = 0;
        OK(sheaf_table_add(is_float(type) ? NULL : ctx, table, keys, keys));
        const saved s = encoded_table(table);
        OK(sheaf_table_decode(NULL, s.bytes, s.size, &copy));
        const table_rows rows = rows_of(kept_table(copy), 0);
        for (size_t i = 0; i < ROWS; i++)
            if (i == 0 || sorted[i] != sorted[i - 1])
                SAME(element(type, rows.keys.data, row++), sorted[i]);
        SAME(rows.count, row);
        assert_column(rows.results, sheaf_array(type, rows.keys.data, row));
    }
}

static void frequencies_are_asked_for_in_the_same_type(void **state)
{
    const sheaf_view x = ARRAY(SHEAF_U64, uint64_t, UINT64_MAX, 3, UINT64_MAX);
    const sheaf_view bytes = ARRAY(SHEAF_I8, int8_t, -1, 3, -1);
    sheaf_output out = room_for(SHEAF_I64, 3);
    OK(sheaf_frequencies_of(acc_of("frequencies", x), 0, x, &out));
    assert_column(out, I64S(2, 1, 2));
    OK(sheaf_frequencies_of(acc_of("frequencies", bytes), 0, bytes, &out));
    assert_column(out, I64S(2, 1, 2));
}

static void records_have_narrow_fields(void **state)
{
    const struct __attribute__((packed)) {
        uint8_t flag;
        int16_t depth;
        uint64_t id;
    } soundings[] = {{200, -7, UINT64_MAX}, {100, 5, 2}};
    const sheaf_acc *acc = acc_of("sum(field=u8@0),min(field=i16@1),max(field=u64@3)",
                                  sheaf_array(SHEAF_RECORD(sizeof *soundings), soundings, 2));
    SAME(result(acc, 0), 300);
    SAME(result(acc, 1), -7);
    SAME(result(acc, 2), UINT64_MAX);
    SAME(encoded(acc).bytes[5], 2);
}

static void one_at_a_time_gives_the_same(void **state)
{
    static const char *const specs[] = {"count,mean,variance,min,argmax,quantiles(3)", "mean,max"};
    EACH_NUMBER (type) {
        const sheaf_view x = random_view(type, ANY_FINITE, 50);
        for (const char *const *spec = specs; spec < specs + COUNT(specs); spec++) {
            const sheaf_acc *whole = acc_of(*spec, x);
            sheaf_acc *singly = empty_acc(sheaf_acc_fn(whole));
            for (size_t i = 0; i < x.shape[0]; i++)
                OK(sheaf_acc_add_one(singly, (const char *)x.data + i * sheaf_type_size(type)));
            assert_same_results(singly, whole);
        }
    }
}

RUN_TESTS(TEST(every_f16_is_read_and_given_back), TEST(long_sums_of_the_far_ends_do_not_wrap),
          TEST(results_have_their_natural_types), TEST(an_output_holds_the_result_or_overflows),
          TEST(any_number_is_a_key), TEST(frequencies_are_asked_for_in_the_same_type),
          TEST(records_have_narrow_fields), TEST(one_at_a_time_gives_the_same))
