/* For --exact: exact values in place of each of a function's quantile sketches. */
#ifndef SHEAF_CLI_EXACT_H
#define SHEAF_CLI_EXACT_H

#include "input/chunks.h"

/* Each has an entry for every part, which is null unless that part is being selected. */
typedef struct exact_parts {
    size_t count;
    sheaf_selection *selections[SHEAF_MAX_PARTS];
    sheaf_acc *passes[SHEAF_MAX_PARTS];
} exact_parts;

bool can_be_exact(const sheaf_fn *fn, size_t part);

/* Begins the first pass, which the caller makes beside its own work. */
void exact_begin(exact_parts *e, const sheaf_fn *fn);
void exact_add(exact_parts *e, sheaf_ctx *ctx, const chunks *c);

/* Makes the other passes, each over the same values as those chunks had. */
void exact_finish(exact_parts *e, sheaf_ctx *ctx, const chunks *first_pass);
void exact_free(exact_parts *e);

#endif
