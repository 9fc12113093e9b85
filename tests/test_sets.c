/* Beam's Sets, against counting the copies of each member. */
#include "support/layouts.h"
#include "support/oracle.h"
#include "support/samples.h"
#include "support/tables.h"

#define EACH_OP(op) \
    for (sheaf_set_op op = SHEAF_INTERSECT_DISTINCT; (op) <= SHEAF_UNION_ALL; (op)++)
#define SETS(...)                      \
    (const sheaf_view[]){__VA_ARGS__}, \
        sizeof((const sheaf_view[]){__VA_ARGS__}) / sizeof(sheaf_view)

enum { MOST_SETS = 4 };

static sheaf_output result_of(sheaf_set_op op, const sheaf_view *sets, size_t count)
{
    size_t members = 0;
    size_t bound = 0;
    OK(sheaf_sets_count(ctx, op, sets, count, &members));
    OK(sheaf_sets_bound(op, sets, count, &bound));
    assert_true(members <= bound);
    const size_t bytes = members * sheaf_type_size(sets->type);
    sheaf_output out = {sets->type, bytes <= GUARDED_BYTES ? guarded(bytes, true) : scratch(bytes),
                        members, 0};
    OK(sheaf_sets(ctx, op, sets, count, &out));
    assert_int_equal(out.count, members);
    return out;
}

static size_t copies_kept(sheaf_set_op op, const size_t *copies, size_t count)
{
    size_t m = copies[0];
    for (const size_t *n = copies + 1; n < copies + count; n++)
        m = (size_t[]){m > 0 && *n > 0,     m < *n ? m : *n, m > 0 && *n == 0,
                       m > *n ? m - *n : 0, m + *n > 0,      m + *n}[op - 1];
    return m;
}

static number as_member(number x) { return isnan(x) ? NAN : x + 0; }

/* Counts each member's copies in every set, going through them all in order. */
static void check_op(sheaf_set_op op, const sheaf_view *sets, number *const *sorted, size_t count)
{
    const sheaf_output out = result_of(op, sets, count);
    size_t next[MOST_SETS] = {0};
    size_t checked = 0;
    for (size_t s = 0; op == SHEAF_UNION_ALL && s < count; s++)
        for (size_t i = 0; i < sets[s].shape[0]; i++)
            SAME(element(out.type, out.data, checked++),
                 as_member(element(out.type, sets[s].data, i)));
    while (op != SHEAF_UNION_ALL) {
        const number *least = NULL;
        size_t copies[MOST_SETS] = {0};
        for (size_t s = 0; s < count; s++)
            if (next[s] < sets[s].shape[0] &&
                (!least || compare_numbers(sorted[s][next[s]], *least) < 0))
                least = &sorted[s][next[s]];
        if (!least)
            break;
        for (size_t s = 0; s < count; s++)
            for (; next[s] < sets[s].shape[0] && compare_numbers(sorted[s][next[s]], *least) == 0;
                 next[s]++)
                copies[s]++;
        for (size_t kept = copies_kept(op, copies, count); kept > 0; kept--) {
            assert_true(checked < out.count);
            SAME(element(out.type, out.data, checked++), *least);
        }
    }
    assert_int_equal(checked, out.count);
}

static void check_all_ops(const sheaf_view *sets, size_t count)
{
    number *sorted[MOST_SETS];
    for (size_t s = 0; s < count; s++) {
        sorted[s] = sorted_numbers(sets[s]);
        for (size_t i = 0; i < sets[s].shape[0]; i++)
            sorted[s][i] = as_member(sorted[s][i]);
    }
    EACH_OP (op)
        check_op(op, sets, sorted, count);
}

/* Draws from a pool, so that sets share members and have copies. */
static sheaf_view drawn(sheaf_view pool, size_t count, bool in_order, void *data)
{
    const size_t width = sheaf_type_size(pool.type);
    const sheaf_view set = sheaf_array(pool.type, data, count);
    for (size_t i = 0; i < count; i++)
        memcpy((char *)data + i * width,
               (const char *)pool.data + random_below(pool.shape[0]) * width, width);
    const number *sorted = in_order ? sorted_numbers(set) : NULL;
    for (size_t i = 0; in_order && i < count; i++)
        set_element(pool.type, data, i, sorted[i]);
    return set;
}

