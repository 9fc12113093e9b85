/* Saved state: golden files, round trips and damage. */
#ifndef __clang_analyzer__ /* which finds false faults inside it */
#define XXH_INLINE_ALL
#endif
#include <float.h>
#include <xxhash.h>

#include "support/cells.h"
#include "support/oracle.h"
#include "support/samples.h"
#include "support/tables.h"

static const char exact[] = "count,sum,min,max,argmin,argmax,mean,variance,stddev,covariance,"
                            "weighted_sum,weighted_mean,weighted_variance";

static sheaf_acc *decoded(saved s)
{
    sheaf_acc *acc = NULL;
    OK(sheaf_acc_decode(NULL, s.bytes, s.size, &acc));
    return kept_acc(acc);
}

static sheaf_acc *with_itself(const char *spec, sheaf_view x)
{
    return acc_with(spec, x, &(sheaf_add_options){.size = sizeof(sheaf_add_options), .second = &x});
}

/* The golden files' input: a permutation of -1,000 to count - 1,001. */
static sheaf_view golden_input(sheaf_type type, size_t count)
{
    void *data = scratch(count * sheaf_type_size(type));
    for (size_t i = 0; i < count; i++)
        set_element(type, data, i, (number)(i * 7919 % count) - 1000);
    return sheaf_array(type, data, count);
}

/* A released golden file is never rewritten; SHEAF_NEW_GOLDEN only makes those that are missing. */
static saved golden(const char *name, saved fresh)
{
    enum { LONGEST = 1 << 16 };
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/golden/%s.sheaf", getenv("SHEAF_TESTS_DIR"), name);
    FILE *file = getenv("SHEAF_NEW_GOLDEN") ? fopen(path, "wbx") : NULL;
    if (file) {
        assert_int_equal(fwrite(fresh.bytes, 1, fresh.size, file), fresh.size);
        assert_int_equal(fclose(file), 0);
    }
    saved s = {scratch(LONGEST), 0};
    file = fopen(path, "rb");
    assert_non_null(file);
    s.size = fread(s.bytes, 1, LONGEST, file);
    assert_int_equal(fclose(file), 0);
    return s;
}

static void golden_files_open_and_are_written_again_byte_for_byte(void **state)
{
    static const struct {
        const char *name, *spec;
        sheaf_type type;
        size_t count;
    } files[] = {
        {"1-moments-i32", exact, SHEAF_I32, 3001},
        {"1-moments-f64", exact, SHEAF_F64, 3001},
        {"1-empty-f32", exact, SHEAF_F32, 0},
        {"1-binary-i64", "product,and,or,xor,min(defaults=no)", SHEAF_I64, 11},
        {"1-inexact-f32", "product,sum(mode=fast)", SHEAF_F32, 2},
        {"1-few-quantiles-i64", "quantiles(4,order=descending)", SHEAF_I64, 10},
        {"1-quantiles-f32", "quantiles(5),quantiles(5,epsilon=0.004,max_input=1e6)", SHEAF_F32,
         20001},
        {"1-top-f32", "top(3),bottom(4),sample(5,seed=9)", SHEAF_F32, 3001},
        {"1-few-counting-f64", "distinct,unique(16),frequencies", SHEAF_F64, 10},
        {"1-counting-i32", "distinct(8),unique(16),frequencies(epsilon=0.1)", SHEAF_I32, 3001},
        {"1-tdigest-i64", "tdigest(20)", SHEAF_I64, 3001},
        {"2-moments-u64", exact, SHEAF_U64, 3001},
        {"2-moments-f16", exact, SHEAF_F16, 3001},
        {"2-lists-u16", "xor,quantiles(5),top(3),sample(2),distinct(5),unique(16),tdigest(20)",
         SHEAF_U16, 3001},
        {"2-binned-f32",
         "binned_quantiles(5,bins=20),histogram(9,low=-7,high=900),weighted_histogram(edges=-inf:0:"
         "5),quantiles(at=0.1:0.5)",
         SHEAF_F32, 1100},
        {"2-norms-f32", "norm1,norm2,max_abs,correlation", SHEAF_F32, 3001},
        {"2-norms-i64", "norm1,norm2,max_abs,correlation", SHEAF_I64, 3001},
        {"2-weighted-u8", "weighted_quantiles(at=0.5,bins=20),binned_quantiles(3)", SHEAF_U8, 3001},
    };
    for (size_t i = 0; i < COUNT(files); i++) {
        const sheaf_acc *fresh =
            with_itself(files[i].spec, golden_input(files[i].type, files[i].count));
        const saved file = golden(files[i].name, encoded(fresh));
        trying("%s", files[i].name);
        assert_int_equal(encoded(fresh).size, file.size);
        assert_memory_equal(encoded(fresh).bytes, file.bytes, file.size);
        assert_same_state(decoded(file), fresh);
        SAME(file.bytes[5], files[i].name[0] - '0');
        if (files[i].type != SHEAF_U64) /* whose sum has no type to hold it */
            assert_same_results(decoded(file), fresh);
    }
}

