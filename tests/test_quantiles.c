/* The sketch: actual error <= reported bound <= epsilon * n, whatever the order and the merges. */
#include "support/oracle.h"
#include "support/samples.h"

typedef enum order {
    SORTED,
    SHUFFLED,
    REVERSED,
    ORGAN_PIPE,
    SAWTOOTH,
    BITS_REVERSED,
    ORDERS
} order;

/* A permutation of 0 to count - 1, so that a value is its own rank. */
static void *permutation(sheaf_type type, order o, size_t count)
{
    void *data = scratch(count * sheaf_type_size(type));
    size_t next = 0;
    for (size_t i = 0; next < count; i++) {
        size_t value = o == REVERSED ? count - 1 - i : i;
        if (o == ORGAN_PIPE)
            value = 2 * i < count ? 2 * i : 2 * (count - 1 - i) + 1;
        if (o == SAWTOOTH)
            value = i % 256 * (count / 256 + 1) + i / 256;
        if (o == BITS_REVERSED)
            for (size_t bit = value = 0; (size_t)1 << bit < count; bit++)
                value = value << 1 | (i >> bit & 1);
        if (value >= count)
            continue;
        const size_t place = o == SHUFFLED ? random_below(next + 1) : next;
        set_element(type, data, next++, element(type, data, place));
        set_element(type, data, place, value);
    }
    return data;
}