static sheaf_view pool_of(sheaf_type type, size_t count, bool dense)
{
    void *data = samples(type, random_below(DISTRIBUTIONS), count);
    const number least = random_below(2) ? -7 : type == SHEAF_I32 ? INT32_MAX - count : INT64_MIN;
    for (size_t i = 0; dense && i < count; i++)
        set_element(type, data, i, least + i);
    return sheaf_array(type, data, count);
}

static void small_sets_of_every_kind(void **state)
{
    for (size_t round = 0; round < 600; round++) {
        const sheaf_view pool =
            pool_of(nth_type(round), 1 + random_below(2 << round % 13), round % 5 == 0);
        const size_t count = 2 + random_below(3) / 2 * (1 + random_below(2));
        sheaf_view sets[MOST_SETS];
        trying("round %zu", round);
        for (size_t s = 0; s < count; s++) {
            const size_t length = random_below(2 << random_below(12));
            const size_t bytes = length * sheaf_type_size(pool.type);
            sets[s] = drawn(pool, length, random_below(3) == 0,
                            s == round % 2 ? guarded(bytes, false) : scratch(bytes));
        }
        check_all_ops(sets, count);
    }
}

static void large_sets_on_all_threads(void **state)
{
    static const struct {
        size_t pool, left, right;
        sheaf_type type;
        bool dense, in_order;
    } cases[] = {{400000, 350000, 140000, SHEAF_I64},
                 {50000, 200001, 140000, SHEAF_I32, .dense = true},
                 {3, 200000, 5, SHEAF_F32},
                 {9000, 140000, 150000, SHEAF_I32, .in_order = true}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const sheaf_view pool = pool_of(cases[i].type, cases[i].pool, cases[i].dense);
        trying("case %zu", i);
        check_all_ops(
            SETS(drawn(pool, cases[i].left, cases[i].in_order, scratch(8 * cases[i].left)),
                 drawn(pool, cases[i].right, cases[i].in_order, scratch(8 * cases[i].right))));
    }
}

static void strided_sets_equal_dense_ones(void **state)
{
    for (size_t round = 0; round < 100; round++) {
        const layout *l = random_layout(nth_type(round), 500);
        const sheaf_type type = l->values.type;
        const sheaf_view dense = sheaf_array(type, l->values.dense, l->count);
        const sheaf_view half = sheaf_array(type, l->values.dense, l->count / 2);
        EACH_OP (op) {
            const sheaf_output found = result_of(op, SETS(host_view(l, &l->values), half));
            const void *copy =
                memcpy(scratch(8 * found.count), found.data, found.count * sheaf_type_size(type));
            assert_column(result_of(op, SETS(dense, half)), sheaf_array(type, copy, found.count));
        }
    }
}

/* Number i becomes text that orders as it does, with long shared starts, zero bytes and
 * prefixes. */
static size_t spell(size_t i, bool padded, char *text)
{
    size_t size = 0;
    for (size_t place = 4096; place > 0 && (padded || i > 0); i %= place, place /= 4)
        for (size_t repeat = 0; repeat < 3; repeat++)
            text[size++] = (char)(i / place * 85);
    return size;
}

enum { RECORD_BYTES = 21, SPELLINGS = 16384 };

static sheaf_view spelled(sheaf_view numbers, bool as_records, sheaf_type offset_type)
{
    const size_t count = numbers.shape[0];
    char *bytes = scratch(RECORD_BYTES * count);
    void *offsets = scratch(8 * (count + 1));
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        size += spell((size_t)element(numbers.type, numbers.data, i), as_records, bytes + size);
        set_element(offset_type, offsets, i + 1, size);
    }
    return as_records ? sheaf_array(SHEAF_RECORD(RECORD_BYTES), bytes, count)
                      : sheaf_strings(bytes, size, sheaf_array(offset_type, offsets, count + 1));
}

static void check_spelled(sheaf_set_op op, const sheaf_view *sets, size_t count,
                          sheaf_view expected)
{
    const size_t members = expected.shape[0];
    const char *records = spelled(expected, true, SHEAF_I32).data;
    sheaf_output bytes = {SHEAF_U8, scratch(RECORD_BYTES * members), RECORD_BYTES * members, 0};
    sheaf_output offsets = {SHEAF_I32, scratch(4 * (members + 1)), members + 1, 0};
    sheaf_view texts[MOST_SETS];
    for (size_t s = 0; s < count; s++)
        texts[s] = spelled(sets[s], true, SHEAF_I32);
    const sheaf_output out = result_of(op, texts, count);
    assert_int_equal(out.count, members);
    assert_memory_equal(out.data, records, RECORD_BYTES * members);

    for (size_t s = 0; s < count; s++)
        texts[s] = spelled(sets[s], false, SHEAF_I32 + s % 2);
    OK(sheaf_sets_of_strings(ctx, op, texts, count, &bytes, &offsets));
    assert_int_equal(offsets.count, members + 1);
    for (size_t i = 0; i < members; i++) {
        const int32_t *bounds = (int32_t *)offsets.data + i;
        char text[RECORD_BYTES];
        assert_int_equal(bounds[1] - bounds[0],
                         spell(element(expected.type, expected.data, i), false, text));
        assert_memory_equal((char *)bytes.data + bounds[0], text, bounds[1] - bounds[0]);
    }
}

