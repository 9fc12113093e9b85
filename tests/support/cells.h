/* Cells and grids in tests. What these give is freed when the test ends. */
#ifndef SHEAF_TESTS_CELLS_H
#define SHEAF_TESTS_CELLS_H

#include "layouts.h"

/* Every function that has narrow cells, and some that have none and yet give one right answer. */
extern const char narrow_spec[], general_spec[];

/* Some of the parts of one of those, which the context can run. */
const sheaf_fn *random_cell_fn(sheaf_type type);

/* The elements that a layout's options keep, sorted into their cells. */
typedef struct sorted_cells {
    size_t rank, count;
    size_t shape[SHEAF_MAX_RANK];
    kept_elements *of;
} sorted_cells;

sorted_cells cells_along(const layout *l, uint32_t axes);
sorted_cells cells_by_number(const layout *l, const size_t *numbers, size_t count);

/* Each cell must have the results of an accumulator of its elements. Few elements must also give
 * those of MPFR and plain loops. */
void check_cells(const sheaf_fn *fn, sorted_cells cells, sheaf_output results);

size_t results_a_cell(const sheaf_fn *fn);
sheaf_output along_axes(const char *spec, sheaf_view values, uint32_t axes,
                        const sheaf_add_options *options, sheaf_type type);

sheaf_view matrix(sheaf_view values, size_t rows, size_t columns);
sheaf_grid *kept_grid(sheaf_grid *grid);
sheaf_grid *empty_grid(const sheaf_fn *fn, size_t rank, const size_t *shape);
sheaf_output grid_results(const sheaf_grid *grid, sheaf_type type);
saved encoded_grid(const sheaf_grid *grid);
sheaf_grid *decoded_grid(saved s);
void assert_grid_is(const sheaf_grid *grid, saved expected);

#endif