static saved sealed(const void *body, size_t size)
{
    const uint64_t checksum = XXH64(body, size, 0);
    const saved s = {scratch(size + 8), size + 8};
    memcpy(s.bytes, body, size);
    memcpy(s.bytes + size, &checksum, 8);
    return s;
}

static void the_bytes_are_as_the_manual_says(void **state)
{
    static const char body[] = "SHEAF\x01\x00\x02\x07sum,min\x02"
                               "\x00\x00\x02"
                               "\xFB\xFF\xFF\xFF"
                               "\x01\x00\x00\x00"
                               "\xFB\xFF\xFF\xFF\xFF\xFF\xFF\xFF";
    const saved s = encoded(acc_of("sum,min", I64S(-5, 1LL << 32)));
    assert_int_equal(s.size, sizeof body - 1 + 8);
    assert_memory_equal(s.bytes, sealed(body, sizeof body - 1).bytes, s.size);
}

static void a_restored_state_goes_on_as_the_original_does(void **state)
{
    EACH_NUMBER (type) {
        for (distribution d = 0; d < DISTRIBUTIONS; d++) {
            const size_t count = random_below(1 << random_below(15));
            const sheaf_view x = sheaf_array(type, samples(type, d, count), count);
            for (size_t i = 0; i < 2; i++) {
                sheaf_acc *original = with_itself(i ? exact : "quantiles(30),sum(mode=fast)", x);
                sheaf_acc *copy = decoded(encoded(original));
                const sheaf_acc *more = decoded(encoded(original));
                OK(sheaf_acc_merge(original, more));
                OK(sheaf_acc_merge(copy, more));
                assert_same_state(copy, original);
            }
        }
    }
}

static void every_cut_and_every_flipped_bit_is_noticed(void **state)
{
    const saved s = encoded(with_itself(exact, golden_input(SHEAF_F64, 100)));
    sheaf_acc *acc = NULL;
    for (size_t size = 0; size < s.size; size++)
        FAILS(SHEAF_ERR_CORRUPT, "",
              sheaf_acc_decode(NULL, memcpy(guarded(size, true), s.bytes, size), size, &acc));
    for (size_t bit = 0; bit < 8 * s.size; bit++) {
        s.bytes[bit / 8] ^= 1 << bit % 8;
        FAILS(SHEAF_ERR_CORRUPT, "", sheaf_acc_decode(NULL, s.bytes, s.size, &acc));
        s.bytes[bit / 8] ^= 1 << bit % 8;
    }
    assert_null(acc);
}

#define REFUSED(status, fragment, body)                                                  \
    FAILS(status, fragment,                                                              \
          sheaf_acc_decode(NULL, sealed(body, sizeof(body) - 1).bytes, sizeof(body) + 7, \
                           &(sheaf_acc *){NULL}))

