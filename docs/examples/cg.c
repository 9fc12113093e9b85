#include "cg.h"

#include <stdbool.h>
#include <stdlib.h>

enum { POINTS = 27, CENTRE = 13 };

static void *zeros(size_t count, size_t size)
{
    void *block = calloc(count, size);
    if (!block)
        abort();
    return block;
}

static bool is_within(int place, int length) { return place >= 0 && place < length; }

static void fill_matrix(solver *s, int side, int depth)
{
    size_t used = 0;
    for (size_t row = 0; row < s->rows; row++) {
        const int cell = (int)(s->first_row + row);
        for (int point = 0; point < POINTS; point++) {
            const int dx = point % 3 - 1;
            const int dy = point / 3 % 3 - 1;
            const int dz = point / 9 - 1;
            if (is_within(cell % side + dx, side) && is_within(cell / side % side + dy, side) &&
                is_within(cell / side / side + dz, depth)) {
                s->columns[used] = (int)(s->plane + row) + (dz * side + dy) * side + dx;
                s->entries[used++] = point == CENTRE ? 26.1 : -1;
            }
        }
        s->row_starts[row + 1] = used;
    }
}

solver solver_create(int side, int depth)
{
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    solver s = {rank > 0 ? rank - 1 : MPI_PROC_NULL, rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL,
                (size_t)side * (size_t)side};
    s.first_row = s.plane * (size_t)(depth * rank / ranks);
    s.rows = s.plane * (size_t)(depth * (rank + 1) / ranks) - s.first_row;
    s.row_starts = zeros(s.rows + 1, sizeof(size_t));
    s.columns = zeros(POINTS * s.rows, sizeof(int));
    s.entries = zeros(POINTS * s.rows, sizeof(double));
    s.padded = zeros(s.rows + 2 * s.plane, sizeof(double));
    s.solution = zeros(s.rows, sizeof(double));
    s.residual = zeros(s.rows, sizeof(double));
    s.product = zeros(s.rows, sizeof(double));
    fill_matrix(&s, side, depth);
    return s;
}

void solver_free(solver *s)
{
    void *blocks[] = {s->row_starts, s->columns,  s->entries, s->padded,
                      s->solution,   s->residual, s->product};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        free(blocks[i]);
}

static void multiply_direction(solver *s)
{
    const int plane = (int)s->plane;
    double *direction = s->padded + s->plane;
    MPI_Sendrecv(direction + s->rows - s->plane, plane, MPI_DOUBLE, s->above, 0, s->padded, plane,
                 MPI_DOUBLE, s->below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(direction, plane, MPI_DOUBLE, s->below, 0, direction + s->rows, plane, MPI_DOUBLE,
                 s->above, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (size_t row = 0; row < s->rows; row++) {
        double sum = 0;
        for (size_t i = s->row_starts[row]; i < s->row_starts[row + 1]; i++)
            sum += s->entries[i] * s->padded[s->columns[i]];
        s->product[row] = sum;
    }
}

void solver_start(solver *s, dot_product *dot)
{
    double *direction = s->padded + s->plane;
    for (size_t row = 0; row < s->rows; row++)
        direction[row] = 1;
    multiply_direction(s);
    for (size_t row = 0; row < s->rows; row++) {
        s->solution[row] = 0;
        direction[row] = s->residual[row] = s->product[row];
    }
    s->squared_residual = dot(s->residual, s->residual, s->rows);
}

void solver_step(solver *s, dot_product *dot)
{
    double *direction = s->padded + s->plane;
    const double before = s->squared_residual;
    multiply_direction(s);
    const double length = before / dot(direction, s->product, s->rows);
    for (size_t row = 0; row < s->rows; row++) {
        s->solution[row] += length * direction[row];
        s->residual[row] -= length * s->product[row];
    }
    s->squared_residual = dot(s->residual, s->residual, s->rows);
    const double kept = s->squared_residual / before;
    for (size_t row = 0; row < s->rows; row++)
        direction[row] = s->residual[row] + kept * direction[row];
}
