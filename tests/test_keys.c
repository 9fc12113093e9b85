/* Combine per key with numbers as keys, on every back end, against sorting and plain loops. */
#include "support/layouts.h"
#include "support/oracle.h"
#include "support/samples.h"
#include "support/tables.h"

SHEAF_BINARY_EXPRESSION(max_abs, double, 0, fabs(a) > fabs(b) ? fabs(a) : fabs(b))

static sheaf_table *table_of(const char *spec, sheaf_view keys, sheaf_view values)
{
    sheaf_table *table = empty_table(parsed(spec, values.type), keys.type);
    OK(sheaf_table_add(ctx, table, keys, values));
    return table;
}

static void check_case(const char *spec, sheaf_view keys, sheaf_view values, sheaf_view found,
                       sheaf_view results)
{
    const table_rows rows = rows_of(table_of(spec, keys, values), 0);
    assert_column(rows.keys, found);
    assert_column(rows.results, results);
}

static void beams_cases(void **state)
{
    check_case("sum", I64S(3, -1, 3, 0, -1, 3, 7, 0), I64S(5, -4, -2, 10, -7, 4, 0, -10),
               I64S(-1, 0, 3, 7), I64S(-11, 0, 7, 0));
    check_case("min", I64S(3, -1, 3, 0, -1, 3, 7, 0), I64S(5, -4, -2, 10, -7, 4, 0, -10),
               I64S(-1, 0, 3, 7), I64S(-7, -10, -2, 0));
    check_case("max", I64S(3, -1, 3, 0, -1, 3, 7, 0), I64S(5, -4, -2, 10, -7, 4, 0, -10),
               I64S(-1, 0, 3, 7), I64S(-4, 10, 5, 0));
    check_case("mean", I64S(3, -1, 3, 0, -1, 3, 7, 0), I64S(5, -4, -2, 10, -7, 4, 0, -10),
               I64S(-1, 0, 3, 7), F64S(-5.5, 0.0, 2.3333333333333335, 0.0));
    check_case("count", I64S(3, -1, 3, 0, -1, 3, 7, 0), I64S(5, -4, -2, 10, -7, 4, 0, -10),
               I64S(-1, 0, 3, 7), I64S(2, 2, 3, 1));
    check_case("sum", sheaf_array(SHEAF_I64, NULL, 0), sheaf_array(SHEAF_I64, NULL, 0),
               sheaf_array(SHEAF_I64, NULL, 0), sheaf_array(SHEAF_I64, NULL, 0));
    check_case("sum", I64S(1, 1), I32S(2147483647, 1), I64S(1), I64S(2147483648));
    check_case("mean", I64S(1, 1, 2, 2), I64S(INT64_MAX, INT64_MAX, 1, 2), I64S(1, 2),
               F64S(9.223372036854776e+18, 1.5));
    check_case("sum", I64S(1, 1, 2, 3, 3), F64S(0.5, 0.25, -0.0, INFINITY, -INFINITY),
               I64S(1, 2, 3), F64S(0.75, 0.0, NAN));
    check_case("mean", I64S(1, 1, 2), F64S(1.0, 2.0, -0.5), I64S(1, 2), F64S(1.5, -0.5));
    check_case("min", I64S(1, 1, 2, 2, 3, 3, 4, 4), F64S(NAN, 1.0, 1.0, NAN, 0.0, -0.0, -0.0, 0.0),
               I64S(1, 2, 3, 4), F64S(NAN, NAN, -0.0, -0.0));
    check_case("max", I64S(1, 1, 2, 2, 3, 3, 4, 4), F64S(NAN, 1.0, 1.0, NAN, 0.0, -0.0, -0.0, 0.0),
               I64S(1, 2, 3, 4), F64S(NAN, NAN, 0.0, 0.0));
    check_case("sum", I32S(1, 1, 1), F64S(3, INFINITY, 4), I32S(1), F64S(INFINITY));
    FAILS(SHEAF_ERR_OVERFLOW, "i64",
          sheaf_table_extract(ctx, table_of("sum", I64S(1, 1), I64S(INT64_MAX, 1)),
                              &(sheaf_output){SHEAF_I64, scratch(8), 1, 0},
                              &(sheaf_output){SHEAF_I64, scratch(8), 1, 0}));
}

typedef enum pattern {
    FEW,
    DENSE,
    SCATTERED,
    HIGH_BITS,
    SORTED,
    NEARLY_SORTED,
    HOT,
    CLUSTERED,
    PATTERNS
} pattern;

