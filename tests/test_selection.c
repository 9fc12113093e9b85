/* Exact quantiles, against a sorted copy. */
#include <stdlib.h>

#include "sheaf/allocator.h"
#include "support/layouts.h"
#include "support/oracle.h"
#include "support/samples.h"
#include "support/tables.h"

static void free_selection(void *selection) { sheaf_selection_free(selection); }

static sheaf_output finished(sheaf_selection *s, sheaf_view x, size_t most_results, size_t *passes)
{
    sheaf_output out = {x.type, scratch(8 * most_results), most_results, 0};
    sheaf_acc *pass = NULL;
    own(s, free_selection);
    for (*passes = 0; sheaf_selection_next(s, &pass) == SHEAF_OK && pass; ++*passes) {
        assert_true(*passes < 400);
        OK(sheaf_acc_add(ctx, pass, x));
    }
    OK(sheaf_selection_extract(s, &out));
    return out;
}

/* A limit of 0 is the default. Returns the passes. */
static size_t check_ranks(sheaf_view x, const number *sorted, size_t count, size_t limit)
{
    uint64_t *ranks = scratch(count * sizeof *ranks);
    sheaf_selection *s = NULL;
    size_t passes = 0;
    for (size_t i = 0; i < count; i++)
        ranks[i] = i == 1 ? x.shape[0] - 1 : i == 2 ? 0 : random_below(x.shape[0]);
    OK(sheaf_selection_of_indices(x.type, ranks, count, &s));
    if (limit > 0)
        OK(sheaf_selection_limit(s, limit));
    const sheaf_output out = finished(s, x, count, &passes);
    assert_int_equal(out.count, count);
    for (size_t i = 0; i < count; i++)
        SAME(element(x.type, out.data, i), sorted[ranks[i]]);
    return passes;
}

static void any_ranks_of_any_data_with_any_room(void **state)
{
    for (size_t round = 0; round < 4 * (size_t)DISTRIBUTIONS * 3; round++) {
        const sheaf_type type = nth_type(round);
        const size_t count = 1 + random_below(4 << round % 13);
        const sheaf_view x = sheaf_array(type, samples(type, round % DISTRIBUTIONS, count), count);
        trying("round %zu, %zu values", round, count);
        check_ranks(x, sorted_numbers(x), 1 + random_below(round % 3 ? 4 : 200),
                    64 << random_below(6));
    }
}

static void large_input_takes_few_passes_in_any_order(void **state)
{
    enum { LENGTH = 400000 };
    int64_t *data = scratch(LENGTH * sizeof *data);
    const sheaf_view x = sheaf_array(SHEAF_I64, data, LENGTH);
    for (size_t pattern = 0; pattern < 4; pattern++) {
        for (int64_t i = 0; i < LENGTH; i++)
            data[i] = (int64_t[]){(int64_t)random_bits(), i, i % 64 ? i % 3 : -i,
                                  i % 10 ? 7 : i}[pattern];
        const number *sorted = sorted_numbers(x);
        trying("pattern %zu", pattern);
        assert_in_range(check_ranks(x, sorted, 1, 0), 2, 4);
        assert_in_range(check_ranks(x, sorted, 101, 0), 2, 6);
        if (pattern < 2 && has_cpu())
            assert_in_range(check_ranks(x, sorted, 20000, 0), 2, 40);
    }
}

static void any_layout_leaves_out_what_is_missing(void **state)
{
    for (size_t round = 0; round < 45; round++) {
        const layout *l = random_layout(nth_type(round), round % 2 ? 40000 : 300);
        const sheaf_type type = l->values.type;
        sheaf_add_options *options = all_options(l);
        options->second = NULL;
        void *kept = scratch(8 * l->count);
        size_t count = 0;
        for (size_t i = 0; i < l->count; i++)
            if (keeps_value(l, i))
                set_element(type, kept, count++, element(type, l->values.dense, i));
        sheaf_output out = {type, scratch(16), 2, 0};
        OK(sheaf_exact_quantiles(ctx, host_view(l, &l->values), options, (double[]){1, 0.5}, 2,
                                 &out));
        const number *sorted = sorted_numbers(sheaf_array(type, kept, count));
        assert_int_equal(out.count, count > 0 ? 2 : 0);
        for (size_t i = 0; i < out.count; i++)
            SAME(element(type, out.data, i), sorted[(count - 1) / (i + 1)]);
    }
}

static void known_answers(void **state)
{
    sheaf_output out = {SHEAF_I64, scratch(24), 3, 0};
    int32_t counting[25];
    for (int32_t i = 0; i < 25; i++)
        counting[i] = 25 - i;
    OK(sheaf_exact_quantiles(ctx, sheaf_array(SHEAF_I32, counting, 25), NULL,
                             (double[]){7.0 / 25, 0, 1}, 3, &out));
    assert_column(out, I64S(7, 1, 25));
    OK(sheaf_exact_quantiles(ctx, I64S(9007199254740997, 9007199254740993, 9007199254740995), NULL,
                             &(double){0.5}, 1, &out));
    assert_column(out, I64S(9007199254740995));
    out.type = SHEAF_F64;
    OK(sheaf_exact_at_indices(ctx, F64S(0, -NAN, -INFINITY, -0.0), NULL, (uint64_t[]){3, 1, 2}, 3,
                              &out));
    assert_column(out, F64S(NAN, -0.0, 0));
}

