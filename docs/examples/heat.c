/* Heat spreads through a plate, and its statistics are taken in three places. Usage: heat [SIDE] */
#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <stdbool.h>

#include "must.h"

enum { STEPS = 40, QUARTILES = 5 };

/* A square of cells inside a halo one cell wide, which stays cold. */
typedef struct plate {
    size_t side, pitch;
    double *cells;
} plate;

static plate new_plate(size_t side)
{
    const plate p = {side, side + 2, calloc((side + 2) * (side + 2), sizeof(double))};
    must(p.cells ? SHEAF_OK : sheaf_fail(SHEAF_ERR_MEMORY, "no memory for the plate"));
    return p;
}

static double *row_of(plate p, size_t row) { return p.cells + (row + 1) * p.pitch + 1; }

static void diffuse(plate from, plate to)
{
#pragma omp parallel for
    for (size_t row = 0; row < from.side; row++) {
        const double *cell = row_of(from, row);
        for (size_t i = 0; i < from.side; i++, cell++)
            row_of(to, row)[i] =
                0.2 * (cell[0] + cell[-1] + cell[1] + *(cell - from.pitch) + cell[from.pitch]);
    }
}

static plate simulate(size_t side)
{
    const plate now = new_plate(side);
    const plate next = new_plate(side);
    for (size_t row = 0; row < side; row++)
        for (size_t i = 0; i < side; i++)
            row_of(now, row)[i] = 300 * exp(sin(0.013 * (double)row) * cos(0.007 * (double)i));
    for (int step = 0; step < STEPS; step += 2) {
        diffuse(now, next);
        diffuse(next, now);
    }
    free(next.cells);
    return now;
}

/* What a program gets when each of its threads or ranks adds up some rows. */
static double naive_sum(plate p, size_t shares)
{
    double total = 0;
    for (size_t share = 0; share < shares; share++) {
        double own = 0;
        for (size_t row = share * p.side / shares; row < (share + 1) * p.side / shares; row++)
            for (size_t i = 0; i < p.side; i++)
                own += row_of(p, row)[i];
        total += own;
    }
    return total;
}

typedef struct statistics {
    double sum, stddev, quartiles[QUARTILES];
} statistics;

static sheaf_fn *statistics_fn(void)
{
    sheaf_fn *parts[3];
    sheaf_fn *fn = NULL;
    must(sheaf_fn_sum(SHEAF_F64, &parts[0]));
    must(sheaf_fn_stddev(SHEAF_F64, 0, &parts[1]));
    must(sheaf_fn_quantiles(SHEAF_F64, QUARTILES, NULL, &parts[2]));
    must(sheaf_fn_compose(parts, 3, &fn));
    for (size_t i = 0; i < 3; i++)
        sheaf_fn_free(parts[i]);
    return fn;
}

static statistics summarise(const char *place, sheaf_ctx *ctx, const sheaf_fn *fn, plate p)
{
    const ptrdiff_t strides[] = {(ptrdiff_t)(p.pitch * sizeof(double)), sizeof(double)};
    const sheaf_view interior =
        sheaf_strided(SHEAF_F64, row_of(p, 0), 2, (size_t[]){p.side, p.side}, strides);
    statistics s;
    sheaf_acc *acc = NULL;
    uint64_t bound = 0;
    must(sheaf_acc_create(fn, &acc));
    must(sheaf_acc_add(ctx, acc, interior)); /* the first add on a device builds its kernels */
    sheaf_acc_reset(acc);

    const double start = omp_get_wtime();
    must(sheaf_acc_add(ctx, acc, interior));
    must(sheaf_acc_extract(acc, &(sheaf_output){SHEAF_F64, &s, 2 + QUARTILES, 0}));
    const double seconds = omp_get_wtime() - start;

    must(sheaf_quantiles_rank_error(acc, &bound));
    printf("%-14s sum %.17g   stddev %.17g   %.1f ms\n%-14s quartiles", place, s.sum, s.stddev,
           1e3 * seconds, "");
    for (size_t i = 0; i < QUARTILES; i++)
        printf(" %.2f", s.quartiles[i]);
    printf(", each within %" PRIu64 " ranks\n", bound);
    sheaf_acc_free(acc);
    return s;
}

int main(int argc, char **argv)
{
    static const char *const places[] = {"cpu:threads=1", "cpu", "opencl"};
    const plate p = simulate(argc > 1 ? strtoul(argv[1], NULL, 10) : 2048);
    sheaf_fn *fn = statistics_fn();
    statistics first = {0};
    bool same = true;

    printf("A plate of %zu x %zu cells, after %d steps of heat diffusion\n\n", p.side, p.side,
           STEPS);
    for (size_t i = 0; i < 3; i++) {
        sheaf_ctx *ctx = NULL;
        if (sheaf_ctx_create(places[i], &ctx) != SHEAF_OK) {
            printf("%-14s %s\n", places[i], sheaf_last_error());
            continue;
        }
        const statistics s = summarise(places[i], ctx, fn, p);
        first = i == 0 ? s : first;
        same = same && s.sum == first.sum && s.stddev == first.stddev;
        sheaf_ctx_free(ctx);
    }
    printf("\n%s A plain loop's sum drifts with the split:\n\n",
           same ? "Every context gave the same bits for the sum and the stddev."
                : "THE CONTEXTS DISAGREE.");
    for (size_t shares = 1; shares <= 64; shares *= 8) {
        const double naive = naive_sum(p, shares);
        printf("split in %-5zu sum %.17g   off by %+.0f ulp\n", shares, naive,
               (naive - first.sum) / (nextafter(first.sum, INFINITY) - first.sum));
    }
    sheaf_fn_free(fn);
    free(p.cells);
    return !same;
}