static number *ranks(size_t count)
{
    number *sorted = scratch(count * sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = i;
    return sorted;
}

static sheaf_acc *merged_at_random(const char *spec, sheaf_view x, size_t piece_count)
{
    sheaf_acc **pieces = scratch(piece_count * sizeof(sheaf_acc *));
    for (size_t i = 0, begin = 0; i < piece_count; i++) {
        const size_t left = x.shape[0] - begin;
        const size_t count = i + 1 == piece_count ? left
                                                  : random_below(2 * left / (piece_count - i) + 1) /
                                                        (1 + random_below(2) * 9);
        pieces[i] =
            acc_of(spec, sheaf_array(x.type, (const char *)x.data + begin * sheaf_type_size(x.type),
                                     count));
        begin += count;
        if (random_below(2))
            OK(sheaf_acc_compact(pieces[i]));
    }
    for (size_t last = piece_count - 1; last > 0; last--)
        OK(sheaf_acc_merge(pieces[random_below(last)], pieces[last]));
    return pieces[0];
}

static void the_bound_holds_for_any_order_and_merge_tree(void **state)
{
    static const struct {
        const char *spec;
        double epsilon;
    } sketches[] = {{"quantiles(1001,epsilon=0.01)", 0.01},
                    {"quantiles(1001,epsilon=0.3,max_input=2000)", 0.3},
                    {"quantiles(333,epsilon=0.0098,max_input=1)", 0.0098},
                    {"quantiles(251)", 1.0 / 251},
                    {"quantiles(5000,epsilon=0.001)", 0.001}};
    for (order o = 0; o < ORDERS; o++) {
        const sheaf_type type = SHEAF_I32 + o % 4;
        const size_t count = 50000 + random_below(150000);
        const sheaf_view x = sheaf_array(type, permutation(type, o, count), count);
        const number *sorted = ranks(count);
        for (size_t s = 0; s < COUNT(sketches); s++) {
            trying("%s, order %d, %zu values", sketches[s].spec, o, count);
            const sheaf_acc *acc =
                merged_at_random(sketches[s].spec, x, 1 + random_below(1 << random_below(7)));
            check_quantiles(acc, 0, sorted, sketches[s].epsilon);
        }
    }
}

static void the_actual_error_is_under_a_quarter_of_epsilon(void **state)
{
    enum { LENGTH = 1000003 };
    const number *sorted = ranks(LENGTH);
    for (order o = SORTED; o <= SHUFFLED; o++) {
        const sheaf_view x = sheaf_array(SHEAF_F64, permutation(SHEAF_F64, o, LENGTH), LENGTH);
        assert_in_range(check_quantiles(acc_of("quantiles(997,epsilon=0.01)", x), 0, sorted, 0.01),
                        1, LENGTH / 400);
        assert_in_range(
            check_quantiles(acc_of("quantiles(997,epsilon=0.001)", x), 0, sorted, 0.001), 1,
            LENGTH / 4000);
    }
}

static size_t retained(const sheaf_acc *acc)
{
    size_t values = 0;
    OK(sheaf_quantiles_retained(acc, 0, &values));
    return values;
}

/* From 2^k - 1 values, twice and one more makes 2^(k+1) - 1, at which every rung is full. */
static void check_growth(const char *spec, double epsilon, size_t beams_size)
{
    sheaf_acc *acc = acc_of(spec, F64S(0.5));
    for (int bits = 2; bits <= 63; bits++) {
        uint64_t bound = 0;
        sheaf_acc *copy = empty_acc(sheaf_acc_fn(acc));
        OK(sheaf_acc_merge(copy, acc));
        OK(sheaf_acc_merge(acc, copy));
        OK(sheaf_acc_add_one(acc, &(double){bits}));
        OK(sheaf_quantiles_rank_error(acc, &bound));
        assert_true(bound <= epsilon * (double)sheaf_acc_count(acc));
        if (bits == 30) { /* above 1e9 */
            assert_in_range(retained(acc), 1, beams_size);
            assert_in_range(encoded(acc).size, 8 * retained(acc), 8 * retained(acc) + 128);
        }
    }
    /* Half of all the values are the first one, and a quarter are the second. */
    double found[3];
    OK(sheaf_quantiles_at(acc, 0, (double[]){0.48, 0.52, 0.77}, 3,
                          &(sheaf_output){SHEAF_F64, found, 3, 0}));
    SAME(found[0], 0.5);
    SAME(found[1], 2);
    SAME(found[2], 3);
}

static void sketches_are_no_larger_than_beams_and_hold_far_past_max_input(void **state)
{
    check_growth("quantiles(5,epsilon=0.01)", 0.01, 20034);
    check_growth("quantiles(5,epsilon=0.001)", 0.001, 259403);
}

static void any_probability_and_any_rank_can_be_asked(void **state)
{
    enum { LENGTH = 70001, ASKED = 200 };
    const sheaf_view x = sheaf_array(SHEAF_I32, permutation(SHEAF_I32, SHUFFLED, LENGTH), LENGTH);
    const sheaf_acc *acc = acc_of("count,quantiles(2),quantiles(2,order=descending)", x);
    double probabilities[ASKED] = {1, 0};
    int32_t values[ASKED];
    uint64_t bound = 0;
    for (size_t i = 2; i < ASKED; i++)
        probabilities[i] = (double)(1 + random_below(LENGTH)) / LENGTH;
    OK(sheaf_quantiles_rank_error(acc, &bound));
    for (size_t part = 1; part <= 2; part++) {
        OK(sheaf_quantiles_at(acc, part, probabilities, ASKED,
                              &(sheaf_output){SHEAF_I32, values, ASKED, 0}));
        for (size_t i = 0; i < ASKED; i++) {
            const int32_t index = (int32_t)fmax(round(probabilities[i] * LENGTH) - 1, 0);
            const int32_t wanted = part == 1 ? index : LENGTH - 1 - index;
            uint64_t rank = 0;
            OK(sheaf_quantiles_rank_of(acc, part, &wanted, &rank));
            assert_in_range(abs(values[i] - wanted), 0, i < 2 ? 0 : bound);
            assert_in_range(llabs((int64_t)rank - (index + 1)), 0, bound);
        }
    }
}

static void the_same_calls_give_the_same_sketch(void **state)
{
    if (strchr(ctx_spec, '+'))
        skip();
    const sheaf_view x = sheaf_array(SHEAF_F32, samples(SHEAF_F32, ORDINARY, 300000), 300000);
    assert_same_state(acc_of("quantiles(11)", x), acc_of("quantiles(11)", x));
}

static void a_reset_or_compacted_sketch_goes_on_working(void **state)
{
    const sheaf_view x = sheaf_array(SHEAF_I64, permutation(SHEAF_I64, SHUFFLED, 9000), 9000);
    sheaf_acc *acc =
        acc_of("quantiles(41)", sheaf_array(SHEAF_I64, samples(SHEAF_I64, FAR_ENDS, 5000), 5000));
    sheaf_acc_reset(acc);
    for (size_t i = 0; i < 9000; i++) {
        OK(sheaf_acc_add_one(acc, (const int64_t *)x.data + i));
        if (random_below(100) == 0)
            OK(sheaf_acc_compact(acc));
    }
    check_quantiles(acc, 0, ranks(9000), 0.01);
}

/* As an allreduce over that many ranks would: up a binomial tree. */
static void the_bound_holds_over_100000_sketches(void **state)
{
    enum { SKETCHES = 100000, EACH = 21, LENGTH = SKETCHES * EACH };
    const sheaf_fn *fn = parsed("quantiles(101)", SHEAF_I32);
    const int32_t *x = permutation(SHEAF_I32, SHUFFLED, LENGTH);
    sheaf_ctx *cpu = context("cpu");
    sheaf_acc *waiting[18];
    size_t depth = 0;
    for (size_t i = 1; i <= SKETCHES; i++) {
        OK(sheaf_acc_create(fn, &waiting[depth]));
        OK(sheaf_acc_add(cpu, waiting[depth++], sheaf_array(SHEAF_I32, x + (i - 1) * EACH, EACH)));
        for (size_t bits = i; depth > 1 && (bits % 2 == 0 || i == SKETCHES); bits /= 2, depth--) {
            OK(sheaf_acc_merge(waiting[depth - 2], waiting[depth - 1]));
            sheaf_acc_free(waiting[depth - 1]);
        }
    }
    SAME(sheaf_acc_count(kept_acc(waiting[0])), LENGTH);
    check_quantiles(waiting[0], 0, ranks(LENGTH), 0.01);
}

/* A lone batch of 2^16 has no collapse but its own, so the bound is as tight as it ever gets. */
static void batches_that_are_counted_keep_the_bound(void **state)
{
    enum { BATCH = 1 << 16, LONG_BATCH = 1 << 20, CROWDS = 4 };
    EACH_TYPE (type) {
        for (size_t kind = 0; kind < DISTRIBUTIONS + CROWDS; kind++) {
            const size_t count = kind == DRIFTING ? 3 * BATCH + 777 : BATCH;
            const size_t crowd = kind < DISTRIBUTIONS ? 0 : 2 + (kind - DISTRIBUTIONS) * 9;
            void *data = crowd ? permutation(type, SHUFFLED, count) : samples(type, kind, count);
            for (size_t i = 0; crowd && i < count; i += crowd)
                set_element(type, data, i, kind % 2 ? 4321 : 9000 + random_below(3));
            const sheaf_view x = sheaf_array(type, data, count);
            const sheaf_acc *acc = acc_of("quantiles(1025,epsilon=0.01),argmax", x);
            trying("%s of kind %zu", sheaf_type_name(type), kind);
            check_quantiles(acc, 0, sorted_numbers(x), 0.01);
            SAME(result(acc, 1), oracle_fold("argmax", x));
        }
    }
    const sheaf_view x =
        sheaf_array(SHEAF_F32, permutation(SHEAF_F32, SHUFFLED, LONG_BATCH), LONG_BATCH);
    check_quantiles(acc_of("quantiles(1001)", x), 0, ranks(LONG_BATCH), 0.001);
}

/* One value out of place, or one stranger among the copies, must not be taken for the simple case.
 */
static void ascending_and_few_valued_batches_keep_the_bound(void **state)
{
    enum { BATCH = 1 << 16 };
    for (size_t kind = 0; kind < 16; kind++) {
        const sheaf_type type = (sheaf_type)(SHEAF_I32 + kind / 4);
        void *data = scratch(BATCH * sizeof(double));
        for (size_t i = 0; i < BATCH; i++)
            set_element(type, data, i,
                        kind % 4 < 2 ? (number)i - 99
                                     : roundl((number)random_below(60) / 10 - 3) * 1e6L);
        if (kind % 2)
            set_element(type, data, BATCH - 1, -1e6L - 1);
        const sheaf_view x = sheaf_array(type, data, BATCH);
        trying("kind %zu", kind);
        check_quantiles(acc_of("quantiles(1025,epsilon=0.01)", x), 0, sorted_numbers(x), 0.01);
    }
}

static void assert_probabilities(const sheaf_fn *fn, size_t part, sheaf_view expected)
{
    sheaf_output out = room_for(SHEAF_F64, expected.shape[0]);
    OK(sheaf_quantiles_probabilities(fn, part, &out));
    assert_int_equal(out.count, expected.shape[0]);
    assert_memory_equal(out.data, expected.data, out.count * sizeof(double));
}

static void every_function_of_quantiles_gives_its_probabilities(void **state)
{
    static const char *const names[] = {"quantiles", "binned_quantiles", "weighted_quantiles",
                                        "tdigest"};
    for (size_t i = 0; i < COUNT(names); i++) {
        char spec[128];
        (void)snprintf(spec, sizeof spec, "count,%s(q=4),%s(at=0.99:0:0.5:0.5)", names[i],
                       names[i]);
        trying("%s", spec);
        const sheaf_fn *fn = parsed(spec, SHEAF_F32);
        assert_probabilities(fn, 1, F64S(0, 1.0 / 3, 2.0 / 3, 1));
        assert_probabilities(fn, 2, F64S(0.99, 0, 0.5, 0.5));
    }
    /* The probabilities count along the function's own order. */
    assert_probabilities(parsed("quantiles(3,order=descending)", SHEAF_I32), 0, F64S(0, 0.5, 1));
}

static void probabilities_need_a_part_of_quantiles_and_room_for_f64(void **state)
{
    const sheaf_fn *fn = parsed("quantiles(3),histogram(edges=0:0.5:1),top(3)", SHEAF_F64);
    double found[3] = {7, 7, 7};
    sheaf_output out = {SHEAF_F64, found, 2};
    FAILS(SHEAF_ERR_CAPACITY, "needs 3", sheaf_quantiles_probabilities(fn, 0, &out));
    assert_int_equal(out.count, 3);
    out.capacity = 3;
    FAILS(SHEAF_ERR_ARGUMENT, "does not give quantiles",
          sheaf_quantiles_probabilities(fn, 1, &out));
    FAILS(SHEAF_ERR_ARGUMENT, "does not give quantiles",
          sheaf_quantiles_probabilities(fn, 2, &out));
    FAILS(SHEAF_ERR_ARGUMENT, "no part 3", sheaf_quantiles_probabilities(fn, 3, &out));
    FAILS(SHEAF_ERR_ARGUMENT, "as f32",
          sheaf_quantiles_probabilities(fn, 0, &(sheaf_output){SHEAF_F32, found, 3}));
    FAILS(SHEAF_ERR_ARGUMENT, "null", sheaf_quantiles_probabilities(NULL, 0, &out));
    FAILS(SHEAF_ERR_ARGUMENT, "null", sheaf_quantiles_probabilities(fn, 0, NULL));
    assert_memory_equal(found, ((double[]){7, 7, 7}), sizeof found);
}

RUN_TESTS(TEST(every_function_of_quantiles_gives_its_probabilities),
          TEST(probabilities_need_a_part_of_quantiles_and_room_for_f64),
          TEST(ascending_and_few_valued_batches_keep_the_bound),
          TEST(batches_that_are_counted_keep_the_bound), TEST(the_bound_holds_over_100000_sketches),
          TEST(the_bound_holds_for_any_order_and_merge_tree),
          TEST(the_actual_error_is_under_a_quarter_of_epsilon),
          TEST(sketches_are_no_larger_than_beams_and_hold_far_past_max_input),
          TEST(any_probability_and_any_rank_can_be_asked),
          TEST(the_same_calls_give_the_same_sketch),
          TEST(a_reset_or_compacted_sketch_goes_on_working))