static void it_gives_what_a_sketch_aims_at(void **state)
{
    for (size_t count = 0; count < 1000; count = 3 * count + 1) {
        const sheaf_view x = sheaf_array(SHEAF_F32, samples(SHEAF_F32, ORDINARY, count), count);
        const sheaf_acc *exact_so_far = acc_of("quantiles(7),quantiles(20,order=descending)", x);
        for (size_t part = 0, passes = 0; part < 2; part++) {
            sheaf_selection *s = NULL;
            OK(sheaf_selection_like(sheaf_acc_fn(exact_so_far), part, &s));
            const sheaf_output out = finished(s, x, 20, &passes);
            assert_results(exact_so_far, part, sheaf_array(SHEAF_F32, out.data, out.count));
        }
    }
}

static void a_pass_may_be_made_in_pieces_that_travel_as_bytes(void **state)
{
    enum { PIECES = 5, LENGTH = 3000 };
    const double *data = samples(SHEAF_F64, ORDINARY, PIECES * (size_t)LENGTH);
    sheaf_selection *s = NULL;
    sheaf_acc *pass = NULL;
    double median = 0;
    OK(sheaf_selection_of_quantiles(SHEAF_F64, &(double){0.5}, 1, &s));
    OK(sheaf_selection_limit(own(s, free_selection), 200));
    while (sheaf_selection_next(s, &pass) == SHEAF_OK && pass) {
        for (size_t i = 0; i < PIECES; i++) {
            sheaf_acc *piece = empty_acc(sheaf_acc_fn(pass));
            OK(sheaf_acc_add(ctx, piece, sheaf_array(SHEAF_F64, data + i * LENGTH, LENGTH)));
            const saved bytes = encoded(piece);
            assert_true(bytes.size < 200 * 8 + 400);
            OK(sheaf_acc_decode(sheaf_acc_fn(pass), bytes.bytes, bytes.size, &piece));
            OK(sheaf_acc_merge(pass, kept_acc(piece)));
        }
    }
    OK(sheaf_selection_extract(s, &(sheaf_output){SHEAF_F64, &median, 1, 0}));
    SAME(median, sorted_numbers(sheaf_array(SHEAF_F64, data,
                                            PIECES * (size_t)LENGTH))[PIECES * LENGTH / 2 - 1]);
}

static void bad_calls_are_named(void **state)
{
    const sheaf_view x = sheaf_array(SHEAF_F64, samples(SHEAF_F64, ORDINARY, 20000), 20000);
    sheaf_output out = {SHEAF_F64, scratch(8), 1, 0};
    sheaf_selection *s = NULL;
    sheaf_acc *pass = NULL;
    FAILS(SHEAF_ERR_ARGUMENT, "probability 0 is nan",
          sheaf_exact_quantiles(ctx, x, NULL, &(double){NAN}, 1, &out));
    FAILS(SHEAF_ERR_ARGUMENT, "there are 20000 values",
          sheaf_exact_at_indices(ctx, x, NULL, &(uint64_t){20000}, 1, &out));
    FAILS(SHEAF_ERR_CAPACITY, "needs 2",
          sheaf_exact_at_indices(ctx, x, NULL, (uint64_t[]){1, 1}, 2, &out));
    FAILS(SHEAF_ERR_ARGUMENT, "not a quantile sketch",
          sheaf_selection_like(parsed("sum", SHEAF_F64), 0, &s));
    OK(sheaf_selection_of_indices(SHEAF_F64, &(uint64_t){9}, 1, &s));
    OK(sheaf_selection_next(own(s, free_selection), &pass));
    OK(sheaf_acc_add(ctx, pass, x));
    OK(sheaf_selection_next(s, &pass));
    FAILS(SHEAF_ERR_ARGUMENT, "passes left", sheaf_selection_extract(s, &out));
    FAILS(SHEAF_ERR_MISMATCH, "pass 2 has 0", sheaf_selection_next(s, &pass));
}

enum { MOST_PASSES_BEFORE_AN_ERROR = 100 };

