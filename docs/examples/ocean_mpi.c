/* Heat spreads through an ocean that is cut into blocks with halos. Each step's figures are the
 * same, to the last bit, on any number of ranks. */
#include <math.h>
#include <sheaf/mpi.h>
#include <string.h>

#include "must.h"

enum { NY = 90, NX = 180, STEPS = 5 };

/* Cell (y, x) of a block is at [y + 1][x + 1] of its arrays, within the halo. */
typedef struct block {
    MPI_Comm comm;
    int rank, y0, x0, ny, nx;
    double heat[NY + 2][NX + 2];
    uint8_t wet[NY + 2][NX + 2];
    double area[NY];
} block;

static void make_block(block *b)
{
    int ranks = 0;
    int cuts[2] = {0, 0};
    int place[2];
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, 2, cuts);
    MPI_Cart_create(MPI_COMM_WORLD, 2, cuts, (int[]){0, 1}, 0, &b->comm);
    MPI_Comm_rank(b->comm, &b->rank);
    MPI_Cart_coords(b->comm, b->rank, 2, place);
    b->y0 = NY * place[0] / cuts[0];
    b->x0 = NX * place[1] / cuts[1];
    b->ny = NY * (place[0] + 1) / cuts[0] - b->y0;
    b->nx = NX * (place[1] + 1) / cuts[1] - b->x0;
    for (int y = -1; y <= b->ny; y++) {
        const double latitude = M_PI * ((b->y0 + y + 0.5) / NY - 0.5);
        for (int x = -1; x <= b->nx; x++) {
            const double longitude = 2 * M_PI * ((b->x0 + x + NX) % NX) / NX;
            b->wet[y + 1][x + 1] =
                cos(latitude) > 0 && sin(2 * longitude) * cos(3 * latitude) < 0.6;
            b->heat[y + 1][x + 1] = 28 * cos(latitude) + 3 * sin(5 * longitude + 7 * latitude);
        }
        if (y >= 0 && y < b->ny)
            b->area[y] = cos(latitude);
    }
}

static void exchange_halos(block *b)
{
    MPI_Datatype edges[2];
    MPI_Type_contiguous(b->nx, MPI_DOUBLE, &edges[0]);
    MPI_Type_vector(b->ny, 1, NX + 2, MPI_DOUBLE, &edges[1]);
    for (int axis = 0; axis < 2; axis++) {
        const ptrdiff_t step = axis == 0 ? NX + 2 : 1;
        double *first = &b->heat[1][1];
        double *last = axis == 0 ? &b->heat[b->ny][1] : &b->heat[1][b->nx];
        int before = 0;
        int after = 0;
        MPI_Type_commit(&edges[axis]);
        MPI_Cart_shift(b->comm, axis, 1, &before, &after);
        MPI_Sendrecv(last, 1, edges[axis], after, 0, first - step, 1, edges[axis], before, 0,
                     b->comm, MPI_STATUS_IGNORE);
        MPI_Sendrecv(first, 1, edges[axis], before, 0, last + step, 1, edges[axis], after, 0,
                     b->comm, MPI_STATUS_IGNORE);
        MPI_Type_free(&edges[axis]);
    }
}

static void diffuse(block *b)
{
    static double old[NY + 2][NX + 2];
    memcpy(old, b->heat, sizeof old);
    for (int y = 1; y <= b->ny; y++)
        for (int x = 1; x <= b->nx; x++)
            b->heat[y][x] += 0.2 * (b->wet[y - 1][x] * (old[y - 1][x] - old[y][x]) +
                                    b->wet[y + 1][x] * (old[y + 1][x] - old[y][x]) +
                                    b->wet[y][x - 1] * (old[y][x - 1] - old[y][x]) +
                                    b->wet[y][x + 1] * (old[y][x + 1] - old[y][x]));
}

static void report(const block *b, sheaf_acc *acc, int step)
{
    const size_t shape[] = {(size_t)b->ny, (size_t)b->nx};
    const sheaf_view heat = sheaf_strided(SHEAF_F64, &b->heat[1][1], 2, shape,
                                          (ptrdiff_t[]){sizeof b->heat[0], sizeof(double)});
    const sheaf_view wet =
        sheaf_strided(SHEAF_U8, &b->wet[1][1], 2, shape, (ptrdiff_t[]){sizeof b->wet[0], 1});
    const sheaf_view area =
        sheaf_strided(SHEAF_F64, b->area, 2, shape, (ptrdiff_t[]){sizeof(double), 0});
    const sheaf_add_options options = {.size = sizeof options,
                                       .mask = &wet,
                                       .second = &area,
                                       .index_origin = b->y0 * NX + b->x0,
                                       .index_strides = (int64_t[]){NX, 1}};
    double r[5];
    double hot = 0;
    sheaf_acc_reset(acc);
    must(sheaf_acc_add_with(NULL, acc, heat, &options));
    must(sheaf_mpi_allreduce(&acc, 1, b->comm));
    must(sheaf_acc_extract(acc, &(sheaf_output){SHEAF_F64, r, 5}));
    must(sheaf_mpi_exact_quantiles(NULL, heat, &options, &(double){0.99}, 1,
                                   &(sheaf_output){SHEAF_F64, &hot, 1}, b->comm));
    if (b->rank == 0)
        printf("step %d: mean %.17g, min %.17g at (%d, %d), max %.17g at (%d, %d), p99 %.17g\n",
               step, r[0], r[1], (int)r[2] / NX, (int)r[2] % NX, r[3], (int)r[4] / NX,
               (int)r[4] % NX, hot);
}

int main(int argc, char **argv)
{
    static block b;
    sheaf_fn *fn = NULL;
    sheaf_acc *acc = NULL;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    make_block(&b);
    must(sheaf_fn_parse("weighted_mean,min,argmin,max,argmax", SHEAF_F64, &fn));
    must(sheaf_acc_create(fn, &acc));
    for (int step = 1; step <= STEPS; step++) {
        exchange_halos(&b);
        diffuse(&b);
        report(&b, acc, step);
    }
    sheaf_acc_free(acc);
    sheaf_fn_free(fn);
    MPI_Finalize();
}
