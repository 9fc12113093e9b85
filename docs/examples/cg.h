/* Conjugate gradients on a sparse 27-point matrix, which is cut into slabs along z. All but the dot
 * product is done row by row, so it alone can make the iterates depend on the number of ranks. */
#ifndef EXAMPLES_CG_H
#define EXAMPLES_CG_H

#include <mpi.h>
#include <stddef.h>

typedef double dot_product(const double *x, const double *y, size_t n);

typedef struct solver {
    int below, above; /* the ranks that have the next slabs */
    size_t plane, rows, first_row;
    size_t *row_starts;
    int *columns; /* places in `padded` */
    double *entries;
    double *padded; /* the direction, between a plane from each neighbour */
    double *solution, *residual, *product;
    double squared_residual;
} solver;

/* The grid is side by side by depth, with at least one plane for each rank. */
solver solver_create(int side, int depth);
void solver_free(solver *s);

/* Starts from zero. The right answer is all ones. */
void solver_start(solver *s, dot_product *dot);
void solver_step(solver *s, dot_product *dot);

#endif
