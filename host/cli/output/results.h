/* The results of an accumulator or a grid, taken out to be printed, drawn or written. */
#ifndef SHEAF_CLI_RESULTS_H
#define SHEAF_CLI_RESULTS_H

#include "input/value_files.h"

typedef struct part_results {
    const char *name;
    sheaf_type type;
    size_t width; /* results in each cell */
    char *values;
    bool *is_absent; /* null if no integer is; an absent float is NaN */
} part_results;

typedef struct results {
    const sheaf_fn *fn;
    size_t part_count;
    part_results parts[SHEAF_MAX_PARTS];
    layout layout; /* of the cells */
    size_t cells;
    int64_t *counts;
    value_files *files; /* null for a saved state */
    size_t axis_in_files[SHEAF_MAX_RANK];
} results;

/* The selections may be null, and otherwise take the place of the parts that have one. */
void results_of_acc(results *r, const sheaf_acc *acc, sheaf_selection *const *selections);

/* Makes room for the cells of the layout, which the next call fills from `first_cell` on. */
void results_for_cells(results *r, const sheaf_fn *fn, const layout *cells);
void take_grid(results *r, sheaf_ctx *ctx, const sheaf_grid *grid, size_t first_cell);
void results_free(results *r);

static inline void *result_at(const part_results *p, size_t i)
{
    return p->values + i * sheaf_type_size(p->type);
}
static inline bool is_absent(const part_results *p, size_t i)
{
    return p->is_absent && p->is_absent[i];
}

/* NaN if it is absent. */
double result_as_real(const part_results *p, size_t i);

/* A cell's position along an axis of the results: its coordinate, or else its index. */
number_text text_of_position(const results *r, size_t axis, size_t index);

/* The axis's own name, or one such as axis_2. */
typedef struct name_text {
    char text[LONGEST_NAME + 1];
} name_text;

name_text name_of_axis(const results *r, size_t axis);

/* The caller frees these. Each is null unless the part is a histogram, or gives quantiles. */
double *edges_of(const sheaf_fn *fn, size_t part, size_t *count);
double *probabilities_of(const sheaf_fn *fn, size_t part);

#endif