static int64_t key_for(pattern p, size_t i, size_t count)
{
    switch (p) {
    case FEW: return (int64_t)(random_below(300) * 0xD6E8FEB86659FD93);
    case DENSE: return (int64_t)random_below(3000) - 1000;
    case SCATTERED: return (int64_t)(random_below(count / 8 + 1) * 0xD6E8FEB86659FD93);
    case HIGH_BITS: return (int64_t)(random_below(4096) << 52);
    case SORTED: return (int64_t)(i * i / count / 11) - 50;
    case NEARLY_SORTED: return i == count / 3 ? 0 : (int64_t)i / 700;
    case HOT: return random_below(10) ? 77 : (int64_t)random_below(5000);
    default:
        return random_below(2000) == 0
                   ? INT64_MIN
                   : (int64_t)((uint64_t)1 << random_below(63)) + (int64_t)random_below(30);
    }
}

typedef struct keyed_row {
    int64_t key;
    size_t index;
} keyed_row;

static int by_key_and_index(const void *a, const void *b)
{
    const keyed_row *x = a;
    const keyed_row *y = b;
    return x->key != y->key ? (x->key > y->key) - (x->key < y->key) : x->index < y->index ? -1 : 1;
}

/* The table has count, sum and min. */
static void check_by_sorting(const sheaf_table *table, sheaf_view keys, sheaf_view values)
{
    const size_t count = keys.shape[0];
    const table_rows parts[] = {rows_of(table, 0), rows_of(table, 1), rows_of(table, 2)};
    keyed_row *sorted = scratch(count * sizeof *sorted);
    void *group = scratch(count * 8);
    size_t row = 0;
    for (size_t i = 0; i < count; i++)
        sorted[i] = (keyed_row){(int64_t)element(keys.type, keys.data, i), i};
    qsort(sorted, count, sizeof *sorted, by_key_and_index);
    for (size_t begin = 0, end = 0; begin < count; begin = end, row++) {
        for (; end < count && sorted[end].key == sorted[begin].key; end++)
            set_element(values.type, group, end - begin,
                        element(values.type, values.data, sorted[end].index));
        const sheaf_view x = sheaf_array(values.type, group, end - begin);
        assert_in_range(row, 0, parts[0].count - 1);
        SAME(element(keys.type, parts[0].keys.data, row), sorted[begin].key);
        SAME(element(SHEAF_I64, parts[0].results.data, row), end - begin);
        SAME(element(parts[1].results.type, parts[1].results.data, row),
             oracle_moment("sum", x, x, 0, SHEAF_F64));
        SAME(element(values.type, parts[2].results.data, row), oracle_fold("min", x));
    }
    SAME(parts[0].count, row);
}

static sheaf_view slice(sheaf_view v, size_t begin, size_t count)
{
    return sheaf_array(v.type, (const char *)v.data + begin * sheaf_type_size(v.type), count);
}

static void every_pattern_of_keys_gives_the_same_under_any_split(void **state)
{
    for (pattern p = 0; p < PATTERNS; p++) {
        const size_t count = 200000 + random_below(1000);
        const sheaf_type key_type = p == DENSE || p == HOT ? SHEAF_I32 : SHEAF_I64;
        const sheaf_type type = SHEAF_I32 + (p + 3) % 4;
        const sheaf_view values = sheaf_array(
            type, samples(type, is_float(type) && p > 0 ? DRIFTING : ORDINARY, count), count);
        const sheaf_view keys = sheaf_array(key_type, scratch(count * 8), count);
        for (size_t i = 0; i < count; i++)
            set_element(key_type, (void *)keys.data, i, key_for(p, i, count));
        trying("pattern %d", p);
        const sheaf_table *whole = table_of("count,sum,min", keys, values);
        check_by_sorting(whole, keys, values);

        sheaf_table *halves[] = {empty_table(sheaf_table_fn(whole), key_type),
                                 empty_table(sheaf_table_fn(whole), key_type)};
        for (size_t begin = 0, length = 0; begin < count; begin += length) {
            const sheaf_add_options options = {.size = sizeof options, .fanout = random_below(6)};
            length = 1 + random_below(count - begin) / (1 + random_below(3) * 20);
            OK(sheaf_table_add_with(ctx, halves[random_below(2)], slice(keys, begin, length),
                                    slice(values, begin, length), &options));
        }
        OK(sheaf_table_merge(halves[0], halves[1]));
        assert_same_table(halves[0], whole);
    }
}

