/* Results across ranks, against those of one process that has all the data. */
#include "support/average.h"
#include "support/oracle.h"
#include "support/ranks.h"
#include "support/samples.h"
#include "support/tables.h"

enum { MANY = 40000 };
static const char exact[] =
    "count,sum,min,max,argmin,argmax,mean,variance,weighted_mean,norm1,max_abs";

static sheaf_view drawn(sheaf_type type, distribution d, size_t count)
{
    return sheaf_array(type, samples(type, d, count), count);
}

static sheaf_acc *of_whole(const char *spec, sheaf_view x)
{
    return acc_with(spec, x, &(sheaf_add_options){sizeof(sheaf_add_options), .second = &x});
}

static sheaf_acc *of_share(const char *spec, sheaf_view x)
{
    const sheaf_view own = own_share(x);
    return acc_with(spec, own,
                    &(sheaf_add_options){sizeof(sheaf_add_options), .second = &own,
                                         .index_origin = (int64_t)share_begin(rank, x.shape[0])});
}

static void exact_results_equal_those_of_one_process(void **state)
{
    EACH_NUMBER (type) {
        for (distribution d = 0; d < DISTRIBUTIONS; d++) {
            const sheaf_view x = drawn(type, d, 3000);
            sheaf_acc *accs[] = {of_share(exact, x), empty_acc(parsed("min,mean", type))};
            OK(sheaf_mpi_allreduce(accs, 2, WORLD));
            assert_same_state(accs[0], of_whole(exact, x));
            assert_same_state(accs[1], empty_acc(parsed("min,mean", type)));
        }
    }
}

static void ranks_do_not_disagree(void **state)
{
    const double x[] = {0x1p53, 1, 1};
    sheaf_acc *acc = empty_acc(parsed("sum", SHEAF_F64));
    for (int i = rank; i < 3; i += ranks)
        OK(sheaf_acc_add_one(acc, &x[i]));
    OK(sheaf_mpi_allreduce(&acc, 1, WORLD));
    SAME(result(acc, 0), 9007199254740994.0);
    acc = of_share("sum(mode=fast),product", drawn(SHEAF_F64, ORDINARY, 100));
    OK(sheaf_mpi_allreduce(&acc, 1, WORLD));
    assert_same_everywhere(encoded(acc));
}

static void fixed_states_share_two_allreduces(void **state)
{
    const sheaf_view x = drawn(SHEAF_F64, ORDINARY, 100);
    sheaf_acc *accs[50];
    for (size_t i = 0; i < COUNT(accs); i++)
        accs[i] = of_share(i % 2 ? "sum" : "min,argmax", x);
    traffic_seen();
    OK(sheaf_mpi_allreduce(accs, COUNT(accs), WORLD));
    const traffic t = traffic_seen();
    SAME(t.allreduces, 2);
    SAME(t.partners, 0);
    SAME(result(accs[COUNT(accs) - 1], 0), oracle_moment("sum", x, x, 0, SHEAF_F64));
}

static void more_states_than_a_message_holds(void **state)
{
    const sheaf_view x = drawn(SHEAF_F64, DRIFTING, 100);
    sheaf_acc *accs[30];
    for (size_t i = 0; i < COUNT(accs); i++)
        accs[i] = of_share(exact, x);
    OK(sheaf_mpi_allreduce(accs, COUNT(accs), WORLD));
    for (size_t i = 0; i < COUNT(accs); i++)
        assert_same_state(accs[i], of_whole(exact, x));
}

static void sketches_and_users_functions_go_along_a_tree(void **state)
{
    static average_settings settings;
    const sheaf_view x = drawn(SHEAF_F64, DRIFTING, 5 * (size_t)MANY);
    sheaf_acc *accs[] = {of_share("quantiles(21,epsilon=0.001),sum", x), of_share("max", x),
                         empty_acc(average_fn(&settings))};
    OK(sheaf_acc_add(ctx, accs[2], own_share(I32S(1, 2, 3, 4, 5, 6, 7, 8, 9, 10))));
    traffic_seen();
    OK(sheaf_mpi_allreduce(accs, COUNT(accs), WORLD));
    const traffic t = traffic_seen();
    assert_in_range(t.partners, ranks > 1, ceil(log2(ranks)));
#ifdef LONGEST_MESSAGE
    if (rank == 0)
        SAME(t.longest_message, LONGEST_MESSAGE);
#endif
    assert_same_everywhere(encoded(accs[0]));
    check_quantiles(accs[0], 0, sorted_numbers(x), 0.001);
    SAME(result(accs[0], 1), oracle_moment("sum", x, x, 0, SHEAF_F64));
    SAME(result(accs[1], 0), oracle_fold("max", x));
    SAME(result(accs[2], 0), 5.5);
}