/* The input has the same count in every pass. It rises, falls, or jumps between two ranges. */
static void input_that_changes_between_passes_is_refused(void **state)
{
    enum { LENGTH = 20000 };
    int64_t *data = scratch(LENGTH * sizeof *data);
    for (size_t round = 0; round < 6; round++) {
        sheaf_selection *s = NULL;
        sheaf_acc *pass = NULL;
        sheaf_status status = SHEAF_OK;
        trying("round %zu", round);
        OK(sheaf_selection_of_quantiles(SHEAF_I64, (double[]){0.5, 0.1, 0.9}, round < 3 ? 1 : 3,
                                        &s));
        own(s, free_selection);
        for (int64_t passes = 0; (status = sheaf_selection_next(s, &pass)) == SHEAF_OK && pass;
             passes++) {
            const int64_t offsets[] = {passes, -passes, passes % 2};
            assert_true(passes < MOST_PASSES_BEFORE_AN_ERROR);
            for (int64_t i = 0; i < LENGTH; i++)
                data[i] = i + offsets[round % 3] * 2 * LENGTH;
            OK(sheaf_acc_add(ctx, pass, sheaf_array(SHEAF_I64, data, LENGTH)));
        }
        FAILS(SHEAF_ERR_MISMATCH, "the input changed", status);
        FAILS(SHEAF_ERR_MISMATCH, "the input changed", sheaf_selection_next(s, &pass));
    }
}

/* An allocator that adds `step` to every element at some of its calls. So the input changes in the
 * middle of a call, at a point that the test chooses, without a second thread. */
typedef struct changing_input {
    double *data;
    size_t length;
    double step;
    size_t first_change, last_change, allocations;
} changing_input;

static changing_input changing;

static void *allocate_and_change(void *user, size_t bytes, size_t alignment)
{
    const size_t call = changing.allocations++;
    if (call >= changing.first_change && call <= changing.last_change)
        for (size_t i = 0; i < changing.length; i++)
            changing.data[i] += changing.step;
    return aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
}

static void release_block(void *user, void *block, size_t bytes) { free(block); }

static const sheaf_allocator changing_allocator = {sizeof changing_allocator, allocate_and_change,
                                                   release_block};

static void one_call_refuses_input_that_keeps_changing(void **state)
{
    enum { LENGTH = 20000 };
    sheaf_ctx *one_thread = context("cpu:threads=1");
    double *data = scratch(LENGTH * sizeof *data);
    for (size_t i = 0; i < LENGTH; i++)
        data[i] = (double)i;
    /* The changes stop in the end, so that a call which does not notice them still returns. */
    changing = (changing_input){data, LENGTH, LENGTH, 0, 100 * (size_t)MOST_PASSES_BEFORE_AN_ERROR};
    OK(sheaf_use_allocator(&changing_allocator));
    const sheaf_status status =
        sheaf_exact_quantiles(one_thread, sheaf_array(SHEAF_F64, data, LENGTH), NULL,
                              &(double){0.5}, 1, &(sheaf_output){SHEAF_F64, scratch(8), 1});
    FAILS(SHEAF_ERR_MISMATCH, "the input changed", status);
    OK(sheaf_use_allocator(NULL));
}

/* A long column is read several times. If its weights shrink after the buckets were weighed, the
 * chosen bucket no longer reaches the target. The median is the same before and after. */
static void weights_that_shrink_give_the_median_or_an_error(void **state)
{
    enum { LENGTH = 140001, MEDIAN = LENGTH / 2 };
    sheaf_ctx *one_thread = context("cpu:threads=1");
    double *data = scratch(LENGTH * sizeof *data);
    double *weights = scratch(LENGTH * sizeof *weights);
    const sheaf_view second = sheaf_array(SHEAF_F64, weights, LENGTH);
    size_t refusals = 0;
    for (size_t call = 0; call == 0 || call <= changing.allocations; call++) {
        double median = 0;
        for (size_t i = 0; i < LENGTH; i++) {
            data[i] = (double)(i + call); /* an answer left in freed memory is then wrong */
            weights[i] = 1024;
        }
        trying("a change at allocation %zu", call);
        changing = (changing_input){weights, LENGTH, -1023, call, call};
        OK(sheaf_use_allocator(&changing_allocator));
        const sheaf_status status = sheaf_exact_quantiles_axes(
            one_thread, sheaf_array(SHEAF_F64, data, LENGTH), 1,
            &(sheaf_add_options){sizeof(sheaf_add_options), .second = &second}, &(double){0.5}, 1,
            SHEAF_QUANTILE_INVERTED_CDF, &(sheaf_output){SHEAF_F64, &median, 1});
        refusals += status != SHEAF_OK;
        if (status == SHEAF_OK)
            SAME(median, MEDIAN + call);
        else
            FAILS(SHEAF_ERR_MISMATCH, "the input changed", status);
        OK(sheaf_use_allocator(NULL));
    }
    assert_true(refusals > 0);
}

RUN_TESTS(TEST(input_that_changes_between_passes_is_refused),
          TEST(one_call_refuses_input_that_keeps_changing),
          TEST(weights_that_shrink_give_the_median_or_an_error), TEST(known_answers),
          TEST(any_ranks_of_any_data_with_any_room),
          TEST(large_input_takes_few_passes_in_any_order),
          TEST(any_layout_leaves_out_what_is_missing), TEST(it_gives_what_a_sketch_aims_at),
          TEST(a_pass_may_be_made_in_pieces_that_travel_as_bytes), TEST(bad_calls_are_named))