static void a_good_checksum_excuses_nothing(void **state)
{
    REFUSED(SHEAF_ERR_UNSUPPORTED, "format 99", "SHEAF\x63");
    REFUSED(SHEAF_ERR_CORRUPT, "ends too soon", "SHEAF\x01\x00\x04\xFF\xFF\xFF\x7Fsum");
    REFUSED(SHEAF_ERR_CORRUPT, "unknown function", "SHEAF\x01\x00\x04\x03sun\x00");
    REFUSED(SHEAF_ERR_CORRUPT, "after its end", "SHEAF\x01\x00\x04\x03sum\x00\x00");
    REFUSED(SHEAF_ERR_CORRUPT, "out of range", "SHEAF\x01\x00\x04\x03sum\x01\x00\x40\x40");
    REFUSED(SHEAF_ERR_CORRUPT, "too few values",
            "SHEAF\x01\x00\x04\x26quantiles(2,epsilon=1e-07,max_input=1)"
            "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x7F\x00");

    saved s = encoded(acc_of("quantiles(3)", golden_input(SHEAF_I32, 2048)));
    memset(s.bytes + s.size - 100, 0x80, 8);
    s = sealed(s.bytes, s.size - 8);
    FAILS(SHEAF_ERR_CORRUPT, "out of order",
          sheaf_acc_decode(NULL, s.bytes, s.size, &(sheaf_acc *){NULL}));
}

/* One that is larger would, after some merges, outgrow what can be saved. */
static void a_sum_must_be_within_reach_of_its_count(void **state)
{
    REFUSED(SHEAF_ERR_CORRUPT, "too large for its count",
            "SHEAF\x01\x00\x02\x03sum\x02\x00\x02\x01\x03\x00\x00\x00");
    REFUSED(SHEAF_ERR_CORRUPT, "too large for its count",
            "SHEAF\x01\x00\x04\x03sum\x01\x00\x41\x01\x00\x00\xF8\xFF");

    sheaf_acc *extremes[] = {acc_of("sum,variance", I64S(INT64_MIN)),
                             acc_of("sum,variance", F64S(-DBL_MAX)),
                             with_itself("weighted_variance", F64S(DBL_MAX))};
    for (size_t i = 0; i < sizeof extremes / sizeof(sheaf_acc *); i++)
        for (int doubling = 0; doubling < 62; doubling++)
            OK(sheaf_acc_merge(extremes[i], decoded(encoded(extremes[i]))));
}

/* Whatever gets past the decoder must be safe to use, which the sanitizers judge. */
static size_t refusals_of_resealed_damage(saved original)
{
    size_t refused = 0;
    for (size_t round = 0; round < 1500; round++) {
        saved s = sealed(original.bytes, original.size - 8);
        sheaf_acc *acc = NULL;
        s.bytes[5 + random_below(original.size < 273 ? original.size - 13 : 260)] =
            (unsigned char)random_bits();
        s = sealed(s.bytes, s.size - 8);
        if (sheaf_acc_decode(NULL, s.bytes, s.size, &acc) != SHEAF_OK) {
            refused++;
            continue;
        }
        OK(sheaf_acc_merge(kept_acc(acc), decoded(s)));
        OK(sheaf_acc_extract(acc, &(sheaf_output){SHEAF_F64, scratch(1024), 128, 0}));
    }
    return refused;
}

static void resealed_damage_is_refused_or_harmless(void **state)
{
    static const char moments[] = "stddev,weighted_variance,argmin,sum,quantiles(3)";
    static const char bins[] = "binned_quantiles(3,bins=9),weighted_quantiles(3,bins=9),histogram("
                               "edges=0:9:99),weighted_histogram(edges=0:9:99)";
    assert_in_range(
        refusals_of_resealed_damage(encoded(with_itself(moments, golden_input(SHEAF_F32, 1030)))),
        500, 1499);
    assert_in_range(
        refusals_of_resealed_damage(encoded(with_itself(bins, golden_input(SHEAF_U8, 1030)))), 500,
        1499);
}

static void the_function_must_be_the_one_that_was_saved(void **state)
{
    const sheaf_acc *acc = acc_of("sum", F64S(1));
    const saved s = encoded(acc);
    unsigned char small[8] = {0};
    size_t size = 0;
    FAILS(SHEAF_ERR_MISMATCH, "saved by sum of f64",
          sheaf_acc_decode(parsed("mean", SHEAF_F64), s.bytes, s.size, &(sheaf_acc *){NULL}));
    FAILS(SHEAF_ERR_MISMATCH, "f32",
          sheaf_acc_decode(parsed("sum", SHEAF_F32), s.bytes, s.size, &(sheaf_acc *){NULL}));
    FAILS(SHEAF_ERR_CAPACITY, "room for 8", sheaf_acc_encode(acc, small, sizeof small, &size));
    assert_int_equal(size, s.size);
    assert_int_equal(small[0], 0);
}

