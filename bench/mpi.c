/* Usage: mpirun sheaf_bench_mpi. Every rank must make the same number of calls, so this does its
 * own timing and does not use Google Benchmark. */
#include <math.h>
#include <sheaf/mpi.h>
#include <stdio.h>
#include <string.h>

#include "cg.h"
#include "data.h"
#include "native.h"

enum { FIELDS = 20, MAX_VALUES = 100000, REPEATS = 201 };

typedef struct step {
    sheaf_view fields[FIELDS];
    sheaf_ctx *ctx;
    sheaf_acc *accs[FIELDS];
    double totals[FIELDS];
} step;

static void plain(step *s)
{
    for (size_t f = 0; f < FIELDS; f++)
        s->totals[f] = native_sum(&s->fields[f]);
    MPI_Allreduce(MPI_IN_PLACE, s->totals, FIELDS, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void exact(step *s)
{
    for (size_t f = 0; f < FIELDS; f++) {
        sheaf_acc_reset(s->accs[f]);
        must(sheaf_acc_add(s->ctx, s->accs[f], s->fields[f]));
    }
    must(sheaf_mpi_allreduce(s->accs, FIELDS, MPI_COMM_WORLD));
    for (size_t f = 0; f < FIELDS; f++)
        must(sheaf_acc_extract(s->accs[f], &(sheaf_output){SHEAF_F64, &s->totals[f], 1}));
}

static void require_close(const double *exact_values, const double *plain_values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(fabs(exact_values[i] - plain_values[i]) < 1e-6))
            must(sheaf_fail(SHEAF_ERR_MISMATCH, "the exact and the plain results differ"));
}

static double median_of(const double *seconds, size_t count)
{
    double quantiles[3];
    must(sheaf_quantiles_f64(seconds, count, 3, quantiles));
    return quantiles[1];
}

static void measure(step *s, const double *values, size_t count, bool prints)
{
    double seconds[2][REPEATS];
    double totals[2][FIELDS];
    for (size_t f = 0; f < FIELDS; f++)
        s->fields[f] = sheaf_array(SHEAF_F64, values + f * count, count);
    for (size_t turn = 0; turn < 2 * (size_t)REPEATS; turn++) {
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = MPI_Wtime();
        (turn % 2 ? plain : exact)(s);
        seconds[turn % 2][turn / 2] = MPI_Wtime() - start;
        memcpy(totals[turn % 2], s->totals, sizeof s->totals);
    }
    require_close(totals[0], totals[1], FIELDS);
    const double medians[] = {median_of(seconds[0], REPEATS), median_of(seconds[1], REPEATS)};
    if (prints)
        printf("| %zu | %.3g | %.3g | %.2f | %s |\n", count, 1e6 * medians[0], 1e6 * medians[1],
               medians[1] / medians[0], count == MAX_VALUES ? "0.5" : "");
}

static double exact_dot(const double *x, const double *y, size_t n)
{
    double dot = 0;
    must(sheaf_mpi_dot_f64(x, y, n, &dot, MPI_COMM_WORLD));
    return dot;
}

static double plain_dot(const double *x, const double *y, size_t n)
{
    double dot =
        native_dot((sheaf_view[]){sheaf_array(SHEAF_F64, x, n), sheaf_array(SHEAF_F64, y, n)});
    MPI_Allreduce(MPI_IN_PLACE, &dot, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return dot;
}

static void measure_solver(int ranks, bool prints)
{
    enum { SIDE = 50, PLANES = 40, STEPS = 100, SOLVES = 15 };
    solver s = solver_create(SIDE, PLANES * ranks);
    double seconds[2][SOLVES];
    const size_t bytes = s.rows * sizeof *s.solution;
    double *solutions[] = {shared_array(bytes), shared_array(bytes)};
    for (size_t turn = 0; turn < 2 * (size_t)SOLVES; turn++) {
        dot_product *dot = turn % 2 ? plain_dot : exact_dot;
        solver_start(&s, dot);
        const double start = MPI_Wtime();
        for (size_t i = 0; i < STEPS; i++)
            solver_step(&s, dot);
        seconds[turn % 2][turn / 2] = (MPI_Wtime() - start) / STEPS;
        must(fabs(s.solution[s.rows / 2] - 1) < 1e-6
                 ? SHEAF_OK
                 : sheaf_fail(SHEAF_ERR_LAW, "the solver failed"));
        memcpy(solutions[turn % 2], s.solution, bytes);
    }
    require_close(solutions[0], solutions[1], s.rows);
    const double medians[] = {median_of(seconds[0], SOLVES), median_of(seconds[1], SOLVES)};
    if (prints)
        printf(
            "\nA step of conjugate gradients, with %zu rows a rank; microseconds\n\n"
            "| Exact | Plain sums | Time ratio | Target |\n|--:|--:|--:|---|\n| %.0f | %.0f | %.3f "
            "| 1.15 |\n",
            s.rows, 1e6 * medians[0], 1e6 * medians[1], medians[0] / medians[1]);
    solver_free(&s);
}

int main(int argc, char **argv)
{
    int rank = 0;
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    step s = {.ctx = context("cpu:threads=1")};
    const double *values = normal_values((size_t)FIELDS * MAX_VALUES).data;
    const sheaf_fn *sum = function("sum", SHEAF_F64);
    for (size_t f = 0; f < FIELDS; f++)
        s.accs[f] = new_acc(sum);
    if (rank == 0)
        printf(
            "\n%d sums and their allreduce on %d ranks; microseconds\n\n"
            "| Values in each | Exact | Vector loops and MPI_Allreduce | Speed ratio | Target |\n"
            "|--:|--:|--:|--:|---|\n",
            FIELDS, ranks);
    for (size_t count = 10; count <= MAX_VALUES; count *= 100)
        measure(&s, values, count, rank == 0);
    measure_solver(ranks, rank == 0);
    release_since(NULL);
    MPI_Finalize();
}
