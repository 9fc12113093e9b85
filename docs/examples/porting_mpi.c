/* The code of docs/porting.md. A run begins on blocks of rows and restarts on blocks of columns.
 * It prints the same figures on any number of ranks. */
#include <math.h>
#include <sheaf/mpi.h>
#include <string.h>

#include "must.h"

enum { NY = 30, NX = 40, STEPS = 10, RESTART = 4 };

/* A rank's part of the whole field. */
typedef struct box {
    size_t origin[2], shape[2];
} box;

typedef struct checkpoint {
    box where;
    size_t size;
    void *bytes;
} checkpoint;

static size_t lesser(size_t a, size_t b) { return a < b ? a : b; }
static size_t greater(size_t a, size_t b) { return a > b ? a : b; }

static box box_of_rank(size_t axis, MPI_Comm comm)
{
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    box b = {{0, 0}, {NY, NX}};
    b.origin[axis] = b.shape[axis] * (size_t)rank / (size_t)ranks;
    b.shape[axis] = b.shape[axis] * (size_t)(rank + 1) / (size_t)ranks - b.origin[axis];
    return b;
}

/* Stands for the model: it fills this rank's part of the field at that step. */
static sheaf_view simulate(box mine, int step)
{
    static double heat[NY * NX];
    for (size_t y = 0; y < mine.shape[0]; y++)
        for (size_t x = 0; x < mine.shape[1]; x++)
            heat[y * mine.shape[1] + x] =
                sin((double)((mine.origin[0] + y) * NX + mine.origin[1] + x) * step);
    return sheaf_strided(SHEAF_F64, heat, 2, mine.shape, NULL);
}

static void diagnose(sheaf_view field, box mine, double results[3], MPI_Comm comm)
{
    sheaf_fn *fn = NULL;
    sheaf_acc *acc = NULL;
    must(sheaf_fn_parse("mean,max,argmax", SHEAF_F64, &fn));
    must(sheaf_acc_create(fn, &acc));

    const int64_t first = (int64_t)(mine.origin[0] * NX + mine.origin[1]);
    const sheaf_add_options global_indices = {
        .size = sizeof global_indices, .index_origin = first, .index_strides = (int64_t[]){NX, 1}};
    sheaf_acc_reset(acc);
    must(sheaf_acc_add_with(NULL, acc, field, &global_indices));
    must(sheaf_mpi_allreduce(&acc, 1, comm));
    must(sheaf_acc_extract(acc, &(sheaf_output){SHEAF_F64, results, 3}));
    sheaf_acc_free(acc);
    sheaf_fn_free(fn);
}

static double global_dot(const double *x, const double *y, size_t n, MPI_Comm comm)
{
    double dot = 0;
    must(sheaf_mpi_dot_f64(x, y, n, &dot, comm));
    return dot;
}

static sheaf_grid *empty_grid(box mine)
{
    sheaf_fn *mean = NULL;
    sheaf_grid *grid = NULL;
    must(sheaf_fn_parse("mean", SHEAF_F64, &mean));
    must(sheaf_grid_create(mean, 2, mine.shape, &grid));
    sheaf_fn_free(mean);
    return grid;
}

static void run(sheaf_grid *grid, box mine, int first_step, int end_step)
{
    for (int step = first_step; step < end_step; step++)
        must(sheaf_grid_add(NULL, grid, simulate(mine, step), 0, NULL));
}

static checkpoint save(const sheaf_grid *grid, box mine)
{
    checkpoint saved = {.where = mine};
    (void)sheaf_grid_encode(grid, NULL, 0, &saved.size); /* gives the size */
    saved.bytes = malloc(saved.size);
    must(sheaf_grid_encode(grid, saved.bytes, saved.size, &saved.size));
    return saved;
}

static void restore(sheaf_grid *grid, box mine, checkpoint saved)
{
    const box theirs = saved.where;
    size_t to[2];
    size_t from[2];
    size_t overlap[2];
    for (size_t a = 0; a < 2; a++) {
        const size_t begin = greater(mine.origin[a], theirs.origin[a]);
        const size_t end =
            lesser(mine.origin[a] + mine.shape[a], theirs.origin[a] + theirs.shape[a]);
        if (begin >= end)
            return;
        to[a] = begin - mine.origin[a];
        from[a] = begin - theirs.origin[a];
        overlap[a] = end - begin;
    }
    sheaf_grid *old = NULL;
    must(sheaf_grid_decode(NULL, saved.bytes, saved.size, &old));
    must(sheaf_grid_merge_box(grid, to, old, from, overlap));
    sheaf_grid_free(old);
}

/* Broadcasts stand for the files that a real restart would read. */
static void restore_all(sheaf_grid *grid, box mine, checkpoint own, MPI_Comm comm)
{
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    for (int writer = 0; writer < ranks; writer++) {
        checkpoint saved = own;
        MPI_Bcast(&saved, sizeof saved, MPI_BYTE, writer, comm);
        saved.bytes = writer == rank ? own.bytes : malloc(saved.size);
        MPI_Bcast(saved.bytes, (int)saved.size, MPI_BYTE, writer, comm);
        restore(grid, mine, saved);
        if (writer != rank)
            free(saved.bytes);
    }
}

static void take_means(sheaf_grid *grid, double *means, size_t cells)
{
    must(sheaf_grid_extract(NULL, grid, &(sheaf_output){SHEAF_F64, means, cells}));
    sheaf_grid_free(grid);
}

int main(int argc, char **argv)
{
    static double means[NY * NX];
    static double unbroken_means[NY * NX];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm comm = MPI_COMM_WORLD;
    const box rows = box_of_rank(0, comm);
    const box columns = box_of_rank(1, comm);
    const size_t n = columns.shape[0] * columns.shape[1];

    sheaf_grid *before = empty_grid(rows);
    run(before, rows, 0, RESTART);
    const checkpoint saved = save(before, rows);
    sheaf_grid_free(before);

    sheaf_grid *after = empty_grid(columns);
    restore_all(after, columns, saved, comm);
    free(saved.bytes);
    run(after, columns, RESTART, STEPS);
    take_means(after, means, n);

    sheaf_grid *unbroken = empty_grid(columns);
    run(unbroken, columns, 0, STEPS);
    take_means(unbroken, unbroken_means, n);
    // NOLINTNEXTLINE(*-memory-comparison,cert-exp42-c,cert-flp37-c): the bits must be equal
    if (memcmp(means, unbroken_means, sizeof means) != 0)
        MPI_Abort(comm, EXIT_FAILURE);

    double results[3];
    int rank = 0;
    diagnose(sheaf_strided(SHEAF_F64, means, 2, columns.shape, NULL), columns, results, comm);
    const double dot = global_dot(means, means, n, comm);
    MPI_Comm_rank(comm, &rank);
    if (rank == 0)
        printf("restarted: mean %.17g, max %.17g at %g, dot %.17g\n", results[0], results[1],
               results[2], dot);
    MPI_Finalize();
}
