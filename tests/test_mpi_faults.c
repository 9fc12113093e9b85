/* Whatever goes wrong on one rank, every rank gets the error and keeps its state. */
#include "support/average.h"
#include "support/counting.h"
#include "support/ranks.h"
#include "support/samples.h"
#include "support/tables.h"

static bool is_last(void) { return rank == ranks - 1; }

/* The build links the library's own allocations through these. */
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
static bool fails_now(void) { return counted.failing && ++counted.allocations == counted.failing; }
void *__wrap_calloc(size_t count, size_t size)
{
    return fails_now() ? NULL : __real_calloc(count, size);
}
void *__wrap_realloc(void *block, size_t size)
{
    return fails_now() ? NULL : __real_realloc(block, size);
}

static void unlike_functions(void **state)
{
    static const char *const pairs[][2] = {{"sum", "mean"},
                                           {"min", "min,covariance,weighted_variance"},
                                           {"quantiles(5)", "max"},
                                           {"quantiles(5)", "quantiles(5,epsilon=0.002)"}};
    for (size_t i = 0; i < COUNT(pairs); i++) {
        const sheaf_view x = F64S(rank);
        const sheaf_add_options options = {sizeof options, .second = &x};
        sheaf_acc *acc = acc_with(pairs[i][is_last()], x, &options);
        sheaf_mpi_plan *plan = NULL;
        FAILS(SHEAF_ERR_MISMATCH, "unlike calls", sheaf_mpi_allreduce(&acc, 1, WORLD));
        assert_int_not_equal(sheaf_mpi_plan_create(&acc, 1, WORLD, &plan), SHEAF_OK);
        assert_same_state(acc, acc_with(pairs[i][is_last()], x, &options));
    }
    sheaf_acc *acc = acc_of("min", is_last() ? F64S(1) : I64S(1));
    FAILS(SHEAF_ERR_MISMATCH, "min of", sheaf_mpi_allreduce(&acc, 1, WORLD));
}

static void unlike_calls(void **state)
{
    sheaf_acc *accs[] = {acc_of("sum", I32S(1)), acc_of("sum", I32S(2))};
    sheaf_table *table = empty_table(parsed("sum", SHEAF_I32), is_last() ? SHEAF_I32 : SHEAF_I64);
    const sheaf_view inputs[] = {I32S(1), I32S(2)};
    sheaf_output out = {SHEAF_I32, (int32_t[2]){0}, 2};
    FAILS(SHEAF_ERR_MISMATCH, "unlike", sheaf_mpi_allreduce(accs, 1 + is_last(), WORLD));
    FAILS(SHEAF_ERR_MISMATCH, "unlike", sheaf_mpi_reduce(accs, 2, is_last(), WORLD));
    FAILS(SHEAF_ERR_MISMATCH, "unlike", sheaf_mpi_table_shuffle(table, WORLD));
    FAILS(SHEAF_ERR_MISMATCH, "unlike",
          is_last() ? sheaf_mpi_table_allreduce(table, WORLD)
                    : sheaf_mpi_allreduce(accs, 2, WORLD));
    FAILS(SHEAF_ERR_MISMATCH, "unlike",
          sheaf_mpi_sets(ctx, SHEAF_EXCEPT_DISTINCT + is_last(), inputs, 2, &out, WORLD));
    FAILS(SHEAF_ERR_MISMATCH, "unlike",
          sheaf_mpi_exact_quantiles(ctx, inputs[0], NULL, &(double){is_last()}, 1, &out, WORLD));
    OK(sheaf_windows_fixed(parsed("sum", SHEAF_I32), SHEAF_I32, 5 + is_last(), 0, &table));
    FAILS(SHEAF_ERR_MISMATCH, "window", sheaf_mpi_table_allreduce(kept_table(table), WORLD));
    FAILS(SHEAF_ERR_MISMATCH, "window", sheaf_mpi_table_shuffle(table, WORLD));
    SAME(result(accs[0], 0), 1);
}

static void a_bad_argument_on_one_rank(void **state)
{
    char cause[64];
    sheaf_acc *acc = acc_of("sum", I32S(1));
    sheaf_output out = {SHEAF_I32, &(int32_t){0}, !is_last()};
    const sheaf_view x = sheaf_array(SHEAF_I32, is_last() ? NULL : &rank, 1);
    (void)snprintf(cause, sizeof cause, "rank %d: accumulator 0 is null", ranks - 1);
    FAILS(SHEAF_ERR_ARGUMENT, cause, sheaf_mpi_allreduce(is_last() ? NULL : &acc, 1, WORLD));
    FAILS(SHEAF_ERR_ARGUMENT, "root", sheaf_mpi_reduce(&acc, 1, is_last() ? ranks : 0, WORLD));
    FAILS(SHEAF_ERR_ARGUMENT, "null", sheaf_mpi_table_shuffle(NULL, WORLD));
    FAILS(SHEAF_ERR_ARGUMENT, "null", sheaf_mpi_plan_create(&acc, 1, WORLD, NULL));
    FAILS(SHEAF_ERR_ARGUMENT, "null", sheaf_mpi_allreduce(&acc, 1, MPI_COMM_NULL));
    FAILS(SHEAF_ERR_ARGUMENT, "null", sheaf_mpi_sets(ctx, SHEAF_UNION_ALL, &x, 1, &out, WORLD));
    FAILS(SHEAF_ERR_ARGUMENT, "null",
          sheaf_mpi_exact_quantiles(ctx, x, NULL, &(double){1}, 1, &out, WORLD));
    FAILS(SHEAF_ERR_CAPACITY, "room",
          sheaf_mpi_exact_quantiles(ctx, I32S(1), NULL, &(double){1}, 1, &out, WORLD));
    SAME(result(acc, 0), 1);
}