/* Each key's accumulator must be what a mask for that key gives. */
static void tables_take_any_layout_and_all_the_options(void **state)
{
    for (size_t round = 0; round < 60; round++) {
        const layout *l = random_layout(nth_type(round), round % 20 == 0 ? 200000 : 3000);
        const sheaf_view values = host_view(l, &l->values);
        const sheaf_view second = host_view(l, &l->second);
        const sheaf_view mask = host_view(l, &l->mask);
        const char *spec = round % 3 ? "argmin,weighted_mean,variance" : "mean,max";
        int32_t *keys = scratch(l->count * sizeof *keys);
        uint8_t *chosen = scratch(l->count);
        sheaf_add_options options = l->options;
        options.second = &second;
        options.mask = l->masked ? &mask : NULL;
        for (size_t i = 0; i < l->count; i++)
            keys[i] = round % 2 ? (int32_t)random_below(3) : (int32_t)(3 * i / l->count);
        sheaf_table *table = empty_table(parsed(spec, values.type), SHEAF_I32);
        OK(sheaf_table_add_with(ctx, table, sheaf_strided(SHEAF_I32, keys, l->rank, l->shape, NULL),
                                values, &options));

        const sheaf_view of_key = sheaf_strided(SHEAF_U8, chosen, l->rank, l->shape, NULL);
        options.mask = &of_key;
        options.invert_mask = 0;
        for (int32_t key = 0; key < 4; key++) {
            sheaf_acc *found = NULL;
            for (size_t i = 0; i < l->count; i++)
                chosen[i] = keys[i] == key && keeps_value(l, i);
            OK(sheaf_table_lookup(table, &key, sizeof key, &found));
            assert_same_state(kept_acc(found), acc_with(spec, values, &options));
        }
    }
}

static void expressions_run_per_key(void **state)
{
    sheaf_fn *fn = NULL;
    OK(max_abs(&fn));
    sheaf_table *table = empty_table(kept_fn(fn), SHEAF_I32);
    OK(sheaf_table_add(ctx, table, I32S(2, 1, 2, 1), F64S(-7, 1, 3, -0.5)));
    assert_column(rows_of(table, 0).results, F64S(1, 7));
}

static void float_keys_have_one_zero_and_one_nan(void **state)
{
    if (!has_cpu()) {
        FAILS(SHEAF_ERR_UNSUPPORTED, "integer keys",
              sheaf_table_add(ctx, empty_table(parsed("sum", SHEAF_I32), SHEAF_F64), F64S(1),
                              I32S(1)));
        return;
    }
    check_case("sum", F64S(0.0, -NAN, -0.0, NAN, -INFINITY, 1e-320, -2),
               I32S(1, 2, 4, 8, 16, 32, 64), F64S(-INFINITY, -2, 0.0, 1e-320, NAN),
               I32S(16, 64, 5, 32, 10));
    check_case("sum", F32S(-0.0F, -NAN, INFINITY, NAN, -1.5F), I32S(1, 2, 4, 8, 16),
               F32S(-1.5F, 0.0F, INFINITY, NAN), I32S(16, 1, 4, 10));
}

/* Scattered sums are in fixed point. An accumulator's are not, and so are the oracle here. */
static void scattered_sums_are_exact_at_any_scale(void **state)
{
    enum { ROWS = 16003, KEYS = 6 }; /* too few to go to full states, and a partial vector last */
    static const int64_t names[KEYS] = {INT64_MIN, -1, 0, 1, 1L << 40, INT64_MAX};
    int64_t *keys = scratch(ROWS * sizeof *keys);
    uint8_t *chosen = scratch(ROWS);
    const sheaf_view mask = sheaf_array(SHEAF_U8, chosen, ROWS);
    const char *spec = "sum,variance,covariance,argmax";
    for (size_t round = 0; round < 5UL * DISTRIBUTIONS; round++) {
        const sheaf_type type = round % 5 < 4 ? SHEAF_I32 + round % 5 : SHEAF_U64;
        const sheaf_view x = random_view(type, round / 5, ROWS);
        const sheaf_view y = random_view(SHEAF_F64, random_below(DISTRIBUTIONS), ROWS);
        sheaf_add_options options = {sizeof options, .second = &y};
        sheaf_table *table = empty_table(parsed(spec, type), SHEAF_I64);
        for (size_t i = 0; i < ROWS; i++)
            keys[i] = names[random_below(KEYS)];
        OK(sheaf_table_add_with(ctx, table, sheaf_array(SHEAF_I64, keys, ROWS), x, &options));
        trying("%s, distribution %zu", sheaf_type_name(type), round / 5);
        options.mask = &mask;
        for (const int64_t *key = names; key < names + KEYS; key++) {
            sheaf_acc *found = NULL;
            sheaf_acc *expected = empty_acc(sheaf_table_fn(table));
            for (size_t i = 0; i < ROWS; i++)
                chosen[i] = keys[i] == *key;
            OK(sheaf_acc_add_with(NULL, expected, x, &options));
            OK(sheaf_table_lookup(table, key, sizeof *key, &found));
            assert_same_state(kept_acc(found), expected);
        }
    }
}