static void a_product_needs_format_2_only_out_of_range(void **state)
{
    const saved large = encoded(acc_of("product", F32S(0x1p100F, 0x3p100F)));
    sheaf_acc *acc = decoded(golden("2-product-f32", large));
    SAME(large.bytes[5], 2);
    SAME(result(acc, 0), INFINITY);
    OK(sheaf_acc_add(ctx, acc, F32S(0x1p-100F)));
    SAME(result(acc, 0), 0x3p100);
    SAME(encoded(acc).bytes[5], 1);
}

static void parts_that_share_a_sum_must_agree_on_it(void **state)
{
    REFUSED(SHEAF_ERR_CORRUPT, "",
            "SHEAF\x01\x00\x02\x08sum,"
            "mean\x01\x00\x00\x01\x07\x00\x00\x00\x00\x00\x01\x08\x00\x00\x00");
    static const char body[] =
        "SHEAF\x01\x00\x02\x08sum,mean\x01\x00\x00\x01\x07\x00\x00\x00\x00\x00\x01\x07\x00\x00\x00";
    assert_same_state(decoded(sealed(body, sizeof body - 1)), acc_of("sum,mean", I64S(7)));
}

static void a_grids_bytes_are_as_the_manual_says(void **state)
{
    static const char body[] = "SHEAF\x02\x04\x08\x03min\x02\x01\x02"
                               "\x00"
                               "\x01\xFB\xFF\xFF\xFF";
    sheaf_grid *grid = empty_grid(parsed("min", SHEAF_I16), 2, (size_t[]){1, 2});
    OK(sheaf_grid_scatter(ctx, grid, I32S(1), ARRAY(SHEAF_I16, int16_t, -5), NULL));
    assert_grid_is(grid, sealed(body, sizeof body - 1));
    static const char vast[] = "SHEAF\x02\x04\x04\x03sum\x01\xFF\xFF\xFF\xFF\x7F";
    FAILS(SHEAF_ERR_CORRUPT, "too few bytes",
          sheaf_grid_decode(NULL, sealed(vast, sizeof vast - 1).bytes, sizeof vast + 7, &grid));
}

static void golden_grids_open_and_resealed_damage_is_harmless(void **state)
{
    static const char *const files[][2] = {{"2-grid-f64", "mean,variance,argmin"},
                                           {"2-grid-lists-f64", "quantiles(3),sum"}};
    const sheaf_view x =
        sheaf_strided(SHEAF_F64, golden_input(SHEAF_F64, 60).data, 3, (size_t[]){4, 3, 5}, NULL);
    for (size_t i = 0; i < COUNT(files); i++) {
        sheaf_grid *grid = empty_grid(parsed(files[i][1], SHEAF_F64), 2, (size_t[]){4, 5});
        size_t refused = 0;
        OK(sheaf_grid_add(ctx, grid, x, 2, NULL));
        OK(sheaf_grid_scatter(ctx, grid, I32S(3, 3, 9), F64S(1e200, 1e-200, INFINITY), NULL));
        const saved file = golden(files[i][0], encoded_grid(grid));
        assert_grid_is(grid, file);
        assert_grid_is(decoded_grid(file), file);
        for (size_t round = 0; round < 1000; round++) {
            saved s = sealed(file.bytes, file.size - 8);
            sheaf_grid *copy = NULL;
            s.bytes[8 + random_below(s.size - 16)] ^= 1 << random_below(8);
            s = sealed(s.bytes, s.size - 8);
            if (sheaf_grid_decode(NULL, s.bytes, s.size, &copy) == SHEAF_OK)
                grid_results(kept_grid(copy), SHEAF_F64);
            else
                refused++;
        }
        assert_in_range(refused, 100, 999);
    }
}

