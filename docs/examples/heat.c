/* Heat spreads through a plate. Each cell's statistics are kept over time, and those of the whole
 * plate are taken in three places. Usage: heat [SIDE] */
#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <stdbool.h>
#include <string.h>

#include "must.h"

enum { STEPS = 40, QUARTILES = 5 };

/* A square of cells inside a halo one cell wide, which stays cold. */
typedef struct plate {
    size_t side, pitch;
    double *cells;
} plate;

static void *zeros(size_t count, size_t size)
{
    void *block = calloc(count, size);
    must(block ? SHEAF_OK : sheaf_fail(SHEAF_ERR_MEMORY, "no memory for the plate"));
    return block;
}

static plate new_plate(size_t side)
{
    return (plate){side, side + 2, zeros((side + 2) * (side + 2), sizeof(double))};
}

static double *row_of(plate p, size_t row) { return p.cells + (row + 1) * p.pitch + 1; }

static sheaf_view interior_of(plate p)
{
    const ptrdiff_t strides[] = {(ptrdiff_t)(p.pitch * sizeof(double)), sizeof(double)};
    return sheaf_strided(SHEAF_F64, row_of(p, 0), 2, (size_t[]){p.side, p.side}, strides);
}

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

/* The mean and variance over time of each cell that a mask keeps. */
typedef struct history {
    const char *place;
    sheaf_ctx *ctx;
    sheaf_grid *grid;
    double seconds;
} history;

static history new_history(const char *place, size_t side)
{
    history h = {place};
    sheaf_fn *fn = NULL;
    must(sheaf_ctx_create(place, &h.ctx));
    must(sheaf_fn_parse("mean,variance", SHEAF_F64, &fn));
    must(sheaf_grid_create(fn, 2, (size_t[]){side, side}, &h.grid));
    sheaf_fn_free(fn);
    return h;
}

static void record(history *h, plate p, const uint8_t *watched)
{
    const sheaf_view mask = sheaf_strided(SHEAF_U8, watched, 2, (size_t[]){p.side, p.side}, NULL);
    const sheaf_add_options options = {.size = sizeof options, .mask = &mask};
    const double start = omp_get_wtime();
    must(sheaf_grid_add(h->ctx, h->grid, interior_of(p), 0, &options));
    h->seconds += omp_get_wtime() - start;
}

/* Gives each cell's two results, which the caller frees. */
static double *finish_history(history h, size_t side)
{
    const size_t count = 2 * side * side;
    double *results = zeros(count, sizeof *results);
    const double *centre = results + 2 * (side / 2 * side + side / 2);
    must(sheaf_grid_extract(h.ctx, h.grid, &(sheaf_output){SHEAF_F64, results, count, 0}));
    printf("%-14s centre: mean %.17g   variance %.17g   %.1f ms a step\n", h.place, centre[0],
           centre[1], 1e3 * h.seconds / STEPS);
    sheaf_grid_free(h.grid);
    sheaf_ctx_free(h.ctx);
    return results;
}

static bool histories_agree(const history *both, size_t side)
{
    printf("The time mean and variance of each cell in a disc:\n\n");
    double *one = finish_history(both[0], side);
    double *other = finish_history(both[1], side);
    const bool same = memcmp(one, other, 2 * side * side * sizeof *one) == 0;
    printf("\n%s\n\n",
           same ? "One thread and all gave the same bits in every cell." : "THE THREADS DISAGREE.");
    free(one);
    free(other);
    return same;
}

static plate simulate(size_t side, history *both)
{
    const plate plates[] = {new_plate(side), new_plate(side)};
    const double radius = (double)side / 2;
    uint8_t *watched = zeros(side * side, 1);
    for (size_t row = 0; row < side; row++) {
        for (size_t i = 0; i < side; i++) {
            row_of(plates[0], row)[i] =
                300 * exp(sin(0.013 * (double)row) * cos(0.007 * (double)i));
            watched[row * side + i] = hypot((double)row - radius, (double)i - radius) < radius;
        }
    }
    for (int step = 1; step <= STEPS; step++) {
        diffuse(plates[(step - 1) % 2], plates[step % 2]);
        record(&both[0], plates[step % 2], watched);
        record(&both[1], plates[step % 2], watched);
    }
    free(plates[(STEPS + 1) % 2].cells);
    free(watched);
    return plates[STEPS % 2];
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
    const sheaf_view interior = interior_of(p);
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
    const size_t side = argc > 1 ? strtoul(argv[1], NULL, 10) : 1500;
    history both[] = {new_history(places[0], side), new_history(places[1], side)};
    const plate p = simulate(side, both);
    sheaf_fn *fn = statistics_fn();
    statistics first = {0};
    bool same = true;

    printf("A plate of %zu x %zu cells, after %d steps of heat diffusion\n\n", p.side, p.side,
           STEPS);
    const bool cells_agree = histories_agree(both, side);
    printf("The whole plate, at the end:\n\n");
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
    return !same || !cells_agree;
}