/* With little scratch, a device's largest hash table takes the rows in several batches. */
static void more_keys_than_a_device_has_slots(void **state)
{
    enum { ROWS = 30000 };
    char spec[128];
    uint64_t *keys = scratch(ROWS * sizeof *keys);
    const sheaf_view x = random_view(SHEAF_F64, ORDINARY, ROWS);
    if (has_cpu())
        skip();
    for (size_t i = 0; i < ROWS; i++)
        keys[i] = random_below(ROWS) * 0xD6E8FEB86659FD93;
    (void)snprintf(spec, sizeof spec, "%s%cscratch=1048576", ctx_spec,
                   strchr(ctx_spec, ':') ? ',' : ':');
    sheaf_table *table = empty_table(parsed("mean,max", SHEAF_F64), SHEAF_U64);
    sheaf_table *expected = empty_table(sheaf_table_fn(table), SHEAF_U64);
    OK(sheaf_table_add(context(spec), table, sheaf_array(SHEAF_U64, keys, ROWS), x));
    OK(sheaf_table_add(NULL, expected, sheaf_array(SHEAF_U64, keys, ROWS), x));
    assert_same_table(table, expected);
}

/* The lengths differ because a long input is sampled first, and may be partitioned. */
static void a_dropped_key_may_be_too_long(void **state)
{
    enum { TOO_LONG = SHEAF_MAX_RECORD_SIZE + 1 };
    static const size_t lengths[] = {2, 5000, 70000};
    if (!has_cpu())
        skip();
    for (size_t round = 0; round < 6; round++) {
        const size_t rows = lengths[round / 2];
        const size_t long_row = random_below(rows);
        const size_t size = 8 * (rows - 1) + TOO_LONG;
        uint8_t *bytes = scratch(size);
        int64_t *offsets = scratch((rows + 1) * sizeof *offsets);
        uint8_t *kept = scratch(rows);
        memset(bytes, 0, size);
        offsets[0] = 0;
        for (size_t i = 0; i < rows; i++) {
            memcpy(bytes + offsets[i], &i, 8);
            offsets[i + 1] = offsets[i] + (i == long_row ? TOO_LONG : 8);
            kept[i] = i != long_row;
        }
        const sheaf_view keys =
            sheaf_strings(bytes, size, sheaf_array(SHEAF_I64, offsets, rows + 1));
        const sheaf_view values = sheaf_array(SHEAF_I64, offsets, rows);
        const sheaf_view mask = sheaf_array(SHEAF_U8, kept, rows);
        sheaf_table *table =
            empty_table(parsed(round % 2 ? "top(2)" : "sum", SHEAF_I64), SHEAF_STRING);
        sheaf_add_options options = {sizeof options, .mask = &mask};
        size_t found = 0;
        trying("round %zu", round);
        OK(sheaf_table_add_with(ctx, table, keys, values, &options));
        OK(sheaf_table_add_with(ctx, table, keys, values,
                                &(sheaf_add_options){sizeof options, .fill = &offsets[long_row]}));
        FAILS(SHEAF_ERR_ARGUMENT, "65537 bytes", sheaf_table_add(ctx, table, keys, values));
        options.keep_keys = 1;
        FAILS(SHEAF_ERR_ARGUMENT, "65537 bytes",
              sheaf_table_add_with(ctx, table, keys, values, &options));
        OK(sheaf_table_row_count(table, &found));
        assert_int_equal(found, rows - 1);

        /* To count by key, a caller passes the keys as the values too. */
        table = empty_table(parsed("count", SHEAF_STRING), SHEAF_STRING);
        FAILS(SHEAF_ERR_ARGUMENT, "65537 bytes",
              sheaf_table_add_with(ctx, table, keys, keys, &options));
        options.keep_keys = 0;
        OK(sheaf_table_add_with(ctx, table, keys, keys, &options));
        OK(sheaf_table_row_count(table, &found));
        assert_int_equal(found, rows - 1);
    }
}

static void a_device_says_why_it_refuses_a_function_by_key(void **state)
{
    const sheaf_view x = F64S(1, 2);
    if (has_cpu())
        skip();
    FAILS(SHEAF_ERR_UNSUPPORTED, "a second operand",
          sheaf_table_add_with(ctx, empty_table(parsed("correlation", SHEAF_F64), SHEAF_I32),
                               I32S(1, 1), x,
                               &(sheaf_add_options){sizeof(sheaf_add_options), .second = &x}));
    FAILS(SHEAF_ERR_UNSUPPORTED, "only reductions",
          sheaf_table_add(ctx, empty_table(parsed("quantiles(5)", SHEAF_F64), SHEAF_I32),
                          I32S(1, 1), x));
}

RUN_TESTS(TEST(a_dropped_key_may_be_too_long), TEST(a_device_says_why_it_refuses_a_function_by_key),
          TEST(scattered_sums_are_exact_at_any_scale), TEST(more_keys_than_a_device_has_slots),
          TEST(beams_cases), TEST(every_pattern_of_keys_gives_the_same_under_any_split),
          TEST(tables_take_any_layout_and_all_the_options), TEST(expressions_run_per_key),
          TEST(float_keys_have_one_zero_and_one_nan))
