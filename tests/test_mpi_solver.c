/* What a solver asks of MPI: the same bits on every rank, in few and short messages. These are
 * quick enough to run under each of an MPI's algorithms. */
#include "support/cells.h"
#include "support/oracle.h"
#include "support/ranks.h"
#include "support/samples.h"

static void sums_dots_and_norms_match_mpfr(void **state)
{
    for (distribution d = 0; d < DISTRIBUTIONS; d++) {
        const sheaf_view x = random_view(SHEAF_F64, d, 900);
        const sheaf_view y = random_view(SHEAF_F64, random_below(DISTRIBUTIONS), 900);
        const double *own[] = {own_share(x).data, own_share(y).data};
        const size_t n = own_share(x).shape[0];
        double found[5];
        OK(sheaf_mpi_sum_f64(own[0], n, &found[0], WORLD));
        OK(sheaf_mpi_norm2_f64(own[0], n, &found[1], WORLD));
        OK(sheaf_mpi_dot_f64(own[0], own[1], n, &found[2], WORLD));
        OK(sheaf_mpi_dots_f64(own[0], own, 2, n, &found[3], WORLD));
        SAME(found[0], oracle_moment("sum", x, x, 0, SHEAF_F64));
        SAME(found[1], oracle_norm("norm2", x));
        SAME(found[2], oracle_moment("weighted_sum", x, y, 0, SHEAF_F64));
        SAME(found[3], oracle_moment("weighted_sum", x, x, 0, SHEAF_F64));
        SAME(found[4], found[2]);
    }
}

static traffic traffic_of_sums(sheaf_view x, size_t count)
{
    sheaf_acc **accs = scratch(count * sizeof(sheaf_acc *));
    for (size_t i = 0; i < count; i++)
        accs[i] = acc_of("sum", own_share(x));
    traffic_seen();
    OK(sheaf_mpi_allreduce(accs, count, WORLD));
    for (size_t i = 0; i < count; i++)
        assert_same_state(accs[i], acc_of("sum", x));
    return traffic_seen();
}

static void messages_are_short_whatever_came_before(void **state)
{
    const sheaf_view x = random_view(SHEAF_F64, ORDINARY, 900);
    const sheaf_view own = own_share(x);
    double dot = 0;
    traffic_of_sums(x, 200);
    OK(sheaf_mpi_dot_f64(own.data, own.data, own.shape[0], &dot, WORLD));
    const traffic one = traffic_seen();
    const traffic twenty = traffic_of_sums(x, 20);
    SAME(one.allreduces, 1);
    SAME(one.allreduced_bytes, 256);
    assert_in_range(twenty.allreduces, 1, 2);
    SAME(twenty.allreduced_bytes, 1792);
    SAME(traffic_of_sums(x, 2).allreduced_bytes, 256);
    SAME(one.partners + twenty.partners, 0);
    SAME(one.things_made + twenty.things_made, 0);
}

/* The large values cancel, so that the total lies wholly in bits at or past the window's end. */
static void a_sum_of_any_width_is_exact(void **state)
{
    for (int gap = 120; gap <= 330; gap += 3) {
        const double sign = gap % 2 ? -1 : 1;
        const double x[] = {sign * 0x1.fffffffffffffp90, ldexp(-0x1.0000000000001p90, -gap), 0, 0,
                            -sign * 0x1.fffffffffffffp90};
        trying("%d binades apart", gap);
        assert_in_range(traffic_of_sums(sheaf_array(SHEAF_F64, x, COUNT(x)), 1).allreduces, 1, 2);
    }
    const traffic widest = traffic_of_sums(F64S(1e300, 1e-300), 1);
    SAME(widest.allreduces, 2);
    SAME(widest.allreduced_bytes, 1024);
}

static void a_plan_and_an_allreduce_agree_on_every_rank(void **state)
{
    static const char spec[] = "sum(mode=fast),product,variance,argmin,max_abs";
    sheaf_acc *accs[2][40];
    sheaf_mpi_plan *plan = NULL;
    for (size_t count = 1; count <= COUNT(accs[0]); count += 13) {
        for (size_t i = 0; i < count; i++) {
            const sheaf_view x = own_share(random_view(SHEAF_F64, ORDINARY, 60));
            accs[0][i] = acc_of(i % 2 ? spec : "sum", x);
            accs[1][i] = acc_of(i % 2 ? spec : "sum", x);
        }
        OK(sheaf_mpi_plan_create(accs[0], count, WORLD, &plan));
        OK(sheaf_mpi_start(plan));
        OK(sheaf_mpi_allreduce(accs[1], count, WORLD));
        OK(sheaf_mpi_wait(plan));
        sheaf_mpi_plan_free(plan);
        for (size_t i = 0; i < count; i++) {
            SAME(sheaf_acc_count(accs[0][i]), 60);
            assert_same_state(accs[0][i], accs[1][i]);
            assert_same_everywhere(encoded(accs[0][i]));
        }
    }
}