static void counts_by_hash_and_top_equal_those_of_one_process(void **state)
{
    static const char spec[] = "top(5),bottom(5),distinct,unique(64),frequencies,tdigest(q=2)";
    const sheaf_view x = drawn(SHEAF_F32, DRIFTING, 5000);
    sheaf_acc *acc = of_share(spec, x);
    OK(sheaf_mpi_allreduce(&acc, 1, WORLD));
    assert_same_results(acc, of_whole(spec, x));
}

static void bins_equal_those_of_one_process(void **state)
{
    static const char *const specs[] = {"binned_quantiles(at=0.5,bins=99),weighted_quantiles(3,"
                                        "bins=99),weighted_histogram(edges=0:9:9999)",
                                        "histogram(50,low=0,high=60000)"};
    const sheaf_view x = drawn(SHEAF_U16, ANY_FINITE, 5000);
    for (size_t i = 0; i < COUNT(specs); i++) {
        sheaf_acc *acc = of_share(specs[i], x);
        OK(sheaf_mpi_allreduce(&acc, 1, WORLD));
        assert_same_state(acc, of_whole(specs[i], x));
    }
}

static void ranks_with_one_seed_sample_evenly(void **state)
{
    enum { LENGTH = 64, TRIALS = 400, K = 4 };
    sheaf_acc *accs[TRIALS];
    int32_t x[LENGTH];
    size_t counts[LENGTH] = {0};
    for (int32_t i = 0; i < LENGTH; i++)
        x[i] = i;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        sheaf_fn *fn = NULL;
        OK(sheaf_fn_sample(SHEAF_I32, K, random_bits(), &fn));
        OK(sheaf_acc_add(ctx, accs[trial] = empty_acc(kept_fn(fn)),
                         own_share(sheaf_array(SHEAF_I32, x, LENGTH))));
    }
    OK(sheaf_mpi_allreduce(accs, TRIALS, WORLD));
    for (size_t i = 0; i < (size_t)TRIALS * K; i++)
        counts[((int32_t *)extracted(accs[i / K], 0).data)[i % K]]++;
    assert_uniform(counts, LENGTH);
}

static void a_reduce_changes_only_its_root(void **state)
{
    const sheaf_view x = drawn(SHEAF_I64, ORDINARY, 1000);
    const char *const specs[] = {exact, "quantiles(9)"};
    for (int root = 0; root < ranks; root += 1 + ranks / 4) {
        sheaf_acc *accs[] = {of_share(specs[0], x), of_share(specs[1], x)};
        OK(sheaf_mpi_reduce(accs, 2, root, WORLD));
        for (size_t i = 0; i < 2; i++)
            assert_same_results(accs[i], (rank == root ? of_whole : of_share)(specs[i], x));
    }
}

static void a_plan_runs_again_and_again(void **state)
{
    sheaf_acc *acc = empty_acc(parsed("sum,max", SHEAF_I32));
    sheaf_mpi_plan *plan = NULL;
    OK(sheaf_mpi_plan_create(&acc, 1, WORLD, &plan));
    for (int turn = 1; turn <= 4; turn++) {
        sheaf_acc_reset(acc);
        OK(sheaf_acc_add_one(acc, &(int32_t){turn * (rank + 1)}));
        OK(sheaf_mpi_start(plan));
        FAILS(SHEAF_ERR_ARGUMENT, "under way", sheaf_mpi_start(plan));
        for (int done = turn % 2; !done;)
            OK(sheaf_mpi_test(plan, &done));
        OK(sheaf_mpi_wait(plan));
        SAME(result(acc, 0), turn * ranks * (ranks + 1) / 2.0);
        SAME(result(acc, 1), turn * ranks);
    }
    OK(sheaf_mpi_start(plan));
    sheaf_mpi_plan_free(plan);
    SAME(result(acc, 1), 4 * ranks);
    acc = empty_acc(parsed("quantiles(3)", SHEAF_I32));
    FAILS(SHEAF_ERR_UNSUPPORTED, "fixed size", sheaf_mpi_plan_create(&acc, 1, WORLD, &plan));
}