static void a_count_that_overflows(void **state)
{
    sheaf_acc *pair[] = {acc_of("count", I32S(1)), acc_of("count", I32S(1))};
    while (sheaf_acc_count(pair[0]) < 1UL << 62) {
        OK(sheaf_acc_merge(pair[0], pair[1]));
        OK(sheaf_acc_swap(pair[0], pair[1]));
    }
    const uint64_t before = sheaf_acc_count(pair[0]);
    FAILS(SHEAF_ERR_OVERFLOW, "2^63", sheaf_mpi_allreduce(pair, 1, WORLD));
    SAME(sheaf_acc_count(pair[0]), before);
}

static void a_callback_that_fails_on_one_rank(void **state)
{
    static average_settings settings;
    sheaf_acc *accs[] = {acc_of("sum", I32S(1)), empty_acc(average_fn(&settings))};
    OK(sheaf_acc_add(ctx, accs[1], I32S(rank)));
    for (int failing = 0; failing <= ranks; failing++) {
        settings.fault = rank == failing                 ? DECODE_FAILS
                         : failing == ranks && rank == 0 ? MERGE_FAILS
                                                         : NO_FAULT;
        FAILS(failing < ranks ? SHEAF_ERR_CORRUPT : SHEAF_ERR_CALLBACK, "rank",
              sheaf_mpi_allreduce(accs, 2, WORLD));
        SAME(result(accs[0], 0), 1);
        SAME(result(accs[1], 0), rank);
    }
    settings.fault = NO_FAULT;
    OK(sheaf_mpi_allreduce(accs, 2, WORLD));
    SAME(result(accs[1], 0), (ranks - 1) / 2.0);
}

enum { ALLREDUCE, PLAN, MERGE_TABLES, SHUFFLE, SETS, STRINGS, QUANTILES, DOT, OPERATIONS };

static sheaf_status operate(int operation, sheaf_acc **accs, sheaf_table *table, MPI_Comm comm)
{
    const sheaf_view numbers[] = {I32S(rank, 5), I32S(1)};
    const sheaf_view text = sheaf_strings("abc", 3, I32S(0, 1, 3));
    sheaf_output out = {operation == STRINGS ? SHEAF_U8 : SHEAF_I32, (int32_t[99]){0}, 99};
    sheaf_output offsets = {SHEAF_I32, (int32_t[99]){0}, 99};
    sheaf_mpi_plan *plan = NULL;
    switch (operation) {
    case ALLREDUCE: return sheaf_mpi_allreduce(accs, 12, comm);
    case DOT: return sheaf_mpi_dot_f64(&(double){1}, &(double){2}, 1, &(double){0}, comm);
    case MERGE_TABLES: return sheaf_mpi_table_allreduce(table, comm);
    case SHUFFLE: return sheaf_mpi_table_shuffle(table, comm);
    case SETS: return sheaf_mpi_sets(ctx, SHEAF_EXCEPT_ALL, numbers, 2, &out, comm);
    case STRINGS:
        return sheaf_mpi_sets_of_strings(ctx, SHEAF_UNION_ALL, &text, 1, &out, &offsets, comm);
    case QUANTILES:
        return sheaf_mpi_exact_quantiles(ctx, numbers[0], NULL, &(double){0.5}, 1, &out, comm);
    default: {
        const sheaf_status status = sheaf_mpi_plan_create(accs, 1, comm, &plan);
        sheaf_mpi_plan_free(plan);
        return status;
    }
    }
}

static void fail_each_allocation(int operation, int failing_rank)
{
    const sheaf_view x = F64S(rank, 1);
    sheaf_acc *accs[12];
    sheaf_table *table = empty_table(parsed("sum", SHEAF_F64), SHEAF_F64);
    for (size_t i = 0; i < COUNT(accs); i++)
        accs[i] = acc_of(i < 11 ? "variance,stddev" : "quantiles(3)", x);
    OK(sheaf_table_add(ctx, table, x, x));
    const saved before = encoded_table(table);
    for (long number = 1;; number++) {
        MPI_Comm comm = MPI_COMM_NULL;
        MPI_Comm_dup(WORLD, &comm);
        trying("operation %d, allocation %ld of rank %d", operation, number, failing_rank);
        count_allocations(rank == failing_rank ? number : 0);
        const sheaf_status status = operate(operation, accs, table, comm);
        const bool was_reached = rank == failing_rank && counted.allocations >= number;
        count_allocations(0);
        MPI_Comm_free(&comm);
        if (total_over_ranks(was_reached) == 0) {
            OK(status);
            return;
        }
        FAILS(SHEAF_ERR_MEMORY, "out of memory", status);
        SAME(sheaf_acc_count(accs[0]) + sheaf_acc_count(accs[11]), 4);
        assert_memory_equal(encoded_table(table).bytes, before.bytes, before.size);
    }
}

static void no_memory_on_one_rank(void **state)
{
    for (int operation = 0; operation < OPERATIONS; operation++)
        for (int failing_rank = 0; failing_rank < ranks; failing_rank += 1 + ranks / 2)
            fail_each_allocation(operation, failing_rank);
}

RUN_ON_RANKS(TEST(unlike_functions), TEST(unlike_calls), TEST(a_bad_argument_on_one_rank),
             TEST(a_count_that_overflows), TEST(a_callback_that_fails_on_one_rank),
             TEST(no_memory_on_one_rank))