static void strings_and_records_follow_the_numbers_that_they_spell(void **state)
{
    int32_t *all = scratch(SPELLINGS * sizeof *all);
    for (int32_t i = 0; i < SPELLINGS; i++)
        all[i] = i;
    for (size_t round = 0; round < 40; round++) {
        const sheaf_view pool = sheaf_array(SHEAF_I32, all, SPELLINGS >> round % 14);
        sheaf_view sets[3];
        for (size_t s = 0; s < 3; s++) {
            const size_t length = round == 2 ? 70000 : random_below(500);
            sets[s] = drawn(pool, length, false, scratch(4 * length));
        }
        EACH_OP (op) {
            const sheaf_output out = result_of(op, sets, 2 + round % 2);
            check_spelled(op, sets, 2 + round % 2,
                          sheaf_array(SHEAF_I32,
                                      memcpy(scratch(4 * out.count), out.data, 4 * out.count),
                                      out.count));
        }
    }
}

static void check_case(sheaf_set_op op, const sheaf_view *sets, size_t count, sheaf_view expected)
{
    assert_column(result_of(op, sets, count), expected);
    check_spelled(op, sets, count, expected);
}

/* From the documentation of Beam's Sets. */
static void beams_examples(void **state)
{
    const sheaf_view right = I64S(1, 3, 4, 4, 6);
    const sheaf_view ones = I64S(1, 1, 1, 2, 3, 3, 4, 5);
    const sheaf_view threes = I64S(1, 1, 1, 2, 3, 3, 3, 4, 5);
    const sheaf_view two_ones = I64S(1, 1, 3, 4, 4, 6);
    check_case(SHEAF_INTERSECT_DISTINCT, SETS(I64S(1, 2, 3, 3, 4, 5), right), I64S(1, 3, 4));
    check_case(SHEAF_INTERSECT_DISTINCT, SETS(I64S(1, 2, 3, 3, 4, 5), right, I64S(3, 4, 4)),
               I64S(3, 4));
    check_case(SHEAF_INTERSECT_ALL, SETS(ones, two_ones), I64S(1, 1, 3, 4));
    check_case(SHEAF_INTERSECT_ALL, SETS(ones, two_ones, I64S(1, 5)), I64S(1));
    check_case(SHEAF_EXCEPT_DISTINCT, SETS(ones, two_ones), I64S(2, 5));
    check_case(SHEAF_EXCEPT_DISTINCT, SETS(ones, two_ones, I64S(1, 2, 2)), I64S(5));
    check_case(SHEAF_EXCEPT_ALL, SETS(threes, right), I64S(1, 1, 2, 3, 3, 5));
    check_case(SHEAF_EXCEPT_ALL, SETS(threes, right, I64S(1, 5)), I64S(1, 2, 3, 3));
    check_case(SHEAF_UNION_DISTINCT, SETS(I64S(1, 1, 2), I64S(1, 3, 4, 4)), I64S(1, 2, 3, 4));
    check_case(SHEAF_UNION_DISTINCT, SETS(I64S(1, 1, 2), I64S(1, 3, 4, 4), I64S(1, 5)),
               I64S(1, 2, 3, 4, 5));
    check_case(SHEAF_UNION_ALL, SETS(I64S(1, 1, 2), I64S(1, 3, 4, 4)), I64S(1, 1, 2, 1, 3, 4, 4));
    check_case(SHEAF_UNION_ALL, SETS(I64S(1, 1, 2), I64S(1, 3, 4, 4), I64S(1, 5)),
               I64S(1, 1, 2, 1, 3, 4, 4, 1, 5));
}