static void the_callers_messages_are_left_alone(void **state)
{
    sheaf_acc *acc = acc_of("quantiles(3)", I32S(rank));
    MPI_Request request = MPI_REQUEST_NULL;
    int received = -1;
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
    OK(sheaf_mpi_allreduce(&acc, 1, WORLD));
    MPI_Send(&rank, 1, MPI_INT, rank, 0, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    SAME(received, rank);
}

static sheaf_table *table_of(sheaf_view keys, sheaf_view values)
{
    sheaf_table *table = empty_table(parsed("sum,max,count", values.type), keys.type);
    OK(sheaf_table_add(ctx, table, keys, values));
    return table;
}

static size_t rows_in(const sheaf_table *table)
{
    size_t rows = 0;
    OK(sheaf_table_row_count(table, &rows));
    return rows;
}

static void tables_are_merged_or_shuffled(void **state)
{
    int64_t *numbers = scratch(MANY * sizeof *numbers);
    for (size_t i = 0; i < MANY; i++)
        numbers[i] = (int64_t)random_below(5000) << 32;
    const sheaf_view keys = sheaf_array(SHEAF_I64, numbers, MANY);
    const sheaf_view x = drawn(SHEAF_F64, DRIFTING, MANY);
    const sheaf_table *whole = table_of(keys, x);
    sheaf_table *table = table_of(own_share(keys), own_share(x));
    OK(sheaf_mpi_table_allreduce(table, WORLD));
    assert_same_table(table, whole);

    table = table_of(own_share(keys), own_share(x));
    OK(sheaf_mpi_table_shuffle(table, WORLD));
    SAME(total_over_ranks(rows_in(table)), rows_in(whole));
    assert_in_range(rows_in(table), 5000 / ranks * 2 / 3, 5000 / ranks * 3 / 2);
    OK(sheaf_mpi_table_allreduce(table, WORLD));
    assert_same_table(table, whole);
}

static void sessions_join_across_ranks(void **state)
{
    sheaf_table *table = NULL;
    OK(sheaf_windows_sessions(parsed("count", SHEAF_I32), SHEAF_I32, 10, &table));
    OK(sheaf_windows_add(ctx, kept_table(table), (sheaf_view[]){I32S(7)}, I64S(9L * rank), I32S(0),
                         NULL));
    OK(sheaf_mpi_table_shuffle(table, WORLD));
    SAME(total_over_ranks(rows_in(table)), 1);
    if (rows_in(table) == 1)
        assert_column(rows_of(table, 0).ends, I64S(9L * (ranks - 1) + 10));
}

static void sets_are_spread_over_the_ranks(void **state)
{
    double *numbers = scratch(sizeof(double[2 * MANY]));
    for (size_t i = 0; i < 2 * (size_t)MANY; i++)
        numbers[i] = (double)random_below(MANY / 2) * (i % 2 ? -1.0 : 1.0);
    numbers[0] = 0.0, numbers[1] = NAN, numbers[2 * MANY - 1] = -0.0, numbers[2 * MANY - 2] = -NAN;
    const sheaf_view whole[] = {sheaf_array(SHEAF_F64, numbers, MANY),
                                sheaf_array(SHEAF_F64, numbers + MANY, MANY)};
    const sheaf_view own[] = {own_share(whole[0]), own_share(whole[1])};
    for (sheaf_set_op op = SHEAF_INTERSECT_DISTINCT; op <= SHEAF_UNION_ALL; op++) {
        sheaf_output out = {SHEAF_F64, scratch(sizeof(double[2 * MANY])), 2 * (size_t)MANY};
        OK(sheaf_mpi_sets(ctx, op, own, 2, &out, WORLD));
        const sheaf_view found = sheaf_array(SHEAF_F64, out.data, out.count);
        sheaf_table *copies = table_of(found, found);
        OK(sheaf_mpi_table_allreduce(copies, WORLD));
        OK(sheaf_sets(ctx, op, whole, 2, &out));
        const sheaf_view expected = sheaf_array(SHEAF_F64, out.data, out.count);
        assert_same_table(copies, table_of(expected, expected));
    }
}

static void sets_of_strings(void **state)
{
    const sheaf_view inputs[] = {sheaf_strings("abbccc", 6, I32S(0, 0, 1, 3, 6)),
                                 rank == ranks - 1 ? sheaf_strings("bb", 2, I64S(0, 2))
                                                   : sheaf_strings(NULL, 0, I32S(0))};
    sheaf_output bytes = {SHEAF_U8};
    sheaf_output offsets = {SHEAF_I32};
    FAILS(
        SHEAF_ERR_CAPACITY, "room",
        sheaf_mpi_sets_of_strings(ctx, SHEAF_EXCEPT_DISTINCT, inputs, 2, &bytes, &offsets, WORLD));
    bytes = (sheaf_output){SHEAF_U8, scratch(bytes.count + 1), bytes.count};
    offsets = (sheaf_output){SHEAF_I32, scratch(offsets.count * sizeof(int32_t)), offsets.count};
    OK(sheaf_mpi_sets_of_strings(ctx, SHEAF_EXCEPT_DISTINCT, inputs, 2, &bytes, &offsets, WORLD));
    SAME(total_over_ranks(offsets.count - 1), 3);
    SAME(total_over_ranks(bytes.count), 4);
    SAME(total_over_ranks(strstr(bytes.data, "ccc") != NULL), 1);
}

static void exact_quantiles_leave_the_data_where_it_is(void **state)
{
    enum { LENGTH = 1 << 21 };
    int64_t *x = scratch(LENGTH * sizeof *x);
    int64_t median = 0;
    for (int64_t i = 0; i < LENGTH; i++)
        x[i] = i * 7919 % LENGTH;
    traffic_seen();
    OK(sheaf_mpi_exact_quantiles(ctx, own_share(sheaf_array(SHEAF_I64, x, LENGTH)), NULL,
                                 &(double){0.5}, 1, &(sheaf_output){SHEAF_I64, &median, 1}, WORLD));
    SAME(median + 1, LENGTH / 2.0);
    assert_in_range(traffic_seen().longest_message, 0, LENGTH * sizeof *x / 50);
}

static void exact_quantiles_of_every_type(void **state)
{
    const double probabilities[] = {0.5, 0, 1, 0.125};
    const size_t indices[] = {MANY / 2 - 1, 0, MANY - 1, MANY / 8 - 1};
    EACH_NUMBER (type) {
        const sheaf_view x = drawn(type, type % 2 ? SPECIALS : DRIFTING, MANY);
        const number *sorted = sorted_numbers(x);
        sheaf_output out = {type, scratch(sizeof probabilities), COUNT(probabilities)};
        OK(sheaf_mpi_exact_quantiles(ctx, own_share(x), NULL, probabilities, 4, &out, WORLD));
        for (size_t i = 0; i < COUNT(indices); i++)
            SAME(element(type, out.data, i), sorted[indices[i]]);
    }
}

RUN_ON_RANKS(TEST(exact_results_equal_those_of_one_process), TEST(ranks_do_not_disagree),
             TEST(fixed_states_share_two_allreduces), TEST(more_states_than_a_message_holds),
             TEST(sketches_and_users_functions_go_along_a_tree),
             TEST(counts_by_hash_and_top_equal_those_of_one_process),
             TEST(bins_equal_those_of_one_process), TEST(ranks_with_one_seed_sample_evenly),
             TEST(a_reduce_changes_only_its_root), TEST(a_plan_runs_again_and_again),
             TEST(the_callers_messages_are_left_alone), TEST(tables_are_merged_or_shuffled),
             TEST(sessions_join_across_ranks), TEST(sets_are_spread_over_the_ranks),
             TEST(sets_of_strings), TEST(exact_quantiles_of_every_type),
             TEST(exact_quantiles_leave_the_data_where_it_is))