static void check_saved_table(const char *name, const sheaf_table *table)
{
    const saved file = golden(name, encoded_table(table));
    sheaf_table *copy = NULL;
    size_t refused = 0;
    OK(sheaf_table_decode(NULL, file.bytes, file.size, &copy));
    assert_same_table(kept_table(copy), table);
    assert_memory_equal(encoded_table(table).bytes, file.bytes, file.size);
    FAILS(SHEAF_ERR_MISMATCH, "a table",
          sheaf_acc_decode(NULL, file.bytes, file.size, &(sheaf_acc *){NULL}));
    for (size_t round = 0; round < 2000; round++) {
        saved s = sealed(file.bytes, file.size - 8);
        s.bytes[8 + random_below(s.size - 16)] ^= 1 << random_below(8);
        s = sealed(s.bytes, s.size - 8);
        if (sheaf_table_decode(NULL, s.bytes, s.size, &copy) == SHEAF_OK)
            rows_of(kept_table(copy), 1);
        else
            refused++;
    }
    assert_in_range(refused, 300, 1999);
}

static void golden_tables_open_and_resealed_damage_is_harmless(void **state)
{
    const sheaf_fn *fn = parsed("sum,quantiles(3)", SHEAF_F64);
    const sheaf_view words = sheaf_strings("elmashelmoak", 12, I32S(0, 3, 6, 9, 12));
    sheaf_table *table = empty_table(fn, SHEAF_F32);
    OK(sheaf_table_add(ctx, table, F32S(0.5F, NAN, -3, 0.5F), F64S(1, 2, 4, 8)));
    check_saved_table("1-table-f32", table);
    OK(sheaf_windows_sliding(fn, SHEAF_STRING, 7, 3, 1, &table));
    OK(sheaf_windows_add(ctx, kept_table(table), &words, I64S(-2, 5, 9, 30), F64S(1, 2, 4, 8),
                         NULL));
    OK(sheaf_windows_drain(ctx, table, 2, &(sheaf_rows){sizeof(sheaf_rows)}));
    check_saved_table("1-windows-string", table);
}

/* Sheaf 1.0 wrote the first file, with an entry for each pane. */
static void a_session_of_several_panes_opens_from_either_format(void **state)
{
    const sheaf_view keys = I64S(7, 7, 7, 7, -1);
    sheaf_table *table = NULL;
    sheaf_table *opened = NULL;
    OK(sheaf_windows_sessions(parsed("sum,max", SHEAF_F64), SHEAF_I64, 10, &table));
    OK(sheaf_windows_add(ctx, kept_table(table), &keys, I64S(5, 8, 23, 40, 3), F64S(1, 2, 4, 8, 16),
                         NULL));
    SAME(encoded_table(table).bytes[5], 1);
    sheaf_table_reset(table);
    OK(sheaf_windows_add(ctx, table, &keys, I64S(5, 14, 23, 40, 3), F64S(1, 2, 4, 8, 16), NULL));
    SAME(encoded_table(table).bytes[5], 2);
    check_saved_table("2-sessions-i64", table);

    const saved file = golden("1-sessions-i64", (saved){0});
    OK(sheaf_table_decode(NULL, file.bytes, file.size, &opened));
    const table_rows rows = rows_of(kept_table(opened), 0);
    assert_column(rows.starts, I64S(3, 5, 40));
    assert_column(rows.ends, I64S(13, 33, 50));
    assert_column(rows.results, F64S(16, 7, 8));
    assert_same_table(opened, table);
}

RUN_TESTS(TEST(a_session_of_several_panes_opens_from_either_format),
          TEST(a_product_needs_format_2_only_out_of_range),
          TEST(parts_that_share_a_sum_must_agree_on_it), TEST(a_grids_bytes_are_as_the_manual_says),
          TEST(golden_grids_open_and_resealed_damage_is_harmless),
          TEST(golden_tables_open_and_resealed_damage_is_harmless),
          TEST(golden_files_open_and_are_written_again_byte_for_byte),
          TEST(the_bytes_are_as_the_manual_says),
          TEST(a_restored_state_goes_on_as_the_original_does),
          TEST(every_cut_and_every_flipped_bit_is_noticed), TEST(a_good_checksum_excuses_nothing),
          TEST(a_sum_must_be_within_reach_of_its_count),
          TEST(resealed_damage_is_refused_or_harmless),
          TEST(the_function_must_be_the_one_that_was_saved))