static void copies_count_and_zeros_are_one(void **state)
{
    const sheaf_view sets[] = {F64S(5, 5, 5, 7, 9, 9), F64S(5, 9, 9, 9, 4)};
    assert_column(result_of(SHEAF_EXCEPT_ALL, sets, 2), F64S(5, 5, 7));
    assert_column(result_of(SHEAF_INTERSECT_ALL, sets, 2), F64S(5, 9, 9));
    assert_column(result_of(SHEAF_INTERSECT_DISTINCT, SETS(F32S(-NAN, -0.0F), F32S(0, NAN))),
                  F32S(0, NAN));
}

static void very_long_members_need_little_stack(void **state)
{
    enum { MEMBERS = 3000 };
    int32_t *offsets = scratch((MEMBERS + 1) * sizeof *offsets);
    size_t members = 0;
    for (int32_t i = 0; i < MEMBERS; i++)
        offsets[i + 1] = offsets[i] + 5 * i;
    const sheaf_view set = sheaf_strings(scratch(offsets[MEMBERS]), offsets[MEMBERS],
                                         sheaf_array(SHEAF_I32, offsets, MEMBERS + 1));
    OK(sheaf_sets_count(ctx, SHEAF_UNION_DISTINCT, SETS(set, set), &members));
    assert_int_equal(members, MEMBERS);
}

static void results_convert_or_change_nothing(void **state)
{
    const sheaf_view sets[] = {I64S(3, 1LL << 40), I64S(2, 3)};
    sheaf_output out = {SHEAF_I32, scratch(24), 3, 0};
    FAILS(SHEAF_ERR_OVERFLOW, "1099511627776",
          sheaf_sets(ctx, SHEAF_UNION_DISTINCT, sets, 2, &out));
    FAILS(SHEAF_ERR_CAPACITY, "needs 4", sheaf_sets(ctx, SHEAF_UNION_ALL, sets, 2, &out));
    assert_int_equal(out.count, 4);
    assert_int_equal(*(int32_t *)out.data, 0);
    out.type = SHEAF_F64;
    OK(sheaf_sets(ctx, SHEAF_UNION_DISTINCT, sets, 2, &out));
    assert_column(out, F64S(2, 3, 0x1p40));
    OK(sheaf_sets(ctx, SHEAF_UNION_ALL, sets + 1, 1, &out));
    assert_column(out, F64S(2, 3));
    OK(sheaf_sets(ctx, SHEAF_UNION_ALL, NULL, 0, &out));
    assert_int_equal(out.count, 0);
}

static void bad_calls_are_named(void **state)
{
    const sheaf_view x = I32S(1, 2);
    const sheaf_view words = sheaf_strings("abc", 3, I32S(0, 2, 4));
    sheaf_output out = {SHEAF_I32, scratch(16), 4, 0};
    size_t n = 0;
    FAILS(SHEAF_ERR_ARGUMENT, "at least two", sheaf_sets(ctx, SHEAF_EXCEPT_ALL, &x, 1, &out));
    FAILS(SHEAF_ERR_ARGUMENT, "set 1 is of i64",
          sheaf_sets(ctx, SHEAF_UNION_ALL, SETS(x, I64S(1)), &out));
    FAILS(SHEAF_ERR_ARGUMENT, "not a set operation", sheaf_sets(ctx, 7, SETS(x, x), &out));
    FAILS(SHEAF_ERR_ARGUMENT, "overlaps set 1",
          sheaf_sets(ctx, SHEAF_EXCEPT_ALL,
                     SETS(x, sheaf_array(SHEAF_I32, (int32_t *)out.data + 3, 1)), &out));
    FAILS(SHEAF_ERR_ARGUMENT, "sheaf_sets_of_strings",
          sheaf_sets(ctx, SHEAF_UNION_ALL, &words, 1, &out));
    FAILS(SHEAF_ERR_ARGUMENT, "overrun", sheaf_sets_count(ctx, SHEAF_UNION_ALL, &words, 1, &n));
    FAILS(SHEAF_ERR_ARGUMENT, "2^46",
          sheaf_sets_bound(
              SHEAF_UNION_ALL,
              SETS(sheaf_strided(SHEAF_I32, &n, 1, &(size_t){1ULL << 60}, &(ptrdiff_t){0})), &n));
}

RUN_TESTS(TEST(beams_examples), TEST(copies_count_and_zeros_are_one),
          TEST(small_sets_of_every_kind), TEST(large_sets_on_all_threads),
          TEST(strided_sets_equal_dense_ones),
          TEST(strings_and_records_follow_the_numbers_that_they_spell),
          TEST(very_long_members_need_little_stack), TEST(results_convert_or_change_nothing),
          TEST(bad_calls_are_named))
