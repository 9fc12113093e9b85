/* sheaf combine --axis */
#ifndef SHEAF_CLI_AXES_H
#define SHEAF_CLI_AXES_H

#include "input/chunks.h"
#include "output/results.h"

typedef struct axes_job {
    sheaf_ctx *ctx;
    const sheaf_fn *fn;
    value_files *files;
    results results;
    size_t missing[ROLES], value_count;
} axes_job;

void combine_along_axes(sheaf_ctx *ctx, const sheaf_fn *fn, value_files *files);

/* The cells that a box of the joined array feeds. */
box cells_of(const axes_job *job, const box *values);

sheaf_grid *create_grid(const axes_job *job, const box *cells);

/* Adds what one reading found to the job's counts. */
void count_reading(axes_job *job, const chunks *c);

/* exact_axes.c. Fills in the job's results. */
void combine_exactly(axes_job *job);

#endif
