/* Usage: mpirun sheaf_bench_mpi. Ranks must repeat in step, so this times itself. */
#include <math.h>
#include <sheaf/mpi.h>
#include <stdio.h>

#include "cg.h"
#include "data.h"
#include "native.h"

enum { FIELDS = 20, MOST_VALUES = 100000, REPEATS = 201 };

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

static void measure(step *s, const double *values, size_t count, bool prints)
{
    double seconds[2][REPEATS];
    double answers[2];
    double medians[2][3];
    for (size_t f = 0; f < FIELDS; f++)
        s->fields[f] = sheaf_array(SHEAF_F64, values + f * count, count);
    for (size_t turn = 0; turn < 2 * (size_t)REPEATS; turn++) {
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = MPI_Wtime();
        (turn % 2 ? plain : exact)(s);
        seconds[turn % 2][turn / 2] = MPI_Wtime() - start;
        answers[turn % 2] = s->totals[FIELDS - 1];
    }
    must(fabs(answers[0] - answers[1]) < 1e-6 ? SHEAF_OK
                                              : sheaf_fail(SHEAF_ERR_LAW, "the sums differ"));
    for (size_t i = 0; i < 2; i++)
        must(sheaf_quantiles_f64(seconds[i], REPEATS, 3, medians[i]));
    if (prints)
        printf("| %zu | %.3g | %.3g | %.2f | %s |\n", count, 1e6 * medians[0][1],
               1e6 * medians[1][1], medians[1][1] / medians[0][1],
               count == MOST_VALUES ? "0.5" : "");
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
    double medians[2][3];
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
    }
    for (size_t i = 0; i < 2; i++)
        must(sheaf_quantiles_f64(seconds[i], SOLVES, 3, medians[i]));
    if (prints)
        printf("\nA step of conjugate gradients, with %zu rows a rank; microseconds\n\n"
               "| Exact | Plain sums | Time ratio | Bar |\n|--:|--:|--:|---|\n| %.0f | %.0f | %.3f "
               "| 1.15 |\n",
               s.rows, 1e6 * medians[0][1], 1e6 * medians[1][1], medians[0][1] / medians[1][1]);
    solver_free(&s);
}

int main(int argc, char **argv)
{
    int rank = 0;
    int ranks = 0;
    sheaf_fn *sum = NULL;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    step s = {.ctx = context("cpu:threads=1")};
    const double *values = normal_values((size_t)FIELDS * MOST_VALUES).data;
    must(sheaf_fn_sum(SHEAF_F64, &sum));
    for (size_t f = 0; f < FIELDS; f++)
        must(sheaf_acc_create(sum, &s.accs[f]));
    if (rank == 0)
        printf("\n%d sums and their allreduce on %d ranks; microseconds\n\n"
               "| Values in each | Exact | Vector loops and MPI_Allreduce | Speed ratio | Bar |\n"
               "|--:|--:|--:|--:|---|\n",
               FIELDS, ranks);
    for (size_t count = 10; count <= MOST_VALUES; count *= 100)
        measure(&s, values, count, rank == 0);
    measure_solver(ranks, rank == 0);
    for (size_t f = 0; f < FIELDS; f++)
        sheaf_acc_free(s.accs[f]);
    sheaf_fn_free(sum);
    release_since(NULL);
    MPI_Finalize();
}
