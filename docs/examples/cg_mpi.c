/* The solver of cg.c with exact dot products: every iterate is the same bits on any number of
 * ranks. */
#include <inttypes.h>
#include <math.h>
#include <sheaf/mpi.h>
#include <string.h>

#include "cg.h"
#include "must.h"

enum { SIDE = 12, DEPTH = 23, STEPS = 50 };

static double exact_dot(const double *x, const double *y, size_t n)
{
    double dot = 0;
    must(sheaf_mpi_dot_f64(x, y, n, &dot, MPI_COMM_WORLD));
    return dot;
}

/* Any one bit of the iterate changes this. */
static uint64_t fingerprint(const solver *s)
{
    uint64_t sum = 0;
    for (size_t row = 0; row < s->rows; row++) {
        uint64_t bits = 0;
        memcpy(&bits, &s->solution[row], sizeof bits);
        sum += bits * (2 * (s->first_row + row) + 1);
    }
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

int main(int argc, char **argv)
{
    double error = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    solver s = solver_create(SIDE, DEPTH);
    solver_start(&s, exact_dot);
    for (int step = 1; step <= STEPS; step++) {
        solver_step(&s, exact_dot);
        const uint64_t iterate = fingerprint(&s);
        if (s.first_row == 0)
            printf("step %d: residual %.17g, iterate %016" PRIx64 "\n", step,
                   sqrt(s.squared_residual), iterate);
    }
    for (size_t row = 0; row < s.rows; row++)
        s.solution[row] -= 1;
    must(sheaf_mpi_norm2_f64(s.solution, s.rows, &error, MPI_COMM_WORLD));
    if (s.first_row == 0)
        printf("%s, with an error of %.3g\n", error < 1e-10 ? "solved" : "failed", error);
    solver_free(&s);
    MPI_Finalize();
}