static void inexact_functions_follow_the_order_of_the_ranks(void **state)
{
    double *x = scratch((size_t)ranks * sizeof *x);
    double product = 1;
    for (int r = 0; r < ranks; r++)
        product *= x[r] = 1 + 1.0 / (3 + r);
    const sheaf_view all = sheaf_array(SHEAF_F64, x, (size_t)ranks);
    sheaf_acc *acc = acc_of("product,sum(mode=fast)", F64S(x[rank]));
    OK(sheaf_mpi_allreduce(&acc, 1, WORLD));
    SAME(result(acc, 0), product);
    SAME(result(acc, 1), oracle_moment("sum", all, all, 0, SHEAF_F64));
}

static void a_reduction_into_totals_leaves_the_accumulators(void **state)
{
    static const char *const specs[] = {"sum,max", "top(3)", "sum"};
    const sheaf_view x = random_view(SHEAF_F64, DRIFTING, 300);
    sheaf_acc *accs[COUNT(specs)];
    sheaf_acc *totals[COUNT(specs)];
    for (size_t i = 0; i < COUNT(specs); i++) {
        accs[i] = acc_of(specs[i], own_share(x));
        totals[i] = acc_of(specs[i], F64S(1e308));
    }
    OK(sheaf_mpi_allreduce_into(accs, totals, COUNT(specs), WORLD));
    FAILS(SHEAF_ERR_MISMATCH, "different function",
          sheaf_mpi_allreduce_into(accs, totals + (rank == 0), 1, WORLD));
    for (size_t i = 0; i < COUNT(specs); i++) {
        assert_same_results(totals[i], acc_of(specs[i], x));
        assert_same_results(accs[i], acc_of(specs[i], own_share(x)));
    }
}

static sheaf_grid *grid_of_rows(sheaf_view x, size_t first, size_t end, size_t cells)
{
    sheaf_grid *grid = empty_grid(parsed("sum,variance,max", SHEAF_F64), 1, &cells);
    const sheaf_view rows =
        sheaf_array(SHEAF_F64, (const double *)x.data + first * cells, (end - first) * cells);
    OK(sheaf_grid_add(ctx, grid, matrix(rows, end - first, cells), 1, NULL));
    return grid;
}

static void grids_reduce_over_the_ranks(void **state)
{
    enum { ROWS = 30, CELLS = 70 };
    const sheaf_view x = random_view(SHEAF_F64, DRIFTING, (size_t)ROWS * CELLS);
    const saved whole = encoded_grid(grid_of_rows(x, 0, ROWS, CELLS));
    const size_t first = share_begin(rank, ROWS);
    const size_t end = share_begin(rank + 1, ROWS);
    sheaf_grid *grid = grid_of_rows(x, first, end, CELLS);
    const saved own = encoded_grid(grid);
    OK(sheaf_mpi_grid_reduce(grid, ranks - 1, WORLD));
    assert_grid_is(grid, rank == ranks - 1 ? whole : own);
    grid = grid_of_rows(x, first, end, CELLS);
    OK(sheaf_mpi_grid_allreduce(grid, WORLD));
    assert_grid_is(grid, whole);
    if (ranks > 1)
        FAILS(SHEAF_ERR_MISMATCH, "",
              sheaf_mpi_grid_allreduce(grid_of_rows(x, 0, 1, CELLS - (rank == 0)), WORLD));
}

static void a_failure_of_mpi_is_a_status_if_errors_return(void **state)
{
    MPI_Comm comm = MPI_COMM_NULL;
    double sum = 7;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    spoil_next_allreduce();
    FAILS(SHEAF_ERR_MPI, "MPI_Allreduce", sheaf_mpi_sum_f64(&(double){1}, 1, &sum, comm));
    SAME(sum, 7);
    OK(sheaf_mpi_sum_f64(&(double){1}, 1, &sum, comm));
    SAME(sum, ranks);
    MPI_Comm_free(&comm);
}

RUN_ON_RANKS(TEST(sums_dots_and_norms_match_mpfr), TEST(messages_are_short_whatever_came_before),
             TEST(a_sum_of_any_width_is_exact), TEST(a_plan_and_an_allreduce_agree_on_every_rank),
             TEST(inexact_functions_follow_the_order_of_the_ranks),
             TEST(a_reduction_into_totals_leaves_the_accumulators),
             TEST(grids_reduce_over_the_ranks), TEST(a_failure_of_mpi_is_a_status_if_errors_return))
